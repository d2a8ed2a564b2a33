/* The settings that make runs unlike, as names and values. One that a file omits is absent. */
#pragma once

#include "model/observed/recorded.h"
#include "model/spec.h"

/* Runs that differ in one of these, or in LEVEL_CLIENTS or LEVEL_SCRIPT, are never compared. */
#define TRAIT_SCALE "scale"
#define TRAIT_EVENT "event"
#define TRAIT_STEP "step"
#define TRAIT_PROGRAM "program" /* the client, if it is not pgbench */

/* Runs that differ in any other are compared, with a warning, but never pooled. */
#define TRAIT_THREADS "threads"
#define TRAIT_LATENCY_LIMIT "latency limit"
#define TRAIT_COMMAND "command"
#define TRAIT_LABEL "label" /* the writer's name for a run, such as "patched" */
#define TRAIT_CELL "cell"
#define TRAIT_LISTING "listing" /* its number, where one file has several of an event */
#define RATE_FIXED "fixed"
#define PROGRAM_PSQL "psql"

/* Leaves out a number that is unknown or zero. */
void traits_set_number(Dict *traits, const char *name, double number);

/* Drops the modifiers that only say how precisely it was sampled. Does nothing for NULL. */
void traits_set_event(Dict *traits, const char *event, bool user_only);

bool traits_equal(const Dict *a, const Dict *b);

/* Whether no trait that forbids a comparison is known to differ. */
bool traits_compatible(const Dict *a, const Dict *b);

/* Such as "script=select-only, clients=8". The text lives in `arena`. */
const char *traits_describe(Arena *arena, const Dict *traits);
