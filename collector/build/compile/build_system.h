/*
 * What differs between the ways to build PostgreSQL. Each is a BuildSystem in a file of its own,
 * and a row of `build_systems`. Nothing else runs configure, make, meson or ninja.
 */
#pragma once

#include "collector/build/compile/build_log.h"
#include "collector/build/link/link_command.h"
#include "collector/build/sources/git_store.h"

/* Every build has this prefix, so that ccache sees one pg_config.h. Nothing is put there. */
#define INSTALL_PREFIX "/tpsdiff/pgsql"

/* Where debug information says that the source was. */
#define DEBUG_SOURCE_TOP "/postgresql"

/* The cache's directory in which we compile. Existing caches have it under this name. */
#define BUILD_DIRECTORIES "workshop"

typedef struct BuildSystem BuildSystem;

/* A copy of a source, which the worker owns and builds in. */
typedef struct {
    const BuildSystem *system;
    const Cache *cache;
    Arena *arena; /* for whatever the system returns */
    BuildLog *log;
    const char *source;        /* with its links resolved */
    const char *path;          /* where the objects go: `source`, or a directory in it */
    const char *extra_cflags;  /* reach the compiler without becoming part of the build's id */
    const char *stamp;         /* a file that exists from the end of a complete build; or NULL */
    bool server_only;          /* as in BuildSpec */
    const char *pgxs_bindir;   /* for an extension, the install to build it against; else NULL */
    const char *pgxs_compiler; /* to use in place of that install's; or NULL */
} BuildDirectory;

struct BuildSystem {
    const char *name;          /* stored in results */
    const char *const *tools;  /* the programs that it needs on PATH, ending with NULL */
    const char *subdirectory;  /* of the source, for its objects; NULL if they lie beside it */
    bool builds_part;          /* it heeds `server_only` */
    const char *own_options;   /* a regular expression for the options that only it takes */
    const char *example;       /* of such an option */
    const char *fixed_options; /* a regular expression for those whose values are ours to choose */
    const char *own_files;     /* a regular expression for the paths that only it reads */
    const char *with_openssl;  /* the option for that */

    bool (*can_build)(GitStore *trees, const char *tree);

    /* The option that leaves out a library such as "zlib", in `arena`. */
    const char *(*without_library)(Arena *arena, const char *library);

    /* All the arguments for `configure`, in `arena`. They are part of a build's id. */
    GPtrArray *(*arguments)(Arena *arena, const GPtrArray *options, const char *compiler,
                            const char *cflags);
    bool (*configure)(const BuildDirectory *build, const GPtrArray *arguments, GError **error);

    /* Whether an incremental build is known to notice all that follows from the change. */
    bool (*can_follow)(const TreeChange *change);

    /* Compiles what is out of date, and installs. `destdir` precedes the prefix, or is NULL. */
    bool (*install)(const BuildDirectory *build, const char *destdir, GError **error);

    /*
     * Finds out how it would link `file`, which is relative to `build->path`, and may delete it.
     * The command has no words if there is none that link_command_words accepts.
     */
    bool (*find_link_command)(const BuildDirectory *build, const char *file, LinkCommand *command,
                              GError **error);
};

extern const BuildSystem build_system_meson;
/* configure and make. It also builds all extensions, since PGXS works against any install. */
extern const BuildSystem build_system_make;

/* In order of preference, and ended by NULL. */
extern const BuildSystem *const build_systems[];

/* `name` is as in BuildSpec. */
const BuildSystem *build_system_named(const char *name, GError **error);

/* The system that alone takes the option; NULL if all do, as they take CC=clang. */
const BuildSystem *build_system_of_option(const char *option);

bool meson_is_usable(Guardian *guardian); /* it is installed, and new enough */
bool meson_has_option(GitStore *trees, const char *tree, const char *name);

/* Before any build, these refuse what would not work. */
bool build_system_check_tools(const BuildSystem *system, GError **error);
bool build_system_check_option(const BuildSystem *system, const char *option, GError **error);
bool build_check_cache(const Cache *cache, bool for_extension, GError **error);

/* The NAME=VALUE strings that set up ccache, in `build->arena`. */
GPtrArray *build_directory_environment(const BuildDirectory *build, GError **error);

/* How many compilers to run at once. */
int build_jobs(void);
