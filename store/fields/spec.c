/* The stored fields of a Spec and of its cells. */
#include "model/slurm_options.h"
#include "model/step.h"
#include "store/fields/field.h"

enum { MAX_CONNECTIONS = 100000, MAX_COUNT = 1000000000, MAX_SECONDS = 1000000000 };

const StoredField text_item = {.type = FIELD_TEXT};
static const StoredField blob_item = {.type = FIELD_BLOB};
const StoredField cell_item = {.type = FIELD_CELL};
static const StoredField group_item = {.type = FIELD_LIST, .item = &cell_item};

static const char *source_problem(const void *object)
{
    const Source *source = object;
    return source->kind == SOURCE_REVISION && !source->commit ? "a revision has no commit" : NULL;
}

static const StoredField source_fields[] = {
    {KEY("kind", Source, kind), FIELD_ENUM, .names = source_kind_names},
    {KEY("label", Source, label), FIELD_TEXT},
    {KEY("path", Source, path), FIELD_TEXT},
    {KEY("commit", Source, commit), FIELD_TEXT, .optional = true},
    {0},
};
static const StoredStruct stored_source = {sizeof(Source), source_fields, source_problem};

static const StoredField build_fields[] = {
    {KEY("source", BuildSpec, source), FIELD_STRUCT, .members = &stored_source},
    {KEY("patches", BuildSpec, patches), FIELD_LIST, .item = &blob_item},
    {KEY("cflags", BuildSpec, cflags), FIELD_LIST, .item = &text_item},
    {KEY("configure", BuildSpec, configure), FIELD_LIST, .item = &text_item},
    {KEY("extensions", BuildSpec, extensions), FIELD_LIST, .item = &text_item},
    {KEY("system", BuildSpec, system), FIELD_TEXT, .optional = true},
    {KEY("server_only", BuildSpec, server_only), FIELD_BOOL},
    {0},
};
static const StoredStruct stored_build = {sizeof(BuildSpec), build_fields, NULL};

static const StoredField init_fields[] = {
    {KEY("path", InitFile, path), FIELD_TEXT},
    {KEY("digest", InitFile, digest), FIELD_TEXT},
    {KEY("content", InitFile, content), FIELD_BLOB, .optional = true},
    {KEY("piped", InitFile, piped), FIELD_BOOL},
    {0},
};
static const StoredStruct stored_init = {sizeof(InitFile), init_fields, NULL};
static const StoredField init_file_item = {.type = FIELD_POINTER, .members = &stored_init};

static const StoredField dataset_fields[] = {
    {KEY("pgbench_tables", Dataset, pgbench_tables), FIELD_BOOL},
    {KEY("scale", Dataset, scale), FIELD_INT, .low = 1, .high = MAX_COUNT},
    {KEY("fillfactor", Dataset, fillfactor), FIELD_INT, .low = 10, .high = 100},
    {KEY("partitions", Dataset, partitions), FIELD_INT, .high = MAX_COUNT},
    {KEY("partition_method", Dataset, partition_method), FIELD_ENUM,
     .names = partition_method_names},
    {KEY("command", Dataset, command), FIELD_TEXT, .optional = true},
    {KEY("init", Dataset, init), FIELD_LIST, .item = &init_file_item},
    {0},
};
static const StoredStruct stored_dataset = {sizeof(Dataset), dataset_fields, NULL};

static const char *script_problem(const void *object)
{
    const ScriptSpec *script = object;
    return !script->builtin == !script->file ? "a script must be either built in or a file" : NULL;
}

static const StoredField script_fields[] = {
    {KEY("builtin", ScriptSpec, builtin), FIELD_TEXT, .optional = true},
    {KEY("file", ScriptSpec, file), FIELD_BLOB, .optional = true},
    {KEY("weight", ScriptSpec, weight), FIELD_INT, .high = G_MAXINT},
    {0},
};
static const StoredStruct stored_script = {sizeof(ScriptSpec), script_fields, script_problem};
static const StoredField script_item = {.type = FIELD_POINTER, .members = &stored_script};

static const StoredField step_fields[] = {
    {KEY("kind", Step, kind), FIELD_ENUM, .names = step_kind_names},
    {KEY("name", Step, name), FIELD_TEXT},
    {KEY("timed", Step, timed), FIELD_BOOL},
    {KEY("against", Step, against), FIELD_TEXT, .optional = true},
    {KEY("times", Step, times), FIELD_INT64, .low = 1, .high = 1e13},
    {KEY("seconds", Step, seconds), FIELD_DOUBLE, .high = 1e9},
    {KEY("clients", Step, clients), FIELD_INT, .high = 1e5},
    {KEY("scripts", Step, scripts), FIELD_LIST, .item = &script_item},
    {KEY("setup", Step, setup), FIELD_TEXT, .optional = true},
    {KEY("one_transaction", Step, one_transaction), FIELD_BOOL},
    {KEY("has_protocol", Step, has_protocol), FIELD_BOOL},
    {KEY("protocol", Step, protocol), FIELD_ENUM, .names = protocol_names},
    {KEY("command", Step, command), FIELD_TEXT, .optional = true},
    {KEY("stopped", Step, stopped), FIELD_BOOL},
    {0},
};
static const StoredStruct stored_step = {sizeof(Step), step_fields, NULL};
static const StoredField step_item = {.type = FIELD_POINTER, .members = &stored_step};

