#include "spec/options/replica.h"

#include "collector/server/settings.h"
#include "collector/workload/script/program.h"
#include "model/replica.h"
#include "spec/options/workload.h"
#include "spec/user_file.h"

bool replica_read_kind(const GivenOption *given, Arena *arena G_GNUC_UNUSED, Cell *cell,
                       GError **error)
{
    int kind = option_value_among(given, replica_kind_names, error);
    cell->replica.kind = MAX(kind, 0);
    return kind >= 0;
}

bool replica_read_setting(const GivenOption *given, Arena *arena, Cell *cell, GError **error)
{
    DictEntry setting;
    if (!option_pair(given, arena, &setting, error))
        return false;
    g_autofree char *name = setting_usual_name(setting.name);
    dict_set(cell->replica.settings, name, setting.value);
    return settings_check(cell->replica.settings, error);
}

bool replica_read_build(const GivenOption *given, Arena *arena, Cell *cell,
                        GError **error G_GNUC_UNUSED)
{
    Source *source = arena_make(arena, Source);
    source->label = given->value;
    cell->replica.source = source;
    return true;
}

bool replica_read_patch(const GivenOption *given, Arena *arena, Cell *cell, GError **error)
{
    const Blob *patch = user_file_read(arena, given->value, error);
    if (patch)
        g_ptr_array_add(cell->replica.patches, (void *)patch);
    return patch != NULL;
}

bool replica_read_subscription(const GivenOption *given, Arena *arena, Cell *cell, GError **error)
{
    static const char *const ours[] = {"connect", "copy_data", "create_slot",
                                       "enabled", "slot_name", NULL};
    DictEntry option;
    if (!option_pair(given, arena, &option, error))
        return false;
    g_autofree char *name = setting_usual_name(option.name);
    dict_set(cell->replica.subscription, name, option.value);
    return !g_strv_contains(ours, name) ||
           fail_usage(error, "the subscription's %s cannot be changed", name);
}

bool replica_read_script(const GivenOption *given, Arena *arena, Cell *cell, GError **error)
{
    bool is_builtin =
        !g_file_test(given->value, G_FILE_TEST_EXISTS) && !strpbrk(given->value, "./");
    ScriptSpec *script = workload_script_named(arena, given->value, is_builtin, error);
    if (script)
        g_ptr_array_add(cell->replica.reads, script);
    return script != NULL;
}

bool replica_read_clients(const GivenOption *given, Arena *arena, Cell *cell, GError **error)
{
    Arguments *alone = arguments_new(arena);
    arguments_add(alone, given->option, given->value, NULL);
    return option_integer(alone, given->option->name, 1, MOST_CLIENTS, &cell->replica.clients,
                          error);
}

static bool check_reads(const Arguments *arguments, Cell *cell, GError **error)
{
    if (cell->replica.reads->len == 0)
        return !option_given(arguments, "replica-clients") ||
               fail_usage(error, "--replica-clients needs --replica-reads") ||
               option_blame(option_last(arguments, "replica-clients"), error);
    Cell reading = cell_in_part(cell, PART_READS);
    g_autoptr(Program) program = program_new(&reading.workload, error);
    if (program)
        cell->workload.data.pgbench_tables |= program_uses_pgbench_tables(program);
    return program || option_blame(option_last(arguments, "replica-reads"), error);
}

static bool check_settings(const Arguments *arguments, const Cell *cell, GError **error)
{
    static const char *const ours[] = {"primary_conninfo", "primary_slot_name", "hot_standby",
                                       "recovery_min_apply_delay"};
    const Dict *settings = cell_of_replica(arguments->arena, cell)->settings;
    for (size_t i = 0; i < G_N_ELEMENTS(ours) && cell->replica.kind == REPLICA_STANDBY; i++)
        if (dict_get(settings, ours[i]))
            return fail_usage(error, "the setting %s cannot be changed with a standby", ours[i]);
    return true;
}

bool replica_options_check(const Arguments *arguments, Cell *cell, GError **error)
{
    static const char *const dependent[] = {"replica-set",   "replica-build",   "replica-patch",
                                            "replica-reads", "replica-clients", "subscription"};
    for (size_t i = 0; i < G_N_ELEMENTS(dependent) && !option_given(arguments, "with"); i++)
        if (option_given(arguments, dependent[i]))
            return fail_usage(error, "--%s needs --with",
                              option_last(arguments, dependent[i])->spelling) ||
                   option_blame(option_last(arguments, dependent[i]), error);
    if (cell->replica.kind == REPLICA_STANDBY && cell->replica.subscription->count > 0)
        return fail_usage(error, "--subscription needs --with subscriber") ||
               options_blame(arguments, "with", "subscription", error);
    return cell->replica.kind == REPLICA_NONE ||
           (check_settings(arguments, cell, error) && check_reads(arguments, cell, error));
}
