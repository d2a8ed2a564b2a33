#include "analyzer/stats/pairing.h"

#include "analyzer/stats/verdict_count.h"
#include "model/observed/names.h"
#include "model/step.h"

#include <math.h>

const Span *round_sound_span(const Round *round, const Cell *cell, int step)
{
    const CellRun *run = round->discarded ? NULL : round_find_run(round, cell->index);
    for (guint i = run ? run->spans->len : 0; i-- > 0;) {
        const Span *span = run->spans->pdata[i];
        if (span->step != step)
            continue;
        bool ran =
            span_value(span, round_is_counted(round) ? TOTAL_INSTRUCTIONS : TOTAL_SECONDS) > 0 &&
            span_value(span, TOTAL_TRANSACTIONS) > 0;
        return ran ? span : NULL;
    }
    return NULL;
}

static bool has_client_figures(const Span *span)
{
    return span && span_value(span, TOTAL_CLIENT_RUNS) > 0;
}

static bool any_has_client_figures(const GPtrArray *rounds, const Cell *cell, int step)
{
    for (guint i = 0; cell->workload.command && i < rounds->len; i++)
        if (has_client_figures(round_sound_span(rounds->pdata[i], cell, step_within_part(step))))
            return true;
    return false;
}

/* A command's runs cannot be set against a client's transactions. */
static bool counts_alike(const Pairing *pairing, const PairedRound *round)
{
    return pairing->part != PART_PRIMARY ||
           (has_client_figures(round->spans[BASE]) == pairing->has_client_figures &&
            has_client_figures(round->spans[NEW]) == pairing->has_client_figures);
}

Pairing *pairing_of_rounds(const Spec *spec, const Observations *observations,
                           const GPtrArray *rounds, const Cell *const cells[SIDES],
                           const int steps[SIDES])
{
    Pairing *pairing = g_new(Pairing, 1);
    *pairing = (Pairing){.spec = spec,
                         .observations = observations,
                         .cells = {cells[BASE], cells[NEW]},
                         .steps = {steps[BASE], steps[NEW]},
                         .part = step_part(steps[NEW]),
                         .interval_kind = spec->extended || spec->gate_pct > 0 ? INTERVAL_SEQUENTIAL
                                                                               : INTERVAL_FIXED,
                         .family = family_of_comparisons(spec),
                         .rounds = g_new0(PairedRound, rounds->len + 1),
                         .discards = g_ptr_array_new(),
                         .basis = spec->counting == COUNT_ONLY ? BASIS_COUNTS : BASIS_TIME};
    for (Side side = BASE; side < SIDES && pairing->part != PART_PRIMARY; side++) {
        pairing->views[side] = cell_in_part(cells[side], pairing->part);
        pairing->cells[side] = &pairing->views[side];
    }
    pairing->has_client_figures = any_has_client_figures(rounds, cells[NEW], steps[NEW]);
    foreach_ptr (const Round, round, rounds) {
        PairedRound paired = {.round = round};
        for (Side side = BASE; side < SIDES; side++) {
            paired.runs[side] = round_find_run(round, cells[side]->index);
            paired.spans[side] = round_sound_span(round, cells[side], steps[side]);
        }
        if (paired.spans[BASE] && paired.spans[NEW] && !counts_alike(pairing, &paired))
            g_ptr_array_add(pairing->discards,
                            "the command did not always give its client's figures");
        else if (paired.spans[BASE] && paired.spans[NEW])
            pairing->rounds[pairing->count++] = paired;
        else if (round->discarded)
            g_ptr_array_add(pairing->discards, (void *)round->discarded);
        else
            g_ptr_array_add(pairing->discards, "no transaction succeeded on one side");
    }
    return pairing;
}

