#include "analyzer/evidence/drift.h"

#include "analyzer/evidence/verdict.h"
#include "analyzer/profile/ageing.h"
#include "model/observed/names.h"
#include "model/observed/weighting.h"

#include <math.h>

/* Neighbouring stretches share their noise, so this is only a screen: it takes two long rounds. */
#define MOST_P_VALUE 0.002
/* Logarithms. Servers that run one after the other each meet the machine's own drift. */
#define LEAST_RISE_SLICED 0.01
#define LEAST_RISE_SERIAL 0.25
/* The variance of a fitted line's end, in units of that of the values' mean. */
#define VARIANCE_AT_END 4.5
/* A function with less of the drift is not named as its cause. */
#define LEAST_PART_OF_FUNCTION 0.4

/* The logarithm of the new side's rate over the base's, through one long round's old age. */
typedef struct {
    GArray *points; /* ChangeAtAge */
    TrendLine line;
    double seconds;
    double when_young; /* in the same round's steady phase */
    double young_seconds;
    int direction;        /* in which that moves; 0 for neither */
    const char *function; /* whose cost moves with it; or NULL */
} LongRound;

static double steady_total(const Span *span, const char *prefix, const char *total)
{
    g_autofree char *name = g_strconcat(prefix, phase_names[PHASE_STEADY], NULL);
    return span_value(span, isnan(span_value(span, name)) ? total : name);
}

static double steady_seconds(const Span *span)
{
    return steady_total(span, PREFIX_PHASE_SECONDS, TOTAL_SECONDS);
}

static double steady_transactions(const Span *span)
{
    return steady_total(span, PREFIX_PHASE_TRANSACTIONS, TOTAL_TRANSACTIONS);
}

static double stretch(const Span *span, const char *name, guint position)
{
    const GArray *series = span_series_or_empty(span, name);
    return position < series->len ? g_array_index(series, double, position) : NAN;
}

static double stretch_rate(const Span *span, guint position)
{
    return stretch(span, SERIES_STRETCH_TRANSACTIONS, position) /
           stretch(span, SERIES_STRETCH_SECONDS, position);
}

/* From a change in the logarithm of the rate to one in that of the quantity. */
static double sign_of(const Quantity *speed)
{
    return speed->higher_is_better ? 1 : -1;
}

static bool writes(const Pairing *pairing)
{
    return pairing_sum_both(pairing, TOTAL_CYCLE_TRANSACTIONS) > 0;
}

/*
 * A function shows a drift long before the rate does. Not so a writer's, whose young profile has
 * phases that its old age lacks. Later rounds are left out, so that they never change the answer.
 */
static void find_direction(const Pairing *pairing, const PairedRound *old, LongRound *read)
{
    bool is_sliced =
        g_strcmp0(dict_get(old->round->facts, FACT_MODE), mode_names[MODE_SERIAL]) != 0;
    double rise = read->line.last - read->line.first;
    if (read->line.p_value < MOST_P_VALUE &&
        fabs(rise) >= (is_sliced ? LEAST_RISE_SLICED : LEAST_RISE_SERIAL))
        read->direction = rise > 0 ? 1 : -1;
    if (writes(pairing) && read->direction == 0)
        return;

    Pairing young = *pairing;
    while (young.rounds[young.count - 1].round != old->round)
        young.count--;
    Pairing aged = *pairing;
    aged.rounds = (PairedRound *)old;
    aged.count = 1;
    AgeingFunction function = ageing_function(&young, &aged);
    if (read->direction == 0 && function.name)
        read->direction = function.share > 0 ? -1 : 1;
    /* An old age's profile is its mean, so it has about half of what the rate has in the end. */
    if (-read->direction * function.share >= LEAST_PART_OF_FUNCTION * fabs(rise) / 2 ||
        read->line.p_value >= MOST_P_VALUE)
        read->function = function.name;
}

static LongRound read_long_round(Arena *arena, const Pairing *pairing, const PairedRound *old)
{
    const Span *base = round_sound_span(old->round, pairing->cells[BASE], 0);
    const Span *new = round_sound_span(old->round, pairing->cells[NEW], 0);
    LongRound read = {.points = arena_array(arena, sizeof(ChangeAtAge)),
                      .seconds = span_value(old->spans[NEW], TOTAL_SECONDS),
                      .when_young = log(steady_transactions(new) / steady_seconds(new) /
                                        (steady_transactions(base) / steady_seconds(base))),
                      .young_seconds = steady_seconds(new)};
    g_autoptr(GArray) ratios = g_array_new(FALSE, FALSE, sizeof(double));
    double age = span_value(new, TOTAL_SETTLING_TRANSACTIONS) + steady_transactions(new);
    double sign = sign_of(verdict_speed(pairing));
    guint count = span_series_or_empty(old->spans[NEW], SERIES_STRETCH_SECONDS)->len;
    for (guint i = 0; i < MIN(count, OLD_AGE_STRETCHES); i++) {
        double ratio = log(stretch_rate(old->spans[NEW], i) / stretch_rate(old->spans[BASE], i));
        double length = stretch(old->spans[NEW], SERIES_STRETCH_TRANSACTIONS, i);
        if (!isfinite(ratio))
            continue;
        g_array_append_val(ratios, ratio);
        g_array_append_vals(read.points,
                            &(ChangeAtAge){age + length / 2, 100 * expm1(sign * ratio)}, 1);
        age += length;
    }
    read.line = trend_line_of((const double *)ratios->data, ratios->len);
    find_direction(pairing, old, &read);
    return read;
}

