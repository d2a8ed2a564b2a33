#include "collector/probes/placement.h"

#include <hwloc.h>
#include <hwloc/glibc-sched.h>

#define SERVER_CPUS_PER_THREAD 8
/* With fewer cores, giving the driver one would leave the servers one, and no concurrency. */
#define CORES_TO_SEPARATE 3
/* With fewer cores, workers and commands need those that we would keep for ourselves. */
#define CORES_TO_SPARE_ONE 5

typedef struct {
    cpu_set_t cpus; /* its SMT siblings, as far as we may use them */
    int node;       /* its NUMA node */
    int speed;      /* on a hybrid CPU, the rank of its kind; higher is faster */
} Core;

typedef struct hwloc_topology Topology;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Topology, hwloc_topology_destroy)

static GArray *list_cores(Topology *topology, hwloc_obj_type_t type, const cpu_set_t *allowed)
{
    GArray *cores = g_array_new(FALSE, FALSE, sizeof(Core));
    for (hwloc_obj_t object = NULL;
         (object = hwloc_get_next_obj_by_type(topology, type, object));) {
        Core core = {.node = hwloc_bitmap_first(object->nodeset),
                     .speed = hwloc_cpukinds_get_by_cpuset(topology, object->cpuset, 0)};
        hwloc_cpuset_to_glibc_sched_affinity(topology, object->cpuset, &core.cpus,
                                             sizeof core.cpus);
        if (allowed)
            CPU_AND(&core.cpus, &core.cpus, allowed);
        if (CPU_COUNT(&core.cpus) > 0)
            g_array_append_val(cores, core);
    }
    return cores;
}

/* Never empty. `synthetic` and `allowed` replace this machine and our affinity, unless NULL. */
static GArray *find_cores(const char *synthetic, const cpu_set_t *allowed, GError **error)
{
    cpu_set_t affinity;
    if (!allowed && !synthetic && sched_getaffinity(0, sizeof affinity, &affinity) == 0)
        allowed = &affinity;

    g_autoptr(Topology) topology = NULL;
    /* The flag keeps hwloc from visiting each CPU, and so from disturbing whatever runs there. */
    if (hwloc_topology_init(&topology) != 0 ||
        hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING) != 0 ||
        (synthetic && hwloc_topology_set_synthetic(topology, synthetic) != 0) ||
        hwloc_topology_load(topology) != 0) {
        fail_errno(error, "could not find out how the CPUs are arranged");
        return NULL;
    }
    g_autoptr(GArray) cores = list_cores(topology, HWLOC_OBJ_CORE, allowed);
    if (cores->len < 2) {
        /* With only one core, treat its SMT siblings as cores, to keep things somewhat apart. */
        g_array_unref(cores);
        cores = list_cores(topology, HWLOC_OBJ_PU, allowed);
    }
    if (cores->len > 0)
        return g_steal_pointer(&cores);
    fail(error, "none of this machine's CPUs may be used");
    return NULL;
}

static const Core *core_at(const GArray *cores, guint index)
{
    return &g_array_index(cores, Core, index);
}

static cpu_set_t cpus_of(const GArray *cores, guint count)
{
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    for (guint i = 0; i < count; i++)
        CPU_OR(&cpus, &cpus, &core_at(cores, i)->cpus);
    return cpus;
}

static bool overlap(const cpu_set_t *left, const cpu_set_t *right)
{
    cpu_set_t both;
    CPU_AND(&both, left, right);
    return CPU_COUNT(&both) > 0;
}

static bool read_user_list(const char *list, const GArray *cores, cpu_set_t *cpus, GError **error)
{
    if (!list)
        return true;
    if (!cpu_list_parse(list, cpus, error))
        return false;
    cpu_set_t allowed = cpus_of(cores, cores->len);
    cpu_set_t usable;
    CPU_AND(&usable, cpus, &allowed);
    if (CPU_EQUAL(&usable, cpus))
        return true;
    g_autofree char *text = cpu_list_text(&allowed);
    fail_usage(error, "not all of the CPUs %s can be used", list);
    return with_hint(error, "Choose among %s.", text);
}

/* Takes out the cores that the user's CPUs are on. Returns the node of the first, or -1. */
static int remove_cores(GArray *cores, const cpu_set_t *cpus)
{
    int node = -1;
    for (guint i = cores->len; i-- > 0;) {
        if (overlap(&core_at(cores, i)->cpus, cpus)) {
            node = core_at(cores, i)->node;
            g_array_remove_index(cores, i);
        }
    }
    return node;
}

static int largest_node(const GArray *cores)
{
    int largest = -1;
    int most = 0;
    for (guint i = 0; i < cores->len; i++) {
        int count = 0;
        for (guint j = 0; j < cores->len; j++)
            count += core_at(cores, j)->node == core_at(cores, i)->node;
        if (count > most) {
            most = count;
            largest = core_at(cores, i)->node;
        }
    }
    return largest;
}

/* Those on the preferred node come first, and among equals the faster. */
static int best_first(const void *left, const void *right, void *preferred)
{
    const Core *first = left;
    const Core *second = right;
    int node = GPOINTER_TO_INT(preferred);
    int nearer = (second->node == node) - (first->node == node);
    return nearer ? nearer : second->speed - first->speed;
}

