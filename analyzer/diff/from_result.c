/* The runs in our own results. */
#include "analyzer/diff/runs.h"
#include "analyzer/diff/traits.h"
#include "model/observed/names.h"
#include "model/step.h"
#include "model/study.h"

bool diff_run_has_profile(const DiffRun *run)
{
    return run->span->profiles->len > 0;
}

bool diff_run_has_tps(const DiffRun *run)
{
    return span_value(run->span, TOTAL_TRANSACTIONS) > 0 &&
           span_value(run->span, TOTAL_SECONDS) > 0;
}

/* Names the scripts as an imported run of pgbench does, so that the two can be compared. */
static char *name_scripts(const GPtrArray *scripts)
{
    GString *names = g_string_new(NULL);
    foreach_ptr (const ScriptSpec, script, scripts) {
        const char *name = script->file ? script->file->name : script->builtin;
        g_string_append_printf(names, "%s%s", foreach_index(script) > 0 ? " + " : "",
                               name ? name : "?");
        if (scripts->len > 1)
            g_string_append_printf(names, "@%d", script->weight);
    }
    return g_string_free(names, FALSE);
}

static void describe_workload(Dict *traits, const Workload *workload, const Step *step)
{
    g_autofree char *scripts = name_scripts(workload->scripts);
    if (step && step->name)
        dict_set(traits, TRAIT_STEP, step->name);
    else
        dict_set(traits, LEVEL_SCRIPT, workload->command ? workload->command : scripts);
    if (!workload->command) {
        dict_set(traits, LEVEL_QUERY_MODE, protocol_names[workload->protocol]);
        traits_set_number(traits, LEVEL_CLIENTS,
                          step ? step_clients(workload, step) : workload->clients);
    }
    if (workload->data.pgbench_tables)
        traits_set_number(traits, TRAIT_SCALE, workload->data.scale);
    traits_set_number(traits, LEVEL_RATE, workload->rate);
    traits_set_number(traits, TRAIT_LATENCY_LIMIT, workload->latency_limit_ms);
    if (workload->reconnect)
        dict_set(traits, LEVEL_RECONNECT, "yes");
}

static void describe(DiffRun *run)
{
    const Spec *spec = run->file->spec;
    const Workload *workload = &run->cell->workload;
    if (!spec->study->attached)
        describe_workload(run->traits, workload, step_at(workload, run->span->step));
    else if (!dict_get(run->cell->levels, LEVEL_SCRIPT) && workload->label)
        dict_set(run->traits, TRAIT_COMMAND, workload->label);
    dict_set_all(run->traits, run->cell->levels);
    if (spec->cells->len > 1 && run->cell->label)
        dict_set(run->traits, TRAIT_CELL, run->cell->label);
    const Dict *facts = run->lone.round->facts;
    if (diff_run_has_profile(run))
        traits_set_event(run->traits, dict_get(facts, FACT_EVENT),
                         g_strcmp0(dict_get(facts, FACT_SAMPLING), SAMPLING_USER_ONLY) == 0);
}

static const char *reason_to_set_aside(const DiffRun *run)
{
    if (run->lone.round->discarded)
        return run->lone.round->discarded;
    if (diff_run_has_tps(run))
        return NULL;
    /* A recording may have watched one long query, or had no connection. Its shares still count. */
    if (run->file->spec->study->attached)
        return diff_run_has_profile(run) ? NULL : "it has neither transactions nor samples";
    return "no transaction succeeded";
}

static void add_run(Arena *arena, const DiffFile *file, Round *round, CellRun *stored,
                    GPtrArray *runs)
{
    /* A round that failed early has no span, and must be counted all the same. */
    if (stored->spans->len == 0 && round->discarded)
        round_add_span(round, stored, 0);
    foreach_ptr (Span, span, stored->spans) {
        if (span_is_old_age(round, span))
            continue;
        DiffRun *run = arena_make(arena, DiffRun);
        *run = (DiffRun){
            .lone = {round, stored, span},
            .span = span,
            .file = file,
            .cell = file->spec->cells->pdata[stored->cell],
            .traits = dict_new(arena),
            .machine = arena_printf(arena, "%" G_GINT64_FORMAT, round->machine->key),
            .series = file->observations->rounds->len > 1 ? file : NULL,
        };
        describe(run);
        run->aborted = reason_to_set_aside(run);
        g_ptr_array_add(runs, run);
    }
}

void diff_runs_of_result(Arena *arena, const DiffFile *file, GPtrArray *runs)
{
    foreach_ptr (Round, round, file->observations->rounds)
        foreach_ptr (CellRun, stored, round->runs)
            if (!round_is_counted(round))
                add_run(arena, file, round, stored, runs);
}
