/* A replica under live load, in the comparison of its backlog. */
#include "reports/documents/compare/compare.h"
#include "reports/documents/wording.h"

#include <math.h>

const char *live_sentence(Arena *arena, const Comparison *comparison)
{
    const Comparison *live = comparison->live;
    const CostRow *row = live ? leading_function(live) : NULL;
    /* A slower applier moves its other costs too, which is no news. */
    if (!row || leading_function(comparison))
        return NULL;
    return wording_clause(arena, "Under live load, ",
                          function_sentence(arena, live, row, INTERVALS_IN_SENTENCES));
}

void live_add_summary(Document *document, const Comparison *comparison)
{
    if (!comparison->live)
        return;
    Arena *arena = document->arena;
    g_autoptr(GString) text = g_string_new(NULL);
    const QuantityResult *lag = comparison_result(comparison, quantity_row("lag_us"));
    if (lag) {
        DifferenceText change =
            figure_difference(arena, lag->change.base, lag->change.new, lag->delta);
        wording_printf(text, "; ", "lag %s us, %s", change.levels, change.change);
    }
    const QuantityResult *cpu = comparison_result(comparison->live, QUANTITY_CPU);
    if (isfinite(cpu->change.pct.value))
        wording_printf(text, "; ", "CPU time per %s %s, %s", comparison->labels.per,
                       figure_result_levels(arena, cpu), figure_ratio(arena, cpu->change.pct));
    if (text->len > 0)
        document_printf(document, BLOCK_PARAGRAPH, IN_BOTH,
                        "Those figures are of a backlog. Under live load: %s.", text->str);
}
