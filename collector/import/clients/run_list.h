/* Collects the runs that a reader finds in pasted text. */
#pragma once

#include "collector/import/formats.h"

/* A pattern for words that only count repeats, as in "run 2" or "3rd try". */
#define REPEAT_WORD "(?:run|try|trial|round|repeat|iteration|attempt)"

/* The members are private to run_list.c. */
typedef struct {
    ImportInput *input;
    Arena *arena;
    const GRegex *repeat_number;
    GHashTable *depths; /* the figures of a run -> how deeply it was first quoted, plus one */
    gint64 quoted_again;
} RunList;

RunList run_list_begin(Arena *arena, ImportInput *input); /* it lasts as long as the arena */

/* Heads the run with the writer's name for it, such as "patched", less any number of a repeat. */
void run_list_label(const RunList *list, ImportedRun *run, const char *text);

/* The same from what stands before a figure, as in "patched: tps = ...", if that has any word. */
void run_list_label_by_prefix(const RunList *list, ImportedRun *run, Chars prefix);

/* Adds a copy. Returns false if a reply only quotes it again, or with the stream's error set. */
bool run_list_add(RunList *list, const ImportedRun *run, int quote_depth);

void run_list_end(const RunList *list);
