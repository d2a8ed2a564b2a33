/* Finds where pgbench's runs begin and end amid other text, and which of them were aborted. */
#include "collector/import/clients/run_list.h"
#include "collector/import/pasted.h"
#include "collector/import/pgbench/pgbench_summary.h"

#include <math.h>
#include <string.h>

#define BANNER "\\bpgbench \\((\\d[\\w.]{0,30})"
#define PROGRESS "\\bprogress: [\\d.,]++ s, "
#define CLIENT_ABORTED "\\b[Cc]lient \\d++ (script \\d++ )?aborted\\b"
#define NOT_CONNECTED                                                                              \
    "could not create connection for|pgbench: (error|fatal): connection to "                       \
    "|\\bConnection to database \\S++ failed"

enum { LONGEST_HEADING = 200 };

/* The parts of a run's output, in order. An earlier part after a later one begins the next run. */
typedef enum {
    PGBENCH_NONE,
    PGBENCH_COMMAND,
    PGBENCH_BANNER,
    PGBENCH_LOAD,
    PGBENCH_SUMMARY
} PgbenchPhase;

typedef struct {
    ImportInput *input;
    const GRegex *labels, *command, *banner, *progress, *client_aborted, *not_connected;
    RunList runs;
    char *heading;
    gint64 with_connecting;

    /* The run being read. */
    PgbenchSummary summary;
    PgbenchPhase phase;
    bool vacuumed;
    bool has_notice;
    int quote_depth;
    int lines_since; /* lines of other text since the run's last line */
} PgbenchOutput;

static bool has_tps(const PgbenchSummary *summary)
{
    return summary_has(summary, FIELD_TPS) || summary_has(summary, FIELD_TPS_INCLUDING);
}

/* It takes two labels or a tps, since one label may be a phrase in a sentence. */
static bool has_summary(const PgbenchSummary *summary)
{
    return has_tps(summary) || (summary->seen & (summary->seen - 1));
}

static void keep_run(PgbenchOutput *output)
{
    Imported *imported = output->input->imported;
    PgbenchSummary *summary = &output->summary;
    summary_complete(summary, imported->arena);
    if (!summary->run.aborted && isnan(summary->run.tps))
        summary->run.aborted =
            has_summary(summary) ? "its summary has no tps" : "it has no summary";
    if (run_list_add(&output->runs, &summary->run, output->quote_depth))
        output->with_connecting += has_tps(summary) && !summary_has(summary, FIELD_TPS);
}

static void end_run(PgbenchOutput *output)
{
    PgbenchSummary *summary = &output->summary;
    const GPtrArray *runs = output->input->imported->runs;
    /* An abort notice always has a summary. With none here, it belongs to the previous run. */
    if (output->has_notice && !has_summary(summary) && !summary->run.version && runs->len > 0)
        list_at(ImportedRun, runs, runs->len - 1)->aborted = summary->run.aborted;
    else if (has_summary(summary) || summary->run.aborted || summary->run.version)
        keep_run(output);
    summary_clear(summary);
    summary_init(summary);
    output->phase = PGBENCH_NONE;
    output->vacuumed = output->has_notice = false;
}

static void reach(PgbenchOutput *output, PgbenchPhase phase, bool is_another_run)
{
    if (output->phase > phase || is_another_run)
        end_run(output);
    ImportedRun *run = &output->summary.run;
    if (output->phase <= PGBENCH_COMMAND) {
        run->line = output->input->stream->line;
        run->heading = arena_string(output->input->imported->arena, output->heading);
    }
    output->phase = phase;
    output->lines_since = 0;
}

static void abort_run(PgbenchOutput *output, const char *why)
{
    if (!output->summary.run.aborted)
        output->summary.run.aborted = why;
}

static bool read_field(PgbenchOutput *output, const char *line, SummaryField field,
                       const char *value)
{
    PgbenchSummary *summary = &output->summary;
    bool is_of_script = field == FIELD_SCRIPT || field == FIELD_WEIGHT;
    bool is_tps = field == FIELD_TPS || field == FIELD_TPS_INCLUDING;
    if (!summary_accepts(field, value)) {
        bool in_summary = has_summary(summary) && !has_tps(summary);
        return (in_summary || is_tps) &&
               stream_reject(output->input->stream, line, "a plain number, as pgbench prints it");
    }
    if (is_tps && output->input->stream->line_was_cut && !strchr(value, ')') && summary->seen)
        return stream_reject(output->input->stream, line, "the rest of the line");
    bool follows_tps = summary_has(summary, FIELD_TPS) || (has_tps(summary) && !is_tps);
    reach(output, PGBENCH_SUMMARY, !is_of_script && (follows_tps || summary_has(summary, field)));
    summary_set(summary, output->input->imported->arena, field, value);
    output->quote_depth = output->input->stream->quote_depth;
    return true;
}

