/* One statement with what it needs, at some size, and the SQL that stands for it. */
#pragma once

#include "analyzer/studies/review/growth/growth.h"

/* A small value: copy it to try a change. Its lists are shared, so replace and never edit them. */
typedef struct {
    const SqlStatement *query;
    const GPtrArray *setup;   /* SqlStatement */
    const GPtrArray *session; /* SqlStatement, to precede the query each time */
    const GArray *tables;     /* TableShape, of those that are grown */
    int sizes[GROWTHS];       /* 0 where it is not grown */
} Reproducer;

/* The set of the interned words in its transaction, which the caller frees. */
GHashTable *reproducer_words(const Reproducer *reproducer);

/* Of all these tables, those that the query names. If it names none, it may reach any. */
const GArray *reproducer_choose_tables(Arena *arena, const Reproducer *reproducer,
                                       const GArray *all);

/* False if one of its growths has nothing to enlarge. A query that writes is rolled back. */
bool reproducer_script(Arena *arena, const Reproducer *reproducer, TrialScript *script);

/* The files for psql and for pgbench. */
const char *script_init_text(Arena *arena, const TrialScript *script);
const char *script_query_text(Arena *arena, const TrialScript *script);

/* "400 times the rows, lists 16 times as long", or "". */
const char *reproducer_growths(Arena *arena, const Reproducer *reproducer);
