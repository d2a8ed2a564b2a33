/* Decides what a tracked branch needs measured next. */
#include "analyzer/studies/compare/groups.h"
#include "analyzer/studies/track/change_points.h"
#include "analyzer/studies/track/commit_profile.h"
#include "analyzer/studies/track/track.h"
#include "model/observed/names.h"
#include "model/slurm_options.h"

#include <math.h>

typedef struct {
    Arena *arena;
    RoundIndex *index;
    GPtrArray *queue;     /* PairRounds: of the chosen commits, oldest first */
    guint finished;       /* how many at the queue's head need no more rounds */
    GHashTable *profiles; /* PairRounds -> CommitProfile, until the commit's last round */

    /* Worked out when first needed, and dropped when a commit gets another round. */
    Arena *fit_arena;            /* owns change_points and searches */
    const GArray *change_points; /* CandidateChangePoint */
    GPtrArray *searches;         /* CommitSearch; NULL until the checks are done */
} Tracker;

static void *tracker_new(const Spec *spec, const Observations *observations)
{
    Arena *arena = arena_new();
    Tracker *tracker = arena_make(arena, Tracker);
    *tracker =
        (Tracker){.arena = arena,
                  .index = tracking_index_new(arena, spec, observations),
                  .queue = arena_list(arena),
                  .profiles = arena_table(arena, NULL, NULL, (GDestroyNotify)commit_profile_free)};
    const HistorySegment *segment = tracking_current_segment(spec->tracking);
    g_autoptr(GHashTable) chosen = segment_chosen_set(segment);
    foreach_ptr (const Cell, cell, segment->commits)
        if (g_hash_table_contains(chosen, cell))
            g_ptr_array_add(tracker->queue, (void *)segment_pair(tracker->index, segment, cell));
    return tracker;
}

static void drop_fit(Tracker *tracker)
{
    g_clear_pointer(&tracker->fit_arena, arena_free);
    tracker->change_points = NULL;
    tracker->searches = NULL;
}

static void tracker_free(void *state)
{
    Tracker *tracker = state;
    drop_fit(tracker);
    arena_free(tracker->arena);
}

static void read_new_rounds(Tracker *tracker)
{
    for (const Round *round; (round = round_index_read(tracker->index));)
        if (round_is_for(round, PURPOSE_HISTORY))
            drop_fit(tracker);
}

/* The reference is never given up: its failure ends the run, and the next run tries it again. */
static bool wants_round(Arena *arena, const PairRounds *pair, const Limits *limits,
                        RoundRequest *request)
{
    const RoundIndex *index = pair->index;
    const Cell *reference = tracking_current_segment(index->spec->tracking)->reference;
    for (Side side = BASE; side < SIDES; side++)
        if (pair->cells[side] != reference && round_index_ruled_out(index, pair->cells[side]))
            return false;
    return pair_next(arena, pair, limits, request);
}

static bool commit_is_done(const PairRounds *pair)
{
    g_autoptr(Arena) scratch = arena_new();
    return !wants_round(scratch, pair, &pair->index->spec->limits, &(RoundRequest){0});
}

static void ask_for_commits(Tracker *tracker, Arena *arena, GArray *requests, guint most)
{
    const GPtrArray *queue = tracker->queue;
    while (tracker->finished < queue->len && commit_is_done(queue->pdata[tracker->finished]))
        tracker->finished++;
    for (guint i = tracker->finished; i < queue->len && requests->len < most; i++) {
        const PairRounds *pair = queue->pdata[i];
        RoundRequest request = {0};
        if (!wants_round(arena, pair, &tracker->index->spec->limits, &request))
            continue;
        request.heading =
            arena_printf(arena, "Measuring %s against %s (%u of %u)", pair->cells[NEW]->label,
                         pair->cells[BASE]->label, i + 1, queue->len);
        request.rounds_left += (request.rounds_left + request.sound_so_far) * (queue->len - i - 1);
        request.seconds_left = NAN; /* builds take most of the time */
        g_array_append_val(requests, request);
    }
}

