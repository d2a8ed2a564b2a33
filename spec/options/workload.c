#include "spec/options/workload.h"

#include "spec/user_file.h"

#include <sched.h>

const Option workload_options[] = {
    {.help = "What to run, as in pgbench:"},
    {"builtin", 'b', "NAME[@W]", "tpcb-like, simple-update or select-only, with weight W",
     OPTION_REPEATS, .choice = WORKLOAD_FACTOR},
    {"file", 'f', "FILE[@W]", "A pgbench script, or plain SQL", OPTION_REPEATS,
     .choice = WORKLOAD_FACTOR},
    {"select-only", 'S', .choice = WORKLOAD_FACTOR},
    {"skip-some-updates", 'N', .choice = WORKLOAD_FACTOR},
    {"no-vacuum", 'n'}, /* -n, -r and -P ask for what happens anyway */
    {"report-per-command", 'r'},
    {"progress", 'P', "S"},
    {"scale", 's', "N", "Load pgbench's tables at this scale"},
    {"fillfactor", 'F', "N", "Their fillfactor"},
    {"partitions", 0, "N", "Partition pgbench_accounts"},
    {"partition-method", 0, "NAME", "range or hash"},
    {"client", 'c', "N", "Clients"},
    {"jobs", 'j', "N", "Driver threads"},
    {"protocol", 'M', "NAME", "simple, extended or prepared"},
    {"define", 'D', "NAME=VALUE", "A variable for scripts and --init", OPTION_REPEATS},
    {"connect", 'C', NULL, "Connect for each transaction"},
    {"rate", 'R', "TPS", "Run at a fixed rate, and judge latency"},
    {"latency-limit", 'L', "MS", "Count slower transactions as late"},
    {"max-tries", 0, "N", "Retry serialization failures and deadlocks"},
    {"transactions", 't', "N", "Transactions for each client, side and round", .choice = "length"},
    {.help = "What to run, beyond pgbench:"},
    {"init", 0, "FILE", "SQL or a plain dump, run once after any pgbench tables are loaded",
     OPTION_REPEATS},
    {"init-command", 0, "CMD", "A shell command run once after that, such as sysbench's prepare"},
    {"command", 0, "CMD", "Time and profile this shell command, with each side's PATH and PGHOST",
     .choice = WORKLOAD_FACTOR},
    {"idle", 0, "N", "Idle connections"},
    {"background", 0, "FILE", "A script that one more client runs, unmeasured", OPTION_REPEATS},
    {"age", 0, "S", "Seconds of load before each round's measuring"},
    {0},
};

static bool read_numbers(const Arguments *arguments, Workload *workload, GError **error)
{
    Dataset *data = &workload->data;
    int protocol = PROTOCOL_SIMPLE;
    int method = PARTITION_RANGE;
    int transactions = 0;
    bool valid =
        option_integer(arguments, "scale", 1, 1000000, &data->scale, error) &&
        option_integer(arguments, "fillfactor", 10, 100, &data->fillfactor, error) &&
        option_integer(arguments, "partitions", 0, 100000, &data->partitions, error) &&
        option_choice(arguments, "partition-method", partition_method_names, &method, error) &&
        option_integer(arguments, "client", 1, MOST_CLIENTS, &workload->clients, error) &&
        option_integer(arguments, "jobs", 1, CPU_SETSIZE, &workload->threads, error) &&
        option_choice(arguments, "protocol", protocol_names, &protocol, error) &&
        option_dict(arguments, "define", workload->variables, error) &&
        option_number(arguments, "rate", 0.001, 1e8, &workload->rate, error) &&
        option_number(arguments, "latency-limit", 0.001, 1e8, &workload->latency_limit_ms, error) &&
        option_integer(arguments, "max-tries", 0, 1000000, &workload->max_tries, error) &&
        option_integer(arguments, "transactions", 1, G_MAXINT, &transactions, error) &&
        option_integer(arguments, "idle", 0, MOST_CLIENTS, &workload->idle_connections, error) &&
        option_number(arguments, "age", 0, 1e6, &workload->age_seconds, error);
    data->partition_method = method;
    workload->protocol = protocol;
    workload->transactions = transactions;
    workload->reconnect = option_given(arguments, "connect");
    return valid;
}

