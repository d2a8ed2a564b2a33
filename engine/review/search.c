#include "engine/review/search.h"

#include "analyzer/studies/review/search.h"
#include "collector/blocks/changed_code.h"
#include "collector/blocks/instrumented.h"
#include "collector/blocks/preloaded/shared.h"
#include "collector/blocks/replay.h"
#include "collector/blocks/trial.h"
#include "collector/server/data/template.h"
#include "collector/suites/suites.h"
#include "collector/suites/workload_suite.h"

#define TRIAL_SECONDS 2 /* for one statement */
#define MOST_LISTED 1000

/* One build. Each has a thread of its own at times, and so an arena. */
typedef struct {
    Arena *arena;
    CountedBuild build;
    const GPtrArray *statements;
    Replay *replay;
    GHashTable *incidents;
    CountedServer *server;
    Key loaded;
    const TrialScript *script;
    TrialOutcome *outcome;
    GError *failure;
} ReviewSide;

typedef struct {
    Trier trier;
    Arena *arena;
    const Cache *cache;
    Spec *spec;
    ReviewSide base;
    ReviewSide new;
    const char *new_tree;
    guint first_own; /* the position from which the statements are the user's */
    const SourceChange *change;
    const GPtrArray *changed; /* CompiledFunction */
    const GArray *calls;      /* Call */
    gint64 began_us;
} ReviewWork;

static bool on_both_sides(ReviewWork *work, GThreadFunc act, GError **error)
{
    GThread *thread = g_thread_new("base", act, &work->base);
    act(&work->new);
    g_thread_join(thread);
    GError **failure = work->new.failure ? &work->new.failure : &work->base.failure;
    if (!*failure)
        return true;
    g_propagate_error(error, g_steal_pointer(failure));
    g_clear_error(&work->base.failure);
    return false;
}

static void add_module(Arena *arena, Cell *cell, const char *module)
{
    GPtrArray *extensions = cell->build.extensions;
    if (!g_ptr_array_find_with_equal_func(extensions, module, g_str_equal, NULL))
        g_ptr_array_add(extensions, (char *)arena_string(arena, module));
}

static bool find_source_change(ReviewWork *work, GError **error)
{
    const Review *review = work->spec->review;
    const BuildPreview *base = build_preview(work->cache, work->arena, &review->base->build, error);
    const BuildPreview *new =
        base ? build_preview(work->cache, work->arena, &review->new->build, error) : NULL;
    work->change =
        new ? source_change_find(work->cache, work->arena, base->tree, new->tree, error) : NULL;
    if (!work->change)
        return false;
    work->new_tree = new->tree;
    foreach_ptr (const char, module, work->change->modules) {
        add_module(work->spec->arena, review->base, module);
        add_module(work->spec->arena, review->new, module);
    }
    return true;
}

static bool build_side(ReviewWork *work, ReviewSide *side, const Cell *cell, GError **error)
{
    side->arena = arena_keep(work->arena, arena_new(), (GDestroyNotify)arena_free);
    side->incidents = arena_table(side->arena, NULL, NULL, NULL);
    side->build =
        (CountedBuild){.cache = work->cache,
                       .install = instrumented_install(work->cache, work->arena, cell, error),
                       .cell = cell,
                       .ranges = arena_array(work->arena, sizeof(WatchedRange))};
    if (!side->build.install)
        return false;
    return side->build.install->links_server ||
           fail(error, "the object files of %s were not kept, so they cannot be compared",
                cell->label);
}

static void find_changed_code(ReviewWork *work)
{
    Review *review = work->spec->review;
    const Install *base = work->base.build.install;
    const Install *new = work->new.build.install;
    GHashTable *functions = compiled_functions_read(work->arena, new->link_kit);
    work->changed = compiled_functions_changed(
        work->arena, compiled_functions_read(work->arena, base->link_kit), functions);
    GPtrArray *watched = arena_list(work->arena);
    g_ptr_array_extend(watched, (GPtrArray *)work->changed, NULL, NULL);
    work->calls = compiled_functions_add_callers(work->arena, functions, watched);
    work->new.build.ranges = compiled_functions_locate(work->arena, watched, new);
    work->new.build.functions = watched->len;
    work->new.build.changed = work->changed->len;

    g_ptr_array_set_size(review->unbuilt, 0);
    foreach_ptr (const char, path, work->change->paths)
        if (g_str_has_suffix(path, ".c") && review->unbuilt->len < MOST_LISTED &&
            !compiled_functions_have_file(functions, path))
            g_ptr_array_add(review->unbuilt, (char *)arena_string(work->spec->arena, path));
    if (work->changed->len > 0 || review->unbuilt->len > 0)
        return;
    g_autofree char *before = install_contents(base);
    g_autofree char *after = install_contents(new);
    review->same_code = before && g_strcmp0(before, after) == 0;
}

