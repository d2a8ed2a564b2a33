/* The ways in which a statement and its data can be made larger. Each is a row of one table. */
#pragma once

#include "analyzer/studies/review/growth/draft.h"

typedef struct {
    const char *noun;   /* as in "twice the rows"; NULL if it has no size */
    const char *format; /* says what was done, given the size */
    int first;          /* size; 0 if it follows from the tables */
    int most;
    bool multiplies; /* the work is at least in proportion to its size */
    /* Returns whether there was anything of the kind to enlarge. */
    bool (*apply)(Draft *draft, int size);
} Growth;

enum { GROWTHS = 18 };

/* In the order in which they are applied. */
extern const Growth growths[GROWTHS];

/* The size to try after `size`, which is 0 before the first; 0 if there is none. */
int growth_next_size(const Growth *growth, const GArray *tables, int size);
