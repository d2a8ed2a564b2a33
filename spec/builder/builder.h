/*
 * The one path from options to a checked Spec. Options are gathered from the command line and from
 * an experiment file, each level of a factor adds its own, and every combination of levels is read
 * into a cell. A plain comparison is the case with the factors "build" and "workload".
 *
 * A builder, and all that it returns, lives in its Spec's arena.
 */
#pragma once

#include "collector/process/cache.h"
#include "model/experiment.h"
#include "spec/options/workload.h"

#define BUILD_FACTOR "build"

/* A level of a factor, with what it does to its cells. */
typedef struct {
    const char *label;
    Arguments *options;
    const YamlNode *value;  /* a bare value that has not become an option yet; or NULL */
    const BuildSpec *build; /* the source and first patches, if they were found already; or NULL */
} LevelDraft;

typedef struct {
    const char *name;
    const YamlNode *origin; /* NULL unless the user wrote it in a file or with --vary */
    FactorRole role;
    GPtrArray *levels; /* LevelDraft */
} FactorDraft;

typedef struct {
    Spec *spec; /* what is being filled in */
    const Cache *cache;
    const char *description; /* from the experiment file, or NULL */
    const char *directory;   /* the file's, where its shell commands run; or NULL */
    /* Typed options override the file's, and a level's override both. */
    Arguments *from_file;
    Arguments *typed;
    int default_scale;         /* 0 unless the default workloads are run */
    Dict *default_settings;    /* ours, so they give way to what the user asks about */
    GPtrArray *factors;        /* FactorDraft, with the build first if it is one */
    bool one_default_workload; /* in place of all three, if the user names none */
    const GPtrArray *commits;  /* for a history's model, the hashes of its ends; otherwise NULL */
    GPtrArray *user_builds;    /* UserBuild: for each cell so far that has --options-from */
    /* What many cells ask for, and is too slow to find again for each. */
    GHashTable *sources; /* "REPOSITORY\nWORD" -> Source */
    GHashTable *init_files;
} SpecBuilder;

/* The Spec must have its study. */
SpecBuilder *spec_builder_new(Spec *spec, const Cache *cache, const Arguments *typed);

/* Adds a factor with no levels. One of the same name is replaced, and its place kept. */
FactorDraft *spec_builder_add_factor(SpecBuilder *builder, const char *name,
                                     const YamlNode *origin);
FactorDraft *spec_builder_find_factor(const SpecBuilder *builder, const char *name); /* or NULL */
LevelDraft *factor_add_level(Arena *arena, FactorDraft *factor, const char *label);
const LevelDraft *factor_find_level(const FactorDraft *factor, const char *label); /* or NULL */
bool factor_has_bare_values(const FactorDraft *factor);

/* What holds for every cell, unless one of its levels says otherwise. */
Arguments *spec_builder_common_options(const SpecBuilder *builder);
/* The common options, followed by those of all levels. No cell has them all. */
Arguments *spec_builder_all_options(const SpecBuilder *builder);

/* In sides.c. */

/* Whether an option was typed for one side, such as --patch or --base-set. */
bool spec_builder_has_sided_options(const SpecBuilder *builder);

/*
 * Makes the factor "build" from the words BASE [NEW...] and the options for one side. With neither,
 * it compares the checkout, in which the absolute paths in `outputs` do not count as changes.
 */
bool spec_builder_read_sides(SpecBuilder *builder, const GPtrArray *words, const GPtrArray *outputs,
                             GError **error);

/* In cells.c. */

/*
 * Reads the first cell's workload, gives every level its options, and adds the default workloads if
 * the user named none. spec_builder_finish and spec_builder_read_model call it.
 */
bool spec_builder_complete_factors(SpecBuilder *builder, GError **error);

/* Gives the Spec its cells, groups, limits and method, and refuses known mistakes. */
bool spec_builder_finish(SpecBuilder *builder, GError **error);

/*
 * For a study that makes its own cells: reads the one from which they are copied. It is not added
 * to the Spec. The builder must have no factors.
 */
Cell *spec_builder_read_model(SpecBuilder *builder, Source source, GError **error);
