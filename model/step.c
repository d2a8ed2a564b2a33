#include "model/step.h"

const char *const step_kind_names[] = {"sql",   "connect", "checkpoint", "restart",
                                       "crash", "cold",    "command",    NULL};

Step *step_new(Arena *arena, StepKind kind)
{
    Step *step = arena_make(arena, Step);
    *step = (Step){.kind = kind,
                   .name = step_kind_names[kind],
                   .times = 1,
                   .clients = 1,
                   .scripts = arena_list(arena)};
    return step;
}

const Step *step_at(const Workload *workload, int position)
{
    bool exists = workload->steps && position >= 0 && (guint)position < workload->steps->len;
    return exists ? workload->steps->pdata[position] : NULL;
}

int step_position(const Workload *workload, const char *name)
{
    const Step *step;
    for (int i = 0; (step = step_at(workload, i)); i++)
        if (step->timed && g_strcmp0(step->name, name) == 0)
            return i;
    return -1;
}

int step_clients(const Workload *workload, const Step *step)
{
    return step->clients > 0 ? step->clients : workload->clients;
}

int workload_most_clients(const Workload *workload)
{
    int most = step_at(workload, 0) ? 1 : workload->clients;
    const Step *step;
    for (int i = 0; (step = step_at(workload, i)); i++)
        most = MAX(most, step_clients(workload, step));
    return most;
}

double step_transactions(const Workload *workload, const Step *step)
{
    return (double)step->times * step_clients(workload, step);
}

Workload step_workload(Arena *arena, const Workload *workload, const Step *step)
{
    Workload plain = *workload;
    plain.steps = arena_list(arena);
    plain.scripts = step->scripts;
    plain.command = step->command;
    plain.clients = step_clients(workload, step);
    plain.protocol = step->has_protocol ? step->protocol : workload->protocol;
    plain.reconnect = step->kind == STEP_CONNECT;
    plain.rate = 0;
    if (step->kind == STEP_CONNECT || step->kind == STEP_CHECKPOINT) {
        const char *sql = plain.reconnect ? ";" : "CHECKPOINT;";
        plain.scripts = arena_list(arena);
        g_ptr_array_add(plain.scripts, script_of_text(arena, step_kind_names[step->kind], sql));
        plain.protocol = PROTOCOL_SIMPLE;
    }
    return plain;
}

bool step_restarts(const Step *step)
{
    return step->kind == STEP_RESTART || step->kind == STEP_CRASH || step->kind == STEP_COLD ||
           step->stopped;
}

bool workload_restarts(const Workload *workload)
{
    foreach_ptr (const Step, step, workload->steps)
        if (step_restarts(step))
            return true;
    return false;
}

static const char *action_problem(const Step *step)
{
    bool has_clients = step->kind == STEP_SQL || step->kind == STEP_CONNECT;
    if ((step->kind == STEP_SQL) != (step->scripts->len > 0) ||
        (step->kind == STEP_COMMAND) != (step->command != NULL))
        return "a step does not say what it runs";
    if (!has_clients && step->kind != STEP_COMMAND && (step->times > 1 || step->seconds > 0))
        return "a step of this kind runs once in a round";
    if (!has_clients && step->clients != 1)
        return "a step of this kind has no clients";
    if (step->kind != STEP_SQL && (step->setup || step->one_transaction || step->has_protocol))
        return "only SQL has a setup, a transaction or a protocol";
    if (step->one_transaction && step->clients != 1)
        return "a step in one transaction has one client";
    if (step->stopped && step->kind != STEP_COMMAND)
        return "only a command can run while the server is stopped";
    return NULL;
}

static const char *name_problem(const Workload *workload, int position)
{
    const Step *step = step_at(workload, position);
    if (step->timed && step_position(workload, step->name) != position)
        return "two steps have the same name";
    if (!step->against)
        return NULL;
    if (!step->timed)
        return "a step needs a name to be compared with another";
    int other = step_position(workload, step->against);
    return other < 0 || other >= position ? "against must name an earlier step" : NULL;
}

const char *steps_problem(const Workload *workload, guint *blamed)
{
    *blamed = 0;
    if (!step_at(workload, 0))
        return NULL;
    if (workload->steps->len > MAX_STEPS)
        return "there are more than 200 steps";
    bool timed = false;
    foreach_ptr (const Step, step, workload->steps) {
        const char *problem = action_problem(step);
        problem = problem ? problem : name_problem(workload, (int)foreach_index(step));
        if (problem) {
            *blamed = foreach_index(step);
            return problem;
        }
        timed = timed || step->timed;
    }
    return timed ? NULL : "no step has a name, so none would be timed";
}
