/* Tells from a server's counters whether it has settled. It touches no server. */
#pragma once

#include "collector/workload/cycle.h"

/* The first thing that is still changing. */
typedef enum {
    SETTLED,
    LOADING_BUFFERS,
    TOUCHING_MEMORY,
    LOGGING_IMAGES,
    AGEING_TABLES,
} Settling;

/* The load so far, in windows that each add a third to it. */
typedef struct {
    CycleSettings settings;
    const Span *whole;    /* the totals of all windows */
    const Span *previous; /* NULL if `latest` is the first */
    const Span *latest;
    bool is_aged;         /* an earlier server has aged this data */
    double updated_pages; /* the size of the tables that the load has updated */
} SettlingLoad;

Settling settling_judge(const SettlingLoad *load);

/* The transactions of the next window. */
gint64 settling_next_window(const Span *whole, int clients);

/* Whether transactions read so few blocks each that it is far quicker to load buffers for them. */
bool settling_loads_slowly(const Span *latest);
