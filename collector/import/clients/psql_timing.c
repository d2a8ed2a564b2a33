/* The times that psql prints under \timing. Each is a run of the statement above it. */
#include "collector/import/clients/run_list.h"
#include "collector/import/pasted.h"

#include <math.h>
#include <string.h>

/* In each language that psql speaks. EXPLAIN's "Execution Time:" is none. Group 1 is a prefix. */
#define LABEL                                                                                             \
    "^\\s*+([^:]{1,40}+:\\s++)?(?:Time|Zeit|Temps|Durée|Duración|Tempo|Tid|Czas|Čas|Süre|Время|" \
    "Час|Χρόνος|זמן|დრო|"                                                               \
    "时间|時間|작업시간) ?(?::|：)\\s*+"
#define UNIT " ?(?:ms|мс|ミリ秒|milisaniye|მწმ)"
#define TIME LABEL "(\\d{1,12}[.,]\\d{1,6})" UNIT "(?:\\s*+[(<#-].*+)?$"
#define NEARLY_TIME LABEL "\\d[\\d., ']*+" UNIT "(?!\\w)"
/* Its first group is = where a statement begins, and its second is what was typed. */
#define PROMPT                                                                                     \
    "^(?|.{0,60}?(=)[*!?]?#|\\s*+[\\w@:./\\[\\]-]*?[\\w\\]]([=('\"$*-])[*!?]?[#>])(?: |$)(.*+)"
/* A line that ends in a colon, or up to three words, perhaps as a comment. */
#define HEADING "^.{1,80}:$|^\\s*+(?:#++|--)?\\s*+[A-Za-z][\\w+-]{1,20}+(?: [\\w+-]{1,20}+){0,2}$"
#define KEYWORD                                                                                    \
    "^\\s*+(?:# "                                                                                  \
    "|\\()?(?i:select|with(?=.*\\bas\\b|$)|insert|update|delete|merge|values|table|explain|"       \
    "create|alter|drop|"                                                                           \
    "copy|vacuum|analy[sz]e|cluster|reindex|refresh|truncate|checkpoint|call|do|prepare|execute|"  \
    "fetch|declare|set|reset|show|begin|start|commit|end|rollback)(?:[\\s;(]|$)"
#define TAG "^\\s*+([A-Z]{2,}+(?: [A-Z]++){0,3})(?: \\d++){0,2}$"
#define RULE "^\\s*+(?:---[-+]*+$|-\\[ RECORD )"
#define FAILURE "(?:^\\s*+|: )(?:ERROR|FATAL|FEHLER|ERREUR|ERRORE|ОШИБКА) ?:|^\\s*+Cancel request"

/* Times that differ by more than this factor are not taken for repeats of an unseen statement. */
enum { MOST_SPREAD = 10, LONGEST_STATEMENT = 16 << 10 };

typedef struct {
    ImportInput *input;
    Arena *arena;
    RunList runs;
    const GRegex *time, *nearly_time, *prompt, *keyword, *tag, *rule, *footer, *failure;
    const GRegex *heading_line, *setting, *trivial;
    GHashTable *ranges; /* a statement, or what it printed -> its TimeRange since it was shown */
    bool has_unseen;
    const char *heading;
    const char *next_heading;
    const char *last_setting;

    GString *statement; /* the last that was shown */
    bool is_open;       /* its end has not been seen */
    bool is_repeated;   /* by \g or \watch */
    const char *first_output;
    int times; /* that it has had */

    /* Since the last time. */
    GString *previous_line;
    GString *output; /* a command's tag, or the names of a result's columns */
    bool in_result;  /* a line is then a row, whatever it looks like */
    bool has_failed;
} PsqlSession;

typedef struct {
    double least, most;
} TimeRange;

/* Appends the words of `text`, one space apart. */
static void append_words(GString *to, const char *text)
{
    for (bool after_space = true; *text && to->len < LONGEST_STATEMENT; text++) {
        if (!g_ascii_isspace(*text) && after_space && to->len > 0)
            g_string_append_c(to, ' ');
        after_space = g_ascii_isspace(*text);
        if (!after_space)
            g_string_append_c(to, *text);
    }
}

static void begin_statement(PsqlSession *session)
{
    g_string_truncate(session->statement, 0);
    g_string_truncate(session->output, 0);
    session->is_open = session->in_result = session->has_failed = false;
    session->is_repeated = false;
    session->times = 0;
}

static bool is_in_dollar_quotes(const char *text)
{
    bool is_in = false;
    for (; (text = strstr(text, "$$")); text += 2)
        is_in = !is_in;
    return is_in;
}

