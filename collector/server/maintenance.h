/*
 * A connection that does for a young server what time does for an old one: it loads buffers, and
 * runs the vacuums and checkpoints that would come in minutes.
 */
#pragma once

#include "collector/server/server.h"

/* What the server's settings say. */
typedef struct {
    double buffers;              /* in shared_buffers */
    double checkpoint_wal_bytes; /* after this much WAL a checkpoint begins, */
    double checkpoint_seconds;   /* or after this long */
    double autovacuum_seconds;   /* between its visits to a database; 0 if it is off */
} CycleSettings;

typedef struct Maintenance Maintenance;

/* It lives in `arena`, as does all that it returns. */
Maintenance *maintenance_connect(Arena *arena, Server *server, GError **error);

pid_t maintenance_backend(const Maintenance *maintenance);
int maintenance_major(const Maintenance *maintenance); /* the server's version */
const CycleSettings *maintenance_settings(const Maintenance *maintenance);

/* The following read the server's statistics, so the clients must have reported theirs. */

/* Loads the tables and indexes that the load has been reading, as far as the buffers have room. */
bool maintenance_prewarm(Maintenance *maintenance, GError **error);

/* The size of the tables that the load has updated. */
bool maintenance_updated_pages(Maintenance *maintenance, double *pages, GError **error);

/* Notes what each table needs now, for maintenance_due to take its rates from. */
bool maintenance_mark(Maintenance *maintenance, GError **error);

/*
 * The statements that do autovacuum's work on the tables which the load makes due, going by the
 * `seconds` of it since the mark. Sets how many times a second autovacuum would do that much.
 */
const GPtrArray *maintenance_due(Maintenance *maintenance, double seconds, double *per_second,
                                 GError **error);

/*
 * An old server recycles its WAL segments, where a young one stalls to fill each with zeros. This
 * makes those that the next so many bytes will need.
 */
bool maintenance_provide_wal(Maintenance *maintenance, Guardian *guardian, double bytes,
                             GError **error);

bool maintenance_run(Maintenance *maintenance, const char *sql, GError **error);

/* The same in two parts, so that load can go on meanwhile. Neither of them waits. */
bool maintenance_send(Maintenance *maintenance, const char *sql, GError **error);
bool maintenance_poll(Maintenance *maintenance, bool *done, GError **error);
