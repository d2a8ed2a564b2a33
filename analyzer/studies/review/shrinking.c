#include "analyzer/studies/review/shrinking.h"

#include "analyzer/studies/review/cutting.h"

#include <math.h>

#define SHARE_TO_KEEP 0.9 /* of the score */
#define FEW_LINES 5       /* of a COPY's data */
#define SOME_LINES 50
#define CURVE_POINTS 4

typedef struct {
    Trials *trials;
    Lead *lead;
    double least_score;
    double last_score; /* of the last try; 0 if that could not be run */
} Shrinking;

static bool adopt_if_as_good(Shrinking *shrinking, const Reproducer *smaller)
{
    Lead tried = {.reproducer = *smaller, .aim = shrinking->lead->aim};
    shrinking->last_score = trials_count(shrinking->trials, &tried) ? lead_score(&tried) : 0;
    if (shrinking->last_score < shrinking->least_score || shrinking->last_score == 0)
        return false;
    *shrinking->lead = tried;
    return true;
}

/* Returns the growth with a size that is missed most, or -1. */
static int drop_growths(Shrinking *shrinking)
{
    int decisive = -1;
    double lowest = INFINITY;
    for (int i = 0; i < GROWTHS; i++) {
        Reproducer smaller = shrinking->lead->reproducer;
        smaller.sizes[i] = 0;
        if (shrinking->lead->reproducer.sizes[i] > 0 && !adopt_if_as_good(shrinking, &smaller) &&
            growths[i].noun && shrinking->last_score < lowest) {
            decisive = i;
            lowest = shrinking->last_score;
        }
    }
    return decisive;
}

/* A much simplified delta debugging (Zeller and Hildebrandt, 2002), from the last statement back.
 */
static void drop_statements(Shrinking *shrinking, size_t member)
{
    const GPtrArray **list = G_STRUCT_MEMBER_P(&shrinking->lead->reproducer, member);
    for (guint chunk = MAX((*list)->len / 3, 1); chunk > 0; chunk = chunk == 2 ? 1 : chunk / 3) {
        for (guint end = (*list)->len; end > 0 && trials_have_time(shrinking->trials);
             end -= MIN(chunk, end)) {
            GPtrArray *fewer = arena_list(shrinking->trials->arena);
            g_ptr_array_extend(fewer, (GPtrArray *)*list, NULL, NULL);
            g_ptr_array_remove_range(fewer, end - MIN(chunk, end), MIN(chunk, end));
            Reproducer smaller = shrinking->lead->reproducer;
            G_STRUCT_MEMBER(const GPtrArray *, &smaller, member) = fewer;
            adopt_if_as_good(shrinking, &smaller);
        }
    }
}

/* A few lines that are multiplied are easier to read and to mail than a test's file. */
static bool shorten_data(Shrinking *shrinking, int most_lines)
{
    Reproducer cut = shrinking->lead->reproducer;
    int ratio = cut_rows(shrinking->trials->arena, &cut, most_lines);
    if (ratio < 2 || adopt_if_as_good(shrinking, &cut))
        return true;
    for (int i = 0; i < GROWTHS; i++) {
        Reproducer multiplied = cut;
        multiplied.sizes[i] = MAX(cut.sizes[i], 1) * ratio;
        if (growths[i].first == 0 && adopt_if_as_good(shrinking, &multiplied))
            return true;
    }
    return false;
}

static void trace_curve(Trials *trials, const Lead *lead, int growth, ReviewWorkload *workload)
{
    workload->curve_of = growths[growth].noun;
    for (int halvings = CURVE_POINTS - 1; halvings >= 0; halvings--) {
        Lead smaller = *lead;
        int size = smaller.reproducer.sizes[growth] >>= halvings;
        if (size < 1 || (halvings > 0 && !trials_count(trials, &smaller)))
            continue;
        GrowthPoint *point = arena_make(trials->kept, GrowthPoint);
        *point = lead->aim == AIM_MORE_MEMORY
                     ? (GrowthPoint){size, smaller.base.peak_bytes, smaller.new.peak_bytes}
                     : (GrowthPoint){size, smaller.base.blocks, smaller.new.blocks};
        g_ptr_array_add(workload->curve, point);
    }
}

void lead_shrink(Trials *trials, Lead *lead, ReviewWorkload *workload)
{
    Shrinking shrinking = {trials, lead, SHARE_TO_KEEP * lead_score(lead), 0};
    if (!shorten_data(&shrinking, FEW_LINES))
        shorten_data(&shrinking, SOME_LINES);
    Reproducer narrower = lead->reproducer;
    if (cut_columns(trials->arena, &narrower))
        adopt_if_as_good(&shrinking, &narrower);
    int decisive = drop_growths(&shrinking);
    drop_statements(&shrinking, offsetof(Reproducer, session));
    drop_statements(&shrinking, offsetof(Reproducer, setup));
    workload->grown = reproducer_growths(trials->kept, &lead->reproducer);
    if (decisive >= 0)
        trace_curve(trials, lead, decisive, workload);
}
