#include "analyzer/diff/diff.h"
#include "cli/commands/commands.h"
#include "cli/console.h"
#include "cli/inputs.h"
#include "collector/import/import.h"
#include "spec/options/method.h"
#include "store/store.h"
#include "studies/table.h"

static const Option diff_options[] = {
    {"vs", 0, NULL, "The files before it are BASE, and those after it NEW"},
    {"pool", 0, NULL, "Each side's files are of one machine: count all their like runs together"},
    {"margin", 0, "PCT", "Changes within it count as the same (default: 1)"},
    {0},
};

static guint count_base_words(const Arguments *arguments)
{
    const GivenOption *vs = option_last(arguments, "vs");
    return vs ? vs->words_before : 0;
}

static bool check_words(const Arguments *arguments, GError **error)
{
    const GPtrArray *words = arguments->words;
    guint split = count_base_words(arguments);
    if (option_uses(arguments, "vs")->len != 1 || split == 0 || split == words->len) {
        fail_usage(error, "diff takes files on both sides of one --vs");
        return with_hint(error, "For example: tpsdiff diff before-*.txt --vs after-*.txt");
    }
    foreach_ptr (const char, path, words) {
        for (guint j = 0; j < foreach_index(path); j++) {
            if (g_str_equal(path, "-") && g_str_equal(words->pdata[j], "-"))
                return fail_usage(error, "standard input can be read only once");
            if ((foreach_index(path) < split) == (j < split) &&
                inputs_are_one(path, words->pdata[j]))
                return fail_usage(
                    error, "%s is given twice on one side, and is no repeat of itself", path);
        }
    }
    return true;
}

static bool read_file(Arena *arena, Symbols *symbols, const char *path, GPtrArray *imports,
                      DiffFile *file, GError **error)
{
    file->name = path;
    if (input_is_result(path)) {
        Spec *spec = NULL;
        if (!store_read(path, all_studies, &spec, &file->observations, error))
            return false;
        file->spec = arena_keep(arena, spec, (GDestroyNotify)spec_free);
        arena_keep(arena, file->observations, (GDestroyNotify)observations_free);
        return true;
    }
    Imported *imported = import_file(path, symbols, error);
    if (!imported)
        return false;
    g_ptr_array_add(imports, imported);
    file->imported = imported;
    file->name = imported->name;
    return true;
}

static GPtrArray *read_side(Arena *arena, Symbols *symbols, char **paths, guint count,
                            GError **error)
{
    GPtrArray *files = arena_list(arena);
    GPtrArray *imports = arena_list(arena);
    g_ptr_array_set_free_func(imports, (GDestroyNotify)imported_free);
    for (guint i = 0; i < count; i++) {
        DiffFile *file = arena_make(arena, DiffFile);
        if (!read_file(arena, symbols, paths[i], imports, file, error))
            return NULL;
        g_ptr_array_add(files, file);
    }
    import_join_thread_logs(imports);
    for (guint i = files->len; i-- > 0;) {
        const DiffFile *file = files->pdata[i];
        if (!file->spec && !g_ptr_array_find(imports, file->imported, NULL))
            g_ptr_array_remove_index(files, i);
    }
    return files;
}

static bool diff(const Arguments *arguments, GError **error)
{
    Outputs outputs;
    DiffRequest request = {.study = &study_compare,
                           .command_line = arguments->command_line,
                           .pool = option_given(arguments, "pool"),
                           .allow_different_work = option_given(arguments, "allow-different-work"),
                           .margin_pct = DEFAULT_MARGIN_PCT};
    if (!outputs_read(arguments, &outputs, error) || !check_words(arguments, error) ||
        !inputs_spared(arguments->words, &outputs, error) ||
        !option_number(arguments, "margin", 0, 100, &request.margin_pct, error))
        return false;

    g_autoptr(Symbols) symbols = symbols_new();
    g_autoptr(Arena) arena = arena_new();
    guint bounds[] = {0, count_base_words(arguments), arguments->words->len};
    for (Side side = BASE; side < SIDES; side++) {
        request.files[side] =
            read_side(arena, symbols, (char **)arguments->words->pdata + bounds[side],
                      bounds[side + 1] - bounds[side], error);
        if (!request.files[side])
            return false;
    }
    g_autoptr(Findings) findings = diff_analyze(&request, error);
    if (!findings)
        return false;
    /* These formats have no room for warnings, such as that their figures are only shares. */
    bool bare = outputs.format == FORMAT_FOLDED || outputs.format == FORMAT_PPROF;
    if (bare)
        foreach_ptr (const char, warning, findings->warnings)
            console_say("warning: %s", warning);
    return outputs_write(&outputs, findings, error);
}

const Subcommand diff_command = {
    .name = "diff",
    .usage = "FILE... --vs FILE...",
    .summary = "Compare recordings, results, or other tools' files.",
    .examples =
        "It reads pgbench's output and logs, sysbench's output, psql's times, Markdown tables of "
        "tps, perf script, perf.data, perf report, opreport, folded "
        "stacks and pprof, gzipped or in a saved mail. `-' is standard input. Runs are the "
        "repeats, so give "
        "each side three or more. A profile with its pgbench output beside it gives costs per "
        "transaction.\n\n"
        "Examples:\n"
        "  tpsdiff diff master.txt --vs patched.txt\n"
        "  tpsdiff diff old-?.tpsdiff --vs new-?.tpsdiff --html page.html\n"
        "  tpsdiff diff old-?.perf old-?.txt --vs new-?.perf new-?.txt",
    .options = (const Option *const[]){diff_options, verdict_options, output_options, NULL},
    .run = diff,
};
