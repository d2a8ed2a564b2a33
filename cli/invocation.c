#include "cli/invocation.h"

#include "analyzer/analyzer.h"
#include "analyzer/strategy.h"
#include "cli/console.h"
#include "cli/exit_status.h"
#include "cli/progress.h"
#include "cli/reproducers.h"
#include "collector/process/interrupt.h"
#include "collector/server/server.h"
#include "collector/server/timeout.h"
#include "engine/local/local.h"
#include "engine/loop.h"
#include "engine/review/search.h"
#include "engine/slurm/slurm.h"
#include "model/observed/edition.h"
#include "model/review.h"
#include "model/secrets/concealment.h"
#include "model/util/text.h"
#include "spec/studies/readers.h"

#include <unistd.h>

typedef struct {
    Invocation *invocation;
    Progress progress;
} LoopContext;

bool invocation_init(Invocation *invocation, GError **error)
{
    server_forget_environment();
    if (!timeout_check_setting(error) || !(invocation->guardian = guardian_start(error)))
        return false;
    interrupt_catch();
    invocation->cache = cache_open(invocation->guardian, error);
    return invocation->cache != NULL;
}

void invocation_clear(Invocation *invocation)
{
    store_close(invocation->store);
    observations_free(invocation->observations);
    spec_free(invocation->spec);
    cache_free(invocation->cache);
    guardian_stop(invocation->guardian);
}

void invocation_new_spec(Invocation *invocation, const Arguments *arguments)
{
    Spec *spec = invocation->spec = spec_new();
    spec->id = key_add_number(g_random_int(), g_random_int());
    spec->command_line = arena_string(spec->arena, arguments->command_line);
    invocation->observations = observations_new();
}

bool invocation_begin(Invocation *invocation, const Arguments *arguments, GError **error)
{
    invocation_new_spec(invocation, arguments);
    return outputs_read(arguments, &invocation->outputs, error) &&
           invocation_init(invocation, error);
}

static bool ensure_store(Invocation *invocation, GError **error)
{
    if (!invocation->store)
        invocation->store = outputs_create_result(&invocation->outputs, invocation->spec, error);
    return invocation->store != NULL;
}

bool invocation_reserve(Invocation *invocation, GError **error)
{
    if (invocation->store || outputs_replace_result(&invocation->outputs))
        return true;
    invocation->made_result = ensure_store(invocation, error);
    return invocation->made_result;
}

void invocation_release(Invocation *invocation)
{
    if (!invocation->made_result)
        return;
    g_clear_pointer(&invocation->store, store_close);
    unlink(invocation->outputs.result);
}

bool invocation_store_rounds(Invocation *invocation, GError **error)
{
    const GPtrArray *rounds = invocation->observations->rounds;
    if (!ensure_store(invocation, error))
        return false;
    for (; invocation->stored_rounds < rounds->len; invocation->stored_rounds++)
        if (!store_add_round(invocation->store, rounds->pdata[invocation->stored_rounds], error))
            return false;
    return true;
}

static void announce(void *context, const RoundRequest *request)
{
    LoopContext *loop = context;
    const Invocation *invocation = loop->invocation;
    if (invocation->spec->slurm)
        console_status("  rounds: %u finished, about %.0f to go",
                       invocation->observations->rounds->len, request->rounds_left);
    else
        progress_announce(&loop->progress, invocation->spec, request);
}

static bool keep(void *context, const Round *round, GError **error)
{
    Invocation *invocation = ((LoopContext *)context)->invocation;
    dict_set(round->facts, FACT_METHOD_EDITION, METHOD_EDITION);
    /* Under --force, the older file is replaced only once there is a sound round to store. */
    return (!invocation->store && round->discarded) || invocation_store_rounds(invocation, error);
}

static guint count_sound_rounds(const Observations *observations)
{
    guint count = 0;
    foreach_ptr (const Round, round, observations->rounds)
        count += !round->discarded;
    return count;
}

static Executor *executor_for(const Invocation *invocation, GError **error)
{
    if (invocation->spec->slurm)
        return slurm_executor_new(invocation->cache, invocation->spec, invocation->observations,
                                  invocation->outputs.result, error);
    return local_executor_new(invocation->cache, invocation->spec, invocation->observations, error);
}