Pairing *pairing_of_runs(const Spec *spec, const Observations *observations,
                         const Cell *const cells[SIDES], GPtrArray *const runs[SIDES])
{
    guint count = MAX(runs[BASE]->len, runs[NEW]->len);
    Round *filler = round_new(0, NULL);
    CellRun *empty = round_add_run(filler, 0, NULL);
    LoneRun nothing = {filler, empty, round_add_span(filler, empty, 0)};
    Pairing *pairing = g_new(Pairing, 1);
    *pairing = (Pairing){.spec = spec,
                         .observations = observations,
                         .cells = {cells[BASE], cells[NEW]},
                         .family = 1,
                         .rounds = g_new0(PairedRound, count),
                         .count = count,
                         .discards = g_ptr_array_new(),
                         .unpaired = true,
                         .runs = {runs[BASE]->len, runs[NEW]->len},
                         .filler = filler};
    for (guint i = 0; i < count; i++) {
        PairedRound *place = &pairing->rounds[i];
        for (Side side = BASE; side < SIDES; side++) {
            const LoneRun *lone = i < runs[side]->len ? runs[side]->pdata[i] : &nothing;
            place->origins[side] = lone->round;
            place->runs[side] = lone->run;
            place->spans[side] = lone->span;
        }
        place->round = place->origins[i < runs[BASE]->len ? BASE : NEW];
    }
    pairing->has_client_figures = has_client_figures(pairing->rounds[0].spans[NEW]);
    for (Side side = BASE; side < SIDES; side++)
        pairing->steps[side] = list_at(const LoneRun, runs[side], 0)->span->step;
    return pairing;
}

void pairing_free(Pairing *pairing)
{
    if (!pairing)
        return;
    g_ptr_array_unref(pairing->discards);
    round_free(pairing->filler);
    g_free(pairing->rounds);
    g_free(pairing);
}

Pairing *pairing_in_old_age(const Pairing *pairing)
{
    g_autoptr(GPtrArray) rounds = g_ptr_array_new();
    for (guint i = 0; i < pairing->count && !pairing->unpaired && pairing->part == PART_PRIMARY;
         i++)
        if (dict_get(pairing->rounds[i].round->facts, FACT_OLD_AGE_SECONDS))
            g_ptr_array_add(rounds, (void *)pairing->rounds[i].round);
    return pairing_of_rounds(pairing->spec, pairing->observations, rounds, pairing->cells,
                             (int[SIDES]){STEP_OLD_AGE, STEP_OLD_AGE});
}

static Pairing *part_in_rounds(const Pairing *pairing, Part part, const GPtrArray *rounds)
{
    const Cell *cells[SIDES];
    int steps[SIDES];
    for (Side side = BASE; side < SIDES; side++) {
        cells[side] = pairing->spec->cells->pdata[pairing->cells[side]->index];
        steps[side] = (int)part + step_within_part(pairing->steps[side]);
    }
    Pairing *other = pairing_of_rounds(pairing->spec, pairing->observations, rounds, cells, steps);
    other->basis = pairing->basis;
    other->interval_kind = pairing->interval_kind;
    return other;
}

Pairing *pairing_in_part(const Pairing *pairing, Part part)
{
    g_autoptr(GPtrArray) rounds = g_ptr_array_new();
    for (guint i = 0; i < pairing->count; i++)
        g_ptr_array_add(rounds, (void *)pairing->rounds[i].round);
    return part_in_rounds(pairing, part, rounds);
}

bool pairing_sees(const Pairing *pairing, const Quantity *quantity)
{
    bool may_be_misspelt = quantity->family == FAMILY_FUNCTION || quantity->family == FAMILY_WAIT;
    for (guint i = 0; i < pairing->count * SIDES; i++) {
        double value = pairing_value(pairing, quantity, i / SIDES, i % SIDES);
        if (isfinite(value) && (value != 0 || !may_be_misspelt))
            return true;
    }
    return false;
}

bool pairing_has_nothing_to_apply(const Pairing *pairing)
{
    if (pairing->part != PART_BACKLOG || pairing->count > 0)
        return false;
    g_autoptr(Pairing) primaries =
        part_in_rounds(pairing, PART_PRIMARY, pairing->observations->rounds);
    return primaries->count > 0;
}

/* Such as the lag, or a function that only replay runs. */
static bool metric_is_of_another_part(const Pairing *pairing)
{
    const char *name = pairing->spec->metric;
    if (!name || pairing_sees(pairing, quantity_as_metric(name)))
        return false;
    foreach_part (part) {
        g_autoptr(Pairing) other = pairing_in_part(pairing, part);
        if (pairing_sees(other, quantity_as_metric(name)))
            return true;
    }
    return false;
}

