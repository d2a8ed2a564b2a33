/* Connections that are there beside the workload and are not measured: idle, or running a script.
 */
#pragma once

#include "collector/workload/target.h"

typedef struct Bystanders Bystanders;

/* Unless `libpq_of` is NULL, each script runs that install's libpq, in a process of its own. */
Bystanders *bystanders_start(const Target *target, const Install *libpq_of, GError **error);
void bystanders_free(Bystanders *bystanders);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Bystanders, bystanders_free)

/* Fails if a script did: the round was then not what was asked for. */
bool bystanders_stop(Bystanders *bystanders, GError **error);

void bystanders_list_backends(const Bystanders *bystanders, GArray *pids);

/* The workload of one client that runs just this background script. */
Workload bystander_workload(Arena *arena, const Workload *beside, const ScriptSpec *script);
