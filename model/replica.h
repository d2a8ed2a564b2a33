/*
 * A cell with a replica is measured in several parts, each of which has its own spans. A span's
 * `step` holds both the part and the position of the workload's step.
 */
#pragma once

#include "model/spec.h"

/* The numbers are stored in results. */
typedef enum {
    PART_PRIMARY = 0,    /* the workload's own clients */
    PART_BACKLOG = 1000, /* the replica, as it applies their transactions after a pause */
    PART_READS = 2000,   /* the replica's clients, while it applies them live */
    PART_LIVE = 3000,    /* the rest of the replica meanwhile, which gets no verdict */
} Part;

/* Those that get a verdict. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): it declares `part`. */
#define foreach_part(part) for (Part part = PART_PRIMARY; part <= PART_READS; part += PART_BACKLOG)

const char *part_name(Part part); /* in JSON */

Part step_part(int step);
int step_within_part(int step);

/* The steps, as int, of all the spans in which the cell can be compared. They live in `arena`. */
GArray *cell_measured_steps(Arena *arena, const Cell *cell);
bool cell_has_part(const Cell *cell, Part part);
bool cells_share_part(const Cell *one, const Cell *other, Part part); /* on one kind of server */
Part cell_followed_part(const Cell *cell);                            /* by a search or a history */

/* "primary", "standby" or "subscriber". */
const char *cell_server_name(const Cell *cell, Part part);

/* Such as "primary" or "replay on the standby". It is static, or lives in `arena`. */
const char *cell_part_label(Arena *arena, const Cell *cell, Part part);

/* The cell with the workload that this part runs, which for a backlog is one process's. */
Cell cell_in_part(const Cell *cell, Part part);

bool replica_has_own_build(const Replica *replica);

/* The replica as a cell of its own, with its build and its settings. It lives in `arena`. */
Cell *cell_of_replica(Arena *arena, const Cell *cell);

/* A list of those cells, and then of their replicas that have builds of their own. */
GPtrArray *cells_and_replicas(Arena *arena, const GPtrArray *cells);

/* The load that makes a backlog, in a round that times the primary for `measured` seconds. */
double backlog_load_seconds(const Cell *cell, double measured);
