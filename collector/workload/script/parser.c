#include "collector/workload/script/parser.h"

#include "model/sql/lexer.h"

ScriptCommand *parser_command(const ScriptParser *parser, guint index)
{
    return &g_array_index(parser->commands, ScriptCommand, index);
}

ScriptCommand *parser_add(ScriptParser *parser, CommandKind kind, ScriptPosition position)
{
    ScriptCommand command = {
        .kind = kind, .position = position, .conditional = parser->open_ifs->len > 0};
    g_array_append_val(parser->commands, command);
    return parser_command(parser, parser->commands->len - 1);
}

/* Checks as much as can be known before running. The interpreter does the rest. */
static bool check_pipelines(const ScriptParser *parser, GError **error)
{
    bool open = false;
    foreach_item (const ScriptCommand, command, parser->commands) {
        bool was_open = open;
        const char *wrong = command_follow_pipeline(command, parser->program->protocol, &open);
        if (command->conditional && (wrong || open != was_open))
            break;
        if (wrong)
            return fail_at_position(error, command->position, "%s", wrong);
    }
    return true;
}

static bool check_size(const ScriptParser *parser, ScriptPosition position, GError **error)
{
    enum { MOST_COMMANDS = 100000 };
    if (parser->commands->len > MOST_COMMANDS)
        return fail_at_position(error, position, "the script has more than %d commands",
                                MOST_COMMANDS);
    if (parser->program->scope.names->by_slot->len > NAMES_MAX)
        return fail_at_position(error, position, "there are more than %d variables", NAMES_MAX);
    return true;
}

static bool finish(ScriptParser *parser, GError **error)
{
    const ScriptText *text = parser->position.text;
    if (parser->open_ifs->len > 0) {
        const OpenIf *open = &g_array_index(parser->open_ifs, OpenIf, parser->open_ifs->len - 1);
        return fail_at_position(error, open->position, "this \\if has no \\endif");
    }
    if (parser->commands->len == 0)
        return fail_at_position(error, (ScriptPosition){text, text->start},
                                "the script has no commands");
    parser_add(parser, COMMAND_FINISH, (ScriptPosition){text, text->end - 1});
    return check_pipelines(parser, error);
}

GArray *parse_script(Program *program, const ScriptText *text, GError **error)
{
    g_autoptr(GArray) open_ifs = g_array_new(FALSE, FALSE, sizeof(OpenIf));
    ScriptParser parser = {.program = program,
                           .position = {text, text->start},
                           .commands = arena_array(program->scope.arena, sizeof(ScriptCommand)),
                           .open_ifs = open_ifs,
                           .line = 1,
                           .counted_to = text->start};
    for (;;) {
        SqlToken first = sql_lexer_next(&(SqlLexer){parser.position.at, text->end});
        if (first.kind == SQL_END)
            return finish(&parser, error) ? parser.commands : NULL;
        ScriptPosition start = parser.position = (ScriptPosition){text, first.start};
        bool meta = sql_token_is(first, "\\") && *first.end != ';' && *first.end != ':';
        if (!(meta ? parse_meta(&parser, error) : parse_sql(&parser, error)) ||
            !check_size(&parser, start, error))
            return NULL;
        parser.after_query = !meta;
    }
}
