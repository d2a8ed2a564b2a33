/* Which processes the sampler follows, and which side and role each sample belongs to. */
#include "engine/round/side.h"

#include "model/observed/names.h"
#include "model/observed/recorded.h"
#include "model/util/regex.h"

/* The functions of PostgreSQL that hand out memory, which is then charged to their callers. */
#define ALLOCATORS                                                                                 \
    "^(AllocSet|Generation|Slab|Bump|MemoryContext|MemoryChunk|palloc|repalloc|pn?strdup|dlist_|"  \
    "(make|init|enlarge|append|appendBinary)StringInfo|DynaHashAlloc|element_alloc)"

/* A process may be long gone, but the main function on its stacks tells what it was. */
static const struct {
    const char *function;
    const char *role;
} mains[] = {
    {"ParallelWorkerMain", ROLE_PARALLEL_WORKER},
    {"PostgresMain", ROLE_BACKEND},
    {"CheckpointerMain", ROLE_CHECKPOINTER},
    {"BackgroundWriterMain", ROLE_BACKGROUND_WRITER},
    {"WalWriterMain", ROLE_WAL_WRITER},
    {"WalSummarizerMain", ROLE_WAL_SUMMARIZER},
    {"IoWorkerMain", ROLE_IO_WORKER},
    {"AutoVacWorkerMain", ROLE_AUTOVACUUM},
    {"AutoVacLauncherMain", ROLE_AUTOVACUUM},
    {"StartAutoVacWorker", ROLE_AUTOVACUUM},
    {"StartAutoVacLauncher", ROLE_AUTOVACUUM},
    {"pgstat_start", ROLE_STATISTICS_COLLECTOR},
    {"exec_replication_command", ROLE_WAL_SENDER},
    {"WalReceiverMain", ROLE_WAL_RECEIVER},
    {"StartupProcessMain", ROLE_RECOVERY},
    {"PgArchiverMain", ROLE_ARCHIVER},
    {"SysLogger_Start", ROLE_LOGGER},
    {"SysLoggerMain", ROLE_LOGGER},
    {"ApplyWorkerMain", ROLE_APPLY_WORKER},
    {"ParallelApplyWorkerMain", ROLE_PARALLEL_WORKER},
    {"TablesyncWorkerMain", ROLE_LOGICAL_REPLICATION},
    {"TableSyncWorkerMain", ROLE_LOGICAL_REPLICATION},
    {"ApplyLauncherMain", ROLE_LOGICAL_REPLICATION},
};

/* NULL if this stack does not tell. */
static const char *role_of_stack(const Stack *stack)
{
    for (; stack; stack = stack->caller)
        for (size_t i = 0; i < G_N_ELEMENTS(mains); i++)
            if (g_str_equal(stack->frame->function->name, mains[i].function))
                return mains[i].role;
    return NULL;
}

static bool stack_awaits_client(const Stack *stack)
{
    for (; stack; stack = stack->caller)
        if (g_str_equal(stack->frame->function->name, "secure_read"))
            return true;
    return false;
}

typedef struct {
    const RoundSide *side;
    const SideServer *server;
    ProfileRoot root;
} SampleOrigin;

/* A SampleOrigin for each root. The recording knows a root by its position in this list. */
static GArray *list_origins(const GPtrArray *sides)
{
    GArray *origins = g_array_new(FALSE, FALSE, sizeof(SampleOrigin));
    foreach_ptr (const RoundSide, side, sides)
        foreach_ptr (const SideServer, server, side->servers)
            foreach_item (const ProfileRoot, root, server->roots)
                g_array_append_vals(origins, &(SampleOrigin){side, server, *root}, 1);
    return origins;
}

Recording *profiles_start_recording(Sampler *sampler, const GPtrArray *sides, GError **error)
{
    g_autoptr(GArray) origins = list_origins(sides);
    g_autoptr(Arena) scratch = arena_new();
    pid_t *pids = arena_make_n(scratch, pid_t, origins->len);
    foreach_item (const SampleOrigin, origin, origins)
        pids[foreach_index(origin)] = origin->root.pid;
    return list_at(const RoundSide, sides, 0)->attached
               ? recording_attach(sampler, pids[0], error)
               : recording_new(sampler, pids, origins->len, error);
}

