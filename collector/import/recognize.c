/* Tells a file's format by its first megabyte. */
#include "collector/import/formats.h"
#include "collector/import/pasted.h"

#include <string.h>

#define FORMATS_READ                                                                               \
    "tpsdiff reads its own results, pgbench's output and logs, sysbench's output, psql's times, "  \
    "Markdown tables of tps, perf.data, perf script, perf report --stdio, opreport, folded "       \
    "stacks and pprof."
#define LABELLED_NUMBER "^\\s*+[A-Za-z][^;]{0,60}?[\\s:=,]\\d[\\d.,]*+(?: ?(?i:tps))?$"

enum { BYTES_THAT_TELL_BINARY = 256, MOST_STRAY_BYTES = 2, LINES_THAT_TELL_ALL = 200 };

/* The most distinctive first. */
static const ImportFormat *const text_formats[] = {
    &import_result_table, &import_pgbench_output, &import_sysbench,
    &import_perf_report,  &import_opreport,       &import_psql_timing,
    &import_pgbench_log,  &import_perf_script,    &import_folded,
};
enum { TEXT_FORMATS = G_N_ELEMENTS(text_formats) };

static const struct {
    const char *magic;
    const char *what;
    const char *hint;
} refused[] = {
    {"SQLite format 3", "a result file", "A result is read from a path, and not compressed."},
    {"\x28\xb5\x2f\xfd", "compressed with zstd",
     "Pipe it through zstdcat, and give - as the file."},
    {"\3757zXZ", "compressed with xz", "Pipe it through xzcat, and give - as the file."},
    {"BZh91AY", "compressed with bzip2", "Pipe it through bzcat, and give - as the file."},
    {"PK\3\4", "a zip archive", "Unpack it first."},
    {"\177ELF", "a program", FORMATS_READ},
};

static bool is_binary(Chars head)
{
    int controls = 0;
    for (size_t i = 0; i < MIN(head.length, BYTES_THAT_TELL_BINARY); i++)
        controls += (guchar)head.text[i] <= '\b';
    return controls > MOST_STRAY_BYTES;
}

/* pprof has no magic number, but begins with the tag of one of its fields. */
static bool may_be_pprof(Chars head)
{
    static const char tags[] = "\x0a\x12\x1a\x22\x2a\x32\x38\x40\x48\x50\x5a\x60\x68\x6a\x70";
    return memchr(tags, *head.text, sizeof tags - 1) && is_binary(head);
}

typedef struct {
    int lines; /* not counting filler */
    int matched[TEXT_FORMATS];
    int pasted; /* lines that match any FORMAT_PASTED */
    bool has_encoded_mail;
} SignatureCounts;

static SignatureCounts count_signatures(Stream *preview)
{
    g_autoptr(Arena) arena = arena_new();
    const GRegex *signatures[TEXT_FORMATS];
    for (int i = 0; i < TEXT_FORMATS; i++)
        signatures[i] = regex_new(arena, text_formats[i]->signature);

    const GRegex *encoded =
        regex_new(arena, "^\\s*+Content-Transfer-Encoding: (quoted-printable|base64)");
    SignatureCounts counts = {0};
    int filling = 0;
    for (const char *line; filling < LINES_THAT_TELL_ALL && (line = pasted_line(preview));) {
        counts.lines += !pasted_is_filler(line);
        counts.has_encoded_mail |= regex_matches(encoded, line);
        int i = 0;
        while (i < TEXT_FORMATS && !(*line && regex_matches(signatures[i], line)))
            i++;
        if (i == TEXT_FORMATS)
            continue;
        counts.matched[i]++;
        counts.pasted += text_formats[i]->kind == FORMAT_PASTED;
        filling += counts.pasted == 0 && text_formats[i]->kind == FORMAT_LINES;
    }
    return counts;
}

