/* The figures in what a client printed while we ran it. */
#include "collector/import/formats.h"
#include "collector/import/import.h"
#include "model/util/regex.h"

#include <string.h>

static bool add_runs(Imported *imported, const ImportFormat *format, const char *output)
{
    if (!text_matches(output, format->signature))
        return true;
    g_autofree char *lines = g_strconcat(output, "\n", NULL); /* it was not cut short */
    g_autoptr(Stream) stream = stream_of_text(CHARS(lines), imported->name);
    g_auto(ImportInput) input = import_input_new(stream, imported, NULL);
    format->read(&input);
    return !stream_has_failed(stream);
}

bool client_figures_read(const char *output, ClientFigures *figures)
{
    g_autoptr(Imported) imported = imported_new("output");
    if (!add_runs(imported, &import_pgbench_output, output) ||
        !add_runs(imported, &import_sysbench, output) || imported->runs->len != 1)
        return false;
    const ImportedRun *run = imported->runs->pdata[0];
    if (run->aborted || !(run->transactions > 0 && run->tps > 0))
        return false;
    *figures = (ClientFigures){.transactions = run->transactions,
                               .seconds = run->transactions / run->tps,
                               .tps = run->tps,
                               .latency_ms = run->latency_ms,
                               .rate_limited = run->rate_limited};
    return true;
}