typedef struct {
    GArray *origins;
    GHashTable *known;   /* pid -> role, where we were told; NULL for the probes' own backend */
    GHashTable *learned; /* pid -> role, from the process's stacks */
} SampleSorter;

static void set_role(SampleSorter *sorter, pid_t pid, const char *role)
{
    g_hash_table_insert(sorter->known, GINT_TO_POINTER(pid), (void *)role);
}

static void set_roles(SampleSorter *sorter, const GArray *pids, const char *role)
{
    foreach_item (const pid_t, pid, pids)
        set_role(sorter, *pid, role);
}

static void add_known_roles(SampleSorter *sorter, const RoundSide *side, const SideServer *server)
{
    foreach_item (const ProfileRoot, root, server->roots)
        set_role(sorter, root->pid, ROLE_POSTMASTER);
    set_roles(sorter, probes_backends(server->probes), NULL);
    set_roles(sorter, server->backends, ROLE_BACKEND);
    set_roles(sorter, server->background_backends, ROLE_BACKGROUND_CLIENT);
    set_role(sorter, server->maintenance_backend, ROLE_VACUUM);
    const Replication *replication = side->replication;
    if (replication) {
        set_role(sorter, replication->sender, ROLE_WAL_SENDER);
        set_role(sorter, replication->receiver, ROLE_WAL_RECEIVER);
        set_role(sorter, replication->applier,
                 replication->receiver ? ROLE_RECOVERY : ROLE_APPLY_WORKER);
    }
}

static void learn_role(void *context, guint root, pid_t pid, const Stack *stack,
                       SampledCost cost G_GNUC_UNUSED)
{
    SampleSorter *sorter = context;
    if (g_array_index(sorter->origins, SampleOrigin, root).root.role ||
        g_hash_table_contains(sorter->known, GINT_TO_POINTER(pid)))
        return;
    /* A WAL sender begins as a backend, so that role may yet be replaced. */
    const char *so_far = g_hash_table_lookup(sorter->learned, GINT_TO_POINTER(pid));
    const char *role = !so_far || g_str_equal(so_far, ROLE_BACKEND) ? role_of_stack(stack) : NULL;
    if (role)
        g_hash_table_insert(sorter->learned, GINT_TO_POINTER(pid), (void *)role);
}

/* NULL for a process whose samples are left out. */
static const char *role_of(const SampleSorter *sorter, const SampleOrigin *origin, pid_t pid)
{
    if (origin->root.role)
        return origin->root.role;
    void *known;
    if (g_hash_table_lookup_extended(sorter->known, GINT_TO_POINTER(pid), NULL, &known))
        return known;
    const char *learned = g_hash_table_lookup(sorter->learned, GINT_TO_POINTER(pid));
    if (learned && !g_str_equal(learned, ROLE_BACKEND))
        return learned;
    /* If the measured clients' backends are known, this process is not one of them. */
    if (origin->server->backends->len > 0 || origin->server != side_primary(origin->side))
        return ROLE_OTHER;
    /* Under our load, backends then come and go, and may be sampled only as they start or end. */
    return learned || !origin->side->attached ? ROLE_BACKEND : ROLE_OTHER;
}

static void add_running(void *context, guint root, pid_t pid, const Stack *stack, SampledCost cost)
{
    const SampleSorter *sorter = context;
    const SampleOrigin *origin = &g_array_index(sorter->origins, SampleOrigin, root);
    const char *role = role_of(sorter, origin, pid);
    if (role)
        profile_add(span_profile(side_span_of(origin->side, origin->server), role), stack, cost);
}

static void add_blocked(void *context, guint root, pid_t pid G_GNUC_UNUSED, const Stack *stack,
                        SampledCost cost)
{
    const SampleSorter *sorter = context;
    const SampleOrigin *origin = &g_array_index(sorter->origins, SampleOrigin, root);
    if (!stack_awaits_client(stack))
        profile_add(span_profile(side_span_of(origin->side, origin->server), ROLE_BLOCKED), stack,
                    cost);
}

