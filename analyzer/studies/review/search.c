#include "analyzer/studies/review/search.h"

#include "analyzer/studies/review/breadth.h"
#include "analyzer/studies/review/shrinking.h"
#include "model/util/progress.h"

#include <math.h>
#include <string.h>

/* The stages end at these shares of the time: many statements, the best few, and shrinking those.
 */
#define BREADTH_ENDS 0.5
#define DEPTH_ENDS 0.85

#define CONFIRMATIONS 2
#define MOST_REFUTED 4 /* for each aim */
/* With that much more work in hand, no time is spent on timing the changed code for its own sake.
 */
#define CLEAR_SCORE 0.1

static const struct {
    guint deepened;
    guint measured;
    double least_score; /* to be measured */
} quotas[AIMS] = {
    [AIM_MORE_WORK] = {4, 2, 0.01},
    [AIM_MORE_MEMORY] = {2, 1, 0.4},
    [AIM_CHANGED_CODE] = {1, 1, 1e-9},
    [AIM_LESS_WORK] = {1, 1, 0.05},
};

/* The best lead for the aim that is still to be climbed, if it is among the few that deserve it. */
static Lead *next_to_climb(Leads *leads, ReviewAim aim)
{
    const GPtrArray *ranked = leads_ranked(leads, aim);
    foreach_ptr (Lead, lead, ranked)
        if (!lead->is_climbed)
            return foreach_index(lead) < quotas[aim].deepened ? lead : NULL;
    return NULL;
}

static void deepen(Leads *leads)
{
    static const ReviewAim turns[] = {AIM_MORE_WORK, AIM_MORE_MEMORY, AIM_CHANGED_CODE,
                                      AIM_MORE_WORK, AIM_LESS_WORK};
    for (size_t turn = 0, idle = 0; idle < G_N_ELEMENTS(turns) && trials_have_time(leads->trials);
         turn++) {
        Lead *lead = next_to_climb(leads, turns[turn % G_N_ELEMENTS(turns)]);
        idle = lead ? 0 : idle + 1;
        if (!lead)
            continue;
        log_progress("  growing %s further",
                     statement_origin(leads->trials->arena, lead->reproducer.query));
        leads_climb(leads, lead);
    }
}

/* Tests of one file are mostly of one kind, and a workload for one aim may serve another too. */
static bool has_its_kind(const GPtrArray *chosen, const Lead *lead)
{
    foreach_ptr (const Lead, other, chosen)
        if (other->aim == lead->aim
                ? other->reproducer.query->file == lead->reproducer.query->file
                : aim_score(lead->aim, &other->base, &other->new) > lead_score(lead) / 2)
            return true;
    return false;
}

/* Of hundreds of trials some stand out by chance, as when ANALYZE's samples gave two plans. */
static bool is_confirmed(Trials *trials, const Lead *lead)
{
    for (int repeat = 0; repeat < CONFIRMATIONS; repeat++) {
        Lead again = *lead;
        if (!trials_count(trials, &again) || lead_score(&again) < lead_score(lead) / 2)
            return false;
    }
    return true;
}

static GPtrArray *choose(Leads *leads)
{
    GPtrArray *chosen = arena_list(leads->trials->arena);
    for (ReviewAim aim = 0; aim < AIMS; aim++) {
        guint most = chosen->len + quotas[aim].measured;
        if (aim == AIM_CHANGED_CODE && chosen->len > 0 &&
            lead_score(chosen->pdata[0]) > CLEAR_SCORE)
            continue;
        const GPtrArray *ranked = leads_ranked(leads, aim);
        int refuted = 0;
        foreach_ptr (Lead, lead, ranked) {
            if (chosen->len >= most || refuted >= MOST_REFUTED ||
                lead_score(lead) < quotas[aim].least_score || has_its_kind(chosen, lead))
                continue;
            if (is_confirmed(leads->trials, lead))
                g_ptr_array_add(chosen, lead);
            else
                refuted++;
        }
    }
    return chosen;
}

static void add_group(Spec *spec, const Lead *lead, ReviewWorkload *found)
{
    Arena *arena = spec->arena;
    g_autoptr(Arena) scratch = arena_new();
    TrialScript script = lead_script(scratch, lead);
    const char *sql = script_init_text(scratch, &script);
    InitFile *init = arena_make(arena, InitFile);
    *init =
        (InitFile){.path = "/init.sql", .content = blob_new(arena, "init.sql", sql, strlen(sql))};
    init->digest = blob_digest(arena, init->content);

    Workload workload = workload_default(arena);
    workload.label = arena_keep(arena, g_path_get_basename(found->origin), g_free);
    workload.protocol = script.prepared ? PROTOCOL_PREPARED : PROTOCOL_SIMPLE;
    g_ptr_array_add(workload.data.init, init);
    g_ptr_array_add(workload.scripts,
                    script_of_text(arena, "query.sql", script_query_text(scratch, &script)));
    GPtrArray *group = arena_list(arena);
    g_ptr_array_add(group, spec_add_cell_like(spec, spec->review->base));
    g_ptr_array_add(group, spec_add_cell_like(spec, spec->review->new));
    foreach_ptr (Cell, cell, group)
        cell->workload = workload;
    g_ptr_array_add(spec->groups, group);
    found->cell = group->pdata[0];
    g_ptr_array_add(spec->review->workloads, found);
}

/* Returns a ReviewWorkload for each, without its cell. */
static GPtrArray *shrink_all(Trials *trials, const GPtrArray *chosen, double end)
{
    GPtrArray *workloads = arena_list(trials->arena);
    foreach_ptr (Lead, lead, chosen) {
        double now = trials_seconds(trials);
        trials->deadline = now + (end - now) / (chosen->len - foreach_index(lead));
        ReviewWorkload *workload = arena_make(trials->kept, ReviewWorkload);
        *workload =
            (ReviewWorkload){.origin = statement_origin(trials->kept, lead->reproducer.query),
                             .aim = lead->aim,
                             .curve = arena_list(trials->kept)};
        log_progress("  shrinking %s", workload->origin);
        lead_shrink(trials, lead, workload);
        g_ptr_array_add(workloads, workload);
    }
    return workloads;
}

bool review_search(Spec *spec, const SearchInput *input, Trier *trier, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    Review *review = spec->review;
    double seconds = review->max_seconds - review->seconds_spent;
    Trials trials = {arena, spec->arena,     review,
                     trier, input->settings, .deadline = BREADTH_ENDS * seconds};
    Leads leads = leads_new(&trials);
    GPtrArray *tried = arena_list(arena);
    bool has_more = breadth_search(&leads, &input->replays, tried);
    trials.deadline = DEPTH_ENDS * seconds;
    deepen(&leads);
    const GPtrArray *chosen = choose(&leads);
    const GPtrArray *workloads = shrink_all(&trials, chosen, seconds);
    if (trials.failure) {
        g_propagate_error(error, trials.failure);
        return false;
    }
    foreach_ptr (ReviewWorkload, workload, workloads)
        add_group(spec, chosen->pdata[foreach_index(workload)], workload);
    g_ptr_array_extend(review->tried, tried, NULL, NULL);
    review->is_exhausted = !has_more;
    review->seconds_spent = review->max_seconds;
    return true;
}
