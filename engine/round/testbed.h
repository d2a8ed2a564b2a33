/* What the rounds of one group share on this machine: CPUs, the sampler, and copies of the data. */
#pragma once

#include "collector/counting/tally.h"
#include "collector/probes/placement.h"
#include "collector/sampler/cpu_counters.h"
#include "collector/sampler/sampler.h"
#include "collector/server/data/data.h"
#include "collector/workload/schedule.h"
#include "collector/workload/script/program.h"
#include "engine/round/layouts.h"

/* What a cell gets anew in each round. engine/local/datasets.h says why. */
typedef enum { REFRESH_NOTHING, REFRESH_STATISTICS, REFRESH_DATA } DataRefresh;

/* A cell with all that it needs to run. */
typedef struct PreparedCell {
    const Cell *cell;
    const Program *program; /* NULL for a command or steps */
    const Install *install;
    const GError *build_failure; /* why there is no install */
    const Template *template;
    DataRefresh refresh;
    Placement placement; /* that of its group, with threads for its own clients */
    /* A replica with a build of its own; else NULL. Only a subscriber then has a template. */
    struct PreparedCell *replica;
} PreparedCell;

/* How a cell's server settles. One round finds that out from the counters, and the rest repeat it.
 */
typedef struct {
    bool is_known;
    bool on_aged_data; /* so it does not hold for fresh data, nor the other way round */
    bool prewarms;
    bool fell_short; /* the counters were still falling when the time for it was up */
    gint64 transactions;
    double seconds;
} SettlingNeed;

/* What a cell keeps from one round to the next. */
typedef struct {
    SettlingNeed need;
    bool has_run;
    bool writes;
    double first_rows_changed; /* by a transaction, on fresh data */
    bool may_keep_data;        /* it writes, and there is room */
    bool keeps_data;           /* a fresh copy would take too long to make or to age */
    DataDirectory *data;       /* as its last server left it; or NULL */
    RoundLayout *next_layout;  /* linked while its last server warmed up; or NULL */
} CellState;

/* For a server that we did not start, only `spec` and `sampler` are set. */
typedef struct {
    const Cache *cache;
    const Spec *spec;
    GPtrArray *cells; /* PreparedCell, in the group's order */
    GArray *states;   /* CellState, in the same order */
    Placement placement;
    cpu_set_t all_cpus; /* of the placement; where nothing is timed, a server may use any */
    Tallier *tallier;
    bool own_libpq;   /* each side's clients run that side's libpq, in a process of their own */
    Sampler *sampler; /* NULL if we may not sample, or only count */
    char *refusal;    /* why we may not */
    SliceSampling sampling;
    GArray *sampling_costs; /* double: each round's, since the rate was last reviewed */
    CpuCounters *hardware;  /* NULL without a PMU */
    const Cell *failed;     /* to blame for the failure of the round, or NULL */
    GArray *clean_copies;   /* large copies of templates that nothing has written to */
} Testbed;

/* It lives in the arena, and borrows `all`, which has a PreparedCell for each cell of the Spec. */
Testbed *testbed_new(Arena *arena, const Cache *cache, const Spec *spec, const GPtrArray *group,
                     const PreparedCell *all, Symbols *symbols);

/* Adds the facts of a round that say where it ran and how it was sampled. */
void testbed_describe(const Testbed *testbed, Dict *facts);

/* The data that the cell has kept, or a copy of its template. A clean copy may be handed back. */
DataDirectory *testbed_take_data(Testbed *testbed, const PreparedCell *prepared, GError **error);
void testbed_return_data(Testbed *testbed, const PreparedCell *prepared, DataDirectory *data);

/* After a sound round: corrects the rate of sampling by what it has been seen to cost. */
void testbed_review_sampling(Testbed *testbed, const Round *round);

/* After a round: either all cells that may keep their data have some, or none has. */
void testbed_even_out_data(Testbed *testbed);

CellState *testbed_state(const Testbed *testbed, const PreparedCell *prepared);

/* Whether copying this cell's template costs enough that even data that was written to is kept. */
bool testbed_has_large_data(const PreparedCell *prepared);

/* Whether a copy that nothing has written to should be handed back. */
bool testbed_reuses_data(const Testbed *testbed, const PreparedCell *prepared);
