#include "analyzer/evidence/evidence.h"

#include "model/observed/names.h"
#include "model/observed/weighting.h"

static void add_phase(const Pairing *pairing, const char *name, GArray *phases)
{
    g_autoptr(Arena) scratch = arena_new();
    const char *weight = arena_printf(scratch, PREFIX_PHASE_WEIGHT "%s", name);
    if (pairing_sum_both(pairing, weight) == 0)
        return;
    Quantity tps = {.by_ratio = true,
                    .total = arena_printf(scratch, PREFIX_PHASE_TRANSACTIONS "%s", name),
                    .divisor = arena_printf(scratch, PREFIX_PHASE_SECONDS "%s", name)};
    g_autofree RoundValues *figures = round_values_of(pairing, &tps);
    round_values_keep_known(figures);
    PhaseRow row = {name, 100 * pairing_mean_total(pairing, BASE, weight),
                    100 * pairing_mean_total(pairing, NEW, weight),
                    round_values_result(figures).change};
    g_array_append_val(phases, row);
}

void life_find(const Pairing *pairing, ServerLife *life)
{
    life->settled = pairing_sum(pairing, BASE, TOTAL_SETTLING_SECONDS) > 0 &&
                    pairing_sum(pairing, NEW, TOTAL_SETTLING_SECONDS) > 0;
    if (!life->settled)
        return;
    for (Side side = BASE; side < SIDES; side++) {
        life->settling_transactions +=
            pairing_mean_total(pairing, side, TOTAL_SETTLING_TRANSACTIONS) / SIDES;
        life->settling_seconds += pairing_mean_total(pairing, side, TOTAL_SETTLING_SECONDS) / SIDES;
    }
    for (Phase phase = 0; phase < PHASES; phase++)
        add_phase(pairing, phase_names[phase], life->phases);
    if (life->phases->len > 0) {
        life->base_cycle = pairing_mean_total(pairing, BASE, TOTAL_CYCLE_TRANSACTIONS);
        life->new_cycle = pairing_mean_total(pairing, NEW, TOTAL_CYCLE_TRANSACTIONS);
    }
}
