/* The summaries of sysbench's database tests, from version 0.4 to 1.1, amid other text. */
#include "collector/import/clients/run_list.h"
#include "collector/import/pasted.h"

#include <math.h>
#include <string.h>

#define BANNER "\\bsysbench (\\d\\.\\d[\\w.-]{0,30})(?::  ?multi| \\(using|$)"
#define TRANSACTIONS "(?<!of |failed )\\btransactions:\\s++(\\d[^(%]*+\\([^)%]*per sec)"
#define SECTION "\\b(SQL|OLTP test) statistics:"
#define FAILURE                                                                                    \
    "\\bFATAL: (?:`\\w++' function failed|failed to execute function|Worker threads failed|"       \
    "(?:The e|E)vent queue is full|PQ\\w++\\(\\) failed|Connection to database failed)"
#define TEST_NAME                                                                                  \
    "(?:^|[\\s/]|--test=)(oltp_\\w++|select_random_\\w++|bulk_insert|[\\w-]++(?=\\.lua))"

/* In the order in which they are printed, so an earlier one after a later one begins a run. */
typedef enum {
    SYSBENCH_BANNER,
    SYSBENCH_THREADS,
    SYSBENCH_RATE,
    SYSBENCH_SECTION,
    SYSBENCH_READS,
    SYSBENCH_WRITES,
    SYSBENCH_TRANSACTIONS,
    SYSBENCH_ERRORS,
    SYSBENCH_SECONDS,
    SYSBENCH_EVENTS,
    SYSBENCH_BUSY_SECONDS,
    SYSBENCH_MEAN_MS,
    SYSBENCH_BUSY_MS,
    SYSBENCH_FIELDS,
} SysbenchField;

/* The group of each is its value. */
static const char *const field_patterns[SYSBENCH_FIELDS] = {
    [SYSBENCH_BANNER] = BANNER,
    [SYSBENCH_THREADS] = "\\bNumber of threads:\\s++(\\d++)$",
    [SYSBENCH_RATE] = "\\bTarget transaction rate:\\s++(\\d++)",
    [SYSBENCH_SECTION] = SECTION,
    [SYSBENCH_READS] = "\\bread:\\s++(\\d++)$",
    [SYSBENCH_WRITES] = "\\bwrite:\\s++(\\d++)$",
    [SYSBENCH_TRANSACTIONS] = TRANSACTIONS,
    [SYSBENCH_ERRORS] = "\\b(?:ignored errors|deadlocks):\\s++(\\d++)\\s++\\(",
    [SYSBENCH_SECONDS] = "\\b(?:total time|time elapsed):\\s++(\\d++[.,]\\d++)s$",
    [SYSBENCH_EVENTS] = "\\btotal number of events:\\s++(\\d++)$",
    [SYSBENCH_BUSY_SECONDS] = "\\btotal time taken by event execution:\\s++(\\d++[.,]\\d++)s?$",
    [SYSBENCH_MEAN_MS] = "\\bavg:\\s++(\\d++[.,]\\d\\d)(?:ms)?$",
    [SYSBENCH_BUSY_MS] = "\\bsum:\\s++(\\d++[.,]\\d\\d)$",
};

typedef struct {
    ImportInput *input;
    RunList runs;
    const GRegex *fields[SYSBENCH_FIELDS], *figures, *failure, *test_name;
    char *test;      /* as the last command line named it */
    bool in_command; /* the last line was of one, and ended in a backslash */

    /* The run being read. */
    ImportedRun run;
    double values[SYSBENCH_FIELDS];
    int next_field; /* one more than the last that was read */
    int quote_depth;
} Sysbench;

static void begin_run(Sysbench *sysbench)
{
    sysbench->run = imported_unknown_run();
    sysbench->run.program = CLIENT_SYSBENCH;
    sysbench->next_field = 0;
    for (int i = 0; i < SYSBENCH_FIELDS; i++)
        sysbench->values[i] = NAN;
}

/* The summary does not name its test. Only a reader's count of queries is the same in each run. */
static const char *kind_of_test(Arena *arena, const double *values)
{
    double reads = values[SYSBENCH_READS] / values[SYSBENCH_TRANSACTIONS];
    if (!isfinite(reads) || isnan(values[SYSBENCH_WRITES]))
        return NULL;
    if (values[SYSBENCH_WRITES] > 0)
        return reads > 0 ? "reads and writes" : "writes only";
    return arena_printf(arena, "%.0f %s a transaction", reads,
                        round(reads) == 1 ? "read" : "reads");
}

