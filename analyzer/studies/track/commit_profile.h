/*
 * One flat profile of all of a commit's rounds. A history is too long to keep each round's stacks,
 * so it stores only this, under ROLE_COMMIT_PROFILE in the commit's last round, and a few totals.
 */
#pragma once

#include "analyzer/profile/cost_profile.h"

/* A sampled function that is below this share on both sides is not stored. */
#define LEAST_STORED_SHARE 0.0015

typedef struct {
    Arena *arena;
    CostProfile *self; /* the server's self time, in nanoseconds, for which instructions stand */

    /* Totals of the rounds that had a profile. */
    double transactions[SIDES];
    double cpu_seconds[SIDES];
} CommitProfile;

/* The caller frees it. Its functions are interned in `symbols`. */
CommitProfile *commit_profile_new(Symbols *symbols);
void commit_profile_free(CommitProfile *profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CommitProfile, commit_profile_free)

/* Makes it ready for another commit. Its functions keep their indexes. */
void commit_profile_clear(CommitProfile *profile);

/* Adds a round, as measured or as stored. It adds nothing unless both sides have a profile. */
void commit_profile_add(CommitProfile *profile, const PairedRound *round);

/* Adds a round of two runs if it is sound, and then drops from it all but the stored totals. */
void commit_profile_take_from(CommitProfile *profile, Round *round);

/* Stores the profile in a round that commit_profile_take_from has emptied. */
void commit_profile_store_in(const CommitProfile *profile, Round *round);
