/* The sentences and phrases of a bisection's report. They belong to the arena that is passed. */
#pragma once

#include "model/findings/bisection.h"

/* The answer in a few sentences. A tracked branch's report and the JSON quote it too. */
const char *bisection_sentence(Arena *arena, const Bisection *bisection);

/* The functions and files that a culprit changes, with those that are findings first. */
const char *changes_sentence(Arena *arena, const BisectCause *cause);

/* How the ends of the range differ, and which signal the search followed. */
const char *method_sentence(Arena *arena, const Bisection *bisection);

/* "the total cost of LWLockAcquire" */
const char *signal_phrase(Arena *arena, const Bisection *bisection);

/* "us/tx" or "%", and a change in that unit: "+1.42 ±0.06" or "-6.9% [-7.8, -5.9]". */
const char *signal_unit(Arena *arena, const Bisection *bisection);
const char *signal_figure(Arena *arena, const Bisection *bisection, Estimate change);

/* "3f2a91c Its subject" */
const char *commit_phrase(Arena *arena, const ReportedCommit *commit, int most_characters);

/* The newest of the commits that are blamed together. */
const ReportedCommit *last_commit(const BisectCause *cause);