static const GArray *read_long_rounds(Arena *arena, const Pairing *pairing)
{
    g_autoptr(Pairing) old = pairing_in_old_age(pairing);
    GArray *rounds = arena_array(arena, sizeof(LongRound));
    for (guint i = 0; i < old->count; i++) {
        LongRound read = read_long_round(arena, pairing, &old->rounds[i]);
        if (isfinite(read.line.last))
            g_array_append_val(rounds, read);
    }
    return rounds;
}

/* The last long round is the longest, so it can refute the others or see what they did not. */
static const LongRound *last_of(const GArray *rounds)
{
    return rounds->len > 0 ? &g_array_index(rounds, LongRound, rounds->len - 1) : NULL;
}

static DriftStatus status_of(const GArray *rounds)
{
    int agreement = 0;
    foreach_item (const LongRound, round, rounds)
        agreement += round->direction * last_of(rounds)->direction;
    if (agreement < 1)
        return DRIFT_NONE;
    return agreement > 1 ? DRIFT_SHOWN : DRIFT_SUSPECTED;
}

DriftStatus drift_status(const Pairing *pairing)
{
    g_autoptr(Arena) scratch = arena_new();
    return status_of(read_long_rounds(scratch, pairing));
}

static double ordinary_age(const Pairing *pairing)
{
    double sum = 0;
    for (guint i = 0; i < pairing->count; i++) {
        const Span *span = pairing->rounds[i].spans[NEW];
        sum += span_value(span, TOTAL_SETTLING_TRANSACTIONS) + steady_transactions(span) / 2;
    }
    return sum / pairing->count;
}

/* The ordinary rounds' change, plus what the long round's has moved since it was as young. */
static QuantityResult late_result(const RoundValues *early, const LongRound *round)
{
    double of_mean = pow(round->line.scatter, 2) / round->points->len;
    Mean change = round_values_difference(early);
    change.value += sign_of(early->quantity) * (round->line.last - round->when_young);
    change.standard_error =
        sqrt(pow(change.standard_error, 2) +
             of_mean * (VARIANCE_AT_END + round->seconds / round->young_seconds));
    QuantityResult late = round_values_result(early);
    late.change.pct =
        estimate_as_pct(mean_interval_among(change, early->interval_kind, early->family));
    late.change.new = late.change.base *exp(change.value);
    return late;
}

/*
 * Sides that come together are best described by their old age too. But a writer's long round has
 * no vacuum or checkpoint, which would have set it back, so its weighted phases stand.
 */
static bool decides(const Pairing *pairing, const AgeDrift *drift)
{
    return drift->status == DRIFT_SHOWN && verdict_quantity(pairing) == drift->late.quantity &&
           (!writes(pairing) ||
            fabs(drift->late.change.pct.value) > fabs(drift->early.change.pct.value));
}

AgeDrift drift_find(Arena *arena, const Pairing *pairing)
{
    const Quantity *metric = verdict_quantity(pairing);
    const Quantity *speed = metric->family == FAMILY_SPEED ? metric : verdict_speed(pairing);
    const GArray *rounds = read_long_rounds(arena, pairing);
    AgeDrift drift = {.long_rounds = arena_list(arena),
                      .early_age = NAN,
                      .late_age = NAN,
                      .early = quantity_result_unknown(speed),
                      .late = quantity_result_unknown(speed),
                      .status = status_of(rounds)};
    foreach_item (const LongRound, round, rounds)
        g_ptr_array_add(drift.long_rounds, round->points);
    const LongRound *longest = last_of(rounds);
    if (!longest)
        return drift;
    g_autofree RoundValues *early = round_values_of(pairing, speed);
    drift.early = round_values_result(early);
    drift.early_age = ordinary_age(pairing);
    drift.late = late_result(early, longest);
    drift.late_age = g_array_index(longest->points, ChangeAtAge, longest->points->len - 1).age;
    drift.worsens = drift.status != DRIFT_NONE && longest->direction < 0;
    drift.function = drift.status == DRIFT_SHOWN ? longest->function : NULL;
    drift.decides = decides(pairing, &drift);
    return drift;
}
