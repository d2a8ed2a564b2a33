/* `perf report --stdio`, and what people copy from the screens of perf report and perf top. */
#include "collector/import/pasted.h"
#include "collector/import/perf/perf_lines.h"
#include "collector/import/perf/perf_report_rows.h"
#include "collector/import/share_table.h"

#include <math.h>
#include <string.h>

#define TITLE "\\b(?:Samples|Events): (\\d++)([KMG]?)\\s++(?:of events? '([^']*+)'|(\\S++)$)"
#define COLUMNS                                                                                    \
    "^[#\\s]*+((?:Overhead|Children|Self|Baseline)(?:,|\\s++)"                                     \
    "(?:Self|Sample|Period|Comm|Shared|Symbol|Source|Pid|CPU  |sys|Latency  |Delta|Ratio).*+)"
#define SHARE "^[\\s+-]*+\\d++[.,]\\d++%"

/* A signed share, or a ratio or weighted difference after the first. A fold mark stands apart. */
#define DIFFERENCE                                                                                 \
    "^[\\s+-]*?(?:\\d++[.,]\\d++%\\s++)*(?:[+-]\\d++[.,]\\d++%)|" SHARE                            \
    "\\s++(?:\\d++[.,]\\d{6}|[+-]\\d++|N/A)\\s"

static const double ROUNDING_PCT = 0.005;
static const double WHOLE_OF_SHARES = 1e9;

typedef struct {
    ImportInput *input;
    const GRegex *title, *event_count, *lost, *column_names, *share, *call_graph, *difference;
    gint64 lost_samples;
    bool has_call_graphs;
    bool follows_row;

    /* What the lines above the current listing said. */
    GStrv events;
    SampledCost total;
    bool total_is_rounded;
    ReportColumns columns;
    ShareTable tables[REPORT_MAX_EVENTS];
    double last_pct;

    /* Two shares under no header are Children and Self only where something shows that. */
    gint64 doubtful_line; /* of the first such row; 0 if there is none */
    double first_shares_pct;
    bool has_children;
} PerfReport;

static bool has_rows(const PerfReport *report)
{
    return report->tables[0].profile;
}

/* Counts of -n that cover the whole are better than a title's "12K". */
static gint64 samples_in_all(const PerfReport *report, const ImportedProfile *profile)
{
    bool all_counted = !profile->cut_off && !profile->samples_estimated;
    bool is_stated = report->total.samples > 0 && !report->total_is_rounded;
    return all_counted && !is_stated ? profile->total.samples : report->total.samples;
}

static bool refuse_two_shares(PerfReport *report)
{
    Stream *stream = report->input->stream;
    stream_fail(stream, "the rows have two shares and no header, so they may be Children and Self, "
                        "two events, or perf diff");
    return stream_hint(stream, "Paste the header too, or put \"Children  Self\" above the rows.");
}

static bool refuse_difference(PerfReport *report)
{
    Stream *stream = report->input->stream;
    stream_fail(stream, "this is the output of perf diff, which is a comparison already");
    return stream_hint(stream, "Give each side's perf.data or perf report.");
}

/* Children is never below Self, equals it in a leaf, and may add up to more than the whole. */
static bool weigh_two_shares(PerfReport *report, const ReportRow *row, const char *line)
{
    if (row->self_pct[0] > row->sorted_pct)
        return refuse_two_shares(report);
    if (report->doubtful_line == 0)
        report->doubtful_line = report->input->stream->line;
    report->first_shares_pct += row->sorted_pct;
    bool is_folded = strchr("+-", line[strspn(line, " \t")]);
    report->has_children |= is_folded || report->events || report->first_shares_pct > 101 ||
                            (row->self_pct[0] == row->sorted_pct && row->sorted_pct > 0);
    return true;
}

