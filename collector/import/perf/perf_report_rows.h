/* Takes apart the rows of `perf report`, by the names of its columns where they were kept. */
#pragma once

#include "model/util/arena.h"

#include <stdbool.h>

enum { REPORT_MAX_EVENTS = 16, REPORT_MAX_SHARES = 5 * REPORT_MAX_EVENTS };

typedef struct {
    GStrv names; /* NULL if there was no line of them */
    int events;  /* more than one under --group, which repeats each column of numbers */
} ReportColumns;

/* Its strings point into the line that it was made from. */
typedef struct {
    double sorted_pct; /* of the first column */
    double self_pct[REPORT_MAX_EVENTS];
    bool self_is_assumed;              /* it is the second of two columns that have no names */
    double samples[REPORT_MAX_EVENTS]; /* NAN without -n */
    const char *command;
    const char *object;
    const char *symbol;
} ReportRow;

/* The cells of a line, which two spaces or a tab keep apart. The caller frees them. */
GStrv perf_report_cells(const char *line);

/* Where the [.] or [k] before a symbol is, or NULL. */
const char *perf_report_find_level(const char *line);

/* Fills `row`, changing the line. Returns NULL, or a phrase for what was expected instead. */
const char *perf_report_row(char *line, const ReportColumns *columns, ReportRow *row);