static bool has_more_to_search(const Spec *spec)
{
    return spec->review && review_has_more_to_search(spec->review);
}

/* What it had found when it was stopped is stored too. */
static bool search(Invocation *invocation, GError **error)
{
    Spec *spec = invocation->spec;
    if (!spec_read_survey(spec, invocation->cache, error) ||
        !review_find_workloads(invocation->cache, spec, error)) {
        if (!error_is(*error, ERROR_INTERRUPTED))
            invocation_release(invocation);
        else if (invocation->store)
            store_update_spec(invocation->store, spec, NULL);
        return false;
    }
    conceal_prepare(spec);
    return ensure_store(invocation, error) &&
           reproducers_write(spec, &invocation->outputs, error) &&
           store_update_spec(invocation->store, spec, error);
}

static bool measure(Invocation *invocation, GError **error)
{
    GPtrArray *rounds = invocation->observations->rounds;
    invocation->stored_rounds = rounds->len;
    if (!invocation_reserve(invocation, error) ||
        (has_more_to_search(invocation->spec) && !search(invocation, error)))
        return false;
    g_autoptr(Executor) executor = executor_for(invocation, error);
    LoopHooks hooks = {announce, keep, &(LoopContext){.invocation = invocation}};
    if (executor && loop_run(invocation->spec, invocation->observations, executor, &hooks, error))
        return true;
    bool may_be_resumed = executor && error_is(*error, ERROR_INTERRUPTED);
    /* A round that could not be stored is neither counted nor reported. */
    g_clear_pointer(&executor, executor_free);
    g_ptr_array_set_size(rounds, (int)invocation->stored_rounds);
    if (!may_be_resumed && !invocation->spec->review &&
        count_sound_rounds(invocation->observations) == 0)
        invocation_release(invocation);
    return false;
}

Findings *invocation_analyze(Invocation *invocation)
{
    conceal_spec(invocation->spec);
    return analyze(invocation->spec, invocation->observations);
}

static bool answer(Invocation *invocation, const Outputs *outputs, GError **error)
{
    g_autoptr(Findings) findings = invocation_analyze(invocation);
    return outputs_write(outputs, findings, error) &&
           exit_status_check_answer(invocation->spec, invocation->observations, findings, error);
}

bool invocation_has_jobs(const Invocation *invocation)
{
    g_autofree char *jobs = slurm_jobs_directory(invocation->outputs.result);
    return invocation->spec->slurm && g_file_test(jobs, G_FILE_TEST_EXISTS);
}

bool invocation_is_finished(const Invocation *invocation)
{
    return strategy_is_done(invocation->spec, invocation->observations) &&
           !has_more_to_search(invocation->spec) && !invocation_has_jobs(invocation);
}

bool invocation_run(Invocation *invocation, GError **error)
{
    guint earlier = invocation->observations->rounds->len;
    conceal_prepare(invocation->spec);
    console_hide_secrets(invocation->spec);
    /* The rounds of an older result may hold secrets. */
    foreach_ptr (Round, round, invocation->observations->rounds)
        conceal_round(invocation->spec, round);
    if (invocation_is_finished(invocation) || measure(invocation, error))
        return answer(invocation, &invocation->outputs, error);
    cache_explain(invocation->cache, error);
    guint sound = count_sound_rounds(invocation->observations);
    if (!invocation->store)
        return false;

    /* No page is written, so that its name is still free when the study is resumed. */
    if (sound > 0 && invocation->observations->rounds->len > earlier)
        answer(invocation, &(Outputs){.format = invocation->outputs.format}, NULL);
    g_autofree char *result = text_shell_word(invocation->outputs.result);
    console_say("The result has %u finished %s. To go on: tpsdiff resume %s", sound,
                sound == 1 ? "round" : "rounds", result);
    return false;
}

bool invocation_run_new(Invocation *invocation, const Arguments *arguments, const char *stem,
                        GError **error)
{
    if (option_given(arguments, "dry-run"))
        return dry_run_print(invocation->cache, invocation->spec, error);
    outputs_name(arguments->arena, &invocation->outputs, stem);
    return outputs_check_result(&invocation->outputs, error) && invocation_run(invocation, error);
}
