#include "analyzer/studies/bisect/confirmation.h"

#include "analyzer/comparison.h"
#include "analyzer/evidence/verdict.h"
#include "analyzer/evidence/work.h"

/* Fewer rounds would often show which commit it was, but seldom which function. */
#define ROUNDS_TO_CONFIRM 8

bool confirmation_cost_moved(const SearchSignal *signal, double direction, const Pairing *fresh)
{
    /* Memory is a cost in itself. */
    if (quantity_is_memory(signal->quantities->pdata[0]))
        return true;
    g_autoptr(Arena) scratch = arena_new();
    const Quantity *costs[] = {verdict_quantity(fresh), QUANTITY_CPU};
    for (size_t i = 0; i < G_N_ELEMENTS(costs); i++) {
        Mean mean = signal_mean(signal_of_quantity(scratch, costs[i]), fresh);
        Estimate change = mean_interval(mean, fresh->interval_kind);
        /* More of a counter, such as the share of HOT updates, may be better. */
        bool agrees = signal->family == FAMILY_COUNTER || change.value * direction > 0;
        if (estimate_excludes_zero(change) && agrees)
            return true;
    }
    return false;
}

/* Whether the functions took most of their rise over from others, and none has a net rise. */
static bool only_moved_work(SuspectedJump suspect, const Pairing *fresh, double rise_us)
{
    if (suspect.signal->family != FAMILY_FUNCTION)
        return false;
    g_autoptr(Findings) scratch = findings_new();
    g_autoptr(Remarks) remarks = remarks_new();
    const GPtrArray *rows = comparison_find(fresh, "", scratch, remarks)->profile.callers;
    double moved_us = 0;
    foreach_ptr (const CostRow, row, rows) {
        double us = suspect.direction * row->delta_us.value;
        if (row->significant && us > 0)
            return false;
        if (row->move && signal_has_name(suspect.signal, row->name) &&
            suspect.direction * row->move->net_us.value < rise_us / 2)
            moved_us += us;
    }
    return moved_us > rise_us / 2;
}

JumpStatus confirmation_judge(SuspectedJump suspect, const Pairing *fresh, bool complete)
{
    Mean mean = signal_mean(suspect.signal, fresh);
    mean.value *= suspect.direction;
    Estimate rise = mean_interval(mean, fresh->interval_kind);
    bool is_shown = rise.low > 0 && rise.value >= suspect.least_rise;
    bool is_ruled_out = !is_shown && rise.high < suspect.expected_rise / 2;
    if (!is_ruled_out && !complete && fresh->count < ROUNDS_TO_CONFIRM)
        return JUMP_OPEN;

    /* Sides that do different work can no more rule a jump out than they can show one. */
    if (work_differs(fresh))
        return JUMP_DIFFERENT_WORK;
    if (is_ruled_out)
        return JUMP_REFUTED;
    if (is_shown && confirmation_cost_moved(suspect.signal, suspect.direction, fresh))
        return JUMP_CONFIRMED;

    /* The total cost is noisier than a function's, so it gets every round to show a change. */
    if (!complete)
        return JUMP_OPEN;
    if (!is_shown)
        return JUMP_UNDECIDED;
    return only_moved_work(suspect, fresh, rise.value) ? JUMP_ONLY_MOVED_WORK : JUMP_CONFIRMED;
}