/* The rate and the mean have two decimals, so the totals that they came from are more exact. */
static void complete_run(ImportedRun *run, const double *values)
{
    run->clients = values[SYSBENCH_THREADS];
    run->rate_limited = values[SYSBENCH_RATE] > 0;
    run->transactions = values[SYSBENCH_TRANSACTIONS];
    run->retried = values[SYSBENCH_ERRORS];
    double exact = run->transactions / values[SYSBENCH_SECONDS];
    if (run->tps < 100 && fabs(exact - run->tps) <= 0.005)
        run->tps = exact;
    run->seconds = run->tps > 0 ? run->transactions / run->tps : NAN;
    double busy_ms = fmax(values[SYSBENCH_BUSY_MS], 1e3 * values[SYSBENCH_BUSY_SECONDS]);
    double mean_ms = busy_ms / values[SYSBENCH_EVENTS];
    mean_ms = isfinite(mean_ms) ? mean_ms : values[SYSBENCH_MEAN_MS];
    run->latency_ms = mean_ms > 0 ? mean_ms : NAN;
    if (!run->aborted && !(run->transactions > 0 && run->tps > 0))
        run->aborted = isnan(run->tps) ? "it has no summary" : "no transaction succeeded";
}

/* `prepare` and the tests of CPU, memory and files print no transactions, and are no runs. */
static void end_run(Sysbench *sysbench)
{
    ImportedRun *run = &sysbench->run;
    if (!isnan(run->tps) || run->aborted) {
        complete_run(run, sysbench->values);
        run->script = kind_of_test(sysbench->input->imported->arena, sysbench->values);
        run_list_add(&sysbench->runs, run, sysbench->quote_depth);
    }
    begin_run(sysbench);
}

static void reach(Sysbench *sysbench, SysbenchField field)
{
    if ((int)field < sysbench->next_field)
        end_run(sysbench);
    if (sysbench->run.line == 0) {
        sysbench->run.line = sysbench->input->stream->line;
        run_list_label(&sysbench->runs, &sysbench->run, sysbench->test ? sysbench->test : "");
    }
    sysbench->next_field = (int)field + 1;
}

static void read_transactions(Sysbench *sysbench, const char *line, const char *value)
{
    g_auto(GStrv) figures = regex_groups(sysbench->figures, value);
    if (!figures) {
        stream_reject(sysbench->input->stream, line, "a count and a rate, as sysbench prints them");
        return;
    }
    sysbench->values[SYSBENCH_TRANSACTIONS] = pasted_decimal(figures[1], NULL);
    sysbench->run.tps = pasted_decimal(figures[2], NULL);
    sysbench->quote_depth = sysbench->input->stream->quote_depth;
}

static void read_field(Sysbench *sysbench, const char *line)
{
    for (SysbenchField field = 0; field < SYSBENCH_FIELDS; field++) {
        g_auto(GStrv) groups = regex_groups(sysbench->fields[field], line);
        if (!groups)
            continue;
        reach(sysbench, field);
        if (field == SYSBENCH_BANNER)
            sysbench->run.version = arena_string(sysbench->input->imported->arena, groups[1]);
        else if (field == SYSBENCH_TRANSACTIONS)
            read_transactions(sysbench, line, groups[1]);
        else
            sysbench->values[field] = pasted_decimal(groups[1], NULL);
    }
}

static void read_command(Sysbench *sysbench, const char *line)
{
    if (!sysbench->in_command && !strstr(line, "sysbench "))
        return;
    sysbench->in_command = g_str_has_suffix(line, "\\");
    g_auto(GStrv) name = regex_groups(sysbench->test_name, line);
    if (name) {
        g_free(sysbench->test);
        sysbench->test = g_strdup(name[1]);
    }
}

static void read_failure(Sysbench *sysbench)
{
    if (sysbench->next_field == 0 || sysbench->next_field > SYSBENCH_SECTION)
        reach(sysbench, SYSBENCH_RATE);
    sysbench->run.aborted = "sysbench says that a thread failed";
}

static void read_sysbench(ImportInput *input)
{
    g_autoptr(Arena) arena = arena_new();
    Sysbench sysbench = {
        .input = input,
        .runs = run_list_begin(arena, input),
        .figures = regex_new(arena, "^(\\d{1,17})\\s*+\\(\\s*+(\\d{1,12}[.,]\\d\\d) per sec"),
        .failure = regex_new(arena, FAILURE),
        .test_name = regex_new(arena, TEST_NAME),
    };
    for (int i = 0; i < SYSBENCH_FIELDS; i++)
        sysbench.fields[i] = regex_new(arena, field_patterns[i]);
    begin_run(&sysbench);
    for (char *line; (line = pasted_line(input->stream));) {
        pasted_remove_stars(line);
        if (regex_matches(sysbench.failure, line)) {
            read_failure(&sysbench);
        } else {
            read_command(&sysbench, line);
            read_field(&sysbench, line);
        }
    }
    if (sysbench.next_field > SYSBENCH_SECTION && sysbench.next_field <= SYSBENCH_TRANSACTIONS)
        stream_fail(input->stream, "the file is cut short: sysbench's summary has no transactions");
    end_run(&sysbench);
    run_list_end(&sysbench.runs);
    g_free(sysbench.test);
}

const ImportFormat import_sysbench = {
    .name = "sysbench output",
    .kind = FORMAT_PASTED,
    .signature = TRANSACTIONS "|" SECTION "|" FAILURE,
    .read = read_sysbench,
};
