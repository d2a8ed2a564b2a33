#include "analyzer/studies/review/trials.h"

#include <math.h>
#include <string.h>

/* Some tens of milliseconds, so that a round has many transactions. A peak of memory needs few. */
#define MOST_TIMED_BLOCKS 1e8
#define MOST_BYTES 3e8
/* The base is then far from its time limit. */
#define QUICK_BLOCKS 5e7
#define MOST_INCIDENTS 10

double lead_score(const Lead *lead)
{
    return aim_score(lead->aim, &lead->base, &lead->new);
}

double lead_most_blocks(const Lead *lead)
{
    return lead->aim == AIM_MORE_MEMORY ? MOST_TRIAL_BLOCKS : MOST_TIMED_BLOCKS;
}

bool lead_is_too_large(const Lead *lead)
{
    return lead->base.outcome == STATEMENT_TIMED_OUT || lead->new.outcome == STATEMENT_TIMED_OUT ||
           fmin(lead->base.blocks, lead->new.blocks) > lead_most_blocks(lead) ||
           fmax(lead->base.peak_bytes, lead->new.peak_bytes) > MOST_BYTES;
}

double trials_seconds(const Trials *trials)
{
    return trials->trier->seconds(trials->trier);
}

bool trials_have_time(const Trials *trials)
{
    return !trials->failure && trials_seconds(trials) < trials->deadline;
}

static void note_incident(const Trials *trials, const Reproducer *reproducer,
                          const TrialScript *script, const TrialOutcome *new)
{
    GPtrArray *incidents = trials->review->incidents;
    Arena *arena = trials->kept;
    const char *origin = statement_origin(arena, reproducer->query);
    foreach_ptr (const ReviewIncident, known, incidents)
        if (g_str_equal(known->origin, origin) || incidents->len >= MOST_INCIDENTS)
            return;
    ReviewIncident *incident = arena_make(arena, ReviewIncident);
    *incident =
        (ReviewIncident){origin, new->count.outcome == STATEMENT_CRASHED,
                         arena_printf(arena, "%s\n%s", script_init_text(trials->arena, script),
                                      script_query_text(trials->arena, script)),
                         arena_string(arena, new->incident)};
    g_ptr_array_add(incidents, incident);
}

/* False if there is no outcome. */
static bool run(Trials *trials, Lead *lead, TrialOutcome *base, TrialOutcome *new)
{
    g_autoptr(Arena) scratch = arena_new();
    TrialScript script;
    if (trials->failure || !reproducer_script(scratch, &lead->reproducer, &script) ||
        !trials->trier->run(trials->trier, &script, base, new, &trials->failure))
        return false;
    lead->base = base->count;
    lead->new = new->count;
    bool hangs =
        new->count.outcome == STATEMENT_TIMED_OUT &&new->tables->len == base->tables->len &&
        base->count.outcome == STATEMENT_SUCCEEDED && base->count.blocks < QUICK_BLOCKS;
    if (hangs ||
        (new->count.outcome == STATEMENT_CRASHED && base->count.outcome != STATEMENT_CRASHED))
        note_incident(trials, &lead->reproducer, &script, new);
    return true;
}

static bool have_same_positions(const GArray *one, const GArray *other)
{
    return one->len == other->len &&
           (one->len == 0 || memcmp(one->data, other->data, one->len * sizeof(guint)) == 0);
}

static bool count(Trials *trials, Lead *lead, TrialOutcome *base)
{
    TrialOutcome new;
    if (!run(trials, lead, base, &new) || !have_same_positions(base->failed_init, new.failed_init))
        return false;
    lead->failed_init = base->failed_init;
    return counts_are_comparable(&lead->base, &lead->new) && !lead_is_too_large(lead);
}

bool trials_count(Trials *trials, Lead *lead)
{
    TrialOutcome base;
    return count(trials, lead, &base);
}

static GPtrArray *without_failures(Arena *arena, const GPtrArray *statements, const GArray *failed)
{
    GPtrArray *working = arena_list(arena);
    g_ptr_array_extend(working, (GPtrArray *)statements, NULL, NULL);
    for (guint i = failed->len; i > 0; i--)
        if (g_array_index(failed, guint, i - 1) < statements->len)
            g_ptr_array_remove_index(working, g_array_index(failed, guint, i - 1));
    return working;
}

bool trials_rebuild(Trials *trials, Lead *lead)
{
    Reproducer *reproducer = &lead->reproducer;
    reproducer->tables = arena_array(trials->arena, sizeof(TableShape));
    TrialOutcome base;
    if (!count(trials, lead, &base))
        return false;
    reproducer->setup = without_failures(trials->arena, reproducer->setup, base.failed_init);
    reproducer->tables = reproducer_choose_tables(trials->arena, reproducer, base.tables);
    lead->failed_init = arena_array(trials->arena, sizeof(guint));
    return true;
}

TrialScript lead_script(Arena *arena, const Lead *lead)
{
    TrialScript script;
    reproducer_script(arena, &lead->reproducer, &script);
    script.init = without_failures(arena, script.init, lead->failed_init);
    return script;
}
