#include "spec/options/arguments.h"

#include <string.h>

GPtrArray *option_rows(Arena *arena, const Option *const tables[])
{
    GPtrArray *rows = arena_list(arena);
    for (; *tables; tables++)
        for (const Option *row = *tables; row->name || row->help; row++)
            g_ptr_array_add(rows, (void *)row);
    return rows;
}

const Option *option_row(const GPtrArray *rows, const char *name)
{
    foreach_ptr (const Option, row, rows)
        if (g_strcmp0(row->name, name) == 0)
            return row->same_as ? option_row(rows, row->same_as) : row;
    g_assert_not_reached();
}

Arguments *arguments_new(Arena *arena)
{
    Arguments *arguments = arena_make(arena, Arguments);
    *arguments = (Arguments){arena, arena_list(arena), .words = arena_list(arena)};
    return arguments;
}

GivenOption *arguments_add(Arguments *arguments, const Option *option, const char *value,
                           const YamlNode *origin)
{
    GivenOption *given = arena_make(arguments->arena, GivenOption);
    *given = (GivenOption){option, option->name, .value = value, .origin = origin};
    g_ptr_array_add(arguments->options, given);
    return given;
}

void arguments_remove(Arguments *arguments, const char *name)
{
    const GPtrArray *uses = option_uses(arguments, name);
    foreach_ptr (GivenOption, given, uses)
        g_ptr_array_remove(arguments->options, given);
}

static bool is_replaced(const Option *option, const Arguments *above)
{
    foreach_ptr (const GivenOption, given, above->options)
        if (given->turned_off
                ? given->option == option
                : option->choice && g_strcmp0(given->option->choice, option->choice) == 0)
            return true;
    return false;
}

void arguments_override(Arguments *arguments, const Arguments *above)
{
    for (guint i = arguments->options->len; i-- > 0;)
        if (is_replaced(list_at(const GivenOption, arguments->options, i)->option, above))
            g_ptr_array_remove_index(arguments->options, i);
    g_ptr_array_extend(arguments->options, above->options, NULL, NULL);
}

const char *option_subject(Arena *arena, const GivenOption *given)
{
    const Option *option = given->option;
    if (option->choice)
        return option->choice;
    if (g_strcmp0(option->value, "NAME=VALUE") != 0)
        return option->flags & OPTION_REPEATS ? NULL : option->name;
    const char *subject =
        arena_printf(arena, "%s %.*s", option->name, (int)strcspn(given->value, "="), given->value);
    return g_str_equal(option->name, "set") ? arena_keep(arena, setting_usual_name(subject), g_free)
                                            : subject;
}

static bool is_use_of(const GivenOption *given, const char *name)
{
    return !given->turned_off && g_str_equal(given->option->name, name);
}

GPtrArray *option_uses(const Arguments *arguments, const char *name)
{
    GPtrArray *uses = arena_list(arguments->arena);
    foreach_ptr (GivenOption, given, arguments->options)
        if (is_use_of(given, name))
            g_ptr_array_add(uses, given);
    return uses;
}

static const GivenOption *last_of_either(const Arguments *arguments, const char *one,
                                         const char *other)
{
    const GivenOption *last = NULL;
    foreach_ptr (const GivenOption, given, arguments->options)
        if (is_use_of(given, one) || is_use_of(given, other))
            last = given;
    return last;
}

const GivenOption *option_last(const Arguments *arguments, const char *name)
{
    return last_of_either(arguments, name, name);
}

bool option_given(const Arguments *arguments, const char *name)
{
    return option_last(arguments, name) != NULL;
}

const char *option_text(const Arguments *arguments, const char *name)
{
    const GivenOption *given = option_last(arguments, name);
    return given ? given->value : NULL;
}

GPtrArray *option_list(const Arguments *arguments, const char *name)
{
    GPtrArray *values = arena_list(arguments->arena);
    foreach_ptr (const GivenOption, given, arguments->options)
        if (is_use_of(given, name))
            g_ptr_array_add(values, (void *)given->value);
    return values;
}

/* The option's last value as a node, so that values are checked as those of steps are; or NULL. */
static const YamlNode *value_node(const Arguments *arguments, const char *name)
{
    const GivenOption *given = option_last(arguments, name);
    if (!given)
        return NULL;
    YamlNode *node = arena_make(arguments->arena, YamlNode);
    *node = given->origin ? *given->origin : (YamlNode){NODE_TEXT};
    node->key = arena_printf(arguments->arena, "--%s", given->spelling);
    node->text = given->value;
    return node;
}

bool option_number(const Arguments *arguments, const char *name, double low, double high,
                   double *value, GError **error)
{
    return node_number(value_node(arguments, name), low, high, value, error);
}

bool option_integer(const Arguments *arguments, const char *name, int low, int high, int *value,
                    GError **error)
{
    return node_integer(value_node(arguments, name), low, high, value, error);
}

int option_value_among(const GivenOption *given, const char *const choices[], GError **error)
{
    int position = name_index(choices, given->value);
    g_autofree char *list = g_strjoinv(", ", (char **)choices);
    if (position < 0)
        fail_usage(error, "--%s takes one of %s, not \"%s\"", given->spelling, list, given->value);
    return position;
}

bool option_choice(const Arguments *arguments, const char *name, const char *const choices[],
                   int *value, GError **error)
{
    return node_choice(value_node(arguments, name), choices, value, error);
}

bool option_pair(const GivenOption *given, Arena *arena, DictEntry *pair, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(given->value, "=", 2);
    if (!parts[0] || !parts[1] || !*g_strstrip(parts[0]))
        return fail_usage(error, "--%s takes NAME=VALUE, not \"%s\"", given->spelling,
                          given->value);
    *pair = (DictEntry){arena_string(arena, parts[0]), arena_string(arena, parts[1])};
    return true;
}

bool option_dict(const Arguments *arguments, const char *name, Dict *pairs, GError **error)
{
    const GPtrArray *uses = option_uses(arguments, name);
    foreach_ptr (const GivenOption, given, uses) {
        DictEntry pair = {0};
        if (!option_pair(given, arguments->arena, &pair, error))
            return option_blame(given, error);
        dict_set(pairs, pair.name, pair.value);
    }
    return true;
}

bool options_exclude(const Arguments *arguments, const char *one, const char *other, GError **error)
{
    if (!option_given(arguments, one) || !option_given(arguments, other))
        return true;
    fail_usage(error, "--%s and --%s cannot be used together", one, other);
    return options_blame(arguments, one, other, error);
}

bool option_blame(const GivenOption *given, GError **error)
{
    return given && given->origin && node_blame(given->origin, error);
}

bool options_blame(const Arguments *arguments, const char *one, const char *other, GError **error)
{
    return option_blame(last_of_either(arguments, one, other), error);
}
