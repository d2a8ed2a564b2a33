/* An instrumented server with one session, which runs statements and counts what each takes. */
#pragma once

#include "collector/server/data/data.h"
#include "collector/server/server.h"
#include "model/sql/statement.h"

/* All that it points to must outlast the server. */
typedef struct {
    const Cache *cache;
    const Install *install;
    const Template *template;
    const Cell *cell;     /* for its settings */
    const char *counter;  /* from instrumented_counter */
    const GArray *ranges; /* WatchedRange */
    guint functions;      /* that those belong to */
    guint changed;        /* the first of them; the others are their callers */
    bool without_workers; /* how they split the work does not repeat */
} CountedBuild;

typedef struct CountedServer CountedServer;

/* Starts it on a copy of the template. A statement is cancelled after `seconds`. */
CountedServer *counted_server_new(const CountedBuild *build, int seconds, GError **error);
void counted_server_free(CountedServer *server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CountedServer, counted_server_free)

/* Begins another session, in a new and empty database if `start` says so. */
bool counted_server_begin(CountedServer *server, StatementStart start, GError **error);

/* It counts at first. Statements are quicker while it does not. */
void counted_server_set_counting(CountedServer *server, bool counts);

/* It fails only if it cannot go on. After a crash or a hang, the server is started again. */
bool counted_server_run(CountedServer *server, const SqlStatement *statement, StatementCount *count,
                        GError **error);

/* Of the last statement: its blocks in each watched function, and what was said of its crash. */
const guint64 *counted_server_blocks_by_function(const CountedServer *server);
const char *counted_server_incident(const CountedServer *server);

/* Whether any statement so far has run that changed function. */
bool counted_server_has_reached(const CountedServer *server, guint function);

/* For our own queries. It changes whenever a session begins. */
PGconn *counted_server_session(const CountedServer *server);
