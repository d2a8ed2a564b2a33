/*
 * What to measure. Flags, experiment files and stored results all become a Spec. All that it points
 * to lives in its arena, and so does whatever a function here makes in an arena that it is given.
 */
#pragma once

#include "model/util/dict.h"
#include "model/util/key.h"

#include <stdbool.h>

/* A user's file, held by content so that a result can be repeated without it. */
typedef struct {
    const char *name; /* without its directory */
    const char *data; /* followed by a NUL that `size` does not count */
    size_t size;
} Blob;

typedef enum {
    SOURCE_INSTALLED, /* `path` is its pg_config, or its postgres where it has none */
    SOURCE_DIRECTORY,
    SOURCE_TARBALL,
    SOURCE_REVISION, /* `path` is the repository */
} SourceKind;

typedef struct {
    SourceKind kind;
    const char *label;  /* short, in the user's words: "HEAD", "postgresql-15.18" */
    const char *path;   /* absolute */
    const char *commit; /* the full hash of a revision, else NULL */
} Source;

typedef struct {
    Source source;
    GPtrArray *patches;    /* Blob, applied in order */
    GPtrArray *cflags;     /* strings, which the compiler gets after -O2 -g */
    GPtrArray *configure;  /* strings: the arguments of configure, or of meson setup */
    GPtrArray *extensions; /* names of contrib modules, and absolute paths of PGXS directories */
    const char *system;    /* the build system's name; NULL for make, as in older results */
    bool server_only;      /* no program is needed but the server, initdb and pg_config */
} BuildSpec;

typedef enum { PROTOCOL_SIMPLE, PROTOCOL_EXTENDED, PROTOCOL_PREPARED } Protocol;

typedef struct {
    const char *builtin; /* the name of a built-in script, or NULL */
    const Blob *file;    /* the user's script, or NULL */
    int weight;          /* as in pgbench's -f FILE@WEIGHT */
} ScriptSpec;

/* SQL that is run once, to load a cell's data. A dump can be too large to keep in a result. */
typedef struct {
    const char *path;    /* absolute */
    const char *digest;  /* SHA-256 of its bytes, in hex */
    const Blob *content; /* NULL if it was too large; then `path` must still have that digest */
    bool piped;          /* it came through a pipe, so a result keeps only its digest */
} InitFile;

typedef enum { PARTITION_RANGE, PARTITION_HASH } PartitionMethod;

/* What the database holds before any load. */
typedef struct {
    bool pgbench_tables;
    int scale;
    int fillfactor;
    int partitions; /* of pgbench_accounts; 0 for a plain table */
    PartitionMethod partition_method;
    const char *command; /* the user's shell command, run after all else is loaded; or NULL */
    GPtrArray *init;     /* InitFile, run in order after the tables are loaded */
} Dataset;

/* The data and the load. Zero means that an option was not given. The letters are pgbench's. */
typedef struct Workload {
    const char *label;
    Dataset data;
    GPtrArray *scripts;      /* ScriptSpec */
    GPtrArray *steps;        /* Step (step.h), in place of scripts */
    const char *command;     /* the user's shell command, in place of scripts */
    const char *directory;   /* where the user's shell commands run */
    Dict *variables;         /* -D */
    Protocol protocol;       /* -M */
    int clients;             /* -c */
    int threads;             /* -j */
    bool reconnect;          /* -C */
    double rate;             /* -R */
    double latency_limit_ms; /* -L */
    int max_tries;           /* 1 unless given; 0 for no limit */
    gint64 transactions;     /* -t */

    int idle_connections;
    GPtrArray *background; /* ScriptSpec: each runs unmeasured, on a connection of its own */
    double age_seconds;    /* of untimed load before each round's measuring */
} Workload;

typedef enum { REPLICA_NONE, REPLICA_STANDBY, REPLICA_SUBSCRIBER } ReplicaKind;

/* A second server, which starts from the first one's data and applies its changes: replica.h. */
typedef struct {
    ReplicaKind kind;
    Dict *settings;       /* over those of its cell */
    const Source *source; /* in place of its cell's source and patches; or NULL */
    GPtrArray *patches;   /* Blob, for its build alone */
    Dict *subscription;   /* the options of CREATE SUBSCRIPTION */
    GPtrArray *reads;     /* ScriptSpec, which its own clients run while the primary's do */
    int clients;          /* how many of those */
    bool is_followed;     /* a search or a history is about it, and not about the primary */
} Replica;

typedef enum { TRANSPORT_UNIX, TRANSPORT_TCP, TRANSPORT_TLS } Transport;
typedef enum { AUTH_TRUST, AUTH_SCRAM } Authentication;

/* One thing to measure: a build with its settings and its workload. */
typedef struct {
    guint index; /* in Spec.cells */
    const char *label;
    BuildSpec build;
    GPtrArray *initdb; /* strings: its arguments */
    Dict *settings;    /* of its server, as in postgresql.conf */
    Dict *environment; /* of its server */
    Workload workload;
    const char *data_dir; /* where to make data directories; NULL for the cache */
    const char *wal_dir;  /* NULL to keep the WAL with the data */
    Dict *levels;         /* the factors that tell it from other cells, such as clients = 8 */
    Replica replica;
    Transport transport; /* of its clients; anything but a Unix socket comes with SCRAM */
    Authentication authentication;
} Cell;

