#include "collector/import/pgbench/pgbench_summary.h"

#include "collector/import/pasted.h"

#include <math.h>
#include <string.h>

enum { LONGEST_NAME = 400, LONGEST_SCRIPTS = 16 << 10 };

typedef enum { VALUE_TEXT, VALUE_COUNT, VALUE_DECIMAL } ValueKind;

#define AT(member) offsetof(PgbenchSummary, member)

static const struct {
    const char *label;
    ValueKind kind;
    size_t offset; /* where the number goes in a PgbenchSummary */
} fields[FIELD_COUNT] = {
    [FIELD_TYPE] = {"transaction type ?:", VALUE_TEXT, 0},
    [FIELD_SCALE] = {"scaling factor ?:", VALUE_COUNT, AT(run.scale)},
    [FIELD_PARTITIONS] = {"\\bpartitions ?:", VALUE_COUNT, AT(partitions)},
    [FIELD_MODE] = {"query mode ?:", VALUE_TEXT, 0},
    [FIELD_CLIENTS] = {"number of clients ?:", VALUE_COUNT, AT(run.clients)},
    [FIELD_THREADS] = {"number of threads ?:", VALUE_COUNT, AT(run.threads)},
    [FIELD_DURATION] = {"\\bduration ?:(?! [\\d.]++ ms)", VALUE_COUNT, AT(run.seconds)},
    [FIELD_PROCESSED] = {"number of (?:transactions actually processed|processed transactions) ?:",
                         VALUE_COUNT, AT(run.transactions)},
    [FIELD_FAILED] = {"number of failed transactions ?:", VALUE_COUNT, AT(run.failed)},
    [FIELD_RETRIED] = {"number of transactions retried ?:", VALUE_COUNT, AT(run.retried)},
    [FIELD_SKIPPED] = {"number of transactions skipped ?:", VALUE_COUNT, AT(run.skipped)},
    [FIELD_LATE] = {"number of transactions above the", VALUE_DECIMAL, AT(run.latency_limit_ms)},
    [FIELD_LATENCY] = {"latency average ?[=:]", VALUE_DECIMAL, AT(run.latency_ms)},
    [FIELD_STDDEV] = {"latency stddev ?[=:]", VALUE_DECIMAL, AT(run.latency_stddev_ms)},
    [FIELD_LAG] = {"rate limit schedule lag ?:", VALUE_TEXT, 0},
    [FIELD_TPS_INCLUDING] = {"\\btps ?=(?=[^(]{0,40}\\(including(?! reconn))", VALUE_DECIMAL,
                             AT(run.tps)},
    [FIELD_TPS] =
        {"(?<!total, |\\()\\btps ?=(?=[^(]{0,40}\\((?:incl|excl|with)| ?[\\d.,]++ ?(?:\\(|$))",
         VALUE_DECIMAL, AT(run.tps)},
    [FIELD_SCRIPT] = {"SQL script \\d++(?:, weight \\d++)?:", VALUE_TEXT, 0},
    [FIELD_WEIGHT] = {"- weight ?[:=]", VALUE_TEXT, 0},
};

void summary_init(PgbenchSummary *summary)
{
    *summary = (PgbenchSummary){.run = imported_unknown_run(), .expected = NAN, .partitions = NAN};
    summary->scripts = g_string_new(NULL);
}

void summary_clear(PgbenchSummary *summary)
{
    g_string_free(summary->scripts, TRUE);
}

char *summary_pattern(void)
{
    GString *pattern = g_string_new("(?i)");
    for (int i = 0; i < FIELD_COUNT; i++)
        g_string_append_printf(pattern, "%s(%s)", i > 0 ? "|" : "", fields[i].label);
    return g_string_free(pattern, FALSE);
}

/* A writer may have grouped the digits: 1,234,567. */
static double parse_count(const char *text, const char **end)
{
    double count = g_ascii_isdigit(*text) ? 0 : NAN;
    for (;; text++) {
        if (g_ascii_isdigit(*text))
            count = 10 * count + g_ascii_digit_value(*text);
        else if (*text != ',' || strspn(text + 1, G_CSET_DIGITS) != 3)
            break;
    }
    *end = text;
    return count < 1e18 ? count : NAN;
}

/* pgbench prints a tps with six decimals, so 12,345 may be either of two numbers. */
static bool is_ambiguous_tps(const char *value)
{
    const char *comma = value + strspn(value, G_CSET_DIGITS);
    return *comma == ',' && comma - value <= 3 && strspn(comma + 1, G_CSET_DIGITS) == 3;
}

