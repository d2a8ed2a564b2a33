#include "spec/history.h"

#include "model/replica.h"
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

static bool read_followed_server(Spec *spec, const Arguments *arguments, Cell *model,
                                 GError **error)
{
    enum { FOLLOW_REPLICA, FOLLOW_PRIMARY };
    int followed = FOLLOW_REPLICA;
    if (!option_choice(arguments, "follow", (const char *const[]){"replica", "primary", NULL},
                       &followed, error))
        return false;
    if (model->replica.kind == REPLICA_NONE)
        return !option_given(arguments, "follow") || fail_usage(error, "--follow needs --with");
    model->replica.is_followed = followed == FOLLOW_REPLICA;
    if (!model->replica.is_followed)
        return true;
    const char *label = cell_part_label(spec->arena, model, PART_BACKLOG);
    model->workload.label = arena_printf(spec->arena, "%s, %s", model->workload.label, label);
    if (!option_given(arguments, "follow"))
        g_ptr_array_add(
            spec->notes,
            (void *)arena_printf(
                spec->arena,
                "All figures are of the %s. --follow primary goes by the clients' speed.", label));
    return true;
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
    if (!read_followed_server(spec, arguments, model, error))
        return false;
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
