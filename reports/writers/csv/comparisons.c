/* A row for each figure of each comparison. A matrix has its cells and contrasts before those. */
#include "model/findings/gate.h"
#include "model/findings/machines.h"
#include "model/findings/matrix.h"
#include "reports/documents/wording.h"
#include "reports/writers/csv/csv.h"

#include <math.h>

static CsvTable *table_new(Arena *arena, GString *out)
{
    return csv_table_new(arena, out,
                         "base_label,new_label,workload,kind,name,object,file,unit,base,new,"
                         "change_unit,change,ci_low,ci_high,tps_pct,finding",
                         3);
}

static void set_labels(CsvTable *table, const char *base, const char *new, const char *workload)
{
    csv_set_text(table, "base_label", base);
    csv_set_text(table, "new_label", new);
    csv_set_text(table, "workload", workload);
}

static void set_levels(CsvTable *table, const char *unit, double base, double new)
{
    csv_set_text(table, "unit", unit);
    csv_set_number(table, "base", base);
    csv_set_number(table, "new", new);
}

static void set_change(CsvTable *table, const char *unit, Estimate change)
{
    csv_set_text(table, "change_unit", unit);
    csv_set_estimate(table, "change", change);
}

static void put_ratio(CsvTable *table, const char *kind, const char *name, const char *unit,
                      Change change)
{
    set_levels(table, unit, change.base, change.new);
    set_change(table, "%", change.pct);
    csv_put_row(table, kind, name);
}

static void put_verdict(CsvTable *table, const char *kind, const QuantityResult *metric,
                        Verdict verdict)
{
    csv_set_text(table, "finding", verdict_names[verdict]);
    put_ratio(table, kind, metric->quantity->name, metric->quantity->unit, metric->change);
}

static const char *unit_per(const CsvTable *table, const Comparison *comparison, const char *unit)
{
    return arena_printf(table->arena, "%s/%s", unit, comparison->labels.per);
}

static void put_costs(CsvTable *table, const Comparison *comparison, const char *kind,
                      const GPtrArray *rows)
{
    const char *cost_unit = comparison->labels.cost_unit ? comparison->labels.cost_unit : "us";
    const char *unit =
        comparison->labels.per ? unit_per(table, comparison, cost_unit) : "% of profile";
    foreach_ptr (const CostRow, row, rows) {
        const char *remark = row->below_cutoff ? "below the cut-off" : NULL;
        csv_set_text(table, "object", row->object);
        csv_set_text(table, "file", row->file);
        set_levels(table, unit, row->base_us, row->new_us);
        set_change(table, unit, row->delta_us);
        csv_set_number(table, "tps_pct", row->tps_pct.value);
        csv_set_text(table, "finding", row->significant ? "significant" : remark);
        csv_put_row(table, kind, row->name);
    }
}

static void put_results(CsvTable *table, const Comparison *comparison, QuantityFamily family)
{
    const char *kind = quantity_family_names[family];
    foreach_item (const QuantityResult, result, comparison->results[family]) {
        const Quantity *quantity = result->quantity;
        csv_set_text(table, "finding", result->significant ? "significant" : NULL);
        if (quantity->by_ratio) {
            put_ratio(table, kind, quantity->name, quantity->unit, result->change);
            continue;
        }
        const char *unit = quantity->is_level
                               ? quantity->unit
                               : unit_per(table, comparison, quantity->unit ? quantity->unit : "1");
        set_levels(table, unit, result->change.base, result->change.new);
        set_change(table, unit, result->delta);
        csv_put_row(table, kind, quantity->name);
    }
}

static void put_resources(CsvTable *table, const Comparison *comparison)
{
    foreach_item (const QuantityResult, result, comparison->results[FAMILY_RESOURCE]) {
        const Quantity *quantity = result->quantity;
        const char *unit =
            quantity->is_level ? quantity->unit : unit_per(table, comparison, quantity->unit);
        csv_set_text(table, "finding", result->significant ? "significant" : NULL);
        put_ratio(table, quantity->name, "server", unit, result->change);
    }
}

static void put_machines(CsvTable *table, const Comparison *comparison,
                         const MachineTable *machines)
{
    foreach_ptr (const MachineEntry, entry, machines->entries)
        foreach_item (const MachineRow, row, entry->rows)
            if (row->comparison == comparison)
                put_ratio(table, "machine", entry->name, row->metric.quantity->unit,
                          row->metric.change);
}

static void put_budget(CsvTable *table, const Estimate *parts)
{
    for (BudgetPart part = 0; part < BUDGET_PARTS; part++) {
        set_change(table, "%", parts[part]);
        csv_set_number(table, "tps_pct", parts[part].value);
        csv_put_row(table, "budget", budget_part_names[part]);
    }
}

static void put_age(CsvTable *table, const Comparison *comparison)
{
    const AgeDrift *drift = &comparison->drift;
    if (drift->long_rounds->len > 0) {
        put_ratio(table, "drift", "early", drift->early.quantity->unit, drift->early.change);
        csv_set_text(table, "finding", drift->status == DRIFT_SHOWN ? "significant" : NULL);
        put_ratio(table, "drift", "late", drift->late.quantity->unit, drift->late.change);
    }
    foreach_item (const PhaseRow, phase, comparison->life.phases) {
        put_ratio(table, "phase", phase->name, QUANTITY_TPS->unit, phase->tps);
        set_levels(table, "%", phase->base_weight_pct, phase->new_weight_pct);
        csv_put_row(table, "phase_weight", phase->name);
    }
}

