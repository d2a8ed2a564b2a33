/*
 * A primary and its replica: a standby that replays its WAL, or a subscriber to all its tables.
 * The applier is the replica's process that does so: the startup process, or the apply worker.
 * The functions are in the order of their use.
 */
#pragma once

#include "collector/server/server.h"

typedef guint64 Lsn;

typedef struct {
    const Cell *cell;
    Server *primary;
    Server *replica;
    /* replication_await_streaming sets these. */
    pid_t sender;
    pid_t applier;
    pid_t receiver; /* 0 for a subscriber, whose applier also receives */
} Replication;

/* setup.c */

/* The cells to start the two servers with. They live in `arena`. */
const Cell *replication_primary_cell(Arena *arena, const Cell *cell);
const Cell *replication_replica_cell(Arena *arena, const Cell *cell, const Server *primary);

/*
 * Starts and stops the primary, so that a copy of its data can be a standby. That must know the
 * settings that its WAL is written with, and a template has those of loading.
 */
bool replication_prepare_primary(const Cache *cache, const Install *install, const Cell *cell,
                                 const char *data_path, GError **error);

/* Releases the replica once the primary is ready, and has it follow. */
bool replication_start(Replication *replication, Guardian *guardian, GError **error);

/* Also after the primary has been restarted. */
bool replication_await_streaming(Replication *replication, GError **error);

/* Puts the cell's synchronous_standby_names in force, or out of it. It starts out of force. */
bool replication_set_synchronous(const Replication *replication, bool on, GError **error);

/* Once the replica is gone: takes out of the primary all that was added for it. */
bool replication_undo(const Replication *replication, GError **error);

/* progress.c */

/* A connection of ours to either server, whose commits wait for no replica. The caller closes it.
 */
PGconn *replication_connect(Server *server, const char *database, GError **error);

/* An expression for how far the replica has applied the primary's WAL. The caller frees it. */
char *replication_position_sql(const Replication *replication);

typedef struct {
    Lsn lsn;
    guint64 transaction_id;
} WalMark;

/* Commits a transaction, and flushes the WAL. A replica that reaches the mark has applied it all.
 */
bool replication_mark(const Replication *replication, WalMark *mark, GError **error);

/* Whether more than the marks themselves came between them for the replica to apply. */
bool replication_has_work(const Replication *replication, WalMark from, WalMark to);

/* Waits until a standby holds the WAL up to there. A subscriber receives only as it applies. */
bool replication_await_receipt(const Replication *replication, PGconn *replica, Lsn end,
                               GError **error);

/*
 * Waits until the replica has reached `goal`, or unless `seconds` is 0 for at most that long, and
 * tells where it is then. It fails if the replica does, or stands still.
 */
bool replication_await(const Replication *replication, PGconn *replica, Lsn goal, double seconds,
                       Lsn *position, GError **error);

/* Sets a mark, which may be NULL, and waits until the replica has reached it. */
bool replication_catch_up(const Replication *replication, WalMark *mark, GError **error);

/* Stops the applier wherever it is, so nothing that needs its locks may be asked of the replica. */
void replication_pause(const Replication *replication);
void replication_resume(const Replication *replication);

/* Whether the replica or its applier has ended. */
bool replication_is_broken(const Replication *replication);

/* Fails, with the log that says why, if it is broken or the primary has ended. */
bool replication_check(const Replication *replication, GError **error);

/* Names the replica in the error, and adds its log. Returns false. */
bool replication_explain(const Replication *replication, GError **error);

/* same_data.c: fails unless the replica, once it has caught up, has the primary's rows. */
bool replication_check_data(const Replication *replication, GError **error);
