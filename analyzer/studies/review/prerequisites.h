/*
 * Finds the earlier statements of a test suite that one of them depends on, by the names that they
 * mention. It errs towards too many: a trial then drops those that fail or do not matter.
 */
#pragma once

#include "model/sql/statement.h"
#include "model/util/arena.h"

typedef struct SuiteIndex SuiteIndex;

/* Statements whose count says that they failed are never chosen. It lives in `arena`. */
SuiteIndex *suite_index_new(Arena *arena, const GPtrArray *statements, const GArray *counts);

/* Lists of SqlStatement, in their order. */
typedef struct {
    GPtrArray *setup;   /* for the database. Temporary objects have become lasting ones */
    GPtrArray *session; /* settings, cursors and prepared statements */
} Prerequisites;

Prerequisites prerequisites_find(Arena *arena, const SuiteIndex *index, guint position);

/* Adds to a set of strings each word of the text, within quotes too. They are interned. */
void words_add(GHashTable *words, const char *text);
