/* From a BuildSpec to an installed PostgreSQL that the worker can run. */
#pragma once

#include "collector/process/cache.h"
#include "model/observed/observations.h"
#include "model/spec.h"

#include <sched.h>

typedef struct {
    BuildRecord record;
    const char *bindir;
    const char *libdir; /* for LD_LIBRARY_PATH, since installs are moved; NULL if not needed */
    const char *pkglibdir;
    const char *sharedir;
    const char *server;   /* the program to start */
    const char *link_kit; /* for layout_begin; NULL if nothing can be linked again */
    bool links_server;    /* the kit holds the server, and not only extensions */
    int major;            /* such as 15 */
    const char *tree; /* its patched source, in the cache's git store; NULL if it came prebuilt */

    /* How one round's copy of this is started. */
    const char *const *run_under; /* words to go before the server, such as valgrind's; or NULL */
    guint32 address_seed;         /* as in Launch */
} Install;

/* Fails quickly if the source is unusable or a patch does not apply. Compiles nothing. */
bool build_check(const Cache *cache, const BuildSpec *spec, GError **error);

/* What is known of a build before it is made. It lives in `arena`. */
typedef struct {
    const char *tree; /* its patched source, as in Install; NULL if it came prebuilt */
    const char *unpatched_tree;
    const char *server; /* the program, if it came prebuilt; otherwise NULL */
    bool has_icu;       /* a database's collation can be ICU's */
    bool needs_compiling;
} BuildPreview;

/* Fails as build_check does. */
const BuildPreview *build_preview(const Cache *cache, Arena *arena, const BuildSpec *spec,
                                  GError **error);

/* Builds it unless the cache has it. `label` is for messages. The result lives in `arena`. */
const Install *build_install(const Cache *cache, Arena *arena, const BuildSpec *spec,
                             const char *label, GError **error);

/*
 * A digest of the installed code and of the files that it reads, which tells whether two builds of
 * different sources came out the same. The caller frees it. NULL if the install came prebuilt or
 * cannot be read.
 */
char *install_contents(const Install *install);

/*
 * Where code lies in a binary changes its speed, the same way in every round. Linking the server
 * and its libraries anew for each round turns that bias into variance, which the intervals cover.
 *
 * This makes an install in `directory`, which is the worker's and empty. All that the link kit
 * holds is linked there with random padding before each object file, and the rest leads to the
 * original. The install must have a `link_kit`. The linkers run until layout_await, on `cpus`
 * unless that is NULL.
 */
typedef struct PaddedInstall PaddedInstall;
PaddedInstall *layout_begin(const Cache *cache, const Install *install, guint32 seed,
                            const char *directory, const cpu_set_t *cpus, GError **error);
const char *layout_server(const PaddedInstall *layout); /* the program to start */
bool layout_await(const PaddedInstall *layout, GError **error);
void layout_free(PaddedInstall *layout);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PaddedInstall, layout_free)

/*
 * Appends a Hunk for each difference between the two sources, split where the function changes.
 * Once there are 500 KB of text, each further file and function gets one Hunk with an empty text.
 * Prebuilt installs have no source, and so give none. The hunks live in `arena`.
 */
bool excerpts_diff(const Cache *cache, Arena *arena, const Install *from, const Install *to,
                   GPtrArray *hunks, GError **error);

/* Appends an Excerpt, in `arena`, for each Function whose definition is found in the source. */
bool excerpts_read(const Cache *cache, Arena *arena, const Install *install,
                   const GPtrArray *functions, GPtrArray *excerpts, GError **error);