/* A page may have run the lines together, so a value ends where the next label begins. */
static bool read_fields(PgbenchOutput *output, const char *line)
{
    int previous_end = 0;
    g_autoptr(GMatchInfo) match = NULL;
    bool any = false;
    for (bool more = g_regex_match(output->labels, line, 0, &match); more;) {
        SummaryField field = g_match_info_get_match_count(match) - 2;
        int label, start, end = (int)strlen(line);
        g_match_info_fetch_pos(match, 0, &label, &start);
        more = g_match_info_next(match, NULL);
        if (more)
            g_match_info_fetch_pos(match, 0, &end, NULL);
        g_autofree char *value = g_strstrip(g_strndup(line + start, end - start));
        /* The figures of each script have the same labels, after a dash. */
        bool is_of_one_script = summary_has(&output->summary, FIELD_SCRIPT) && label >= 2 &&
                                g_str_has_prefix(line + label - 2, "- ");
        bool is_read = is_of_one_script || read_field(output, line, field, value);
        if (is_read && output->summary.seen == 1U << field && has_tps(&output->summary))
            run_list_label_by_prefix(&output->runs, &output->summary.run,
                                     (Chars){line + previous_end, label - previous_end});
        any |= is_read;
        previous_end = end;
    }
    return any;
}

/* What pgbench prints before its summary, and the notice that may come on either side of it. */
static bool read_event(PgbenchOutput *output, const char *line)
{
    const ImportedRun *run = &output->summary.run;
    g_auto(GStrv) banner = regex_groups(output->banner, line);
    if (banner) {
        bool only_vacuumed = output->phase == PGBENCH_LOAD && !run->version && !run->aborted;
        reach(output, only_vacuumed ? PGBENCH_LOAD : PGBENCH_BANNER, run->version);
        output->summary.run.version = arena_string(output->input->imported->arena, banner[1]);
    } else if (strstr(line, "starting vacuum...")) {
        reach(output, PGBENCH_LOAD, output->vacuumed || run->aborted);
        output->vacuumed = true;
    } else if (strstr(line, "Run was aborted")) {
        reach(output, MAX(output->phase, PGBENCH_LOAD), false);
        abort_run(output, "pgbench says that it was aborted");
        output->has_notice = true;
    } else if (regex_matches(output->client_aborted, line)) {
        reach(output, PGBENCH_LOAD, false);
        abort_run(output, "a client was aborted");
    } else if (regex_matches(output->not_connected, line)) {
        reach(output, PGBENCH_LOAD, false);
        abort_run(output, "a client could not connect");
    } else if (regex_matches(output->progress, line)) {
        reach(output, PGBENCH_LOAD, false);
    } else {
        return false;
    }
    return true;
}

/* Not a figure, a rule, a command tag such as CHECKPOINT, or the rest of a wrapped line. */
static bool is_prose(const char *text)
{
    return !g_ascii_isdigit(*text) && !strchr("-`", *text) && strpbrk(text, G_CSET_a_2_z) &&
           !strstr(text, "statement latencies") && !g_str_has_prefix(text, "establishing)") &&
           !g_str_has_prefix(text, "pgbench: ") && !g_str_has_suffix(text, "\\");
}

static void read_other_line(PgbenchOutput *output, const char *line)
{
    const char *text = line + strspn(line, " \t#");
    output->lines_since += *text != '\0';
    bool is_command = regex_matches(output->command, line);
    if (is_command)
        reach(output, PGBENCH_COMMAND, false);
    if (!is_command && (output->phase <= PGBENCH_COMMAND || has_tps(&output->summary)) &&
        is_prose(text)) {
        g_free(output->heading);
        output->heading = g_strndup(text, LONGEST_HEADING);
    }
}

static void finish(PgbenchOutput *output)
{
    const PgbenchSummary *summary = &output->summary;
    Stream *stream = output->input->stream;
    Imported *imported = output->input->imported;
    bool unfinished = !has_tps(summary) && !summary->run.aborted && summary->run.transactions != 0;
    bool at_end = has_summary(summary) ? output->lines_since <= 4
                                       : output->phase > PGBENCH_COMMAND && stream->line_was_cut;
    if (unfinished && at_end)
        stream_fail(stream,
                    "the file is cut short: the run that begins in line %" G_GINT64_FORMAT
                    " has no tps",
                    summary->run.line);
    end_run(output);
    run_list_end(&output->runs);
    if (output->with_connecting > 0)
        import_warn(imported,
                    "Runs whose only tps includes the time to connect: %" G_GINT64_FORMAT ".",
                    output->with_connecting);
}

static void read_pgbench_output(ImportInput *input)
{
    g_autoptr(Arena) arena = arena_new();
    g_autofree char *labels = summary_pattern();
    PgbenchOutput output = {
        .input = input,
        .labels = regex_new(arena, labels),
        .command = regex_new(arena, "\\bpgbench(\\.exe)? ++(-|\\\\$)"),
        .banner = regex_new(arena, BANNER),
        .progress = regex_new(arena, PROGRESS),
        .client_aborted = regex_new(arena, CLIENT_ABORTED),
        .not_connected = regex_new(arena, NOT_CONNECTED),
        .runs = run_list_begin(arena, input),
    };
    summary_init(&output.summary);
    for (char *line; (line = pasted_line(input->stream));) {
        pasted_remove_stars(line);
        bool is_event = read_event(&output, line);
        if (!read_fields(&output, line) && !is_event)
            read_other_line(&output, line);
    }
    finish(&output);
    summary_clear(&output.summary);
    g_free(output.heading);
}

const ImportFormat import_pgbench_output = {
    .name = "pgbench output",
    .kind = FORMAT_PASTED,
    .signature = "(?i)\\btps ?=[ *]*+\\d|transaction type: |number of clients: |" BANNER
                 "|" PROGRESS "|" CLIENT_ABORTED "|" NOT_CONNECTED,
    .read = read_pgbench_output,
};