static bool prepare_side(ReviewWork *work, ReviewSide *side, GError **error)
{
    Cell empty = *side->build.cell;
    empty.workload = workload_default(work->arena);
    side->build.counter = arena_keep(work->arena, instrumented_counter(work->cache, error), g_free);
    if (side->build.counter)
        side->build.template =
            template_prepare(work->cache, work->arena, side->build.install, &empty, error);
    return side->build.template != NULL;
}

static void *replay_side(void *context)
{
    ReviewSide *side = context;
    if (!side->replay)
        side->replay = replay_run(side->arena, &side->build, side->statements, side->incidents,
                                  &side->failure);
    return NULL;
}

/* Loads the side's replay from the cache, or saves it there. One with a crash is never kept. */
static bool exchange_with_cache(const Cache *cache, ReviewSide *side, GError **error)
{
    g_autofree char *key = replay_key(&side->build, side->statements);
    g_autoptr(LockedCacheEntry) entry = cache_lock(cache, "replays", key, error);
    if (!entry)
        return false;
    if (!side->replay)
        side->replay =
            replay_load(side->arena, entry, side->statements->len, side->build.functions);
    return !side->replay || cache_entry_exists(entry) || g_hash_table_size(side->incidents) > 0 ||
           replay_save(side->replay, entry, error);
}

static bool read_statements(ReviewWork *work, GError **error)
{
    const Review *review = work->spec->review;
    GPtrArray *statements = suites_read(work->cache, work->arena, work->new_tree, work->change,
                                        review->new->build.extensions, error);
    work->base.statements = work->new.statements = statements;
    if (!statements || !workload_suite_read(work->arena, review->survey, statements, error))
        return false;
    work->first_own = statements->len;
    return !review->has_own_workload ||
           workload_suite_read(work->arena, &review->base->workload, statements, error);
}

/* Tests fail on purpose, but the user's statements must not. */
static bool check_own_statements(const ReviewWork *work, GError **error)
{
    for (guint i = work->first_own; i < work->base.statements->len; i++) {
        const SqlStatement *statement = work->base.statements->pdata[i];
        if (g_array_index(work->base.replay->counts, StatementCount, i).outcome ==
            STATEMENT_SUCCEEDED)
            continue;
        fail(error, "%s:%d fails on %s", statement->file, statement->line,
             work->base.build.cell->label);
        with_detail(error, "%.200s", statement->text);
        return with_hint(
            error, "--init must make its tables, without \\i. compare shows the server's message.");
    }
    return true;
}

/* That may be a stall of the machine, which must not be cached. */
static bool one_side_timed_out(const ReviewWork *work)
{
    foreach_item (const StatementCount, base, work->base.replay->counts)
        if ((base->outcome == STATEMENT_TIMED_OUT) !=
            (g_array_index(work->new.replay->counts, StatementCount, foreach_index(base)).outcome ==
             STATEMENT_TIMED_OUT))
            return true;
    return false;
}

static bool replay_both(ReviewWork *work, GError **error)
{
    if (!prepare_side(work, &work->base, error) || !prepare_side(work, &work->new, error) ||
        !exchange_with_cache(work->cache, &work->base, error) ||
        !exchange_with_cache(work->cache, &work->new, error))
        return false;
    g_message("Replaying %u statements of the tests, for %u changed %s", work->new.statements->len,
              work->changed->len, work->changed->len == 1 ? "function" : "functions");
    return on_both_sides(work, replay_side, error) && check_own_statements(work, error) &&
           (one_side_timed_out(work) || (exchange_with_cache(work->cache, &work->base, error) &&
                                         exchange_with_cache(work->cache, &work->new, error)));
}