static void add_to_statement(PsqlSession *session, const char *line)
{
    g_autoptr(GString) words = g_string_new(NULL);
    append_words(words, line);
    const char *comment = strstr(words->str, "-- "), *meta = strstr(words->str, "\\watch");
    if (comment && !strchr(comment, '\''))
        g_string_truncate(words, comment - words->str);
    else if (meta)
        g_string_truncate(words, meta - words->str);
    char *text = g_strchomp(words->str);
    session->is_open = !g_str_has_suffix(text, ";") && !strchr(line, '\\');
    session->is_repeated |= meta != NULL;
    for (size_t length = strlen(text); length > 0 && strchr("; ", text[length - 1]);)
        text[--length] = '\0';
    append_words(session->statement, text);
    session->is_open |= is_in_dollar_quotes(session->statement->str);
}

/* \g and \watch repeat the last statement. \i and \e run what is not shown. */
static void read_typed(PsqlSession *session, bool is_first, const char *text)
{
    text += strspn(text, " \t");
    if (!*text || text_matches(text, "^\\\\(g|watch|timing)\\b|^--")) {
        session->is_open &= *text != '\\';
        session->is_repeated |= *text == '\\' && text[1] != 't';
        return;
    }
    if (is_first)
        begin_statement(session);
    if (*text == '\\' && !g_str_has_prefix(text, "\\copy"))
        session->is_open = false;
    else
        add_to_statement(session, text);
}

/* Words above a rule were the names of columns, so a heading waits for the next line. */
static void settle_heading(PsqlSession *session, const char *line)
{
    const char *heading = g_steal_pointer(&session->next_heading);
    if (!heading || (regex_matches(session->rule, line) && !g_str_has_suffix(heading, ":")))
        return;
    session->heading = heading;
    session->last_setting = NULL;
}

static void read_prose(PsqlSession *session, const char *line)
{
    bool has_colon = g_str_has_suffix(line, ":");
    if (regex_matches(session->keyword, line) && !has_colon) {
        begin_statement(session);
        add_to_statement(session, line + strspn(line, " \t#"));
    } else if (regex_matches(session->heading_line, line)) {
        if (has_colon || session->times > 0 || session->statement->len == 0)
            session->next_heading = arena_string(session->arena, line);
        if (session->is_open)
            begin_statement(session);
    } else if (g_str_has_suffix(line, ";")) {
        begin_statement(session); /* one that we cannot make out */
    }
}

static void read_other_line(PsqlSession *session, const char *line)
{
    g_auto(GStrv) tag = regex_groups(session->tag, line);
    if (regex_matches(session->failure, line)) {
        session->has_failed = true;
    } else if (session->in_result) {
        session->in_result = !regex_matches(session->footer, line);
    } else if (regex_matches(session->rule, line) &&
               (session->previous_line->len > 0 || strchr(line, '['))) {
        g_string_truncate(session->output, 0);
        append_words(session->output, strchr(line, '[') ? "" : session->previous_line->str);
        session->is_open = false;
        session->in_result = true;
    } else if (session->is_open && !g_str_has_suffix(line, ":")) {
        add_to_statement(session, line);
    } else if (tag && !text_matches(line, "^\\s*(SELECT|WITH|EXPLAIN)\\D*$")) {
        g_string_assign(session->output, tag[1]);
    } else {
        read_prose(session, line);
    }
}

static bool check_spread(PsqlSession *session, const ImportedRun *run, bool is_certain)
{
    const char *key = arena_printf(session->arena, "%s\n%s", run->script ? run->script : "",
                                   run->labelled ? run->heading : "");
    TimeRange *range = g_hash_table_lookup(session->ranges, key);
    if (!range) {
        range = arena_make(session->arena, TimeRange);
        g_hash_table_insert(session->ranges, (char *)key, range);
    }
    if (is_certain || range->most == 0)
        *range = (TimeRange){run->latency_ms, run->latency_ms};
    *range = (TimeRange){fmin(range->least, run->latency_ms), fmax(range->most, run->latency_ms)};
    if (range->most <= MOST_SPREAD * range->least)
        return true;
    stream_fail(session->input->stream,
                "times of %.3f and %.3f ms may be of one statement or of two, and the file does "
                "not show which",
                range->least, range->most);
    return stream_hint(session->input->stream,
                       "Put each statement above its time, as psql --echo-queries does.");
}

