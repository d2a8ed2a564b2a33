/*
 * What the analyzer concluded. A change is new against base, and NAN and NULL mean unknown. All
 * that a Findings points to lives in its arena, or is static.
 */
#pragma once

#include "model/findings/calibration.h"
#include "model/findings/costs.h"
#include "model/quantity.h"
#include "model/util/dict.h"

typedef enum { VERDICT_UNDECIDED, VERDICT_SAME, VERDICT_SLOWER, VERDICT_FASTER } Verdict;
extern const char *const verdict_names[];

typedef struct {
    const Quantity *quantity;
    Change change;    /* its percentage is known only for a quantity that is compared by ratio */
    Estimate delta;   /* new less base, for any other */
    bool significant; /* whether it is a finding; speeds and mean latencies are not tested */
} QuantityResult;

QuantityResult quantity_result_unknown(const Quantity *quantity);

/* Whether it is a finding, and the new side has more of it. */
bool quantity_result_rose(const QuantityResult *result);

/* Whether both sides did the same work, without which their speeds cannot be compared. */
typedef enum {
    WORK_SAME,      /* or the user has allowed it to differ */
    WORK_DOUBTFUL,  /* there can be a verdict, but no gate can pass */
    WORK_DIFFERENT, /* the verdict is withheld */
} WorkStatus;

typedef enum {
    BUDGET_FUNCTIONS,
    BUDGET_WAITS,
    BUDGET_CLIENT,
    BUDGET_QUEUEING,
    BUDGET_PARALLELISM,
    BUDGET_SLICE_ENDS,
    BUDGET_UNEXPLAINED,
    BUDGET_PARTS
} BudgetPart;
extern const char *const budget_part_names[];

/* The change in tps, split by cause. */
typedef struct {
    bool known;                   /* false unless tps is clients over latency, in paired rounds */
    Estimate parts[BUDGET_PARTS]; /* points of tps, which sum to the change */
    Estimate background_us;       /* the change in CPU time that cost the clients nothing */
} Budget;

/* The change in speed over one stretch of a long round. */
typedef struct {
    double age; /* the transactions that the server had run by the stretch's middle */
    double change_pct;
} ChangeAtAge;

typedef enum {
    DRIFT_NONE,
    DRIFT_SUSPECTED, /* one long round shows it, and no second has been measured */
    DRIFT_SHOWN,
} DriftStatus;

/* How the change in speed moves as the servers grow older, from the long rounds. */
typedef struct {
    GPtrArray *long_rounds; /* a GArray of ChangeAtAge for each; may be empty */
    double early_age;       /* in transactions, as is late_age */
    double late_age;
    QuantityResult early; /* that of the ordinary rounds */
    QuantityResult late;  /* at the end of the longest round */
    DriftStatus status;
    bool worsens;         /* it is the new side that loses with age */
    bool decides;         /* the verdict is about `late` */
    const char *function; /* whose cost moves with age; or NULL */
} AgeDrift;

/* One phase of a workload that writes. */
typedef struct {
    const char *name;
    double base_weight_pct; /* its share of the transactions of a long run */
    double new_weight_pct;
    Change tps;
} PhaseRow;

/* What the servers went through before and while they were measured. */
typedef struct {
    bool settled;
    double settling_transactions; /* the mean over rounds and sides, as is settling_seconds */
    double settling_seconds;
    GArray *phases;    /* PhaseRow; empty unless the workload writes */
    double base_cycle; /* transactions from one checkpoint to the next */
    double new_cycle;
} ServerLife;

/* What was lost or failed, on both sides together. */
typedef struct {
    gint64 samples;
    gint64 lost_samples;
    gint64 failed_transactions;
    gint64 retried_transactions;
    gint64 skipped_transactions; /* under -R with -L */
    gint64 late_transactions;    /* under -L */
    int discarded_rounds;
    Estimate sampling_overhead_pct; /* the tps that sampling cost, on both sides alike */
} DataQuality;

