#include "collector/suites/workload_suite.h"

#include "collector/suites/psql_script.h"
#include "collector/workload/script/interpreter.h"
#include "model/step.h"

/* At scale 1, and as SQL that a reproducer can hold. */
static const char pgbench_tables[] =
    "CREATE TABLE pgbench_branches (bid int PRIMARY KEY, bbalance int, filler char(88));"
    "CREATE TABLE pgbench_tellers (tid int PRIMARY KEY, bid int, tbalance int, filler char(84));"
    "CREATE TABLE pgbench_accounts (aid int NOT NULL, bid int, abalance int, filler char(84));"
    "CREATE TABLE pgbench_history\n  (tid int, bid int, aid int, delta int, mtime timestamp, "
    "filler char(22));"
    "INSERT INTO pgbench_branches VALUES (1, 0);"
    "INSERT INTO pgbench_tellers SELECT i, 1, 0 FROM generate_series(1, 10) AS i;"
    "INSERT INTO pgbench_accounts SELECT i, 1, 0, '' FROM generate_series(1, 100000) AS i;"
    "ALTER TABLE pgbench_accounts ADD PRIMARY KEY (aid);";

typedef struct {
    Arena *arena;
    const Workload *workload;
    GPtrArray *statements;
} WorkloadSuite;

static void add_sql(const WorkloadSuite *suite, const char *file, const char *text)
{
    psql_script_read(suite->arena, &(PsqlScript){file, text, NULL, suite->workload->variables},
                     suite->statements);
}

static bool add_script(const WorkloadSuite *suite, const char *file, const ScriptSpec *script,
                       GError **error)
{
    g_autoptr(Arena) scratch = arena_new();
    ScriptSpec only = {script->builtin, script->file, .weight = 1};
    Workload workload = *suite->workload;
    workload.protocol = PROTOCOL_SIMPLE;
    workload.scripts = arena_list(scratch);
    g_ptr_array_add(workload.scripts, &only);
    g_autoptr(Program) program = program_new(&workload, error);
    if (!program)
        return false;
    g_autoptr(Interpreter) interpreter = interpreter_new(program, 0, 1);
    interpreter_begin(interpreter, 0);
    for (Action action = {.kind = ACTION_SLEEP}; action.kind != ACTION_DONE;) {
        if (!interpreter_next(interpreter, &action, error))
            return false;
        if (action.kind == ACTION_SHELL ||
            (action.kind == ACTION_QUERY && action.capture != CAPTURE_NOTHING)) {
            fail_usage(error,
                       "%s cannot be replayed, since it runs a shell or needs the server's answer",
                       file);
            return with_hint(
                error, "Put constants in place of \\gset, \\aset and \\setshell, or use compare.");
        }
        if (action.kind != ACTION_QUERY)
            continue;
        SqlStatement *statement = arena_make(suite->arena, SqlStatement);
        *statement = (SqlStatement){arena_string(suite->arena, action.text),
                                    arena_string(suite->arena, action.statement->copy_data), file,
                                    action.statement->line, IN_SAME_SESSION};
        g_ptr_array_add(suite->statements, statement);
    }
    return true;
}

static bool add_step(const WorkloadSuite *suite, const Step *step, GError **error)
{
    const char *file = arena_printf(suite->arena, "%s (%s)", suite->workload->label,
                                    step->timed ? step->name : "setup");
    if (step->setup)
        add_sql(suite, file, step->setup);
    foreach_ptr (const ScriptSpec, script, step->scripts)
        if (!add_script(suite, file, script, error))
            return false;
    add_sql(suite, file, "RESET ALL");
    return true;
}

bool workload_suite_read(Arena *arena, const Workload *workload, GPtrArray *statements,
                         GError **error)
{
    WorkloadSuite suite = {arena, workload, arena_list(arena)};
    if (workload->data.pgbench_tables)
        add_sql(&suite, "pgbench -i", pgbench_tables);
    foreach_ptr (const InitFile, file, workload->data.init) {
        if (!file->content) {
            fail_usage(error, "%s is too large for a review, or came through a pipe", file->path);
            return with_hint(error,
                             "A review loads it many times. Give a small file, or use compare.");
        }
        add_sql(&suite, file->content->name,
                arena_printf(arena, "%.*s", (int)file->content->size, file->content->data));
    }
    /* A dump empties the search path. */
    add_sql(&suite, workload->label, "RESET ALL; VACUUM ANALYZE");
    foreach_ptr (const ScriptSpec, script, workload->scripts)
        if (!add_script(&suite, script->builtin ? script->builtin : script->file->name, script,
                        error))
            return false;
    foreach_ptr (const Step, step, workload->steps)
        if (step->kind == STEP_SQL && !add_step(&suite, step, error))
            return false;
    /* What a DO block did counts as a prerequisite only within its session. */
    foreach_ptr (SqlStatement, statement, suite.statements)
        statement->start = foreach_index(statement) == 0 ? IN_NEW_DATABASE : IN_SAME_SESSION;
    g_ptr_array_extend(statements, suite.statements, NULL, NULL);
    return true;
}
