/*
 * The options that say what to run, and what the SQL in them needs: pgbench's tables, and
 * extensions. All that is read lives in the Spec's arena.
 */
#pragma once

#include "spec/options/arguments.h"

#define MOST_CLIENTS 20000

/* The choice of what to run, and the factor whose levels are workloads. */
#define WORKLOAD_FACTOR "workload"

extern const Option workload_options[];

/* What reading one cell's workload takes and gives. */
typedef struct {
    Spec *spec;
    GHashTable *init_files; /* shared by all cells, so that a large dump is read only once */
    Workload *workload;
    GPtrArray *extensions;  /* receives the names of those that the SQL uses */
    int default_scale;      /* for pgbench's tables, if we load them; 0 for pgbench's own */
    bool init_makes_tables; /* set if --init creates them, as a dump of such a database does */
} WorkloadReader;

/*
 * It also knows the keys "script" and "init-sql" of experiment files, but leaves their "steps" to
 * the caller. If no option names anything to run, the workload has no scripts.
 */
bool workload_options_read(WorkloadReader *reader, const Arguments *arguments, GError **error);

/* In workload_sql.c. */

bool workload_read_sql(WorkloadReader *reader, const Arguments *arguments, GError **error);

/* Parses the scripts of `part`, so that a mistake shows before any build, and notes their needs. */
bool workload_parse_scripts(const WorkloadReader *reader, const Workload *part, GError **error);

void workload_note_extensions(const WorkloadReader *reader, const char *sql, size_t size);

/* `word` is the name of a built-in script or of a file, with any @WEIGHT. */
ScriptSpec *workload_script_named(Arena *arena, const char *word, bool builtin, GError **error);
