#include "model/secrets/rewriter.h"

#include "model/step.h"
#include "model/util/encoding.h"

#include <string.h>

Rewriter rewriter_new(Arena *arena, RewriteFunction *rewrite, const void *context)
{
    return (Rewriter){arena, rewrite, context, arena_table(arena, NULL, NULL, NULL)};
}

/* Returns `text` itself if nothing changes. */
const char *rewrite_text(Rewriter *rewriter, const char *name, const char *text)
{
    const char *result = text && !name ? g_hash_table_lookup(rewriter->done, text) : NULL;
    if (result || !text)
        return result;
    g_autofree char *rewritten = rewriter->rewrite(rewriter, name, text);
    result = g_str_equal(rewritten, text) ? text : arena_string(rewriter->arena, rewritten);
    if (!name)
        g_hash_table_insert(rewriter->done, (void *)text, (void *)result);
    return result;
}

GPtrArray *rewrite_texts(Rewriter *rewriter, const char *name, const GPtrArray *texts)
{
    GPtrArray *copy = arena_list(rewriter->arena);
    foreach_ptr (const char, text, texts)
        g_ptr_array_add(copy, (void *)rewrite_text(rewriter, name, text));
    return copy;
}

Dict *rewrite_dict(Rewriter *rewriter, const Dict *pairs)
{
    Dict *copy = dict_new(rewriter->arena);
    for (guint i = 0; i < pairs->count; i++) {
        DictEntry pair = pairs->items[i];
        dict_set(copy, pair.name, rewrite_text(rewriter, pair.name, pair.value));
    }
    return copy;
}

/* The patterns would stop at UTF-16's first NUL. If they change such a file, it becomes UTF-8. */
static const Blob *rewrite_blob(Rewriter *rewriter, const Blob *blob)
{
    if (!blob)
        return NULL;
    size_t size = blob->size;
    const char *before = strlen(blob->data) < size
                             ? text_decode(rewriter->arena, blob->data, &size, NULL)
                             : blob->data;
    const char *after = rewrite_text(rewriter, NULL, before);
    if (after == before)
        return blob;
    size_t length = strlen(before);
    g_autoptr(GString) data = g_string_new(after);
    g_string_append_len(data, before + length, (gssize)(size - length));
    return blob_new(rewriter->arena, blob->name, data->str, data->len);
}

static GPtrArray *rewrite_scripts(Rewriter *rewriter, const GPtrArray *scripts)
{
    GPtrArray *copy = arena_list(rewriter->arena);
    foreach_ptr (const ScriptSpec, original, scripts) {
        ScriptSpec *script = arena_make(rewriter->arena, ScriptSpec);
        *script = *original;
        script->file = rewrite_blob(rewriter, script->file);
        g_ptr_array_add(copy, script);
    }
    return copy;
}

static GPtrArray *rewrite_steps(Rewriter *rewriter, const GPtrArray *steps)
{
    GPtrArray *copy = arena_list(rewriter->arena);
    foreach_ptr (const Step, original, steps) {
        Step *step = arena_make(rewriter->arena, Step);
        *step = *original;
        step->scripts = rewrite_scripts(rewriter, step->scripts);
        step->setup = rewrite_text(rewriter, NULL, step->setup);
        step->command = rewrite_text(rewriter, NULL, step->command);
        g_ptr_array_add(copy, step);
    }
    return copy;
}

/* The digest is taken anew, since that of the original text would confirm a guess at its secret. */
static GPtrArray *rewrite_init(Rewriter *rewriter, const GPtrArray *files)
{
    GPtrArray *copy = arena_list(rewriter->arena);
    foreach_ptr (const InitFile, original, files) {
        InitFile *file = arena_make(rewriter->arena, InitFile);
        *file = *original;
        const Blob *content = file->piped ? file->content : rewrite_blob(rewriter, file->content);
        if (content != file->content)
            file->digest = blob_digest(rewriter->arena, content);
        file->content = content;
        g_ptr_array_add(copy, file);
    }
    return copy;
}

void rewrite_cell(Rewriter *rewriter, Cell *cell)
{
    Workload *workload = &cell->workload;
    cell->environment = rewrite_dict(rewriter, cell->environment);
    cell->settings = rewrite_dict(rewriter, cell->settings);
    cell->initdb = rewrite_texts(rewriter, NULL, cell->initdb);
    cell->build.cflags = rewrite_texts(rewriter, NULL, cell->build.cflags);
    cell->build.configure = rewrite_texts(rewriter, NULL, cell->build.configure);
    workload->variables = rewrite_dict(rewriter, workload->variables);
    workload->data.init = rewrite_init(rewriter, workload->data.init);
    workload->data.command = rewrite_text(rewriter, NULL, workload->data.command);
    workload->scripts = rewrite_scripts(rewriter, workload->scripts);
    workload->background = rewrite_scripts(rewriter, workload->background);
    workload->steps = rewrite_steps(rewriter, workload->steps);
    workload->command = rewrite_text(rewriter, NULL, workload->command);
    cell->replica.settings = rewrite_dict(rewriter, cell->replica.settings);
    cell->replica.subscription = rewrite_dict(rewriter, cell->replica.subscription);
    cell->replica.reads = rewrite_scripts(rewriter, cell->replica.reads);
}