static bool check_combinations(const Arguments *arguments, const Workload *workload, GError **error)
{
    static const char *const for_scripts[] = {
        "builtin",  "file",    "select-only", "skip-some-updates", "client",    "jobs",
        "protocol", "connect", "rate",        "latency-limit",     "max-tries", "script"};
    static const char *const not_for_steps[] = {"builtin", "file", "script", "command",
                                                "transactions"};
    for (size_t i = 0; i < G_N_ELEMENTS(not_for_steps); i++)
        if (option_given(arguments, "steps") && option_given(arguments, not_for_steps[i]))
            return fail_usage(error, "steps and %s cannot be used together", not_for_steps[i]) ||
                   options_blame(arguments, "steps", not_for_steps[i], error);
    for (size_t i = 0; i < G_N_ELEMENTS(for_scripts); i++)
        if (!options_exclude(arguments, "command", for_scripts[i], error))
            return false;
    if (workload->command && !workload->command[strspn(workload->command, " \t\n")])
        return fail_usage(error, "--command is empty") ||
               option_blame(option_last(arguments, "command"), error);
    if (option_given(arguments, "partition-method") && workload->data.partitions == 0)
        return fail_usage(error, "--partition-method needs --partitions") ||
               option_blame(option_last(arguments, "partition-method"), error);
    if (workload->max_tries == 0 && workload->transactions > 0 && workload->latency_limit_ms == 0)
        return fail_usage(error, "--max-tries 0 with -t needs --latency-limit") ||
               options_blame(arguments, "max-tries", "transactions", error);
    return options_exclude(arguments, "transactions", "round-time", error);
}

static const char *label_of(Arena *arena, const Workload *workload)
{
    if (workload->command)
        return workload->command;
    if (workload->scripts->len == 0)
        return "steps";
    g_autoptr(GString) label = g_string_new(NULL);
    foreach_ptr (const ScriptSpec, script, workload->scripts) {
        g_string_append_printf(label, "%s%s", foreach_index(script) > 0 ? " + " : "",
                               script->builtin ? script->builtin : script->file->name);
        if (script->weight != 1)
            g_string_append_printf(label, "@%d", script->weight);
    }
    g_string_append_printf(label, ", %s, %d %s", protocol_names[workload->protocol],
                           workload->clients, workload->clients == 1 ? "client" : "clients");
    if (workload->data.pgbench_tables)
        g_string_append_printf(label, ", scale %d", workload->data.scale);
    if (workload->reconnect)
        g_string_append(label, ", reconnecting");
    if (workload->rate > 0)
        g_string_append_printf(label, ", at %g tps", workload->rate);
    return arena_string(arena, label->str);
}

bool workload_options_read(WorkloadReader *reader, const Arguments *arguments, GError **error)
{
    Arena *arena = reader->spec->arena;
    Workload *workload = reader->workload;
    *workload = workload_default(arena);
    workload->command = arena_string(arena, option_text(arguments, "command"));
    workload->directory = user_file_absolute(arena, ".");
    if (!read_numbers(arguments, workload, error) ||
        !check_combinations(arguments, workload, error) ||
        !workload_read_sql(reader, arguments, error))
        return false;

    /* Scripts have shown whether they use pgbench's tables. The default workloads all do. */
    Dataset *data = &workload->data;
    if (workload->command || option_given(arguments, "steps"))
        data->pgbench_tables |= option_given(arguments, "scale") ||
                                (workload->command && strstr(workload->command, "pgbench"));
    else
        data->pgbench_tables |= workload->scripts->len == 0;
    data->pgbench_tables &= !reader->init_makes_tables;
    if (reader->default_scale > 0 && data->pgbench_tables && !option_given(arguments, "scale"))
        data->scale = reader->default_scale;
    workload->label = label_of(arena, workload);
    return true;
}
