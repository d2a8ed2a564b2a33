/* Cuts down the rows that a test copies in: trials get quicker, and reproducers shorter. */
#pragma once

#include "analyzer/studies/review/reproducer.h"

/* Keeps the first lines of each COPY. Returns how many times as many the longest had. */
int cut_rows(Arena *arena, Reproducer *reproducer, int most_lines);

/* Takes out of such tables the columns that the query does not name. Returns whether there were
 * any. */
bool cut_columns(Arena *arena, Reproducer *reproducer);
