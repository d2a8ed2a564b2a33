/* What a review's search has found. It is a part of the Spec, to which it adds the groups. */
#pragma once

#include "model/spec.h"

/* What a workload was grown for. */
typedef enum {
    AIM_MORE_WORK,
    AIM_MORE_MEMORY,
    AIM_CHANGED_CODE, /* its share, since blocks miss the time in libraries and the kernel */
    AIM_LESS_WORK,
    AIMS
} ReviewAim;
extern const char *const review_aim_names[];

typedef struct {
    const char *name;
    const char *file;  /* without its directory */
    gint64 statements; /* that reached it */
} ChangedFunction;

/* In blocks, or for AIM_MORE_MEMORY in bytes at the peak. */
typedef struct {
    double size; /* as a multiple of the test's */
    double base;
    double new;
} GrowthPoint;

typedef struct {
    const char *origin; /* the test's FILE:LINE */
    ReviewAim aim;
    const Cell *cell;      /* the base of its group */
    const char *grown;     /* what was enlarged, in words; "" if nothing was */
    const char *curve_of;  /* the growth that mattered most; or NULL */
    GPtrArray *curve;      /* GrowthPoint, by rising size */
    const char *directory; /* where its init.sql and query.sql were written; or NULL */
} ReviewWorkload;

/* A statement that crashed the server or ran out of time, on the new build alone. */
typedef struct {
    const char *origin;
    bool crashed;
    const char *sql;
    const char *detail;
} ReviewIncident;

typedef struct Review {
    Cell *base; /* the sides, from which each group's cells are copied */
    Cell *new;
    Workload *survey;      /* is replayed after the source's tests; not stored */
    bool has_own_workload; /* so is that of the sides, which the user gave */
    double max_seconds;    /* for growing */
    double seconds_spent;  /* on that */
    bool is_replayed;      /* all members below are known */
    bool is_exhausted;     /* no statement is left to grow */
    bool same_code;
    gint64 statements;    /* that were replayed */
    GPtrArray *changed;   /* ChangedFunction */
    GPtrArray *unbuilt;   /* changed C files that are no part of the server or its modules */
    GPtrArray *differing; /* the origins of statements whose results differ */
    GPtrArray
        *failing;     /* the origins of those that fail on the new build alone, in unedited tests */
    GPtrArray *tried; /* the origins of those that were rebuilt */
    GPtrArray *incidents; /* ReviewIncident */
    GPtrArray *workloads; /* ReviewWorkload */
} Review;

Review *review_new(Arena *arena, Cell *base, Cell *new);

bool review_has_more_to_search(const Review *review);

/* How many of the changed functions some statement reached. */
guint review_count_reached(const Review *review);

const Blob *review_workload_init(const ReviewWorkload *workload);
const Blob *review_workload_query(const ReviewWorkload *workload);
