#include "analyzer/studies/bisect/signal.h"

#include "analyzer/evidence/verdict.h"
#include "analyzer/profile/selection.h"

SearchSignal *signal_new(Arena *arena, QuantityFamily family)
{
    SearchSignal *signal = arena_make(arena, SearchSignal);
    *signal = (SearchSignal){.arena = arena,
                             .family = family,
                             .quantities = arena_list(arena),
                             .names = arena_list(arena),
                             .costs = arena_table(arena, NULL, NULL, g_free)};
    return signal;
}

static void add_quantity(SearchSignal *signal, const Quantity *quantity)
{
    g_ptr_array_add(signal->quantities, (void *)quantity);
    g_ptr_array_add(signal->names, (void *)g_intern_string(quantity->name));
}

SearchSignal *signal_of_quantity(Arena *arena, const Quantity *quantity)
{
    /* A --metric is a plain figure, whatever it was worked out from. */
    SearchSignal *signal =
        signal_new(arena, quantity->is_metric ? FAMILY_RESOURCE : quantity->family);
    add_quantity(signal, quantity);
    return signal;
}

SearchSignal *signal_named(Arena *arena, const char *metric, const Pairing *ends)
{
    const Quantity *named = quantity_named(arena, metric);
    bool is_verdicts = named->family == FAMILY_SPEED || ends->basis == BASIS_COUNTS;
    SearchSignal *signal = signal_of_quantity(arena, is_verdicts ? verdict_quantity(ends) : named);
    if (signal->family == FAMILY_FUNCTION)
        signal_learn_names(signal, ends);
    return signal;
}

bool signal_has_name(const SearchSignal *signal, const char *name)
{
    return g_ptr_array_find_with_equal_func(signal->names, name, g_str_equal, NULL);
}

void signal_add_name(SearchSignal *signal, const char *name)
{
    if (!signal_has_name(signal, name))
        add_quantity(signal, quantity_member(signal->arena, signal->family, name));
}

void signal_learn_names(SearchSignal *signal, const Pairing *ends)
{
    signal->known = known_functions_new(signal->arena, signal->names, ends);
}

SearchSignal *signal_self_only(const SearchSignal *signal)
{
    SearchSignal *self = arena_make(signal->arena, SearchSignal);
    *self = *signal;
    self->self_only = true;
    self->costs = arena_table(signal->arena, NULL, NULL, g_free);
    return self;
}

/* The quantities of a sum are all compared alike, so the first stands for them. */
static const Quantity *first_quantity(const SearchSignal *signal)
{
    return signal->quantities->pdata[0];
}

bool signal_is_ratio(const SearchSignal *signal)
{
    return first_quantity(signal)->by_ratio;
}

static RoundValues *values_of_functions(const SearchSignal *signal, const Pairing *pairing)
{
    FunctionSelection selection = {signal->names, signal->self_only, signal->known};
    RoundValues *figures = round_values_new(pairing);
    for (guint i = 0; i < pairing->count; i++) {
        void *key = (void *)pairing->rounds[i].spans[NEW];
        double *us = g_hash_table_lookup(signal->costs, key);
        if (!us) {
            us = g_new(double, SIDES);
            if (signal->read_costs)
                signal->read_costs(signal->context, &pairing->rounds[i], us);
            else
                selection_costs(selection, pairing, i, us);
            g_hash_table_insert(signal->costs, key, us);
        }
        memcpy(figures->rounds[i], us, sizeof figures->rounds[i]);
    }
    return figures;
}

static RoundValues *values_of_sum(const SearchSignal *signal, const Pairing *pairing)
{
    RoundValues *sum = round_values_of(pairing, first_quantity(signal));
    for (guint term = 1; term < signal->quantities->len; term++) {
        g_autofree RoundValues *more = round_values_of(pairing, signal->quantities->pdata[term]);
        for (guint i = 0; i < sum->count; i++)
            for (Side side = BASE; side < SIDES; side++)
                sum->rounds[i][side] += more->rounds[i][side];
    }
    return sum;
}

static Mean mean_change(const SearchSignal *signal, const Pairing *pairing, bool with_floor)
{
    g_autofree RoundValues *figures = signal->family == FAMILY_FUNCTION
                                          ? values_of_functions(signal, pairing)
                                          : values_of_sum(signal, pairing);
    round_values_keep_known(figures);
    if (!with_floor)
        figures->least_variance = 0;
    Mean change = round_values_difference(figures);
    if (first_quantity(signal)->higher_is_better)
        change.value = -change.value;
    return change;
}

Mean signal_mean(const SearchSignal *signal, const Pairing *pairing)
{
    return mean_change(signal, pairing, true);
}

Mean signal_mean_for_pooling(const SearchSignal *signal, const Pairing *pairing)
{
    return mean_change(signal, pairing, false);
}

Estimate signal_estimate(const SearchSignal *signal, Mean change)
{
    if (first_quantity(signal)->higher_is_better)
        change.value = -change.value;
    Estimate estimate = mean_interval(change, INTERVAL_SEQUENTIAL);
    return signal_is_ratio(signal) ? estimate_as_pct(estimate) : estimate;
}

BisectSignal *signal_describe(Arena *arena, const SearchSignal *signal)
{
    const Quantity *quantity = first_quantity(signal);
    const char *unit = quantity->unit ? quantity->unit : "";
    BisectSignal *shown = arena_make(arena, BisectSignal);
    *shown = (BisectSignal){.kind = quantity->name,
                            .names = arena_list(arena),
                            .unit = quantity->by_ratio ? "%" : unit,
                            .self_only = signal->self_only};
    if (signal->family == FAMILY_SPEED || signal->family == FAMILY_RESOURCE ||
        signal->family == FAMILY_GROWTH)
        return shown;
    bool is_sum = signal->family == FAMILY_WAIT || signal->family == FAMILY_FUNCTION;
    shown->kind = arena_printf(arena, is_sum ? "%ss" : "%s", quantity_family_names[signal->family]);
    g_ptr_array_extend(shown->names, signal->names, NULL, NULL);
    return shown;
}