static void end_tables(PerfReport *report)
{
    if (!has_rows(report))
        return;
    if (report->doubtful_line > 0 && !report->has_children && !report->has_call_graphs) {
        report->input->stream->line = report->doubtful_line;
        refuse_two_shares(report);
    }
    report->doubtful_line = 0;
    report->first_shares_pct = 0;
    for (int i = 0; i < report->columns.events && report->tables[i].profile; i++) {
        ImportedProfile *profile = report->tables[i].profile;
        share_table_end(report->input, &report->tables[i], ROUNDING_PCT);
        profile->lost_samples = report->lost_samples;
        profile->total.weight = profile->unit == WEIGHT_SHARES ? 0 : report->total.weight;
        profile->total.samples = samples_in_all(report, profile);
    }
    g_clear_pointer(&report->events, g_strfreev);
    report->total = (SampledCost){0};
    report->total_is_rounded = false;
    report->columns.events = 1;
}

static ImportedProfile *profile_of(PerfReport *report, int event)
{
    ShareTable *table = &report->tables[event];
    if (table->profile)
        return table->profile;
    if (report->columns.events > 1)
        report->total = (SampledCost){0}; /* it is the sum of different events */
    const char *name = report->events ? g_strstrip(report->events[event]) : NULL;
    ImportedProfile *profile = share_table_begin(report->input, table, name);
    if (profile) {
        profile->unit = report->total.weight ? weight_unit_of_perf_event(name) : WEIGHT_SHARES;
        profile->whole = report->total.weight ? (double)report->total.weight : WHOLE_OF_SHARES;
    }
    return profile;
}

static bool add_row(PerfReport *report, const ReportRow *row, int event)
{
    ImportedProfile *profile = profile_of(report, event);
    if (!profile)
        return false;
    double pct = row->self_pct[event], share = MIN(pct, 100) / 100, samples = row->samples[event];
    if (isnan(samples)) {
        profile->samples_estimated = true;
        samples = share * (double)report->total.samples;
    }
    ShareRow listed = {.command = row->command,
                       .object = row->object,
                       .symbol = row->symbol,
                       .self_pct = pct,
                       .sorted_pct = event == 0 ? MAX(row->sorted_pct, pct) : 100,
                       .cost = {llround(samples), llround(share * profile->whole)}};
    return share_table_add(report->input, &report->tables[event], &listed);
}

static bool is_hierarchy(const PerfReport *report)
{
    char **names = report->columns.names;
    return names && names[0] && strstr(names[g_strv_length(names) - 1], " / ");
}

static bool read_row(PerfReport *report, const char *line)
{
    if (regex_matches(report->difference, line))
        return refuse_difference(report);
    g_autofree char *cells = g_strdup(line);
    ReportRow row;
    const char *lack = perf_report_row(cells, &report->columns, &row);
    if (lack)
        return stream_reject(report->input->stream, line, lack);
    /* Rows descend, so a rise after other text is a listing that was pasted with no title. */
    if (row.sorted_pct > report->last_pct && !report->follows_row && !is_hierarchy(report))
        end_tables(report);
    if (g_str_has_suffix(row.symbol, "=") && !strstr(row.symbol, "operator")) {
        stream_fail(report->input->stream, "the row is broken by the = of quoted-printable mail");
        return stream_hint(report->input->stream, "Give the whole mail, with its header.");
    }
    report->last_pct = row.sorted_pct;
    bool ok = !row.self_is_assumed || weigh_two_shares(report, &row, line);
    for (int i = 0; ok && i < report->columns.events; i++)
        ok = add_row(report, &row, i);
    return ok;
}

/* A group's title reads 'anon group { cycles, instructions }' or 'cycles, instructions'. */
static void read_title(PerfReport *report, char **groups)
{
    end_tables(report);
    int thousands = *groups[2] == 'G' ? 3 : *groups[2] == 'M' ? 2 : *groups[2] == 'K';
    double samples = pasted_decimal(groups[1], NULL) * pow(1000, thousands);
    report->total.samples = samples < 1e18 ? (gint64)samples : 0;
    report->total_is_rounded = thousands > 0;
    char *names = *groups[3] ? groups[3] : groups[4];
    char *brace = strchr(names, '{');
    if (brace)
        names = g_strdelimit(brace + 1, "}", ' ');
    g_strfreev(report->events);
    report->events = *names ? g_strsplit(names, ", ", REPORT_MAX_EVENTS) : NULL;
    report->columns.events = report->events ? (int)g_strv_length(report->events) : 1;
}