static void put_calls_and_lines(CsvTable *table, const Comparison *counts, const CostRow *row)
{
    const char *unit = unit_per(table, counts, "calls");
    csv_set_text(table, "object", row->object);
    csv_set_text(table, "file", row->file);
    set_levels(table, unit, row->base_calls, row->new_calls);
    set_change(table, unit, row->delta_calls);
    csv_set_text(table, "finding", row->calls_changed ? "significant" : NULL);
    csv_put_row(table, "calls", row->name);
    if (!row->changed_line)
        return;
    csv_set_text(table, "file",
                 arena_printf(table->arena, "%s:%d", row->file, row->changed_line->number));
    csv_put_row(table, "line", row->name);
}

static void put_counts(CsvTable *table, const Comparison *counts)
{
    put_ratio(table, "all_instructions", "server", unit_per(table, counts, "instructions"),
              counts->metric.change);
    put_costs(table, counts, "instructions", counts->profile.functions);
    foreach_ptr (const CostRow, row, counts->profile.functions)
        put_calls_and_lines(table, counts, row);
}

static void put_gate(CsvTable *table, const Gate *gate, guint comparison)
{
    GateStatus status = g_array_index(gate->statuses, GateStatus, comparison);
    csv_set_text(table, "change_unit", "%");
    csv_set_number(table, "change", gate->limit_pct);
    csv_set_text(table, "finding", gate_status_names[status]);
    csv_put_row(table, "gate", "slowdown limit");
}

static void put_comparison(CsvTable *table, const Findings *findings, guint index)
{
    const Comparison *comparison = list_at(const Comparison, findings->comparisons, index);
    set_labels(table, comparison->labels.base, comparison->labels.new,
               wording_workload(table->arena, comparison));
    put_verdict(table, "metric", &comparison->metric, comparison->verdict);
    if (!comparison->labels.cost_unit)
        put_resources(table, comparison);
    if (comparison->budget.known)
        put_budget(table, comparison->budget.parts);
    put_age(table, comparison);
    csv_put_count(table, "change_unit", "rounds", comparison->method.rounds);
    csv_put_losses(table, "change_unit", &comparison->quality);
    if (findings->gate)
        put_gate(table, findings->gate, index);
    if (findings->machines)
        put_machines(table, comparison, findings->machines);
    put_costs(table, comparison, "function", comparison->profile.functions);
    put_costs(table, comparison, "caller", comparison->profile.callers);
    put_costs(table, comparison, "wait", comparison->profile.waits);
    put_costs(table, comparison, "blocked", comparison->profile.blocked);
    put_costs(table, comparison, "kernel", comparison->profile.kernel);
    put_costs(table, comparison, "subsystem", comparison->profile.subsystems);
    put_costs(table, comparison, "role", comparison->profile.roles);
    for (QuantityFamily family = FAMILY_COUNTER; family < QUANTITY_FAMILIES; family++)
        put_results(
            table, family == FAMILY_COUNTED && comparison->counts ? comparison->counts : comparison,
            family);
    if (comparison->live)
        put_costs(table, comparison->live, "live_function", comparison->live->profile.functions);
    if (comparison->counts)
        put_counts(table, comparison->counts);
}

void csv_write_comparisons(GString *out, const Findings *findings)
{
    g_autoptr(Arena) arena = arena_new();
    CsvTable *table = table_new(arena, out);
    for (guint i = 0; i < findings->comparisons->len; i++) {
        put_comparison(table, findings, i);
        csv_put_warnings(table, findings);
    }
}

/* A cell has no change, so its level stands under "change" too, beside its interval. */
static void put_cells(CsvTable *table, const Matrix *matrix, const Panel *panel)
{
    for (guint i = 0; i < matrix->positions; i++) {
        const CellSummary *summary = &panel->summaries[i];
        if (!summary->exists)
            continue;
        const Dict *levels = grid_levels(table->arena, matrix, i, NULL);
        set_labels(table, NULL, levels_label(table->arena, levels, ", "), panel->label);
        set_levels(table, panel->metric->unit, NAN, summary->level.value);
        set_change(table, panel->metric->unit, summary->level);
        csv_set_text(table, "finding", summary->failure ? "failed" : NULL);
        csv_put_row(table, "cell", panel->metric->name);
    }
}

static void put_contrasts(CsvTable *table, const GPtrArray *contrasts)
{
    static const char *const kinds[] = {"effect", "interaction", "pair", "pair"};
    foreach_ptr (const Contrast, contrast, contrasts) {
        set_labels(table, contrast->base, contrast->new,
                   wording_join_labels(table->arena, contrast->panel->label, contrast->where));
        put_verdict(table, kinds[contrast->kind], &contrast->metric, contrast->verdict);
    }
}

void csv_write_matrix(GString *out, const Findings *findings)
{
    g_autoptr(Arena) arena = arena_new();
    const Matrix *matrix = findings->matrix;
    CsvTable *table = table_new(arena, out);
    foreach_ptr (const Panel, panel, matrix->panels)
        put_cells(table, matrix, panel);
    put_contrasts(table, matrix->effects);
    put_contrasts(table, matrix->pairs);

    set_labels(table, NULL, NULL, "all");
    foreach_item (const PatchedFunction, function, matrix->patched) {
        if (function->sampled)
            continue;
        csv_set_text(table, "file", function->file);
        csv_put_row(table, "unsampled", function->name);
    }
    csv_put_losses(table, "change_unit", &matrix->quality);
    csv_put_warnings(table, findings);
    for (guint i = 0; i < findings->comparisons->len; i++)
        put_comparison(table, findings, i);
}
