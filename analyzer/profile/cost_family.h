/*
 * Estimates a family of costs, such as all functions or all nodes of a tree, and tests which of
 * them changed. Its members are numbered from 0. The README gives the reasons for the method.
 */
#pragma once

#include "analyzer/profile/cost_profile.h"

typedef struct CostFamily CostFamily;

/* In a single run, `base` is 0 and the others are a share in percent, with its sampling error. */
typedef struct {
    double base;
    double new;
    Estimate change; /* its error is never less than that of counting its samples */
    bool significant;
} CostEstimate;

/* It lives in `arena`. The profile tells what kind of estimate to make. */
CostFamily *cost_family_new(Arena *arena, const CostProfile *profile, guint members);

/* Adds a member that has cost nothing yet, and returns its number. */
guint cost_family_grow(CostFamily *family);

/* A member's costs must come in the order of their rounds. */
void cost_family_add(CostFamily *family, guint member, const StackCost *cost);

/*
 * Marks a member that was expected to change before any cost was seen. Such members are few, and
 * are also tested as a family of their own, which takes less to be a finding.
 */
void cost_family_suspect(CostFamily *family, guint member);

/* Call it once, after the last cost. Until then no member is significant. */
void cost_family_test(CostFamily *family);

CostEstimate cost_family_estimate(const CostFamily *family, guint member);

/* Puts the estimate in a row, along with its part of the change in tps. */
void cost_family_describe(const CostFamily *family, guint member, CostRow *row);
