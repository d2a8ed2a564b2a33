#include "collector/counting/dump.h"

#include <stdlib.h>
#include <string.h>

#define NO_OBJECT "???"

typedef struct {
    Arena *arena;
    Dump *dump;
    GHashTable *objects;  /* number -> path */
    GHashTable *contexts; /* number -> DumpContext */

    /* What the lines so far have set. */
    const char *object;
    DumpContext *context;
    const DumpContext *callee;
    guint64 address;
    bool is_call; /* the next line of costs is that of a call */
    guint64 calls;
} DumpParser;

/* A name is given once, as "(12) name", and is "(12)" from then on. Sets `name`, or to NULL. */
static void *split_number(const char *text, const char **name)
{
    char *rest = NULL;
    guint64 number = strtoull(text + (*text == '('), &rest, 10);
    *name = g_str_has_prefix(rest, ") ") ? rest + 2 : NULL;
    return GSIZE_TO_POINTER(number);
}

static const char *read_object(const DumpParser *parser, const char *text)
{
    const char *path;
    void *number = split_number(text, &path);
    if (path && !g_str_equal(path, NO_OBJECT))
        g_hash_table_insert(parser->objects, number, (char *)arena_string(parser->arena, path));
    return g_hash_table_lookup(parser->objects, number);
}

/* A context's name is that of its function and then those of its callers, with ' between. */
static DumpContext *read_context(const DumpParser *parser, const char *text)
{
    Arena *arena = parser->arena;
    const char *name;
    void *number = split_number(text, &name);
    DumpContext *context = g_hash_table_lookup(parser->contexts, number);
    if (!context) {
        context = arena_make(arena, DumpContext);
        *context = (DumpContext){.index = parser->dump->contexts->len,
                                 .instructions = arena_array(arena, sizeof(DumpInstruction)),
                                 .calls = arena_array(arena, sizeof(DumpCall))};
        g_ptr_array_add(parser->dump->contexts, context);
        g_hash_table_insert(parser->contexts, number, context);
    }
    if (name)
        context->symbol = arena_printf(arena, "%.*s", (int)strcspn(name, "'"), name);
    return context;
}

/* An address may be a step from the last one, or * for the same again. Its count follows it. */
static bool read_costs(DumpParser *parser, char *line)
{
    char *rest = line + 1;
    if (*line == '+' || *line == '-')
        parser->address += (guint64)strtoll(line, &rest, 0);
    else if (*line != '*')
        parser->address = strtoull(line, &rest, 0);
    guint64 count = strtoull(rest, NULL, 10);
    if (!parser->context || (parser->is_call && !parser->callee))
        return false;
    if (parser->is_call)
        g_array_append_vals(parser->context->calls,
                            &(DumpCall){parser->address, parser->callee, parser->calls, count}, 1);
    else
        g_array_append_vals(parser->context->instructions,
                            &(DumpInstruction){parser->address, count}, 1);
    parser->is_call = false;
    return true;
}

/* What follows `key` at the start of the line; or NULL. */
static const char *value_of(const char *line, const char *key)
{
    return g_str_has_prefix(line, key) ? line + strlen(key) : NULL;
}

/* Lines of other kinds, such as those that name source files, say nothing that is needed. */
static bool read_line(DumpParser *parser, char *line)
{
    const char *value;
    if (g_ascii_isdigit(*line) || *line == '+' || *line == '-' || *line == '*')
        return read_costs(parser, line);
    if ((value = value_of(line, "calls="))) {
        parser->is_call = true;
        parser->calls = strtoull(value, NULL, 10);
    } else if ((value = value_of(line, "cfn="))) {
        parser->callee = read_context(parser, value);
    } else if ((value = value_of(line, "fn="))) {
        parser->context = read_context(parser, value);
        parser->context->object = parser->object;
    } else if ((value = value_of(line, "ob="))) {
        parser->object = read_object(parser, value);
    } else if ((value = value_of(line, "cob="))) {
        read_object(parser, value);
    } else if ((value = value_of(line, "pid:"))) {
        parser->dump->pid = (pid_t)strtol(value, NULL, 10);
    } else if ((value = value_of(line, "positions:"))) {
        return g_str_equal(value, " instr");
    } else if (value_of(line, "totals:")) {
        parser->dump->is_whole = true;
    }
    return true;
}

const Dump *dump_parse(Arena *arena, char *text, GError **error)
{
    Dump *dump = arena_make(arena, Dump);
    dump->contexts = arena_list(arena);
    DumpParser parser = {.arena = arena,
                         .dump = dump,
                         .objects = arena_table(arena, NULL, NULL, NULL),
                         .contexts = arena_table(arena, NULL, NULL, NULL)};
    for (char *line; (line = strsep(&text, "\n"));)
        if (!read_line(&parser, line)) {
            fail(error, "could not read what callgrind counted");
            with_detail(error, "This line is out of place: %.80s", line);
            return NULL;
        }
    return dump;
}
