/*
 * The figures that can be read from a span and compared between cells. Each is a row of one table,
 * which the collector walks to gather counters, the analyzer to test them, and --metric to find one
 * by name. Rows are static. The few quantities that are made at run time live in the arena given.
 */
#pragma once

#include "model/util/arena.h"

#include <stdbool.h>

struct Span;
struct Workload;

/* The quantities of a family are tested together and listed together. */
typedef enum {
    FAMILY_AUXILIARY, /* needed for some check, and not reported */
    FAMILY_SPEED,     /* tps, and the times that can stand for it in a verdict */
    FAMILY_RESOURCE,  /* what the whole server consumes */
    FAMILY_COUNTER,
    FAMILY_GROWTH, /* of all memory, as the kernel and as the memory contexts count it */
    FAMILY_PERCENTILE,
    FAMILY_COUNTED, /* the instructions that a counted round sets aside */
    FAMILY_SCRIPT,  /* from here on, one member for each name that a run met */
    FAMILY_STATEMENT,
    FAMILY_ROLE_PEAK, /* memory, by kind of process, by memory context and by function */
    FAMILY_ROLE_GROWTH,
    FAMILY_CONTEXT_PEAK,
    FAMILY_CONTEXT_GROWTH,
    FAMILY_ALLOCATION,
    FAMILY_ROLE_WAIT, /* of replication's processes; its members are listed with the counters */
    FAMILY_WAIT,
    FAMILY_FUNCTION, /* with all that it calls */
    QUANTITY_FAMILIES
} QuantityFamily;
extern const char *const quantity_family_names[];

/* Most counters are costs. The others say what work was done, which both sides must agree on. */
typedef enum {
    NOT_WORK,
    WORK_ROWS,
    WORK_ROWS_OF_EVERY_TRY, /* includes the rows of tries that were rolled back */
    WORK_ERRORS,
    WORK_SKIPS,
} WorkKind;

typedef enum { FOR_ANY_LOAD, FOR_SCRIPTS, FOR_COMMANDS } LoadKind;

/* A query for a cumulative count. It applies until the next CounterQuery's first_major. */
typedef struct {
    int first_major;
    const char *text; /* may use the relations that collector/probes/pg_stat.c defines */
    bool passive;     /* any role can run it, and it is current without signalling anything */
} CounterQuery;

/* A sum of numbers in one file of /proc/PID, over all of the server's processes. */
typedef struct {
    const char *file;
    const char *keys[2]; /* of its lines, in a file such as status or io */
    int fields[4];       /* or positions in stat, counted from 1 */
    bool omits_children; /* a parent does not take over the count of a child that it reaps */
} ProcCounter;

/* An event for perf_event_open(2), counted on the server's CPUs. */
typedef struct {
    guint32 type;
    guint64 config;
} PerfCounter;

enum { MOST_COUNTER_QUERIES = 3 };

typedef struct Quantity {
    const char *name;  /* for --metric, CSV and JSON: "wal_bytes" */
    const char *label; /* for the middle of a sentence: "WAL bytes" */
    const char *unit;  /* NULL for a count */
    const char *key;   /* if set, every comparison has it, under this key in JSON */
    QuantityFamily family;
    bool higher_is_better;
    bool by_ratio;  /* otherwise it is compared by difference, so it may be zero */
    bool is_metric; /* it came from quantity_as_metric */
    double offset;  /* is added before a ratio is taken, so that a metric may be zero too */
    bool is_level;  /* a share or a peak, not an amount per transaction */

    /* Its value in a span is scale * total / divisor, unless it has a function for that. */
    const char *total;   /* a name from observed/names.h, as is the divisor */
    const char *divisor; /* NULL for none */
    double scale;        /* 0 for none */
    double fraction;     /* of the transactions, for a percentile */
    double (*read)(const struct Quantity *quantity, const struct Span *span,
                   const struct Workload *workload);

    /* How a counter is judged. */
    double least_change; /* anything smaller is no finding */
    double least_share;  /* nor is less than this share of the base; 0 for the usual one */
    double least_total;  /* nor is a change that comes to less than this in a round */
    bool partly_fixed;   /* much of it comes with a start or with time, not with transactions */
    bool can_shrink;     /* any other count falls only when it is reset, and is then unknown */
    WorkKind work;
    LoadKind applies;

    /* Where a counter's total comes from. With none of these, some probe stores it by name. */
    CounterQuery queries[MOST_COUNTER_QUERIES];
    const ProcCounter *proc;
    const PerfCounter *perf;
} Quantity;

enum { MOST_QUANTITIES = 128 };

/* The table, which ends with a row that has no name. */
extern const Quantity quantity_table[];

/* NOLINTNEXTLINE(bugprone-macro-parentheses): it declares `row`. */
#define foreach_quantity(row) for (const Quantity *row = quantity_table; row->name; row++)

/* The rows with fixed indexes, which other code names. */
enum { ROW_TPS, ROW_LATENCY, ROW_SECONDS, ROW_CPU, ROW_MEMORY, ROW_GROWTH };
#define QUANTITY_TPS (&quantity_table[ROW_TPS])
#define QUANTITY_LATENCY (&quantity_table[ROW_LATENCY])
#define QUANTITY_SECONDS (&quantity_table[ROW_SECONDS])
#define QUANTITY_CPU (&quantity_table[ROW_CPU])
#define QUANTITY_MEMORY (&quantity_table[ROW_MEMORY])
#define QUANTITY_GROWTH (&quantity_table[ROW_GROWTH])

#define QUANTITY_INSTRUCTIONS (quantity_as_metric("instructions"))

/* Whether it is a rate or a time, and so moves when the speed does. */
bool quantity_follows_speed(const Quantity *quantity);

/* Whether it is a peak or a growth of memory, of the whole server. */
bool quantity_is_memory(const Quantity *quantity);

/* The row of that name, or NULL. */
const Quantity *quantity_row(const char *name);

/*
 * The quantity that --metric means: a row, a wait event such as IO:WALSync, or else a function.
 * The prefixes counter:, wait: and function: settle the family.
 */
const Quantity *quantity_named(Arena *arena, const char *name);

/* As quantity_named, in a form that is compared by ratio, as a verdict needs. It is never freed. */
const Quantity *quantity_as_metric(const char *name);

/* One member of a family whose names are met at run time, such as a wait event. */
const Quantity *quantity_member(Arena *arena, QuantityFamily family, const char *name);

/* What the names of such a family's totals begin with. The member's name follows it. */
const char *quantity_member_prefix(QuantityFamily family);

/* Its value in a span that ran this workload. Not finite if the span did not measure it. */
double quantity_value(const Quantity *quantity, const struct Span *span,
                      const struct Workload *workload);

/* Adds to a counter's total in the span, unless the growth is unknown or shows a reset. */
void counter_add_growth(const Quantity *counter, struct Span *span, double growth);
