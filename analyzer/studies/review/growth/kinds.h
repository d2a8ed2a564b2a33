/* The growths, for their table. Each returns whether there was anything of its kind to enlarge. */
#pragma once

#include "analyzer/studies/review/growth/draft.h"

/* In query.c. */
bool grow_lists(Draft *draft, int size);
bool grow_conditions(Draft *draft, int size);
bool grow_constant(Draft *draft, int size);
bool grow_evaluations(Draft *draft, int size);
bool grow_distinct_evaluations(Draft *draft, int size);
bool grow_series(Draft *draft, int size);
bool grow_statements(Draft *draft, int size);
bool grow_repetitions(Draft *draft, int size);
bool grow_to_prepared(Draft *draft, int size);

/* In data.c. */
bool grow_to_numeric(Draft *draft, int size);
bool grow_partitions(Draft *draft, int size);
bool grow_index_keys(Draft *draft, int size);
bool grow_objects(Draft *draft, int size);
bool grow_texts(Draft *draft, int size);
bool grow_rows(Draft *draft, int size);
bool grow_duplicates(Draft *draft, int size);
bool grow_columns(Draft *draft, int size);
bool grow_dead_rows(Draft *draft, int size);