static void note_statement(const ReviewWork *work, guint position)
{
    Arena *arena = work->spec->arena;
    Review *review = work->spec->review;
    const SqlStatement *statement = work->new.statements->pdata[position];
    const StatementCount *base =
        &g_array_index(work->base.replay->counts, StatementCount, position);
    const StatementCount *new = &g_array_index(work->new.replay->counts, StatementCount, position);
    if (new->outcome > MAX(base->outcome, STATEMENT_FAILED) &&
        review->incidents->len < MOST_LISTED) {
        ReviewIncident *incident = arena_make(arena, ReviewIncident);
        *incident = (ReviewIncident){
            statement_origin(arena, statement), new->outcome == STATEMENT_CRASHED,
            arena_string(arena, statement->text),
            arena_string(arena, g_hash_table_lookup(work->new.incidents, statement))};
        g_ptr_array_add(review->incidents, incident);
    } else if (base->outcome == STATEMENT_SUCCEEDED && new->outcome == STATEMENT_FAILED &&
               !g_ptr_array_find_with_equal_func(work->change->paths, statement->file, g_str_equal,
                                                 NULL)) {
        g_ptr_array_add(review->failing, (char *)statement_origin(arena, statement));
    } else if (base->outcome != new->outcome || base->result != new->result) {
        g_ptr_array_add(review->differing, (char *)statement_origin(arena, statement));
    }
}

static void note_replay(const ReviewWork *work)
{
    Arena *arena = work->spec->arena;
    Review *review = work->spec->review;
    foreach_ptr (const CompiledFunction, compiled, work->changed) {
        ChangedFunction *function = arena_make(arena, ChangedFunction);
        *function = (ChangedFunction){
            arena_string(arena, compiled->name), compiled->file,
            g_array_index(work->new.replay->reach, Reach, foreach_index(compiled)).statements};
        g_ptr_array_add(review->changed, function);
    }
    review->statements = work->new.statements->len;
    for (guint i = 0; i < work->new.statements->len; i++)
        note_statement(work, i);
    review->is_replayed = true;
}

static void *start_side(void *context)
{
    ReviewSide *side = context;
    side->build.without_workers = true;
    side->server = counted_server_new(&side->build, TRIAL_SECONDS, &side->failure);
    return NULL;
}

static void *try_side(void *context)
{
    ReviewSide *side = context;
    trial_run(side->arena, side->server, &side->loaded, side->script, side->outcome,
              &side->failure);
    return NULL;
}

static bool run_trial(Trier *trier, const TrialScript *script, TrialOutcome *base,
                      TrialOutcome *new, GError **error)
{
    ReviewWork *work = (ReviewWork *)trier;
    work->base.script = work->new.script = script;
    work->base.outcome = base;
    work->new.outcome = new;
    return on_both_sides(work, try_side, error);
}

static double seconds_of_trials(Trier *trier)
{
    return (double)(g_get_monotonic_time() - ((ReviewWork *)trier)->began_us) / G_USEC_PER_SEC;
}

static bool grow(ReviewWork *work, GError **error)
{
    GHashTable *names = arena_table(work->arena, g_str_hash, g_str_equal, NULL);
    foreach_ptr (const CompiledFunction, function, work->changed)
        foreach_ptr (const char, name, function->names)
            g_hash_table_add(names, arena_keep(work->arena, g_ascii_strdown(name, -1), g_free));
    g_message("Growing the statements that stand out");
    const GPtrArray *settings =
        on_both_sides(work, start_side, error)
            ? trial_find_settings(work->arena, work->base.server, names, error)
            : NULL;
    work->began_us = g_get_monotonic_time();
    SearchInput input = {{work->new.statements, work->base.replay, work->new.replay,
                          work->changed->len, work->calls},
                         settings};
    if (!settings || !review_search(work->spec, &input, &work->trier, error))
        return false;
    foreach_ptr (ChangedFunction, function, work->spec->review->changed)
        if (function->statements == 0 && foreach_index(function) < work->changed->len)
            function->statements =
                counted_server_has_reached(work->new.server, foreach_index(function));
    return true;
}

bool review_find_workloads(const Cache *cache, Spec *spec, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    Review *review = spec->review;
    ReviewWork *work = arena_make(arena, ReviewWork);
    *work = (ReviewWork){
        .trier = {run_trial, seconds_of_trials}, .arena = arena, .cache = cache, .spec = spec};
    if (!find_source_change(work, error) || !read_statements(work, error) ||
        !build_side(work, &work->base, review->base, error) ||
        !build_side(work, &work->new, review->new, error))
        return false;
    find_changed_code(work);
    if (review->same_code)
        return review->is_replayed = review->is_exhausted = true;
    if (!replay_both(work, error))
        return false;
    if (!review->is_replayed)
        note_replay(work);
    bool has_grown = grow(work, error);
    counted_server_free(work->base.server);
    counted_server_free(work->new.server);
    return has_grown;
}
