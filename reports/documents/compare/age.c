/* What a comparison says of its servers' age: the settling, a writer's phases, and drift. */
#include "reports/chart.h"
#include "reports/documents/compare/compare.h"
#include "reports/documents/wording.h"

#include <math.h>

const char *drift_sentence(Arena *arena, const Comparison *comparison)
{
    const AgeDrift *drift = &comparison->drift;
    if (drift->status != DRIFT_SHOWN)
        return NULL;
    const char *cause =
        wording_clause(arena, ". The cost that moves with age is that of ",
                       drift->function ? document_code(arena, drift->function) : NULL);
    return arena_printf(
        arena, "The change drifts as the servers age: %s is %s after %s, and %s after %s%s.",
        drift->early.quantity->label, figure_ratio(arena, drift->early.change.pct),
        wording_age(arena, comparison, drift->early_age),
        figure_ratio(arena, drift->late.change.pct), figure_roughly(arena, drift->late_age), cause);
}

static void add_drift_chart(Document *document, const Comparison *comparison)
{
    Arena *arena = document->arena;
    const AgeDrift *drift = &comparison->drift;
    Block *block = document_add_chart(
        document, "The change against age",
        arena_printf(arena, "%ss that each server has run", comparison->labels.per),
        arena_printf(arena, "change in %s, %%", drift->early.quantity->label));
    block->chart->shows_zero = true;
    block->chart->margin = comparison->margin_pct;
    block->caption = "A long round keeps one pair of servers running. Its level has the random "
                     "effect of that one start, so only its slope tells.";
    series_add_point(chart_add_series(block->chart, "all rounds", SERIES_POINTS),
                     (ChartPoint){.x = drift->early_age, .y = drift->early.change.pct});
    foreach_ptr (const GArray, points, drift->long_rounds) {
        const char *label = drift->long_rounds->len > 1
                                ? arena_printf(arena, "long round %u", foreach_index(points) + 1)
                                : "the long round";
        Series *series = chart_add_series(block->chart, label, SERIES_JOINED);
        foreach_item (const ChangeAtAge, point, points)
            series_add_value(series, point->age, point->change_pct);
    }
}

void age_add_drift(Document *document, const Comparison *comparison)
{
    if (comparison->drift.status == DRIFT_SHOWN)
        add_drift_chart(document, comparison);
}

static const char *weight(Arena *arena, double pct)
{
    return arena_printf(arena, "%s%%", figure_number(arena, pct, 1));
}

static void add_phases(Document *document, const ServerLife *life)
{
    static const TableColumn columns[] = {{"phase", COLUMN_TEXT},
                                          {"weight", COLUMN_FIGURE},
                                          {"tps", COLUMN_MINOR_FIGURE},
                                          {"change", COLUMN_FIGURE},
                                          {0}};
    Arena *arena = document->arena;
    Block *block = document_add_table(document, IN_BOTH, "Phases", columns);
    block->table->plot = PLOT_INTERVALS;
    block->caption = "A weight is the phase's share of a long run's transactions, on base and on "
                     "new. All other figures of this comparison are weighted so.";
    foreach_item (const PhaseRow, phase, life->phases) {
        TableRow *row = table_add_row(block->table, IN_BOTH, phase->name);
        row->fields[1] = arena_printf(arena, "%s -> %s", weight(arena, phase->base_weight_pct),
                                      weight(arena, phase->new_weight_pct));
        row->fields[2] = figure_change_levels(arena, phase->tps, 1);
        row->fields[3] = figure_ratio(arena, phase->tps.pct);
        row->plotted = phase->tps.pct;
    }
}

static const char *life_paragraph(Arena *arena, const Comparison *comparison)
{
    const ServerLife *life = &comparison->life;
    const AgeDrift *drift = &comparison->drift;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "Each server settled for about %s (%s) before it was measured.",
                    wording_age(arena, comparison, life->settling_transactions),
                    figure_duration(arena, life->settling_seconds));
    if (life->phases->len > 0)
        wording_printf(text, " ",
                       "A checkpoint would come about every %s on base, and every %s on new.",
                       wording_age(arena, comparison, life->base_cycle),
                       figure_roughly(arena, life->new_cycle));
    if (drift->long_rounds->len == 0)
        wording_append(text, " ", "No round was long enough to show drift.");
    else if (drift->status == DRIFT_NONE)
        wording_printf(text, " ", "No drift was found up to %s.",
                       wording_age(arena, comparison, drift->late_age));
    if (drift->decides)
        wording_append(text, " ",
                       "The verdict is about the older servers, and the tables about the younger.");
    return arena_string(arena, text->str);
}

void age_add_evidence(Document *document, const Comparison *comparison)
{
    if (!comparison->life.settled)
        return;
    if (comparison->life.phases->len > 1)
        add_phases(document, &comparison->life);
    document_add(document, BLOCK_PARAGRAPH, IN_BOTH, life_paragraph(document->arena, comparison));
    if (comparison->drift.long_rounds->len > 0 && comparison->drift.status != DRIFT_SHOWN)
        add_drift_chart(document, comparison);
}