static bool read_column_names(PerfReport *report, const char *names)
{
    Stream *stream = report->input->stream;
    end_tables(report);
    g_strfreev(report->columns.names);
    report->columns.names = perf_report_cells(names);
    if (g_str_has_prefix(names, "Baseline"))
        return refuse_difference(report);
    if (strchr(names, ',')) {
        stream_fail(stream, "the columns are separated by commas");
        return stream_hint(stream, "Run perf report without -t.");
    }
    return true;
}

static bool match_count(const GRegex *pattern, const char *line, gint64 *count)
{
    g_auto(GStrv) groups = regex_groups(pattern, line);
    if (groups)
        *count = g_ascii_strtoll(groups[1], NULL, 10);
    return groups;
}

static void read_heading(PerfReport *report, const char *line)
{
    perf_lines_fact(line, report->input->imported->facts);
    g_auto(GStrv) title = regex_groups(report->title, line);
    if (title)
        read_title(report, title);
    if (!has_rows(report))
        match_count(report->event_count, line, &report->total.weight);
    gint64 lost;
    if (match_count(report->lost, line, &lost)) {
        end_tables(report);
        report->lost_samples = lost;
    }
    g_auto(GStrv) columns = regex_groups(report->column_names, line);
    if (columns)
        read_column_names(report, columns[1]);
}

/* A mailer wraps a row before its [.] or after it. A caller's line has one space after its %. */
static bool is_start_of_row(const PerfReport *report, const char *line, const char *level)
{
    if (level)
        return g_str_equal(level + 2, "]");
    bool may_be_row = strstr(line, "%  ") || report->input->stream->line_was_cut;
    return may_be_row && report->follows_row && !is_hierarchy(report);
}

static void read_line(PerfReport *report, const char *line)
{
    const char *level = perf_report_find_level(line);
    bool has_share = regex_matches(report->share, line);
    bool is_row = true;
    if (has_share && is_start_of_row(report, line, level)) {
        g_autofree char *whole = pasted_rejoin(report->input->stream, line);
        read_row(report, whole);
    } else if (level && (has_share || report->follows_row)) {
        read_row(report, line);
    } else {
        is_row = false;
        if (regex_matches(report->call_graph, line))
            report->has_call_graphs = true;
        else
            read_heading(report, line);
    }
    report->follows_row = is_row;
}

static void read_perf_report(ImportInput *input)
{
    g_autoptr(Arena) arena = arena_new();
    PerfReport report = {
        .input = input,
        .title = regex_new(arena, TITLE),
        .event_count = regex_new(arena, "Event count \\(approx\\.\\): (\\d{1,18})\\b"),
        .lost = regex_new(arena, "Total Lost Samples: (\\d{1,18})\\b"),
        .column_names = regex_new(arena, COLUMNS),
        .share = regex_new(arena, SHARE),
        .difference = regex_new(arena, DIFFERENCE),
        .call_graph = regex_new(arena, "^\\s++\\||^\\s++--|^[\\d.,%]++ [^\\s;]++;"),
        .columns.events = 1,
    };
    for (const char *line; (line = pasted_line(input->stream));)
        read_line(&report, line);
    end_tables(&report);
    g_strfreev(report.events);
    g_strfreev(report.columns.names);
    if (input->imported->profiles->len == 0) {
        stream_fail(input->stream, "the perf report ends without any row that has a symbol");
        stream_hint(input->stream, "Make it with: perf report --stdio --sort comm,dso,symbol");
    }
    if (report.has_call_graphs)
        import_warn(input->imported, "The listing's call graphs are not read. For callers, "
                                     "give the perf.data, or the output of perf script.");
}

const ImportFormat import_perf_report = {
    .name = "perf report",
    .kind = FORMAT_PASTED,
    .signature = SHARE ".*\\[[.kguH]\\](\\s|$)|Samples: \\d++[KMG]?\\s++of events? '|" COLUMNS,
    .read = read_perf_report,
};