static const char *workload_problem(const void *object)
{
    guint blamed;
    return steps_problem(object, &blamed);
}

static const StoredField workload_fields[] = {
    {KEY("label", Workload, label), FIELD_TEXT},
    {KEY("data", Workload, data), FIELD_STRUCT, .members = &stored_dataset},
    {KEY("scripts", Workload, scripts), FIELD_LIST, .item = &script_item},
    {KEY("steps", Workload, steps), FIELD_LIST, .item = &step_item},
    {KEY("command", Workload, command), FIELD_TEXT, .optional = true},
    {KEY("directory", Workload, directory), FIELD_TEXT, .optional = true},
    {KEY("variables", Workload, variables), FIELD_DICT},
    {KEY("protocol", Workload, protocol), FIELD_ENUM, .names = protocol_names},
    {KEY("clients", Workload, clients), FIELD_INT, .low = 1, .high = MAX_CONNECTIONS},
    {KEY("threads", Workload, threads), FIELD_INT, .high = MAX_CONNECTIONS},
    {KEY("reconnect", Workload, reconnect), FIELD_BOOL},
    {KEY("rate", Workload, rate), FIELD_DOUBLE, .high = 1e12},
    {KEY("latency_limit_ms", Workload, latency_limit_ms), FIELD_DOUBLE, .high = 1e3 * MAX_SECONDS},
    {KEY("max_tries", Workload, max_tries), FIELD_INT, .high = G_MAXINT},
    {KEY("transactions", Workload, transactions), FIELD_INT64, .high = 1e13},
    {KEY("idle_connections", Workload, idle_connections), FIELD_INT, .high = MAX_CONNECTIONS},
    {KEY("background", Workload, background), FIELD_LIST, .item = &script_item},
    {KEY("age_seconds", Workload, age_seconds), FIELD_DOUBLE, .high = MAX_SECONDS},
    {0},
};
static const StoredStruct stored_workload = {sizeof(Workload), workload_fields, workload_problem};

static const StoredField replica_fields[] = {
    {KEY("kind", Replica, kind), FIELD_ENUM, .names = replica_kind_names},
    {KEY("settings", Replica, settings), FIELD_DICT},
    {KEY("source", Replica, source), FIELD_POINTER, .optional = true, .members = &stored_source},
    {KEY("patches", Replica, patches), FIELD_LIST, .item = &blob_item},
    {KEY("subscription", Replica, subscription), FIELD_DICT},
    {KEY("reads", Replica, reads), FIELD_LIST, .item = &script_item},
    {KEY("clients", Replica, clients), FIELD_INT, .low = 1, .high = MAX_CONNECTIONS},
    {KEY("followed", Replica, is_followed), FIELD_BOOL},
    {0},
};
static const StoredStruct stored_replica = {sizeof(Replica), replica_fields, NULL};

static const char *cell_problem(const void *object)
{
    const Cell *cell = object;
    return cell->transport != TRANSPORT_UNIX && cell->authentication != AUTH_SCRAM
               ? "a server would listen on a port without asking for a password"
               : NULL;
}

static const StoredField cell_fields[] = {
    {KEY("build", Cell, build), FIELD_STRUCT, .members = &stored_build},
    {KEY("initdb", Cell, initdb), FIELD_LIST, .item = &text_item},
    {KEY("settings", Cell, settings), FIELD_DICT},
    {KEY("environment", Cell, environment), FIELD_DICT},
    {KEY("workload", Cell, workload), FIELD_STRUCT, .members = &stored_workload},
    {KEY("data_dir", Cell, data_dir), FIELD_TEXT, .optional = true},
    {KEY("wal_dir", Cell, wal_dir), FIELD_TEXT, .optional = true},
    {KEY("replica", Cell, replica), FIELD_STRUCT, .optional = true, .members = &stored_replica},
    {KEY("transport", Cell, transport), FIELD_ENUM, .names = transport_names},
    {KEY("authentication", Cell, authentication), FIELD_ENUM, .names = authentication_names},
    {0},
};
const StoredStruct stored_cell = {sizeof(Cell), cell_fields, cell_problem};

static const StoredField limits_fields[] = {
    {KEY("rounds", Limits, rounds), FIELD_INT, .high = MAX_COUNT},
    {KEY("least_rounds", Limits, min_rounds), FIELD_INT, .high = MAX_COUNT},
    {KEY("precision_pct", Limits, precision_pct), FIELD_DOUBLE, .high = 1e6},
    {KEY("rounds_before_precision", Limits, rounds_before_precision), FIELD_INT, .high = 1000},
    {KEY("max_seconds", Limits, max_seconds), FIELD_DOUBLE, .high = MAX_SECONDS},
    {0},
};
static const StoredStruct stored_limits = {sizeof(Limits), limits_fields, NULL};

