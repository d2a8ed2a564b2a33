#include "collector/server/init_inputs.h"

#define DUMP_BEGINS "-- PostgreSQL database dump"
#define DUMP_ENDS DUMP_BEGINS " complete"

#define SHELL "\\\\!|\\\\\\w.*`|\\\\(?:gx?|o|out|w|write)\\s.*\\||\\bPROGRAM\\s*[:']"
#define COMMAND                                                                                    \
    "\\\\(?-i:ir?|include\\w*|getenv|lo_import|prompt)\\b|\\\\?\\bCOPY\\b(?!.*\\bFROM\\s+"         \
    "STDIN\\b)"
#define FUNCTION                                                                                   \
    "\\b(?:lo_import|pg_read_\\w*file|pg_stat_file|pg_ls_\\w*dir|dblink\\w*|SUBSCRIPTION|"         \
    "FOREIGN\\s+(?:TABLE|SCHEMA)|LANGUAGE\\s+'?(?:c|pl(?!pgsql)\\w+))\\b|\\bLOAD\\s*[:']"
#define CLOCK                                                                                      \
    "\\b(?:(?:now|age|timeofday|(?:clock|statement|transaction)_timestamp|uuidv7)\\s*\\(|"         \
    "(?:current_|local)(?:date|time|timestamp)\\b)|'(?:now|today|tomorrow|yesterday)\\b"

typedef struct {
    GRegex *shell;
    GRegex *anywhere;
    GRegex *at_start;
} Patterns;

static void *compile(void *unused G_GNUC_UNUSED)
{
    static Patterns patterns;
    GRegexCompileFlags flags = G_REGEX_CASELESS | G_REGEX_RAW;
    patterns = (Patterns){g_regex_new(SHELL, flags, 0, NULL),
                          g_regex_new(SHELL "|" COMMAND "|" FUNCTION "|" CLOCK, flags, 0, NULL),
                          g_regex_new("^(?:" SHELL "|" COMMAND ")", flags, 0, NULL)};
    return &patterns;
}

void init_inputs_scan(InitInputs *inputs, const char *line)
{
    static GOnce once = G_ONCE_INIT;
    const Patterns *patterns = g_once(&once, compile, NULL);
    if (g_str_has_prefix(line, DUMP_BEGINS))
        inputs->in_dump = !g_str_has_prefix(line, DUMP_ENDS);
    line += strspn(line, " \t");
    /* A carriage return ends a comment too. */
    if (g_str_has_prefix(line, "--") && !strchr(line, '\r'))
        return;
    /* A dump holds its rows, and runs none of its defaults or functions but to fill a view. */
    if (inputs->in_dump && !g_regex_match(patterns->at_start, line, 0, NULL)) {
        inputs->dump_can_reach =
            inputs->dump_can_reach || (!g_str_has_prefix(line, "INSERT INTO ") &&
                                       g_regex_match(patterns->anywhere, line, 0, NULL));
        inputs->external |= inputs->dump_can_reach && g_str_has_prefix(line, "REFRESH ");
    } else if (g_regex_match(patterns->anywhere, line, 0, NULL)) {
        inputs->external = true;
        inputs->runs_shell |= g_regex_match(patterns->shell, line, 0, NULL);
    }
}
