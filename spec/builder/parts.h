/* The steps that cells.c takes, in their order. */
#pragma once

#include "spec/builder/builder.h"

/*
 * factor_values.c turns bare values, as in --vary clients=1,8, into options. By name, a factor is a
 * variable that is defined, or else an option. By SQL, any other is a variable that the SQL uses,
 * or else a setting.
 */
bool factor_values_resolve_by_name(SpecBuilder *builder, GError **error);
bool factor_values_resolve_by_sql(SpecBuilder *builder, const Workload *workload, GError **error);

/* The names of the variables that are defined anywhere, ended by NULL, in the Spec's arena. */
const char *const *defined_variables(const SpecBuilder *builder);

/* Refuses too many cells, and factors that would undo each other or the command line. */
bool check_factors(const SpecBuilder *builder, GError **error);

/* Gives the cells their build system and the programs to build, all alike. */
void default_builds_apply(const SpecBuilder *builder, const GPtrArray *cells);

/* A BuildPreview of each build that the cells stand for. NULL if one fails, as it will again. */
const GPtrArray *preview_builds(const SpecBuilder *builder, Arena *arena, const GPtrArray *cells);

void default_locale_apply(const SpecBuilder *builder, const GPtrArray *cells);

/*
 * Gives each default setting to the cells that do not set it. One that would hide what the user
 * asks about is given to none, and the Spec gets a note.
 */
void default_settings_apply(const SpecBuilder *builder, const GPtrArray *cells);

/*
 * Refuses settings that no build has, libraries that could not be preloaded, a factor without
 * effect, and a gate that could not fail.
 */
bool check_cells(const SpecBuilder *builder, GError **error);