static const StoredField slurm_fields[] = {
    {KEY("partition", SlurmOptions, partition), FIELD_TEXT, .optional = true},
    {KEY("account", SlurmOptions, account), FIELD_TEXT, .optional = true},
    {KEY("time_limit", SlurmOptions, time_limit), FIELD_TEXT, .optional = true},
    {KEY("max_jobs", SlurmOptions, max_jobs), FIELD_INT, .low = 1, .high = SLURM_MOST_JOBS},
    {0},
};
static const StoredStruct stored_slurm_options = {sizeof(SlurmOptions), slurm_fields, NULL};

static const StoredField secret_fields[] = {
    {KEY("check", Secret, check), FIELD_TEXT},
    {0},
};
static const StoredStruct stored_secret = {sizeof(Secret), secret_fields, NULL};
static const StoredField secret_item = {.type = FIELD_POINTER, .members = &stored_secret};

static const char *groups_problem(const GPtrArray *groups)
{
    foreach_ptr (const GPtrArray, group, groups) {
        if (group->len == 0)
            return "a group has no cells";
        g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
        foreach_ptr (Cell, cell, group)
            if (!g_hash_table_add(seen, cell))
                return "a group has one cell twice";
    }
    return NULL;
}

/* A study's functions follow the pointers to its parts without a check. */
static const char *parts_problem(const Spec *spec)
{
    SpecParts parts = spec->study->parts;
    if (parts & SPEC_TRACKING ? !spec->tracking || !spec->history : spec->tracking != NULL)
        return "its strategy and its history do not match";
    if ((parts & SPEC_HISTORY) && !spec->history)
        return "it has no commits";
    if ((parts & SPEC_EXPERIMENT) && !spec->experiment)
        return "it has no factors";
    if (!(parts & SPEC_REVIEW) != !spec->review)
        return "its strategy and its review do not match";
    if (spec->groups->len == 0 && !spec->review)
        return "there is no group of cells";
    return NULL;
}

static const char *spec_problem(const void *object)
{
    const Spec *spec = object;
    const char *problem = groups_problem(spec->groups);
    if (!problem)
        problem = parts_problem(spec);
    if (!problem && spec->history)
        problem = history_problem(spec);
    if (!problem && spec->experiment)
        problem = experiment_problem(spec);
    return problem;
}

static const StoredField spec_fields[] = {
    {KEY("command_line", Spec, command_line), FIELD_TEXT},
    {KEY("title", Spec, title), FIELD_TEXT, .optional = true},
    {KEY("groups", Spec, groups), FIELD_LIST, .item = &group_item},
    {KEY("strategy", Spec, study), FIELD_STUDY},
    {KEY("history", Spec, history), FIELD_POINTER, .optional = true, .members = &stored_history},
    {KEY("tracking", Spec, tracking), FIELD_POINTER, .optional = true, .members = &stored_tracking},
    {KEY("experiment", Spec, experiment), FIELD_POINTER, .optional = true,
     .members = &stored_experiment},
    {KEY("review", Spec, review), FIELD_POINTER, .optional = true, .members = &stored_review},
    {KEY("cluster", Spec, slurm), FIELD_POINTER, .optional = true,
     .members = &stored_slurm_options},
    {KEY("limits", Spec, limits), FIELD_STRUCT, .members = &stored_limits},
    {KEY("round_seconds", Spec, round_seconds), FIELD_DOUBLE, .high = MAX_SECONDS},
    {KEY("rounds_stretch", Spec, rounds_stretch), FIELD_BOOL},
    {KEY("metric", Spec, metric), FIELD_TEXT, .optional = true},
    {KEY("counting", Spec, counting), FIELD_ENUM, .names = counting_names},
    {KEY("start", Spec, start), FIELD_ENUM, .names = start_names},
    {KEY("slice_ms", Spec, slice_ms), FIELD_DOUBLE, .high = 1e6},
    {KEY("margin_pct", Spec, margin_pct), FIELD_DOUBLE, .high = 1e6},
    {KEY("gate_pct", Spec, gate_pct), FIELD_DOUBLE, .high = 100},
    {KEY("allow_different_work", Spec, allow_different_work), FIELD_BOOL},
    {KEY("extended", Spec, extended), FIELD_BOOL},
    {KEY("layouts", Spec, layouts), FIELD_ENUM, .names = layouts_names},
    {KEY("mode", Spec, mode), FIELD_ENUM, .names = mode_names},
    {KEY("separate_data", Spec, separate_data), FIELD_BOOL},
    {KEY("server_cpus", Spec, server_cpus), FIELD_TEXT, .optional = true},
    {KEY("client_cpus", Spec, client_cpus), FIELD_TEXT, .optional = true},
    {KEY("notes", Spec, notes), FIELD_LIST, .item = &text_item},
    {KEY("secrets", Spec, secrets), FIELD_LIST, .item = &secret_item},
    {0},
};
const StoredStruct stored_spec = {sizeof(Spec), spec_fields, spec_problem};
