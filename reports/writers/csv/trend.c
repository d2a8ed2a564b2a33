/* A row for each commit, change point and drift of a tracked branch. */
#include "model/findings/trend.h"
#include "reports/writers/csv/csv.h"

static void set_commit(CsvTable *table, const ReportedCommit *commit)
{
    csv_set_text(table, "commit", commit->hash);
    csv_set_text(table, "date", commit->date);
    csv_set_text(table, "subject", commit->subject);
}

static void set_range(CsvTable *table, const TrendSegment *segment, const ReportedCommit *against,
                      const ReportedCommit *commit)
{
    set_commit(table, commit);
    csv_set_text(table, "against", against->hash);
    csv_set_number(table, "era", segment->index);
}

static void put_metric(CsvTable *table, const char *kind, const TrendSegment *segment,
                       Estimate change_pct)
{
    csv_set_text(table, "unit", "%");
    csv_set_estimate(table, "change", change_pct);
    csv_put_row(table, kind, segment->metric->name);
}

static void put_function(CsvTable *table, const Trend *trend, const char *kind,
                         const FunctionChange *function)
{
    csv_set_text(table, "unit", trend_cost_unit(trend));
    csv_set_estimate(table, "change", function->delta_us);
    csv_put_row(table, kind, function->name);
}

static void set_change_point(CsvTable *table, const ChangePoint *point)
{
    set_range(table, point->segment, &point->before, &point->commit);
    csv_set_text(table, "finding", point->confirmed ? "confirmed" : "unconfirmed");
}

static void put_changes(CsvTable *table, const Trend *trend)
{
    foreach_item (const ChangePoint, point, trend->change_points) {
        set_change_point(table, point);
        put_metric(table, "change_point", point->segment, point->change_pct);
        foreach_item (const FunctionChange, function, point->functions) {
            set_change_point(table, point);
            put_function(table, trend, "function", function);
        }
    }
    foreach_item (const Drift, drift, trend->drifts) {
        set_range(table, drift->segment, &drift->from, &drift->to);
        if (drift->function.name)
            put_function(table, trend, "drift", &drift->function);
        else
            put_metric(table, "drift", drift->segment, drift->change_pct);
    }
}

void csv_write_trend(GString *out, const Findings *findings)
{
    g_autoptr(Arena) arena = arena_new();
    const Trend *trend = findings->trend;
    CsvTable *table = csv_table_new(
        arena, out, "kind,commit,date,subject,against,name,unit,change,ci_low,ci_high,era,finding",
        0);
    foreach_item (const TrendPoint, point, trend->points) {
        set_range(table, point->segment, &point->segment->reference, &point->commit);
        put_metric(table, "commit", point->segment, point->change_pct);
    }
    put_changes(table, trend);
    foreach_item (const FunctionCreep, creep, trend->creep)
        put_function(table, trend, "creep", &creep->function);
    foreach_item (const SkippedCommit, skipped, trend->skipped) {
        set_commit(table, &skipped->commit);
        csv_put_row(table, "skipped", skipped->reason);
    }
    csv_put_losses(table, "unit", &trend->quality);
    csv_put_warnings(table, findings);
}