/* A line of several statements gets a time for each. */
static const char *shown_statement(PsqlSession *session, Arena *arena)
{
    const char *text = session->statement->str;
    if (!*text)
        return NULL;
    bool is_several = strchr(text, ';') && !strpbrk(text, "$'");
    return is_several || (session->times > 1 && strchr(text, ';'))
               ? arena_printf(arena, "part %d of %s", session->times, text)
               : arena_string(arena, text);
}

static void add_time(PsqlSession *session, double ms, const char *prefix)
{
    Stream *stream = session->input->stream;
    Arena *arena = session->input->imported->arena;
    /* Other output than the statement's first shows that one has run which we did not see. */
    const char *output = session->output->str;
    if (session->times > 0 && *output && !g_str_equal(output, session->first_output) &&
        !strchr(session->statement->str, ';'))
        g_string_truncate(session->statement, 0);
    if (session->times++ == 0)
        session->first_output = arena_string(session->arena, output);
    const char *shown = shown_statement(session, arena);
    const char *named = shown ? shown : output;
    if (regex_matches(session->setting, named) && shown)
        session->last_setting = shown;
    if (regex_matches(session->trivial, named) && !strchr(named, ';'))
        return;

    ImportedRun run = imported_unknown_run();
    run.program = CLIENT_PSQL;
    run.line = stream->line;
    run.script = shown || !*named ? shown : arena_printf(arena, "(what printed \"%s\")", named);
    run.clients = 1;
    run.latency_ms = ms;
    run.tps = ms > 0 ? 1e3 / ms : NAN;
    run.aborted = session->has_failed ? "its statement failed" : ms > 0 ? NULL : "it took no time";
    g_autofree char *label = g_strjoin(" ", session->heading, session->last_setting, NULL);
    run_list_label(&session->runs, &run, label);
    run_list_label_by_prefix(&session->runs, &run, CHARS(prefix));
    session->has_unseen |= !shown || (session->times > 1 && !session->is_repeated);
    if (run.aborted || check_spread(session, &run, shown && session->times == 1))
        run_list_add(&session->runs, &run, stream->quote_depth);
}

static void read_line(PsqlSession *session, const char *line)
{
    Stream *stream = session->input->stream;
    g_auto(GStrv) time = regex_groups(session->time, line);
    g_auto(GStrv) typed = regex_groups(session->prompt, line);
    settle_heading(session, line);
    if (time) {
        if (session->is_open)
            begin_statement(session); /* it never ended, so it was prose */
        add_time(session, pasted_decimal(time[2], NULL), time[1]);
        g_string_truncate(session->output, 0);
        session->in_result = session->has_failed = false;
    } else if (regex_matches(session->nearly_time, line) ||
               (stream->line_was_cut && text_matches(line, LABEL "[\\d.,]++$"))) {
        stream_reject(stream, line, "one time, as psql prints it");
    } else if (typed) {
        read_typed(session, *typed[1] == '=', typed[2]);
    } else if (*line && !g_str_has_prefix(line, "```")) {
        read_other_line(session, line);
    }
    g_string_assign(session->previous_line, time || typed ? "" : line);
}

static void read_psql_timing(ImportInput *input)
{
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GString) statement = g_string_new(NULL), output = g_string_new(NULL);
    g_autoptr(GString) previous_line = g_string_new(NULL);
    PsqlSession session = {
        .input = input,
        .arena = arena,
        .runs = run_list_begin(arena, input),
        .time = regex_new(arena, TIME),
        .nearly_time = regex_new(arena, NEARLY_TIME),
        .prompt = regex_new(arena, PROMPT),
        .keyword = regex_new(arena, KEYWORD),
        .tag = regex_new(arena, TAG),
        .rule = regex_new(arena, RULE),
        .footer = regex_new(arena, "^\\s*+\\(\\d++ ?\\S++\\)$"),
        .failure = regex_new(arena, FAILURE),
        .heading_line = regex_new(arena, HEADING),
        .setting = regex_new(arena, "^(?i:set|reset) "),
        .trivial = regex_new(arena, "^(?i:set|reset|show|begin|start transaction)\\b"),
        .ranges = arena_table(arena, g_str_hash, g_str_equal, NULL),
        .heading = "",
        .statement = statement,
        .previous_line = previous_line,
        .output = output,
    };
    for (const char *line; (line = pasted_line(input->stream));)
        read_line(&session, line);
    run_list_end(&session.runs);
    if (session.has_unseen)
        import_warn(input->imported,
                    "Where no statement is shown, times after like output are taken for repeats "
                    "of one. psql --echo-queries shows the statements.");
}

const ImportFormat import_psql_timing = {
    .name = "psql timing",
    .kind = FORMAT_PASTED,
    .signature = NEARLY_TIME,
    .read = read_psql_timing,
};