bool pairing_has_no_subject(const Pairing *pairing)
{
    return !cells_share_part(pairing->cells[BASE], pairing->cells[NEW], pairing->part) ||
           pairing_has_nothing_to_apply(pairing) || metric_is_of_another_part(pairing);
}

Pairing *pairing_counted(const Pairing *timed)
{
    const Cell *const *cells = timed->cells;
    g_autoptr(GPtrArray) rounds = g_ptr_array_new();
    foreach_ptr (Round, round, timed->observations->rounds)
        if (round_is_counted(round) && round_find_run(round, cells[BASE]->index) &&
            round_find_run(round, cells[NEW]->index))
            g_ptr_array_add(rounds, round);
    Pairing *counted =
        pairing_of_rounds(timed->spec, timed->observations, rounds, cells, timed->steps);
    /* Their number never depends on the answer, and no verdict rests on them. */
    counted->interval_kind = INTERVAL_FIXED;
    counted->family = 1;
    counted->basis = BASIS_COUNTS;
    return counted;
}

void pairing_mark_unfinished(Pairing *pairing)
{
    pairing->unfinished = true;
    pairing->interval_kind = INTERVAL_SEQUENTIAL;
}

guint pairing_count(const Pairing *pairing, Side side)
{
    return pairing->unpaired ? pairing->runs[side] : pairing->count;
}

const Round *pairing_round(const Pairing *pairing, guint position, Side side)
{
    const PairedRound *place = &pairing->rounds[position];
    return pairing->unpaired ? place->origins[side] : place->round;
}

bool pairing_lacks_repeats(const Pairing *pairing)
{
    return pairing->unpaired && MIN(pairing->runs[BASE], pairing->runs[NEW]) < 2;
}

int pairing_clients(const Pairing *pairing, Side side)
{
    const Workload *workload = &pairing->cells[side]->workload;
    const Step *step = step_at(workload, pairing->steps[side]);
    return step ? step_clients(workload, step) : workload->clients;
}

double pairing_value(const Pairing *pairing, const Quantity *quantity, guint round, Side side)
{
    return quantity_value(quantity, pairing->rounds[round].spans[side],
                          &pairing->cells[side]->workload);
}

double pairing_mean(const Pairing *pairing, Side side, const Quantity *quantity)
{
    double sum = 0;
    for (guint i = 0; i < pairing_count(pairing, side); i++)
        sum += pairing_value(pairing, quantity, i, side);
    return sum / pairing_count(pairing, side);
}

double pairing_sum(const Pairing *pairing, Side side, const char *total)
{
    double sum = 0;
    for (guint i = 0; i < pairing->count; i++)
        sum += span_value_or_zero(pairing->rounds[i].spans[side], total);
    return sum;
}

double pairing_mean_total(const Pairing *pairing, Side side, const char *total)
{
    return pairing_sum(pairing, side, total) / pairing_count(pairing, side);
}

double pairing_sum_both(const Pairing *pairing, const char *total)
{
    return pairing_sum(pairing, BASE, total) + pairing_sum(pairing, NEW, total);
}

/* Numbers go by their value, so that line 9 of a script comes before line 10. */
static int in_natural_order(const void *a, const void *b)
{
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

GPtrArray *pairing_names(const Pairing *pairing, const char *prefix)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    GPtrArray *names = g_ptr_array_new();
    for (guint i = 0; i < pairing->count * SIDES; i++) {
        g_autoptr(GPtrArray) totals =
            span_names(pairing->rounds[i / SIDES].spans[i % SIDES], prefix);
        foreach_ptr (char, total, totals)
            if (g_hash_table_add(seen, total))
                g_ptr_array_add(names, (void *)g_intern_string(total + strlen(prefix)));
    }
    g_ptr_array_sort(names, in_natural_order);
    return names;
}

bool pairing_has_fact(const Pairing *pairing, const char *name, const char *value)
{
    for (guint i = 0; i < pairing->count * SIDES; i++)
        if (g_strcmp0(dict_get(pairing_round(pairing, i / SIDES, i % SIDES)->facts, name), value) ==
            0)
            return true;
    return false;
}
