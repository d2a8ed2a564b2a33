#include "engine/slurm/job_request.h"

#define SECTION "order"
#define MOST_FIRST (1 << 30)

static const GPtrArray *copy_texts(Arena *arena, const char *const *texts, gsize count)
{
    GPtrArray *copy = arena_list(arena);
    for (gsize i = 0; i < count; i++)
        g_ptr_array_add(copy, (void *)arena_string(arena, texts[i]));
    return copy;
}

JobRequest job_request_new(Arena *arena, const Spec *spec, const RoundRequest *request, int rounds)
{
    /* Even, since each pair of rounds balances the order of the sides, and should share a node. */
    JobRequest job = {.spec_id = spec->id,
                      .cells = arena_array(arena, sizeof(guint)),
                      .group = request->group,
                      .purpose = arena_string(arena, request->purpose),
                      .length = request->length,
                      .first = 2 * g_random_int_range(0, MOST_FIRST / 2),
                      .rounds = rounds};
    foreach_ptr (const Cell, cell, request->cells)
        g_array_append_val(job.cells, cell->index);
    const GPtrArray *installs = request->known_installs;
    if (installs)
        job.known_installs = copy_texts(arena, (const char *const *)installs->pdata, installs->len);
    return job;
}

bool job_request_write(const JobRequest *job, const char *directory, GError **error)
{
    g_autoptr(GKeyFile) file = g_key_file_new();
    g_key_file_set_int64(file, SECTION, "study", job->spec_id);
    g_key_file_set_integer_list(file, SECTION, "cells", &g_array_index(job->cells, int, 0),
                                job->cells->len);
    g_key_file_set_uint64(file, SECTION, "group", job->group);
    if (job->purpose)
        g_key_file_set_string(file, SECTION, "purpose", job->purpose);
    if (job->known_installs)
        g_key_file_set_string_list(file, SECTION, "known-installs",
                                   (const char *const *)job->known_installs->pdata,
                                   job->known_installs->len);
    g_key_file_set_double(file, SECTION, "seconds", job->length.measured);
    g_key_file_set_double(file, SECTION, "old-age", job->length.old_age);
    g_key_file_set_integer(file, SECTION, "first", job->first);
    g_key_file_set_integer(file, SECTION, "rounds", job->rounds);
    g_autofree char *path = g_build_filename(directory, JOB_REQUEST_FILE, NULL);
    return g_key_file_save_to_file(file, path, error);
}

bool job_request_read(Arena *arena, const char *directory, JobRequest *job, GError **error)
{
    g_autoptr(GKeyFile) file = g_key_file_new();
    g_autofree char *path = g_build_filename(directory, JOB_REQUEST_FILE, NULL);
    if (!g_key_file_load_from_file(file, path, G_KEY_FILE_NONE, error)) {
        g_prefix_error(error, "could not read %s: ", path);
        return false;
    }
    gsize count = 0;
    g_autofree int *cells = g_key_file_get_integer_list(file, SECTION, "cells", &count, NULL);
    g_autofree char *purpose = g_key_file_get_string(file, SECTION, "purpose", NULL);
    *job =
        (JobRequest){.spec_id = g_key_file_get_int64(file, SECTION, "study", NULL),
                     .cells = g_array_append_vals(arena_array(arena, sizeof(guint)), cells, count),
                     .group = g_key_file_get_uint64(file, SECTION, "group", NULL),
                     .purpose = arena_string(arena, purpose),
                     .length = {g_key_file_get_double(file, SECTION, "seconds", NULL),
                                g_key_file_get_double(file, SECTION, "old-age", NULL)},
                     .first = g_key_file_get_integer(file, SECTION, "first", NULL),
                     .rounds = g_key_file_get_integer(file, SECTION, "rounds", NULL)};
    gsize known = 0;
    g_auto(GStrv) installs =
        g_key_file_get_string_list(file, SECTION, "known-installs", &known, NULL);
    if (installs)
        job->known_installs = copy_texts(arena, (const char *const *)installs, known);
    return (count > 0 && job->first >= 0 && job->first < MOST_FIRST && job->rounds >= 0 &&
            job->rounds <= JOB_MOST_ROUNDS) ||
           fail(error, "%s is damaged", path);
}

GPtrArray *job_request_cells(Arena *arena, const JobRequest *job, const Spec *spec)
{
    GPtrArray *cells = arena_list(arena);
    foreach_item (const guint, index, job->cells) {
        if (job->spec_id != spec->id || *index >= spec->cells->len)
            return NULL;
        g_ptr_array_add(cells, spec->cells->pdata[*index]);
    }
    return cells;
}

static GPtrArray *piped_files(Arena *arena, const GPtrArray *cells)
{
    GPtrArray *piped = arena_list(arena);
    foreach_ptr (const Cell, cell, cells)
        foreach_ptr (InitFile, file, cell->workload.data.init)
            if (file->piped)
                g_ptr_array_add(piped, file);
    return piped;
}

static const char *piped_path(Arena *arena, const char *directory, const InitFile *file)
{
    return arena_printf(arena, "%s/init-%016" G_GINT64_MODIFIER "x.sql", directory,
                        key_add_text(0, file->digest));
}

bool job_write_piped(const GPtrArray *cells, const char *directory, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    const GPtrArray *files = piped_files(arena, cells);
    foreach_ptr (const InitFile, file, files) {
        const char *path = piped_path(arena, directory, file);
        if (file->content && !g_file_test(path, G_FILE_TEST_EXISTS) &&
            !g_file_set_contents_full(path, file->content->data, (gssize)file->content->size,
                                      G_FILE_SET_CONTENTS_CONSISTENT, 0600, error))
            return false;
    }
    return true;
}

void job_find_piped(Arena *arena, const GPtrArray *cells, const char *directory)
{
    const GPtrArray *files = piped_files(arena, cells);
    foreach_ptr (InitFile, file, files) {
        g_autofree char *text = NULL;
        gsize size = 0;
        if (g_file_get_contents(piped_path(arena, directory, file), &text, &size, NULL))
            file->content = blob_new(arena, "stdin", text, size);
    }
}

const char *job_round_file(Arena *arena, int position)
{
    return arena_printf(arena, "round-%d.tpsdiff", position);
}

bool job_ends_with(const Round *round)
{
    return round->discarded || round->runs->len == 0;
}
