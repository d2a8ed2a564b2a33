#include "engine/local/preparation.h"

#include "collector/build/compile/build_log.h"
#include "collector/counting/callgrind.h"
#include "collector/server/settings.h"
#include "collector/workload/background.h"
#include "engine/local/method.h"
#include "model/equality.h"
#include "model/observed/names.h"
#include "model/replica.h"
#include "model/study.h"

static bool parse_scripts(Arena *arena, PreparedCell *prepared, GError **error)
{
    const Workload *workload = &prepared->cell->workload;
    foreach_ptr (const ScriptSpec, spec, workload->background) {
        Workload alone = background_workload(arena, workload, spec);
        g_autoptr(Program) checked = program_new(&alone, error);
        if (!checked)
            return false;
    }
    if (workload->command || workload->steps->len > 0)
        return true;
    Program *program = program_new(workload, error);
    prepared->program = program ? arena_keep(arena, program, (GDestroyNotify)program_free) : NULL;
    return program != NULL;
}

static bool check_builds(const Cache *cache, Arena *arena, const GPtrArray *group, GError **error)
{
    const GPtrArray *builds = cells_by_build(arena, cells_and_replicas(arena, group));
    foreach_ptr (const GPtrArray, build, builds) {
        const Cell *cell = build->pdata[0];
        if (!build_check(cache, &cell->build, error))
            return false;
    }
    return true;
}

static bool check_all(const Cache *cache, Arena *arena, const Spec *spec, PreparedCell *all,
                      GError **error)
{
    if (spec->counting >= COUNT_TOO && !spec->slurm && !callgrind_check(error))
        return false;
    for (guint i = 0; i < spec->cells->len; i++) {
        all[i].cell = spec->cells->pdata[i];
        if (!parse_scripts(arena, &all[i], error) || !settings_check(all[i].cell->settings, error))
            return false;
        if (replica_has_own_build(&all[i].cell->replica)) {
            all[i].replica = arena_make(arena, PreparedCell);
            all[i].replica->cell = cell_of_replica(arena, all[i].cell);
        }
    }
    foreach_ptr (const GPtrArray, group, spec->groups)
        if (!cpus_choose(spec, group, false, NULL, all, error))
            return false;
    /* A history's groups hold only its ends, so a commit between them may be broken. */
    foreach_ptr (const GPtrArray, group, spec->groups)
        if (!check_builds(cache, arena, group, error))
            return false;
    return true;
}

static bool check_unchanged(const PreparedCell *prepared, const Observations *earlier,
                            GError **error)
{
    foreach_ptr (const Round, round, earlier->rounds) {
        const CellRun *run = round_find_run(round, prepared->cell->index);
        const char *replica = run ? dict_get(run->facts, FACT_REPLICA_BUILD) : NULL;
        if (run && (!g_str_equal(run->build->id, prepared->install->record.id) ||
                    (replica && prepared->replica &&
                     !g_str_equal(replica, prepared->replica->install->record.id)))) {
            fail(error, "%s is no longer the build that was measured", prepared->cell->label);
            with_detail(error, "Its source, its binaries or the compiler have changed since.");
            return with_hint(error, "Start afresh with the command that began it.");
        }
    }
    return true;
}

/* Cells with the same build share its outcome, so a failing build is not tried again for each. */
static void build_for_all(Preparation *preparation, const Cell *cell)
{
    GError *failure = NULL;
    const Install *install =
        build_install(preparation->cache, preparation->arena, &cell->build, cell->label, &failure);
    if (failure)
        arena_keep(preparation->arena, failure, (GDestroyNotify)g_error_free);
    for (guint i = 0; i < preparation->spec->cells->len; i++) {
        PreparedCell *other = &preparation->cells[i];
        if (builds_are_equal(&other->cell->build, &cell->build)) {
            other->install = install;
            other->build_failure = failure;
        }
    }
}

/* After the first time, this only finds it in the cache, and keeps it there. */
static bool build_replica(const Preparation *preparation, PreparedCell *replica, GError **error)
{
    replica->install = build_install(preparation->cache, preparation->arena, &replica->cell->build,
                                     replica->cell->label, error);
    return replica->install != NULL;
}

static bool prepare_build(Preparation *preparation, PreparedCell *own, GError **error)
{
    /* A build may have failed through no fault of its source, as when the disk was full. */
    bool retries = preparation->spec->study->on_failure == FAILURE_RETRIES_CELL;
    bool has_failed =
        own->build_failure && (!retries || build_log_blames_source(own->build_failure));
    if (!own->install && !has_failed)
        build_for_all(preparation, own->cell);
    if (!own->install)
        g_propagate_error(error, g_error_copy(own->build_failure));
    else if (!own->replica || build_replica(preparation, own->replica, error))
        return check_unchanged(own, preparation->earlier, error);
    preparation->failed = own->cell;
    return false;
}

Preparation *preparation_new(const Cache *cache, const Spec *spec, Observations *observations,
                             GError **error)
{
    Arena *arena = observations->arena;
    Preparation *preparation = arena_make(arena, Preparation);
    *preparation = (Preparation){.cache = cache,
                                 .arena = arena,
                                 .spec = spec,
                                 .earlier = observations,
                                 .loads = arena_table(arena, g_str_hash, g_str_equal, NULL),
                                 .cells = arena_make_n(arena, PreparedCell, spec->cells->len)};
    return check_all(cache, arena, spec, preparation->cells, error) ? preparation : NULL;
}

/* A history has more builds than the cache has room for. Those of this group are found anew. */
static void let_earlier_builds_go(Preparation *preparation, const GPtrArray *group)
{
    cache_unpin_all(preparation->cache);
    foreach_ptr (const Cell, cell, group)
        preparation->cells[cell->index].install = NULL;
}

bool preparation_build(Preparation *preparation, const GPtrArray *group, GError **error)
{
    preparation->failed = NULL;
    if (preparation->spec->study->outgrows_cache)
        let_earlier_builds_go(preparation, group);
    foreach_ptr (const Cell, cell, group)
        if (!prepare_build(preparation, &preparation->cells[cell->index], error))
            return false;
    return true;
}

bool preparation_is_known_install(const Preparation *preparation, const RoundRequest *request,
                                  Dict *facts)
{
    g_autoptr(Arena) scratch = arena_new();
    if (!request->known_installs &&
        (request->previous || cells_by_build(scratch, request->cells)->len < 2))
        return false;
    GPtrArray *known = arena_list(scratch);
    if (request->known_installs)
        g_ptr_array_extend(known, (GPtrArray *)request->known_installs, NULL, NULL);
    g_autoptr(GHashTable) digests = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    bool is_known = false;
    foreach_ptr (const Cell, cell, request->cells) {
        const Install *install = preparation->cells[cell->index].install;
        char *contents = g_hash_table_lookup(digests, install);
        if (!contents)
            g_hash_table_insert(digests, (void *)install, contents = install_contents(install));
        if (!contents)
            return false;
        dict_set(facts, arena_printf(scratch, PREFIX_INSTALL "%u", cell->index), contents);
        is_known = g_ptr_array_find_with_equal_func(known, contents, g_str_equal, NULL);
        g_ptr_array_add(known, contents);
    }
    return is_known && request->known_installs;
}
