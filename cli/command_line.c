#include "cli/command_line.h"

#include "cli/exit_status.h"
#include "model/util/nearest.h"
#include "model/util/regex.h"
#include "model/util/text.h"

#include <argp.h>
#include <string.h>

#define FIRST_LONG_KEY 256

typedef struct {
    Arguments *arguments;
    GArray *entries;  /* struct argp_option */
    GArray *meanings; /* GivenOption: what each of the entries stands for, without a value */
} CommandLineParser;

/* The shell makes several words of --patch v2-*.patch, and no build has such a name. */
static bool take_further_patch(Arguments *arguments, const char *word)
{
    const GPtrArray *options = arguments->options;
    const GivenOption *last = options->len > 0 ? options->pdata[options->len - 1] : NULL;
    if (!last || !g_str_equal(last->option->name, "common-patch") ||
        last->words_before != arguments->words->len ||
        !text_matches(word, "\\.(patch|diff|eml|mbox)(\\.gz)?$"))
        return false;
    GivenOption *given = arguments_add(arguments, last->option, word, NULL);
    *given = *last;
    given->value = word;
    return true;
}

static error_t take(int key, char *value, struct argp_state *state)
{
    const CommandLineParser *parser = state->input;
    Arguments *arguments = parser->arguments;
    if (key == ARGP_KEY_ARG) {
        if (!take_further_patch(arguments, value))
            g_ptr_array_add(arguments->words, value);
        return 0;
    }
    foreach_item (const struct argp_option, entry, parser->entries) {
        if (!entry->name || entry->key != key)
            continue;
        GivenOption meaning = g_array_index(parser->meanings, GivenOption, foreach_index(entry));
        GivenOption *given = arguments_add(arguments, meaning.option, value, NULL);
        given->spelling = entry->name;
        given->scope = meaning.scope;
        given->words_before = arguments->words->len;
        return 0;
    }
    return ARGP_ERR_UNKNOWN;
}

/* `option` is the row that reads `row`, or NULL for a heading. */
static void add_entry(const CommandLineParser *parser, const Option *row, const Option *option)
{
    int key = row->letter ? row->letter : FIRST_LONG_KEY + (int)parser->entries->len;
    struct argp_option entry = {row->name, row->name ? key : 0, row->value,
                                row->help ? 0 : OPTION_HIDDEN, row->help};
    GivenOption meaning = {.option = option, .scope = row->scope};
    g_array_append_val(parser->entries, entry);
    g_array_append_val(parser->meanings, meaning);
}

static void add_entries(const CommandLineParser *parser, const Subcommand *command)
{
    Arena *arena = parser->arguments->arena;
    const GPtrArray *rows = option_rows(arena, command->options);
    foreach_ptr (const Option, row, rows) {
        add_entry(parser, row, row->same_as ? option_row(rows, row->same_as) : row);
        if (!command->has_sides || !(row->flags & OPTION_SIDED))
            continue;
        const char *base = arena_printf(arena, "base-%s", row->name);
        const char *new = arena_printf(arena, "new-%s", row->name);
        add_entry(parser, &(Option){base, .value = row->value, .scope = FOR_BASE}, row);
        add_entry(parser, &(Option){new, .value = row->value, .scope = FOR_NEW}, row);
    }
}

/* The entry of that whole name, or else the first that it abbreviates, or else NULL. */
static const struct argp_option *find_long(const GArray *entries, const char *name)
{
    const struct argp_option *found = NULL;
    foreach_item (const struct argp_option, entry, entries)
        if (entry->name && g_str_has_prefix(entry->name, name) &&
            (!found || g_str_equal(entry->name, name)))
            found = entry;
    return found;
}

/* Whether the word after a group of short options, such as -nc, is the value of its last. */
static bool letters_want_a_value(const GArray *entries, const char *letters)
{
    for (; *letters; letters++)
        foreach_item (const struct argp_option, entry, entries)
            if (entry->key == *letters && entry->arg)
                return letters[1] == '\0';
    return false;
}

static bool refuse_option(Arena *arena, const GArray *entries, const char *word, GError **error)
{
    GPtrArray *names = arena_list(arena);
    foreach_item (const struct argp_option, entry, entries)
        if (entry->name)
            g_ptr_array_add(names, (void *)arena_printf(arena, "--%s", entry->name));
    g_ptr_array_add(names, "--help");
    fail_usage(error, "there is no option %s", word);
    return with_nearest(error, word, list_terminate(names));
}

/* Where -h takes a host, as in psql, it asks for help only if no host follows. */
static bool asks_for_help(const GArray *entries, const char *word, bool is_last)
{
    return g_str_equal(word, "-h") && (is_last || !letters_want_a_value(entries, "h"));
}

/*
 * argp would exit at an unknown option, with no chance for us to suggest another. It does not know
 * -h, which is spelled out for it.
 */
static bool check_spelling(Arena *arena, const GArray *entries, int argc, char **argv,
                           GError **error)
{
    for (int i = 1; i < argc && !g_str_equal(argv[i], "--"); i++) {
        if (asks_for_help(entries, argv[i], i + 1 == argc))
            argv[i] = "--help";
        if (!g_str_has_prefix(argv[i], "--")) {
            i += argv[i][0] == '-' && letters_want_a_value(entries, argv[i] + 1);
            continue;
        }
        const char *word = arena_printf(arena, "%.*s", (int)strcspn(argv[i], "="), argv[i]);
        const struct argp_option *entry = find_long(entries, word + strlen("--"));
        if (entry)
            i += entry->arg && g_str_equal(word, argv[i]);
        else if (!g_str_has_prefix("--help", word) && !g_str_has_prefix("--usage", word))
            return refuse_option(arena, entries, word, error);
    }
    return true;
}

static char *quote_all(int argc, char **argv)
{
    GString *line = g_string_new("tpsdiff");
    for (int i = 0; i < argc; i++) {
        g_autofree char *word = text_shell_word(argv[i]);
        g_string_append_printf(line, " %s", word);
    }
    return g_string_free(line, FALSE);
}

const Arguments *command_line_parse(Arena *arena, const Subcommand *command, int argc, char **argv,
                                    GError **error)
{
    Arguments *arguments = arguments_new(arena);
    arguments->command_line = arena_keep(arena, quote_all(argc, argv), g_free);
    g_autoptr(GArray) entries = g_array_new(TRUE, TRUE, sizeof(struct argp_option));
    CommandLineParser parser = {arguments, entries, arena_array(arena, sizeof(GivenOption))};
    add_entries(&parser, command);
    if (!check_spelling(arena, entries, argc, argv, error))
        return NULL;
    struct argp argp = {.options = entries->len > 0 ? (struct argp_option *)entries->data : NULL,
                        .parser = take,
                        .args_doc = command->usage,
                        .doc = arena_printf(arena, "%s\v%s", command->summary, command->examples)};
    argv[0] = (char *)arena_printf(arena, "tpsdiff %s", command->name);
    argp_err_exit_status = STATUS_USAGE;
    argp_parse(&argp, argc, argv, ARGP_IN_ORDER, NULL, &parser);
    return arguments;
}
