/* Shows what a stored Spec would build and run, before resume does so. */
#include "cli/commands/commands.h"

#include "cli/console.h"
#include "model/slurm_options.h"
#include "model/step.h"
#include "model/util/encoding.h"
#include "store/spec_difference.h"

static void show_words(const char *what, const GPtrArray *words)
{
    foreach_ptr (const char, word, words)
        console_say("    %s %s", what, word);
}

static void show_dict(const char *what, const Dict *pairs)
{
    for (guint i = 0; i < pairs->count; i++)
        console_say("    %s %s=%s", what, pairs->items[i].name, pairs->items[i].value);
}

static void show_text(const char *what, const char *text)
{
    if (text)
        console_say("    %s %s", what, text);
}

/* Any patch or SQL can run programs. The lines that plainly do are shown. */
static void show_file(const char *what, const Blob *file)
{
    console_say("    %s %s (%zu bytes)", what, file->name, file->size);
    g_autoptr(Arena) arena = arena_new();
    const char *text = text_decode(arena, file->data, &(size_t){file->size}, NULL);
    g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", -1);
    for (char **line = lines; *line; line++)
        if (g_regex_match_simple("\\\\(set)?shell|\\\\!|\\b(from|to)\\s+program\\b", *line,
                                 G_REGEX_CASELESS | G_REGEX_RAW, 0))
            console_say("      %s", *line);
}

static void show_scripts(const char *what, const GPtrArray *scripts)
{
    foreach_ptr (const ScriptSpec, script, scripts) {
        if (script->file)
            show_file(what, script->file);
        else
            show_text(what, script->builtin);
    }
}

static void show_step(const Step *step)
{
    show_text("step", step->name);
    if (step->setup)
        show_file("  SQL", &(Blob){"setup", step->setup, strlen(step->setup)});
    show_scripts("  script", step->scripts);
    show_text("  shell command", step->command);
}

static void show_workload(const Workload *workload)
{
    foreach_ptr (const InitFile, file, workload->data.init) {
        if (file->content)
            show_file("SQL", file->content);
        else
            show_text("SQL", file->path);
    }
    show_text("shell command", workload->data.command);
    show_scripts("script", workload->scripts);
    foreach_ptr (const Step, step, workload->steps)
        show_step(step);
    show_scripts("background script", workload->background);
    show_dict("variable", workload->variables);
    show_text("shell command", workload->command);
    show_text("from", workload->directory);
}

static void show_replica(const Replica *replica)
{
    if (replica->kind == REPLICA_NONE)
        return;
    show_text("replica", replica_kind_names[replica->kind]);
    if (replica->source) {
        show_text("replica's source", replica->source->path);
        show_text("replica's commit", replica->source->commit);
    }
    foreach_ptr (const Blob, patch, replica->patches)
        show_file("replica's patch", patch);
    show_dict("replica's setting", replica->settings);
    show_dict("subscription", replica->subscription);
    show_scripts("replica's script", replica->reads);
}

/* A history has thousands of like cells, among which an odd one must stand out. */
static guint count_like_commits(const Spec *spec, guint first)
{
    guint end = first + 1;
    while (spec->history && end < spec->cells->len &&
           cells_differ_only_in_commit(spec->cells->pdata[first], spec->cells->pdata[end]))
        end++;
    return end - first - 1;
}

static void show_cells(const Spec *spec)
{
    console_say("This builds and runs the following, which can do anything that you can:");
    for (guint i = 0; i < spec->cells->len; i++) {
        const Cell *cell = spec->cells->pdata[i];
        console_say("  %s", cell->label);
        show_text(source_kind_names[cell->build.source.kind], cell->build.source.path);
        show_text("commit", cell->build.source.commit);
        foreach_ptr (const Blob, patch, cell->build.patches)
            show_file("patch", patch);
        show_words("compiler flag", cell->build.cflags);
        show_text("build system", cell->build.system);
        show_words("configure", cell->build.configure);
        show_words("extension", cell->build.extensions);
        show_words("initdb", cell->initdb);
        show_dict("setting", cell->settings);
        show_dict("environment", cell->environment);
        show_text("data in", cell->data_dir);
        show_text("WAL in", cell->wal_dir);
        show_workload(&cell->workload);
        show_text("transport",
                  cell->transport == TRANSPORT_UNIX ? NULL : transport_names[cell->transport]);
        show_replica(&cell->replica);
        guint others = count_like_commits(spec, i);
        if (others > 0)
            console_say("  and the same for up to %u more of that repository's commits", others);
        i += others;
    }
}

static void show_slurm_options(const SlurmOptions *slurm)
{
    console_say("It submits exclusive jobs to Slurm to do so, %d at a time.", slurm->max_jobs);
    show_text("partition", slurm->partition);
    show_text("account", slurm->account);
    show_text("time limit", slurm->time_limit);
}

bool resume_confirm(const Spec *spec, GError **error)
{
    show_cells(spec);
    if (spec->slurm)
        show_slurm_options(spec->slurm);
    if (console_confirm("Go on?"))
        return true;
    fail(error, "nothing was run");
    return with_hint(error, "Answer y, or add --yes.");
}
