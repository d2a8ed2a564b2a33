/* The user's shell command as a workload: one run of it is one transaction. */
#pragma once

#include "collector/workload/slice.h"
#include "collector/workload/target.h"

typedef struct CommandRunner CommandRunner;

/* Forks the shell that starts every run, held so that a sampler can attach. The caller frees it. */
CommandRunner *command_runner_new(const WorkloadTarget *target, const cpu_set_t *cpus,
                                  double tick_seconds, GError **error);
bool command_runner_release(CommandRunner *runner, GError **error);
void command_runner_free(CommandRunner *runner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CommandRunner, command_runner_free)

pid_t command_runner_pid(const CommandRunner *runner);

/* Fails, with the end of what it wrote to standard error, if a run does. */
bool command_runner_run(CommandRunner *runner, Slice slice, SliceOutcome *outcome, GError **error);
void command_runner_report(CommandRunner *runner, Span *span);
