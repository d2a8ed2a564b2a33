/* Which CPUs the servers, the driver and our own housekeeping run on. */
#pragma once

#include "model/util/cpu_list.h"
#include "model/util/error.h"

#include <sched.h>

typedef struct {
    int clients;
    int workers;             /* more processes that work for them, and each want a CPU */
    bool has_command;        /* a shell command, which may use all CPUs, shares the servers' */
    int replica_processes;   /* that are busy on a replica under live load; 0 without one */
    int threads;             /* of the driver; 0 to have it chosen */
    const char *server_cpus; /* the user's lists, such as "2-5,8", or NULL */
    const char *client_cpus;
    const cpu_set_t *avoided; /* avoided if there are as many others; may be NULL */
    const char *topology; /* for tests: one of hwloc's synthetic machines, in place of this one */
    const char *allowed;  /* for tests: a list, in place of our own affinity */
} PlacementRequest;

typedef struct {
    cpu_set_t server;
    cpu_set_t client;  /* equal to `server` or disjoint from it, unless the user chose */
    cpu_set_t spare;   /* for our own work; the same as `client` if no CPU is left */
    cpu_set_t replica; /* the same as `spare` if no core is left for it, or if there is none */
    int threads;       /* of the driver */
} Placement;

/* It chooses among the CPUs that the calling thread may use, so call it before pinning that. */
bool placement_choose(const PlacementRequest *request, Placement *placement, GError **error);

/* The union of its sets. */
cpu_set_t placement_cpus(const Placement *placement);