static const ImportFormat *choose_pasted(const SignatureCounts *counts, Imported *imported)
{
    /* A single line may be a figure that is mentioned in passing. */
    const ImportFormat *chosen = NULL;
    for (int needed = 2; !chosen; needed--)
        for (int i = 0; i < TEXT_FORMATS && !chosen; i++)
            if (text_formats[i]->kind == FORMAT_PASTED && counts->matched[i] >= needed)
                chosen = text_formats[i];
    /* A table beside a client's own output only sums that up. */
    for (int i = 1; i < TEXT_FORMATS && chosen == &import_result_table; i++)
        if ((text_formats[i] == &import_pgbench_output || text_formats[i] == &import_sysbench) &&
            counts->matched[i] > 1)
            chosen = text_formats[i];
    for (int i = 0; i < TEXT_FORMATS; i++)
        if (text_formats[i] != chosen && text_formats[i]->kind != FORMAT_GENERIC &&
            counts->matched[i] > 1)
            import_warn(imported, "Only the %s was read. Put the %s in a file of its own.",
                        chosen->name, text_formats[i]->name);
    return chosen;
}

static const ImportFormat *choose_text(Stream *stream, Imported *imported)
{
    g_autoptr(Stream) preview = stream_preview(stream);
    SignatureCounts counts = count_signatures(preview);
    /* If a line is not text, or is too long, that is the thing to say. */
    while (stream_has_failed(preview) && stream_line(stream, NULL))
        continue;
    if (counts.has_encoded_mail)
        import_warn(imported, "An encoded mail amid its text was not decoded, so figures may be "
                              "missing. Give the mail as it was saved.");
    if (counts.pasted > 0)
        return choose_pasted(&counts, imported);
    int best = 0;
    for (int i = 1; i < TEXT_FORMATS; i++)
        if (counts.matched[i] > counts.matched[best])
            best = i;
    int needed = text_formats[best]->kind == FORMAT_GENERIC ? (counts.lines + 1) / 2 : 0;
    return counts.matched[best] >= MAX(needed, 1) ? text_formats[best] : NULL;
}

void import_refuse_labelled_numbers(Stream *stream)
{
    stream->line = 0;
    stream_fail(stream, "its lines of a name and a number may be the tps of runs, or stacks of one "
                        "frame each");
    stream_hint(stream, "Write runs as \"NAME: tps = NUMBER\", or give stacks a root with: "
                        "sed 's/^/all;/'");
}

/* Figures that do not say what they are get a message of their own. */
static void refuse_unknown(Stream *stream, Stream *preview)
{
    g_autoptr(Arena) arena = arena_new();
    const GRegex *rule = regex_new(arena, TABLE_RULE), *number = regex_new(arena, LABELLED_NUMBER);
    int lines = 0, numbers = 0;
    bool has_table = false;
    for (const char *line; (line = pasted_line(preview));) {
        lines += !pasted_is_filler(line);
        numbers += regex_matches(number, line);
        has_table |= regex_matches(rule, line);
    }
    if (has_table) {
        stream->line = 0;
        stream_fail(stream, "its table does not say which figures are tps");
        stream_hint(stream, "Put the word tps in the header of each such column, and a | at both "
                            "ends of each row.");
    } else if (numbers > 1 && 2 * numbers >= lines) {
        import_refuse_labelled_numbers(stream);
    } else {
        stream_fail(stream, "it is in no format that tpsdiff knows");
        stream_hint(stream, FORMATS_READ);
    }
}

const ImportFormat *import_recognize(Stream *stream, Imported *imported)
{
    Chars head = stream_head(stream);
    if (head.length == 0 || stream_has_failed(stream)) {
        stream_fail(stream, "it is empty");
        return NULL;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(refused); i++) {
        if (g_str_has_prefix(head.text, refused[i].magic)) {
            stream_fail(stream, "it is %s", refused[i].what);
            stream_hint(stream, refused[i].hint);
            return NULL;
        }
    }
    if (g_str_has_prefix(head.text, "PERFILE2"))
        return &import_perf_data;
    const ImportFormat *format = may_be_pprof(head) ? &import_pprof : choose_text(stream, imported);
    if (format)
        return format;
    g_autoptr(Stream) preview = stream_preview(stream);
    /* Read from the real stream, to report a line that is longer than the whole preview. */
    stream_line(stream, NULL);
    refuse_unknown(stream, preview);
    return NULL;
}
