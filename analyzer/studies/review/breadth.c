#include "analyzer/studies/review/breadth.h"

#include "analyzer/studies/review/cutting.h"
#include "analyzer/studies/review/prerequisites.h"
#include "model/util/progress.h"

#include <math.h>

/* Of the stage's time, for each batch. Rebuilding is quick, and tells where the rest is best spent.
 */
#define SHARE_FOR_REBUILDING 0.45
#define MOST_SETUP_STATEMENTS 200
#define LINES_AT_FIRST 1000 /* of a COPY */
/* Below this share of the replay's score, a rebuilt statement shows that it stood out by chance. */
#define LEAST_REPEATED 0.1
#define LEAST_WITH_LESS_DATA 0.4
#define LEAST_MORE 0.005 /* of a score for work or memory, to go ahead of the others */

/* Returns NULL unless it stands out again. */
static Lead *rebuild(Trials *trials, const SuiteIndex *index, const SqlStatement *statement,
                     const Candidate *candidate)
{
    Arena *arena = trials->arena;
    Prerequisites needs = prerequisites_find(arena, index, candidate->position);
    /* A COPY's rows are grown in its table. */
    if (statement->copy_data)
        g_ptr_array_add(needs.setup, (void *)statement);
    Lead lead = {{.query = statement, .setup = needs.setup, .session = needs.session},
                 .aim = candidate->aim};
    if (needs.setup->len > MOST_SETUP_STATEMENTS)
        return NULL;
    /* From the quickest to the test's own data. */
    Lead forms[] = {lead, lead, lead};
    bool is_narrower = cut_columns(arena, &forms[1].reproducer);
    forms[0] = forms[1];
    bool differs[] = {cut_rows(arena, &forms[0].reproducer, LINES_AT_FIRST) > 1, is_narrower, true};
    Lead *found = arena_make(arena, Lead);
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        double least = i + 1 < G_N_ELEMENTS(forms) ? LEAST_WITH_LESS_DATA : LEAST_REPEATED;
        *found = forms[i];
        if (differs[i] && trials_rebuild(trials, found) &&
            lead_score(found) >= least * candidate->score)
            return found;
    }
    return NULL;
}

/* The lead that has most added work or memory on two turns in three, and otherwise the first in
 * line. */
static Lead *take_next(GPtrArray *batch, guint turn)
{
    guint best = 0;
    double most = LEAST_MORE;
    foreach_ptr (const Lead, lead, batch) {
        double more = fmax(aim_score(AIM_MORE_WORK, &lead->base, &lead->new),
                           aim_score(AIM_MORE_MEMORY, &lead->base, &lead->new));
        if (turn % 3 < 2 && more > most) {
            best = foreach_index(lead);
            most = more;
        }
    }
    return g_ptr_array_steal_index(batch, best);
}

static void explore_batch(Leads *leads, GPtrArray *batch, GPtrArray *tried)
{
    for (guint turn = 0; batch->len > 0 && trials_have_time(leads->trials); turn++) {
        const Lead *lead = take_next(batch, turn);
        const char *origin = statement_origin(leads->trials->kept, lead->reproducer.query);
        log_progress("  growing %s", origin);
        g_ptr_array_add(tried, (char *)origin);
        leads_explore(leads, lead);
    }
}

bool breadth_search(Leads *leads, const Replays *replays, GPtrArray *tried)
{
    Trials *trials = leads->trials;
    const GArray *candidates = candidates_rank(trials->arena, replays);
    const SuiteIndex *index =
        suite_index_new(trials->arena, replays->statements, replays->base->counts);
    GPtrArray *batch = arena_list(trials->arena);
    double batch_began = 0;
    foreach_item (const Candidate, candidate, candidates) {
        const SqlStatement *statement = replays->statements->pdata[candidate->position];
        const char *origin = statement_origin(trials->kept, statement);
        if (g_ptr_array_find_with_equal_func(trials->review->tried, origin, g_str_equal, NULL))
            continue;
        if (trials_seconds(trials) > batch_began + SHARE_FOR_REBUILDING * trials->deadline) {
            explore_batch(leads, batch, tried);
            batch_began = trials_seconds(trials);
        }
        if (!trials_have_time(trials))
            return true;
        Lead *lead = rebuild(trials, index, statement, candidate);
        if (lead)
            g_ptr_array_add(batch, lead);
        else
            g_ptr_array_add(tried, (char *)origin);
    }
    explore_batch(leads, batch, tried);
    return batch->len > 0;
}
