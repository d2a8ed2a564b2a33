#include "analyzer/studies/review/climbing.h"

#include <math.h>

/* A move must raise the score by both. */
#define LEAST_GAIN 1.1
#define LEAST_STEP 0.003
/* In so many, the work that does not grow with any size is negligible. */
#define LARGE_BLOCKS 5e6
#define CHEAP_BLOCKS 2e6
#define CHEAP_SECONDS 0.2

Leads leads_new(Trials *trials)
{
    Leads leads = {.trials = trials};
    for (ReviewAim aim = 0; aim < AIMS; aim++)
        leads.best[aim] = arena_list(trials->arena);
    return leads;
}

static bool is_better(const Lead *tried, const Lead *best)
{
    return lead_score(tried) > LEAST_GAIN * fmax(lead_score(best), 0) + LEAST_STEP;
}

static void keep_for_aim(Leads *leads, Lead lead, ReviewAim aim)
{
    lead.aim = aim;
    lead.is_climbed = false;
    if (lead_is_too_large(&lead) || lead_score(&lead) <= (aim == AIM_CHANGED_CODE ? 0 : LEAST_STEP))
        return;
    foreach_ptr (Lead, best, leads->best[aim])
        if (best->reproducer.query == lead.reproducer.query) {
            if (is_better(&lead, best))
                *best = lead;
            return;
        }
    Lead *first = arena_make(leads->trials->arena, Lead);
    *first = lead;
    g_ptr_array_add(leads->best[aim], first);
}

static void keep(Leads *leads, const Lead *lead)
{
    for (ReviewAim aim = 0; aim < AIMS; aim++)
        keep_for_aim(leads, *lead, aim);
}

/* Counts a growth's next size, or a smaller step if that is too much. */
static bool try_growth(Trials *trials, Lead *lead, guint growth)
{
    int *size = &lead->reproducer.sizes[growth];
    int before = MAX(*size, 1);
    *size = growth_next_size(&growths[growth], lead->reproducer.tables, *size);
    if (growths[growth].multiplies && lead->new.blocks > LARGE_BLOCKS)
        *size = MIN(*size, (int)(before * lead_most_blocks(lead) /
                                 fmax(lead->base.blocks, lead->new.blocks)));
    if (*size < before || (*size == before && growths[growth].noun))
        return false;
    if (trials_count(trials, lead))
        return true;
    *size = (int)sqrt((double)*size * before);
    return lead_is_too_large(lead) && *size > before && trials_count(trials, lead);
}

/* The moves are the growths, and then each setting. False if that one gave no counts. */
static bool count_move(Trials *trials, Lead *lead, guint move)
{
    if (move < GROWTHS)
        return try_growth(trials, lead, move);
    GPtrArray *session = arena_list(trials->arena);
    g_ptr_array_extend(session, (GPtrArray *)lead->reproducer.session, NULL, NULL);
    g_ptr_array_add(session,
                    statement_of_text(trials->arena, trials->settings->pdata[move - GROWTHS]));
    lead->reproducer.session = session;
    return trials_count(trials, lead);
}

static guint count_moves(const Trials *trials)
{
    return GROWTHS + MIN(trials->settings->len, GROWTHS);
}

/*
 * A threshold or a square shows only at larger sizes. So a growth goes on for as long as it is
 * cheap and gives the changed code much more to do.
 */
static void try_move(Leads *leads, Lead tried, guint move)
{
    for (bool goes_on = true; goes_on && trials_have_time(leads->trials);) {
        double before = tried.new.changed_blocks;
        double began = trials_seconds(leads->trials);
        if (!count_move(leads->trials, &tried, move))
            return;
        keep(leads, &tried);
        goes_on = move < GROWTHS && tried.new.changed_blocks > 2 * before &&tried.new.blocks <
                                        CHEAP_BLOCKS &&trials_seconds(leads->trials) - began <
                                        CHEAP_SECONDS;
    }
}

void leads_explore(Leads *leads, const Lead *rebuilt)
{
    keep(leads, rebuilt);
    for (guint move = 0; move < count_moves(leads->trials); move++)
        try_move(leads, *rebuilt, move);
}

static void follow(Leads *leads, Lead *lead, guint move)
{
    for (double score = -1; lead_score(lead) > score;) {
        score = lead_score(lead);
        try_move(leads, *lead, move);
    }
}

void leads_climb(Leads *leads, Lead *lead)
{
    Reproducer before = lead->reproducer;
    for (guint move = 0; move < GROWTHS; move++)
        if (before.sizes[move] > 0)
            follow(leads, lead, move);
    /* Whatever helps from here on is worth another turn. */
    lead->is_climbed = true;
    for (guint move = 0; move < count_moves(leads->trials); move++)
        if (move >= GROWTHS || before.sizes[move] == 0)
            follow(leads, lead, move);
}

static int by_score(const void *first, const void *second)
{
    double a = lead_score(*(const Lead *const *)first);
    double b = lead_score(*(const Lead *const *)second);
    return (a < b) - (a > b);
}

const GPtrArray *leads_ranked(Leads *leads, ReviewAim aim)
{
    g_ptr_array_sort(leads->best[aim], by_score);
    return leads->best[aim];
}