static void add_losses(const Recording *recording, const GPtrArray *sides)
{
    /* The kernel does not say whose records it lost, so the sides share the blame. */
    RecordingLosses losses = recording_losses(recording);
    foreach_ptr (const RoundSide, side, sides) {
        Span *span = side->backlog ? side_replica(side)->span : side->span;
        span_add(span, TOTAL_LOST_SAMPLES, (double)losses.lost / sides->len);
        span_add(span, TOTAL_THROTTLED, (double)losses.throttled / sides->len);
        span_add(span, TOTAL_TRUNCATED_STACKS, (double)losses.truncated / sides->len);
    }
    if (recording_unreadable(recording))
        dict_printf(list_at(const RoundSide, sides, 0)->round->facts, PREFIX_UNSEEN "binary",
                    "%s was replaced on disk, and only root can read the copy in use, so its "
                    "functions are unknown.",
                    recording_unreadable(recording));
}

void profiles_collect(const Recording *recording, const GPtrArray *sides)
{
    g_autoptr(GArray) origins = list_origins(sides);
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) learned = g_hash_table_new(NULL, NULL);
    SampleSorter sorter = {origins, known, learned};
    foreach_ptr (const RoundSide, side, sides)
        foreach_ptr (const SideServer, server, side->servers)
            add_known_roles(&sorter, side, server);
    recording_visit(recording, learn_role, &sorter);
    recording_visit(recording, add_running, &sorter);
    recording_visit_blocked(recording, add_blocked, &sorter);
    add_losses(recording, sides);
}

const char *profiles_role(const RoundSide *side, const SideServer *server, pid_t pid,
                          GHashTable *stacks)
{
    g_autoptr(GArray) origins = g_array_new(FALSE, FALSE, sizeof(SampleOrigin));
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) learned = g_hash_table_new(NULL, NULL);
    SampleSorter sorter = {origins, known, learned};
    SampleOrigin origin = {.side = side, .server = server};
    g_array_append_val(origins, origin);
    add_known_roles(&sorter, side, server);
    g_autoptr(GArray) entries = costs_in_order(stacks);
    foreach_item (const CostEntry, entry, entries)
        learn_role(&sorter, 0, pid, entry->what, entry->cost);
    return role_of(&sorter, &origin, pid);
}

typedef struct {
    GArray *origins;
    const GRegex *allocators;
} FaultSorter;

static void add_allocation(void *context, guint root, pid_t pid, const Stack *stack,
                           SampledCost cost)
{
    const FaultSorter *sorter = context;
    const SampleOrigin *origin = &g_array_index(sorter->origins, SampleOrigin, root);
    if (origin->root.role || pid == origin->server->maintenance_backend ||
        origin->server != side_primary(origin->side))
        return;
    const GArray *probes = probes_backends(origin->server->probes);
    foreach_item (const pid_t, probe, probes)
        if (*probe == pid)
            return;
    while (stack && (stack->frame->inlined || function_is_system(stack->frame->function) ||
                     regex_matches(sorter->allocators, stack->frame->function->name)))
        stack = stack->caller;
    if (!stack)
        return;
    g_autofree char *total = g_strconcat(PREFIX_ALLOCATED, stack->frame->function->name, NULL);
    span_add(side_main_span(origin->side), total, (double)cost.weight);
}

void profiles_collect_allocations(const Recording *recording, const GPtrArray *sides)
{
    g_autoptr(Arena) scratch = arena_new();
    g_autoptr(GArray) origins = list_origins(sides);
    recording_visit_faults(recording, add_allocation,
                           &(FaultSorter){origins, regex_new(scratch, ALLOCATORS)});
    foreach_ptr (const RoundSide, side, sides)
        span_add(side_main_span(side), TOTAL_ALLOCATION_TRANSACTIONS, (double)side->age);
}
