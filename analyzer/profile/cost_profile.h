/*
 * The one form in which the analyzer reads samples: a flat list of what each stack cost, on each
 * side and in each round. Every table, tree and curve of functions is a sum over this list. It does
 * not know what the samples weigh: a cost is a weight times the scale that its maker gave.
 *
 * Whatever these functions return lives in the arena that they are given, and borrows the samples.
 */
#pragma once

#include "analyzer/evidence/budget.h"
#include "analyzer/profile/identity.h"

/*
 * One function, called by one path from a root: a node of a calling context tree (Ammons, Ball and
 * Larus, 1997). Inlined functions and line numbers make no nodes.
 */
typedef struct CallContext {
    const struct CallContext *caller; /* NULL at a root */
    const Function *function;
    guint index;          /* in its tree's `contexts` */
    guint function_index; /* in its tree's `functions` */
} CallContext;

typedef struct {
    GPtrArray *contexts;  /* CallContext, each after its caller */
    GPtrArray *functions; /* Function, each once */
    GHashTable *by_path;  /* private, as is function_indexes */
    GHashTable *function_indexes;
} ContextTree;

ContextTree *context_tree_new(Arena *arena);

/* Finds or adds the context of `function` as called from `caller`, which is NULL for a root. */
const CallContext *context_tree_add(ContextTree *tree, const CallContext *caller,
                                    const Function *function);

/* What the samples with one stack cost, in the processes of one role, in one run. */
typedef struct {
    guint round;
    Side side;
    double value;            /* in a comparison, usually microseconds per transaction */
    double tps_points;       /* the change in tps that an increase by `value` would make */
    double speed_correction; /* what it would cost more at the speed of the other runs */
    gint64 samples;          /* 0 if the cost was not found by counting */
    const CallContext *context;
    const Stack *stack; /* with its inlined functions and lines; NULL if there is none */
    const char *role;   /* interned */
} StackCost;

typedef struct {
    Arena *arena;
    Identity *identity; /* NULL within one run, where functions are taken as they were observed */
    ContextTree *tree;
    GArray *costs;        /* StackCost, in the order of their rounds */
    GHashTable *by_stack; /* private */

    /* For a comparison. */
    const Pairing *pairing;
    double least_change;       /* the least that is worth a finding */
    double known_total[SIDES]; /* of all costs, if the scheduler gave it and not a count; else 0 */

    /* For a single run, which has no pairing. Its costs are the samples' weights, on side NEW. */
    double whole; /* the weight that is 100% */
    double samples;
    double effective_samples; /* how many of equal weight would tell as much; NAN if unknown */
} CostProfile;

CostProfile *cost_profile_new(Arena *arena, Identity *identity);

/* To which run some samples belong, and what one unit of their weight costs. */
typedef struct {
    guint round;
    Side side;
    double user;
    double kernel;
    double tps_points; /* for each unit of cost */
} SampleScale;

void cost_profile_add_stacks(CostProfile *profile, const Profile *samples, SampleScale scale);

/* For samples whose stacks were not kept. Those with a scale of zero are left out. */
void cost_profile_add_self(CostProfile *profile, const Profile *samples, SampleScale scale);

/* Adds a cost that has no stack. Its context is the function alone. */
void cost_profile_add(CostProfile *profile, const Function *function, StackCost cost);

/* Pools a list of Profile. */
CostProfile *cost_profile_of_run(Arena *arena, const GPtrArray *samples);

/*
 * Both sides' time on a CPU, scaled to the scheduler's figures, and their time asleep, scaled to
 * that in wait events (scaling.c). `sensitivities` has an element for each round.
 */
CostProfile *cost_profile_on_cpu(Arena *arena, const Pairing *pairing, Identity *identity,
                                 const TpsSensitivity *sensitivities);
CostProfile *cost_profile_blocked(Arena *arena, const Pairing *pairing, Identity *identity,
                                  const TpsSensitivity *sensitivities);

/* What one cost adds to its side's mean over rounds, and to the change in that mean. */
double stack_cost_mean(const CostProfile *profile, const StackCost *cost);
double stack_cost_change(const CostProfile *profile, const StackCost *cost);

/*
 * The cost's stack from `above` outwards, with the frames that are inlined there. `above` is the
 * cost's context or one of its callers. NULL if the cost has no stack.
 */
const Stack *stack_cost_frames_at(const StackCost *cost, const CallContext *above);

/* Chooses, among a context and its callers, the one that is charged for its cost. */
typedef const CallContext *ChargeRule(const CallContext *context);

const CallContext *charge_to_self(const CallContext *context);

/* The nearest that is not the kernel's or a library's, or else the context itself. */
const CallContext *charge_to_postgres(const CallContext *context);

/* The nearest PostgreSQL function that is not a generic wait primitive. */
const CallContext *charge_to_waiter(const CallContext *context);