/* The metric in one round. */
typedef struct {
    int number; /* from 1 */
    double base;
    double new;
    double change_pct;
} MetricInRound;

/* One bar of the histogram of latencies. */
typedef struct {
    double from_ms;
    double to_ms;
    double base_pct; /* of that side's transactions */
    double new_pct;
} LatencyBin;

typedef struct {
    double seconds;
    double tps;
    double latency_ms;
} Tick;

/* One side over its timed load, with the rounds laid end to end. All times are in seconds. */
typedef struct {
    GArray *ticks;        /* Tick */
    GArray *round_starts; /* double, as are checkpoints and autovacuums */
    GArray *checkpoints;
    GArray *autovacuums;
} LoadTimeline;

typedef struct {
    const char *statement;
    const char *base;
    const char *new;
    bool changed;
} PlanPair;

/* One hunk of the difference between the builds' sources. */
typedef struct {
    const char *file;
    const char *function; /* NULL if outside any */
    const char *text;
    gint64 samples; /* on both sides, with that function anywhere on the stack, inlined or not */
} PatchHunk;

/* One line of "what was compared". */
typedef struct {
    const char *name;
    const char *base;
    const char *new;
    bool differs;
    bool unasked; /* it differs, and the user did not ask for that */
} SetupRow;

/* What the sides of a comparison are called, and what its costs are counted in. */
typedef struct {
    const char *base;
    const char *new;
    const char *workload;
    Dict *cell;      /* the levels of the factors that both sides share */
    Dict *base_cell; /* the levels in which they differ */
    Dict *new_cell;
    const char *base_step; /* NULL unless the workload has steps */
    const char *new_step;
    const char *server;     /* "primary", "standby" or "subscriber" */
    const char *part;       /* see model/replica.h */
    const char *part_label; /* NULL unless both sides have a replica */
    const char *per;        /* what costs are divided by: "transaction", or "run" of a command */
    /* The unit of every cost named _us, unless NULL: an event's name, or "%" with a NULL `per`. */
    const char *cost_unit;
} ComparisonLabels;

/* How it was measured. */
typedef struct {
    int rounds;
    double load_seconds;
    double counted_transactions; /* on one side, in all rounds; 0 unless it is counted */
    const char *mode;            /* "sliced", "serial" or "counted" */
    const char *mode_reason;     /* a clause to follow "because" */
    bool unpaired;               /* separate runs, of which `rounds` counts the side with fewer */
    int base_runs;               /* base_runs and new_runs are set if it is unpaired */
    int new_runs;
    bool speed_normalized; /* CPU costs are scaled to one speed of the machine */
} ComparisonMethod;

/* Where the time went. Lists hold CostRow: findings first, then largest change first. */
typedef struct {
    GPtrArray *functions; /* self time */
    GPtrArray *callers; /* self time, with library and kernel time charged to PostgreSQL callers */
    GPtrArray *kernel;  /* the kernel's part, by system call, or as faults or interrupts */
    GPtrArray *waits;   /* time asleep, by wait event */
    GPtrArray *blocked; /* time asleep, by the PostgreSQL function that chose to wait */
    GPtrArray *subsystems; /* CPU time by subsystem */
    GPtrArray *roles;      /* CPU time by kind of process */
    /* The deepest rows of `functions` whose total changed by many small amounts below them. */
    GPtrArray *diffuse_changes;
    GPtrArray *moves; /* Move */

    /*
     * The server's CPU time for a short listing: ten rows at most, and the sum of the rest. Each is
     * one of `functions` or of `kernel`, or all the functions of a move.
     */
    GPtrArray *leading;
    const CostRow *other_functions;
    guint other_count;

    CallTrees on_cpu;
    CallTrees off_cpu;
} ProfileFindings;

