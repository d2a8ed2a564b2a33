/* How often each function of a counted comparison was called. */
#include "analyzer/profile/stages.h"
#include "model/observed/names.h"

/* In a transaction. A function that is called this much more often in each is a finding. */
#define LEAST_CHANGE 0.05

void calls_find(const Breakdown *functions)
{
    const Pairing *pairing = functions->profile->pairing;
    Arena *scratch = functions->profile->arena;
    CostProfile *calls = cost_profile_new(scratch, functions->profile->identity);
    calls->pairing = pairing;
    calls->least_change = LEAST_CHANGE;
    for (guint round = 0; round < pairing->count; round++)
        for (Side side = BASE; side < SIDES; side++) {
            const Span *span = pairing->rounds[round].spans[side];
            double each = 1 / span_value(span, TOTAL_TRANSACTIONS);
            foreach_ptr (const Profile, profile, span->profiles)
                if (g_str_equal(profile->role, ROLE_CALLS))
                    cost_profile_add_self(calls, profile, (SampleScale){round, side, each, 0, 0});
        }
    Breakdown *by_calls = breakdown_by_function(scratch, calls, charge_to_self);
    breakdown_include(by_calls, functions->profile);
    breakdown_finish(by_calls, arena_list(scratch));
    foreach_ptr (const Function, function, functions->profile->tree->functions) {
        const CostRow *counted = breakdown_row(by_calls, function);
        CostRow *row = breakdown_row(functions, function);
        row->base_calls = counted->base_us;
        row->new_calls = counted->new_us;
        row->delta_calls = counted->delta_us;
        row->calls_changed = counted->significant;
    }
}
