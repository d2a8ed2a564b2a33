#include "analyzer/studies/review/growth/growth.h"

#include "analyzer/studies/review/growth/kinds.h"

#define STEP 4
#define ROWS_AT_FIRST 2000

/* Those that leave the data alone come first, since their trials need not load it again. */
const Growth growths[GROWTHS] = {
    {"length of the lists", "lists %d times as long", 16, 4096, false, grow_lists},
    {"alternatives", "%d alternatives in the condition", 8, 512, false, grow_conditions},
    {"length of the constant", "a constant %d times as long", 64, 4096, false, grow_constant},
    {"evaluations", "%d evaluations", 1000, 64000, true, grow_evaluations},
    {"values", "%d different values", 1000, 64000, true, grow_distinct_evaluations},
    {"repetitions", "%d repetitions in the session", 24, 1536, false, grow_repetitions},
    {"statements", "%d such statements in a transaction", 32, 8192, true, grow_statements},
    {"length of the series", "series and repeats %d times as long", 8, 1 << 17, true, grow_series},
    {NULL, "a prepared statement", 1, 1, false, grow_to_prepared},
    {NULL, "numeric for integers", 1, 1, false, grow_to_numeric},
    {"partitions", "%d partitions", 16, 1024, false, grow_partitions},
    {"characters", "%d more characters in each text", 3000, 200000, false, grow_texts},
    {"rows", "%d times the rows", 0, 1 << 17, true, grow_rows},
    {"duplicates", "each row %d times", 0, 1 << 17, true, grow_duplicates},
    {"added columns", "%d more columns", 64, 1024, false, grow_columns},
    {"keys", "%d more keys in each index", 7, 28, false, grow_index_keys},
    {"objects", "%d times the indexes, triggers and other objects", 8, 2048, false, grow_objects},
    {"dead versions", "%d dead versions of each row", 2, 512, false, grow_dead_rows},
};

int growth_next_size(const Growth *growth, const GArray *tables, int size)
{
    gint64 rows = 1;
    foreach_item (const TableShape, table, tables)
        rows = MAX(rows, table->rows);
    int first = growth->first > 0 ? growth->first : (int)MAX(ROWS_AT_FIRST / rows, STEP);
    int next = size == 0 ? first : size * STEP;
    return next <= growth->most ? next : 0;
}