static bool is_undefined(const char *value)
{
    value += *value == '-';
    return g_ascii_strncasecmp(value, "nan", 3) == 0 || g_ascii_strncasecmp(value, "inf", 3) == 0;
}

bool summary_accepts(SummaryField field, const char *value)
{
    if (fields[field].kind == VALUE_TEXT)
        return *value;
    if (is_undefined(value))
        return fields[field].kind == VALUE_DECIMAL;
    if ((field == FIELD_TPS || field == FIELD_TPS_INCLUDING) && is_ambiguous_tps(value))
        return false;
    const char *end;
    double number =
        fields[field].kind == VALUE_COUNT ? parse_count(value, &end) : pasted_decimal(value, &end);
    bool growth_persists = *end && strchr("., ", *end) && g_ascii_isdigit(end[1]);
    bool has_unit = *end == 's' || g_str_has_prefix(end, "ms");
    return !isnan(number) && !growth_persists && (!g_ascii_isalpha(*end) || has_unit);
}

static char *script_name(const char *printed)
{
    static const DictEntry builtins[] = {{"tpc-b (sort of)", "tpcb-like"},
                                         {"simple update", "simple-update"},
                                         {"update only ", "simple-update"},
                                         {"select only", "select-only"}};
    g_autofree char *lower = g_ascii_strdown(printed, -1);
    for (size_t i = 0; i < G_N_ELEMENTS(builtins); i++)
        if (g_str_has_prefix(lower, builtins[i].name) ||
            (strstr(lower, "builtin:") && strstr(lower, builtins[i].name)))
            return g_strdup(builtins[i].value);
    return g_strndup(printed + (g_str_has_prefix(printed, "./") ? 2 : 0), LONGEST_NAME);
}

static void set_text(PgbenchSummary *summary, Arena *arena, SummaryField field, const char *value)
{
    g_autofree char *name = script_name(value);
    GString *scripts = summary->scripts;
    const char *end;
    if (field == FIELD_TYPE)
        summary->run.script = arena_string(arena, name);
    else if (field == FIELD_MODE)
        summary->run.query_mode = arena_string(arena, name);
    else if (field == FIELD_LAG)
        summary->run.rate_limited = true;
    else if (field == FIELD_SCRIPT && scripts->len < LONGEST_SCRIPTS)
        g_string_append_printf(scripts, "%s%s", scripts->len ? " + " : "", name);
    else if (field == FIELD_WEIGHT && scripts->len > 0 && scripts->len < LONGEST_SCRIPTS)
        g_string_append_printf(scripts, "@%.0f", parse_count(value, &end));
}

void summary_set(PgbenchSummary *summary, Arena *arena, SummaryField field, const char *value)
{
    summary->seen |= 1U << field;
    if (fields[field].kind == VALUE_TEXT) {
        set_text(summary, arena, field, value);
        return;
    }
    const char *end;
    double *number = G_STRUCT_MEMBER_P(summary, fields[field].offset);
    *number =
        fields[field].kind == VALUE_COUNT ? parse_count(value, &end) : pasted_decimal(value, &end);
    if (field == FIELD_PROCESSED && *end == '/')
        summary->expected = parse_count(end + 1, &end);
    if (field == FIELD_LATE && strstr(end, "limit: "))
        summary->run.late = parse_count(strstr(end, "limit: ") + strlen("limit: "), &end);
    if (field == FIELD_TPS)
        summary->run.reconnects = strstr(end, "reconn");
}

static double or_zero(double number)
{
    return isnan(number) ? 0 : number;
}

void summary_complete(PgbenchSummary *summary, Arena *arena)
{
    ImportedRun *run = &summary->run;
    if (g_strcmp0(run->script, "multiple scripts") == 0 && summary->scripts->len > 0)
        run->script = arena_string(arena, summary->scripts->str);
    if (run->script && summary->partitions > 0)
        run->script = arena_printf(arena, "%s, %.0f partitions", run->script, summary->partitions);
    /* Version 9.4 prints 0 under -t, where it has not measured. */
    if (run->latency_ms == 0)
        run->latency_ms = NAN;
    if (isnan(run->seconds) && run->tps > 0)
        run->seconds = run->transactions / run->tps;

    /* Before version 14 the summary of an aborted run has no other sign of it. */
    double ended = run->transactions + or_zero(run->failed) + or_zero(run->skipped);
    if (!run->aborted && ended < summary->expected)
        run->aborted = arena_printf(arena, "only %.0f of its %.0f transactions were run", ended,
                                    summary->expected);
    if (!run->aborted && (run->transactions == 0 || run->tps == 0))
        run->aborted = "no transaction succeeded";
}
