/* The part of a Spec whose cells are commits, for bisect and track. The Spec owns all of it. */
#pragma once

#include "model/spec.h"

/* What a commit changes from its first parent. */
typedef struct {
    GPtrArray *files;     /* the paths of those that a build may read */
    GPtrArray *functions; /* names, as far as the hunks' headers tell them */
} CommitChanges;

/* The commit of the cell with the same index. Parents come before their children. */
typedef struct {
    const char *subject;
    const char *date;             /* ISO 8601 */
    GPtrArray *parents;           /* Cell: those that are among the cells, in git's order */
    bool unlikely;                /* it touches none of the paths that the user suspects */
    const CommitChanges *changes; /* NULL if they are not known */
} HistoryEntry;

typedef struct History {
    GPtrArray *entries; /* HistoryEntry */
    const char *metric; /* what the user chose to follow; or NULL */
} History;

const HistoryEntry *history_entry(const Spec *spec, const Cell *cell);

/*
 * The cells from an ancestor to a descendant, both included, each a parent of the next. It takes
 * first parents where it can. NULL if there is no such line. The caller frees the list.
 */
GPtrArray *history_line(const Spec *spec, const Cell *from, const Cell *to);

/* The latest cell that is an ancestor of both, counting each as its own; or NULL. */
const Cell *history_fork(const Spec *spec, const Cell *one, const Cell *other);

/* The end of a cell's first parents. For a branch that parted before the range, it is the fork. */
const Cell *history_root(const Spec *spec, const Cell *cell);