/* What else helps a reader to explain a change, or to doubt it. */
typedef struct {
    GArray *latency_bins; /* LatencyBin */
    LoadTimeline base_timeline;
    LoadTimeline new_timeline;
    GArray *plans;        /* PlanPair */
    GArray *patch;        /* PatchHunk */
    bool patch_unsampled; /* it changes functions, and no sample fell in any of them */
    GArray *setup;        /* SetupRow */
} Evidence;

/* Between the change in instructions and that in time. */
typedef enum { AGREEMENT, TIME_MOVED_MORE, COUNTS_MOVED_MORE } Disagreement;

/* All that is known of two cells. Any of its lists may be empty. */
typedef struct Comparison {
    ComparisonLabels labels;
    ComparisonMethod method;

    Verdict verdict;
    double margin_pct;
    QuantityResult metric; /* what the verdict is about */
    GArray *round_pairs;   /* MetricInRound */
    WorkStatus work;
    GPtrArray *different_work; /* sentences; empty if the sides did the same */
    bool same_code;            /* two sources built the same code, and nothing else differs */
    const char *gate_obstacle; /* why no interval can pass a gate, to follow "because"; or NULL */

    /* QuantityResult, by family, with findings first. Waits and functions are in `profile`. */
    GArray *results[QUANTITY_FAMILIES];

    /* One of the FAMILY_GROWTH results if the new side's memory keeps growing faster; or NULL. */
    const QuantityResult *leak;

    /* The comparison of its counted rounds, which is itself if it has no others; or NULL. */
    const struct Comparison *counts;
    bool counts_were_asked_for;
    Disagreement disagreement;

    /* With a backlog: the same replicas' CPU time and functions under live load. Else NULL. */
    const struct Comparison *live;

    ServerLife life;
    AgeDrift drift;
    Budget budget;
    ProfileFindings profile;
    Evidence evidence;
    DataQuality quality;
} Comparison;

/* Its result for a quantity, or NULL. One with a key is always there, if only as unknown. */
QuantityResult *comparison_result(const Comparison *comparison, const Quantity *quantity);
Change comparison_tps(const Comparison *comparison);
Change comparison_cpu(const Comparison *comparison); /* in microseconds per transaction */

/* The first result of a family if that is a finding; or NULL. */
const QuantityResult *comparison_finding(const Comparison *comparison, QuantityFamily family);

/* The one whose stacks stand for it in a format that has room for one kind. */
const Comparison *comparison_of_stacks(const Comparison *comparison);

/* Whether its costs are instructions, and nothing in it is a time. */
bool comparison_is_counted(const Comparison *comparison);

/* Whether there is no verdict because the sides did different work. */
bool comparison_is_withheld(const Comparison *comparison);

typedef struct {
    Arena *arena;
    const struct Study *study; /* the row that reports them */
    const char *command_line;
    GPtrArray *notes;       /* sentences on what was chosen for the user, and on limits */
    GPtrArray *alerts;      /* warnings that must be read before the answer */
    GPtrArray *warnings;    /* sentences on what may undermine the answer */
    GPtrArray *comparisons; /* Comparison */

    guint failed_cells;        /* that the study went on without */
    bool same_code;            /* there was nothing to compare, so a gate passes */
    const char *gate_obstacle; /* as in a Comparison, for the whole study */

    /* What else the study concluded. Only the functions of its own row read its member. */
    const Calibration *calibration;
    const struct Bisection *bisection;
    const struct Matrix *matrix;
    const struct ReviewAnswer *review;
    const struct SingleRunReport *single_run; /* of one recording or file, compared with nothing */
    const struct Trend *trend;                /* of a branch */

    const struct Description *description; /* NULL if there was no Spec, as for files */
    const struct Gate *gate;               /* NULL if none was asked for */
    const struct MachineTable *machines;   /* NULL unless there were several */
} Findings;

Findings *findings_new(void);
void findings_free(Findings *findings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Findings, findings_free)

/* Appends a comparison of tps with empty lists, in which every figure is unknown. */
Comparison *findings_add_comparison(Findings *findings);
