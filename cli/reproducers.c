#include "cli/reproducers.h"

#include "model/review.h"

#include <errno.h>
#include <sys/stat.h>

static const char *make_directory(Arena *arena, const char *stem, GError **error)
{
    for (int number = 1;; number++) {
        const char *path = arena_printf(arena, "%s-%d", stem, number);
        if (mkdir(path, 0777) == 0)
            return path;
        if (errno != EEXIST) {
            fail_errno(error, "could not create %s", path);
            return NULL;
        }
    }
}

static bool write_file(const char *directory, const char *name, const Blob *sql, GError **error)
{
    g_autofree char *path = g_build_filename(directory, name, NULL);
    return g_file_set_contents(path, sql->data, (gssize)sql->size, error);
}

bool reproducers_write(Spec *spec, const Outputs *outputs, GError **error)
{
    foreach_ptr (ReviewWorkload, workload, spec->review->workloads) {
        if (workload->directory)
            continue;
        const char *directory =
            make_directory(spec->arena, outputs_stem(spec->arena, outputs->result), error);
        if (!directory ||
            !write_file(directory, "init.sql", review_workload_init(workload), error) ||
            !write_file(directory, "query.sql", review_workload_query(workload), error))
            return false;
        workload->directory = directory;
    }
    return true;
}