static void ask_for_checks(Tracker *tracker, Arena *arena, GArray *requests)
{
    if (!tracker->fit_arena) {
        Arena *own = tracker->fit_arena = arena_new();
        const HistorySegment *segment = tracking_current_segment(tracker->index->spec->tracking);
        tracker->change_points =
            change_points_find(own, segment_fit_new(own, tracker->index, segment));
    }
    foreach_item (const CandidateChangePoint, point, tracker->change_points) {
        const PairRounds *check = point->check;
        RoundRequest request = {0};
        if (!check ||
            !wants_round(arena, check, &(Limits){.rounds = point->check_rounds}, &request))
            continue;
        request.heading = arena_printf(arena, "Checking the step from %s to %s",
                                       check->cells[BASE]->label, check->cells[NEW]->label);
        g_array_append_val(requests, request);
    }
}

static void ask_for_searches(Tracker *tracker, Arena *arena, GArray *requests, guint most)
{
    if (!tracker->searches) {
        tracker->searches = arena_list(tracker->fit_arena);
        foreach_item (const CandidateChangePoint, point, tracker->change_points) {
            CommitSearch *search = change_point_search(tracker->fit_arena, point);
            if (search)
                g_ptr_array_add(tracker->searches, search);
        }
    }
    foreach_ptr (CommitSearch, search, tracker->searches) {
        RoundRequest request = {0};
        if (requests->len >= most || !search_next(search, arena, &request))
            continue;
        g_array_append_val(requests, request);
        g_array_append_vals(requests, request.others->data, request.others->len);
    }
}

static bool tracker_next(const Strategy *strategy, RoundRequest *request)
{
    Tracker *tracker = strategy->state;
    Arena *arena = strategy->request_arena;
    const Spec *spec = strategy->spec;
    guint most = spec->slurm ? MAX(spec->slurm->max_jobs, 1) : 1;
    GArray *requests = arena_array(arena, sizeof(RoundRequest));
    read_new_rounds(tracker);
    ask_for_commits(tracker, arena, requests, most);
    if (requests->len == 0)
        ask_for_checks(tracker, arena, requests);
    if (requests->len == 0 && spec->tracking->bisect)
        ask_for_searches(tracker, arena, requests, most);
    if (requests->len == 0)
        return false;
    *request = g_array_index(requests, RoundRequest, 0);
    request->others = g_array_remove_index(requests, 0);
    return true;
}

static void keep_metric(const Spec *spec, Round *round)
{
    const Quantity *metric = quantity_as_metric(spec->metric);
    foreach_ptr (CellRun, run, round->runs)
        foreach_ptr (Span, span, run->spans) {
            double value = quantity_value(metric, span,
                                          &list_at(const Cell, spec->cells, run->cell)->workload);
            if (isfinite(value))
                span_add(span, TOTAL_METRIC, value);
        }
}

static void keep_followed_spans(const Spec *spec, Round *round)
{
    foreach_ptr (CellRun, run, round->runs) {
        Part followed = cell_followed_part(spec->cells->pdata[run->cell]);
        for (guint i = run->spans->len; i-- > 0;)
            if (step_part(list_at(const Span, run->spans, i)->step) != followed)
                g_ptr_array_remove_index(run->spans, i);
    }
}

/* A commit's rounds give up their profiles, and its last gets one flat profile of them all. */
static void tracker_thin(const Strategy *strategy, Round *round)
{
    Tracker *tracker = strategy->state;
    read_new_rounds(tracker);
    const PairRounds *pair = round_index_pair_of(tracker->index, round);
    if (!pair || !pair_rounds_are_for(pair, PURPOSE_HISTORY))
        return;
    CommitProfile *profile = g_hash_table_lookup(tracker->profiles, pair);
    if (!profile) {
        profile = commit_profile_new(strategy->observations->symbols);
        g_hash_table_insert(tracker->profiles, (void *)pair, profile);
    }
    keep_followed_spans(strategy->spec, round);
    if (strategy->spec->metric)
        keep_metric(strategy->spec, round);
    commit_profile_take_from(profile, round);
    if (!commit_is_done(pair))
        return;
    commit_profile_store_in(profile, round);
    g_hash_table_remove(tracker->profiles, pair);
}

const StrategyMethods tracker_strategy = {
    .begin = tracker_new, .free_state = tracker_free, .next = tracker_next, .thin = tracker_thin};