/* When a group has been measured enough. Zero means that a limit does not apply. */
typedef struct {
    int rounds;
    int min_rounds;              /* this many are measured even if the time is up */
    double precision_pct;        /* half the width of the interval on the metric */
    int rounds_before_precision; /* it stops no sooner for that; 0 for the usual number */
    double max_seconds;          /* of load on the servers, without their settling */
} Limits;

/* Whether builds from source are linked anew for each round, with random padding. */
typedef enum { LAYOUTS_VARIED, LAYOUTS_FIXED } Layouts;

/* Whether a server is measured once it has settled, or from its start, as older results were. */
typedef enum { START_COLD, START_SETTLED } Start;

/* Which rounds count instructions and calls in place of time. Older results have none. */
typedef enum {
    COUNT_NEVER,
    COUNT_TO_EXPLAIN, /* a few last ones, if the timed rounds have found a function */
    COUNT_TOO,        /* a few first ones */
    COUNT_ONLY,       /* all of them */
} Counting;

/* What counted rounds have by default, and always beside timed ones. */
enum { LEAST_COUNTED_ROUNDS = 3 };
#define COUNTED_PRECISION_PCT 0.01
#define COUNTED_MARGIN_PCT 0.01

/* A password or the like. A result holds a mark in its place: see secrets/secrets.h. */
typedef struct {
    const char *value; /* NULL unless this process was given it */
    const char *check; /* a few salted bits, which tell most other values from it */
} Secret;

/* Whether the cells of a round take turns in short slices, or run one after another. */
typedef enum { MODE_AUTO, MODE_SLICED, MODE_SERIAL } Mode;

typedef struct {
    Arena *arena;
    Key id; /* random; it also seeds the workload and the order of slices */
    const char *command_line;
    const char *title; /* of an experiment, or NULL */
    GPtrArray *cells;  /* Cell */
    GPtrArray *groups; /* lists of Cell: measured in the same rounds, against the first */

    const struct Study *study; /* a row of studies/table.c */
    /* The optional parts. Each is NULL unless it applies, and has a header of its name. */
    const struct History *history;       /* the cells are commits */
    const struct TrackingSpec *tracking; /* the commits are of a tracked branch */
    const struct Experiment *experiment; /* the cells are combinations of factors */
    struct Review *review;               /* the groups are found by a search */
    const struct SlurmOptions *slurm;    /* the rounds are jobs for Slurm */

    Limits limits;
    double round_seconds;      /* of timed load, for each cell */
    bool rounds_stretch;       /* they may be longer, where starting and settling are slow */
    double slice_ms;           /* the shortest slice; 0 for the default */
    const char *metric;        /* what verdicts are about; NULL for the workload's speed */
    double margin_pct;         /* changes within it count as the same */
    double gate_pct;           /* the slowdown that is to be ruled out or shown; 0 for none */
    bool allow_different_work; /* a verdict is given even if the sides did different work */
    bool extended;             /* rounds were added after the answer had been seen */

    Counting counting;
    Start start;
    Mode mode;
    Layouts layouts;
    bool separate_data;      /* each build runs its own initdb even if one would do */
    const char *server_cpus; /* a list such as "2-5,8"; NULL lets the machine's shape decide */
    const char *client_cpus;
    GPtrArray *notes;   /* sentences on what was chosen for the user */
    GPtrArray *secrets; /* Secret, in the order of their marks */
} Spec;

/* An empty Spec, which has no study yet. The caller frees it. */
Spec *spec_new(void);
void spec_free(Spec *spec);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Spec, spec_free)

/* A cell whose lists are all empty, with pgbench's defaults. */
Cell cell_empty(Arena *arena);
/* Appends a cell as cell_empty makes it. */
Cell *spec_add_cell(Spec *spec);
/* Appends a cell that shares the lists of `model`. */
Cell *spec_add_cell_like(Spec *spec, const Cell *model);

Workload workload_default(Arena *arena);
Blob *blob_new(Arena *arena, const char *name, const char *data, size_t size);
const char *blob_digest(Arena *arena, const Blob *blob); /* SHA-256, in hex */
ScriptSpec *script_of_text(Arena *arena, const char *name, const char *text);
BuildSpec build_spec_empty(Arena *arena);

/* Indexed by their enums, and ended by NULL. The names are stored in results. */
extern const char *const source_kind_names[];
extern const char *const protocol_names[];
extern const char *const partition_method_names[];
extern const char *const mode_names[];
extern const char *const layouts_names[];
extern const char *const start_names[];
extern const char *const counting_names[];
extern const char *const replica_kind_names[];
extern const char *const transport_names[];
extern const char *const authentication_names[];

/* Whether the cell's servers settle before they are measured. Those of steps never do. */
bool cell_settles(const Spec *spec, const Cell *cell);

/* A setting's name as the server reads it: in lower case, with _ for -. The caller frees it. */
char *setting_usual_name(const char *name);

/* The position of `name` in a list that ends with NULL, or -1. */
int name_index(const char *const names[], const char *name);
