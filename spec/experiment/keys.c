#include "spec/experiment/keys.h"

#include "spec/options/cell.h"
#include "spec/options/method.h"
#include "spec/options/workload.h"

#include <string.h>

static const Option file_options[] = {
    {"build", 0, "BUILD", "What compare takes as BASE", OPTION_MAY_BE_PATH},
    {"patch", 0, "FILE", "Apply to the build", .same_as = "common-patch"},
    {"clients", 0, "N", "Clients", .same_as = "client"},
    {"script", 0, "TEXT", "A script's text", OPTION_REPEATS, .choice = WORKLOAD_FACTOR},
    {"init-sql", 0, "TEXT", "The text of SQL that is run once", OPTION_REPEATS},
    {"steps", 0, "LIST", "A sequence, in place of scripts", .choice = WORKLOAD_FACTOR},
    {0},
};

static const Option *const cell_tables[] = {file_options, workload_options, cell_options, NULL};
static const Option *const spec_tables[] = {file_options,   workload_options, cell_options,
                                            limit_options,  method_options,   count_options,
                                            metric_options, verdict_options,  NULL};

const char *const *keys_names(Arena *arena, KeyScope scope, const char *const more[])
{
    const GPtrArray *rows = option_rows(arena, scope == KEYS_OF_CELL ? cell_tables : spec_tables);
    GPtrArray *names = arena_list(arena);
    foreach_ptr (const Option, row, rows)
        if (row->name && row->help)
            g_ptr_array_add(names, (void *)row->name);
    if (more)
        list_add_all(names, more);
    return list_terminate(names);
}

static const Option *row_of(Arena *arena, const char *key)
{
    return option_row(option_rows(arena, spec_tables), key);
}

void keys_add(Arguments *options, const char *key, const char *value, const YamlNode *origin)
{
    arguments_add(options, row_of(options->arena, key), value, origin);
}

static const char *as_typed(Arena *arena, const Option *option, const YamlNode *text)
{
    const char *path = node_path(arena, text);
    bool is_path = g_str_has_prefix(option->value, "FILE") || g_str_equal(option->value, "DIR") ||
                   (option->flags & OPTION_MAY_BE_PATH && g_file_test(path, G_FILE_TEST_EXISTS));
    return is_path ? path : text->text;
}

static bool expect_one(const YamlNode *value, GError **error)
{
    if (node_expect(value, NODE_TEXT, error))
        return true;
    return value->kind == NODE_LIST && value->key &&
           with_hint(error, "To measure with each of them, move it under \"vary:\".");
}

static bool read_flag(Arguments *options, const Option *option, const YamlNode *value,
                      GError **error)
{
    static const char *const words[] = {"false", "true", "off", "on", "no", "yes", NULL};
    if (!expect_one(value, error))
        return false;
    g_autofree char *word = g_ascii_strdown(value->text, -1);
    int index = name_index(words, word);
    if (index < 0)
        return node_fail(value, error, "%s takes true or false, not \"%s\"",
                         value->key ? value->key : "this", value->text);
    arguments_add(options, option, NULL, value)->turned_off = index % 2 == 0;
    return true;
}

static bool read_pairs(Arguments *options, const Option *option, const YamlNode *map,
                       GError **error)
{
    foreach_ptr (const YamlNode, pair, map->items) {
        if (!expect_one(pair, error))
            return false;
        if (strchr(pair->key, '='))
            return node_fail(pair, error, "\"%s\" is not a name", pair->key);
        arguments_add(options, option, arena_printf(options->arena, "%s=%s", pair->key, pair->text),
                      pair);
    }
    return true;
}

bool keys_read_value(Arguments *options, const char *key, const YamlNode *value, GError **error)
{
    const Option *option = row_of(options->arena, key);
    if (!option->value)
        return read_flag(options, option, value, error);
    /* Steps are read from their origin, once for each cell, since variables can change them. */
    if (g_str_equal(key, "steps")) {
        arguments_add(options, option, "", value);
        return true;
    }
    if (value->kind == NODE_MAP && g_str_equal(option->value, "NAME=VALUE"))
        return read_pairs(options, option, value, error);
    if (!(option->flags & OPTION_REPEATS) && !expect_one(value, error))
        return false;
    const GPtrArray *texts = node_values(options->arena, value);
    foreach_ptr (const YamlNode, text, texts) {
        if (!node_text(text, &(const char *){NULL}, error))
            return false;
        arguments_add(options, option, as_typed(options->arena, option, text), text);
    }
    return true;
}

bool keys_read_map(Arguments *options, const YamlNode *map, KeyScope scope,
                   const char *const more[], GError **error)
{
    if (!node_check_keys(map, keys_names(options->arena, scope, more), error))
        return false;
    foreach_ptr (const YamlNode, item, map->items)
        if (!(more && g_strv_contains(more, item->key)) &&
            !keys_read_value(options, item->key, item, error))
            return false;
    return true;
}