/* Takes up to `wanted` CPUs from the first `core_limit` cores: one of each, then their siblings. */
static cpu_set_t take_cpus(GArray *cores, int wanted, int core_limit)
{
    guint count = MIN((guint)MIN(wanted, core_limit), cores->len);
    cpu_set_t taken;
    CPU_ZERO(&taken);
    for (int before = -1; CPU_COUNT(&taken) > before;) {
        before = CPU_COUNT(&taken);
        for (guint i = 0; i < count && CPU_COUNT(&taken) < wanted; i++) {
            int cpu = 0;
            while (cpu < CPU_SETSIZE &&
                   (!CPU_ISSET(cpu, &core_at(cores, i)->cpus) || CPU_ISSET(cpu, &taken)))
                cpu++;
            if (cpu < CPU_SETSIZE)
                CPU_SET(cpu, &taken);
        }
    }
    g_array_remove_range(cores, 0, count);
    return taken;
}

static int threads_for(const PlacementRequest *request, int server_cpus)
{
    int busy = MIN(server_cpus, request->clients);
    int threads = request->threads > 0
                      ? request->threads
                      : (busy + SERVER_CPUS_PER_THREAD - 1) / SERVER_CPUS_PER_THREAD;
    return MAX(1, MIN(threads, request->clients));
}

/* One for each thread that the remaining cores call for, and at most half of them. */
static int cores_for_driver(const PlacementRequest *request, const GArray *cores)
{
    if (request->client_cpus || request->clients <= 1 || cores->len < CORES_TO_SEPARATE)
        return 0;
    guint count = 1;
    for (; count < cores->len / 2; count++) {
        cpu_set_t rest = cpus_of(cores, cores->len - count);
        if (threads_for(request, CPU_COUNT(&rest)) <= (int)count)
            break;
    }
    return (int)count;
}

static int server_cpus_wanted(const PlacementRequest *request)
{
    return request->has_command ? CPU_SETSIZE : MAX(request->clients, 1) + request->workers;
}

/* `cores` are those that neither the user's lists nor housekeeping have a claim on. */
static void place(const PlacementRequest *request, GArray *cores, bool needs_all,
                  Placement *placement)
{
    int driver_cores = request->clients > 1 ? (int)cores->len : 0;
    if (!request->server_cpus) {
        driver_cores = needs_all || request->has_command ? 0 : cores_for_driver(request, cores);
        placement->server = cores->len > 0 ? take_cpus(cores, server_cpus_wanted(request),
                                                       (int)cores->len - driver_cores)
                                           : placement->client;
    }
    placement->threads = threads_for(request, CPU_COUNT(&placement->server));
    if (!request->client_cpus)
        placement->client = driver_cores > 0 ? take_cpus(cores, placement->threads, driver_cores)
                                             : placement->server;
    if (request->threads == 0)
        placement->threads = MIN(placement->threads, CPU_COUNT(&placement->client));
}

static bool choose_among(const PlacementRequest *request, const GArray *usable,
                         Placement *placement, GError **error)
{
    g_autoptr(GArray) cores = g_array_copy((GArray *)usable);
    *placement = (Placement){0};
    if (!read_user_list(request->server_cpus, cores, &placement->server, error) ||
        !read_user_list(request->client_cpus, cores, &placement->client, error))
        return false;

    int node = remove_cores(cores, &placement->server);
    int client_node = remove_cores(cores, &placement->client);
    bool needs_all = (request->workers > 0 || request->has_command) && !request->server_cpus &&
                     cores->len < CORES_TO_SPARE_ONE;
    bool has_spare = !needs_all && cores->len > (request->server_cpus ? 0 : 1);
    if (has_spare) {
        placement->spare = core_at(cores, 0)->cpus;
        g_array_remove_index(cores, 0);
    }
    if (node < 0)
        node = client_node >= 0 ? client_node : largest_node(cores);
    g_array_sort_with_data(cores, best_first, GINT_TO_POINTER(node));

    place(request, cores, needs_all, placement);
    if (!has_spare)
        placement->spare = placement->client;
    placement->replica = request->replica_processes > 0 && cores->len > 0
                             ? take_cpus(cores, request->replica_processes, (int)cores->len)
                             : placement->spare;
    return true;
}

cpu_set_t placement_cpus(const Placement *placement)
{
    cpu_set_t cpus;
    CPU_OR(&cpus, &placement->server, &placement->client);
    CPU_OR(&cpus, &cpus, &placement->spare);
    CPU_OR(&cpus, &cpus, &placement->replica);
    return cpus;
}

static bool is_as_good(const Placement *other, const Placement *usual)
{
    cpu_set_t all_other = placement_cpus(other);
    cpu_set_t all_usual = placement_cpus(usual);
    return CPU_COUNT(&all_other) == CPU_COUNT(&all_usual) &&
           CPU_COUNT(&other->server) == CPU_COUNT(&usual->server);
}

bool placement_choose(const PlacementRequest *request, Placement *placement, GError **error)
{
    cpu_set_t allowed;
    if (request->allowed && !cpu_list_parse(request->allowed, &allowed, error))
        return false;
    g_autoptr(GArray) cores =
        find_cores(request->topology, request->allowed ? &allowed : NULL, error);
    if (!cores || !choose_among(request, cores, placement, error))
        return false;
    if (!request->avoided)
        return true;
    remove_cores(cores, request->avoided);
    Placement other;
    if (cores->len > 0 && choose_among(request, cores, &other, NULL) &&
        is_as_good(&other, placement))
        *placement = other;
    return true;
}
