#include "collector/workload/script/names.h"

#include "model/util/text.h"

#include <string.h>

bool name_is_valid(const char *text, size_t length)
{
    return length > 0 && name_length(text, text + length) == length;
}

VariableNames *names_new(Arena *arena)
{
    static const char *const automatic[] = {
        [SLOT_CLIENT_ID] = "client_id",
        [SLOT_SCALE] = "scale",
        [SLOT_RANDOM_SEED] = "random_seed",
        [SLOT_DEFAULT_SEED] = "default_seed",
    };
    VariableNames *names = arena_make(arena, VariableNames);
    *names = (VariableNames){
        .arena = arena,
        .by_text =
            arena_keep(arena, g_tree_new((GCompareFunc)strcmp), (GDestroyNotify)g_tree_unref),
        .by_slot = arena_list(arena),
        .capture_prefixes = arena_list(arena),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(automatic); i++)
        names_mention(names, automatic[i], strlen(automatic[i]))->assigned = true;
    return names;
}

const VariableName *names_find(const VariableNames *names, const char *text)
{
    return g_tree_lookup(names->by_text, text);
}

VariableName *names_mention(VariableNames *names, const char *text, size_t length)
{
    g_autofree char *key = g_strndup(text, length);
    VariableName *name = g_tree_lookup(names->by_text, key);
    if (!name) {
        name = arena_make(names->arena, VariableName);
        *name =
            (VariableName){.text = arena_string(names->arena, key), .slot = names->by_slot->len};
        g_ptr_array_add(names->by_slot, name);
        g_tree_insert(names->by_text, (char *)name->text, name);
    }
    return name;
}

const VariableName *names_need(VariableNames *names, ScriptPosition colon, size_t length)
{
    VariableName *name = names_mention(names, colon.at + 1, length);
    if (!name->first_needed.at)
        name->first_needed = colon;
    return name;
}

/* Only the server knows a query's columns, so any name with the right prefix may be one. */
static bool could_be_captured(const VariableNames *names, const VariableName *name)
{
    foreach_ptr (const char, capture_prefix, names->capture_prefixes) {
        if (g_str_has_prefix(name->text, capture_prefix))
            return true;
    }
    return false;
}

bool names_check(const VariableNames *names, GError **error)
{
    foreach_ptr (const VariableName, name, names->by_slot) {
        if (!name->first_needed.at || name->assigned || could_be_captured(names, name))
            continue;
        g_autofree char *shown = text_printable(name->text);
        fail_at_position(error, name->first_needed, "nothing sets the variable :%s", name->text);
        return with_hint(error, "Give it a value with -D %.60s=VALUE, or with \\set.", shown);
    }
    return true;
}
