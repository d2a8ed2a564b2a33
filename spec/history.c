#include "spec/history.h"

#include "spec/builder/builder.h"
#include "spec/options/cell.h"
#include "spec/options/method.h"

#define LONGEST_DEFAULT_ROUND_SECONDS 1

bool history_find_repository(Spec *spec, const Cache *cache, const Arguments *arguments,
                             Git *repository, GError **error)
{
    return repository_find(cache->guardian, spec->arena, repository_option(arguments, spec->arena),
                           repository, error);
}

bool history_read_options(Spec *spec, const Cache *cache, const Arguments *arguments,
                          const Git *repository, const char *const *ends, Limits limits,
                          Cell *model, GError **error)
{
    Source source = {.kind = SOURCE_REVISION, .path = repository_path(repository)};
    GPtrArray *commits = arena_list(spec->arena);
    list_add_all(commits, ends);
    SpecBuilder *builder = spec_builder_new(spec, cache, arguments);
    builder->commits = commits;
    const Cell *cell = spec_builder_read_model(builder, source, error);
    if (!cell)
        return false;
    *model = *cell;
    MethodDefaults defaults = {
        .group_size = 2, .limits = &limits, .longest_round_seconds = LONGEST_DEFAULT_ROUND_SECONDS};
    return method_options_read(arguments, spec, defaults, error);
}

Cell *history_add(Spec *spec, const Cell *model, const ListedCommit *listed)
{
    Arena *arena = spec->arena;
    if (!spec->history) {
        History *history = arena_make(arena, History);
        history->entries = arena_list(arena);
        spec->history = history;
    }
    HistoryEntry *entry = arena_make(arena, HistoryEntry);
    *entry = (HistoryEntry){.subject = arena_string(arena, listed->commit.subject),
                            .date = arena_string(arena, listed->commit.date),
                            .parents = arena_list(arena),
                            .unlikely = !listed->touches_paths,
                            .changes = listed->changes};
    g_ptr_array_add(spec->history->entries, entry);

    Cell *cell = spec_add_cell_like(spec, model);
    cell->label = cell->build.source.label = arena_string(arena, listed->short_hash);
    cell->build.source.commit = arena_string(arena, listed->commit.hash);
    return cell;
}
