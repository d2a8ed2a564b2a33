/* What this machine is: CPU, kernel, memory, and the settings that make timings noisy. */
#include "collector/probes/setup.h"

#include "collector/process/proc.h"
#include "model/util/key.h"

#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

#define CPU_DIRECTORY "/sys/devices/system/cpu/"

/* Takes over `value`, which may be NULL. */
static void add_fact(Dict *facts, const char *name, char *value)
{
    if (value && *value)
        dict_set(facts, name, value);
    g_free(value);
}

static char *cpu_model(const char *architecture)
{
    g_autofree char *cpuinfo = proc_read("/proc/cpuinfo");
    char *model = proc_field(cpuinfo, "model name");
    return model ? model : g_strdup(architecture);
}

static char *governors(void)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    long cpus = sysconf(_SC_NPROCESSORS_CONF);
    for (long cpu = 0; cpu < cpus; cpu++) {
        g_autofree char *name = proc_read(CPU_DIRECTORY "cpu%ld/cpufreq/scaling_governor", cpu);
        if (name && !g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
            g_ptr_array_add(names, g_steal_pointer(&name));
    }
    g_ptr_array_add(names, NULL);
    return g_strjoinv(", ", (char **)names->pdata);
}

static char *switch_state(const char *file, const char *when_on)
{
    g_autofree char *value = proc_read(CPU_DIRECTORY "%s", file);
    return value ? g_strdup(g_str_equal(value, when_on) ? "on" : "off") : NULL;
}

static char *turbo(void)
{
    char *state = switch_state("intel_pstate/no_turbo", "0");
    return state ? state : switch_state("cpufreq/boost", "1");
}

static char *transparent_huge_pages(void)
{
    g_autofree char *choices = proc_read("/sys/kernel/mm/transparent_hugepage/enabled");
    const char *chosen = choices ? strchr(choices, '[') : NULL;
    return chosen ? g_strndup(chosen + 1, strcspn(chosen + 1, "]")) : NULL;
}

static char *hypervisor(void)
{
#if defined(__x86_64__)
    unsigned features = 0;
    unsigned unused = 0;
    unsigned words[4] = {0};
    __cpuid(1, unused, words[0], features, words[1]);
    if (!(features >> 31))
        return g_strdup("none");
    __cpuid(0x40000000, unused, words[0], words[1], words[2]);
    const char *signature = (const char *)words;
    return g_str_has_prefix(signature, "KVM") ? g_strdup("KVM") : g_utf8_make_valid(signature, -1);
#else
    return proc_read("/sys/hypervisor/type");
#endif
}

/* A hash keyed by the machine id, as machine-id(5) asks, so neither input can be read back. */
static char *identity(const char *host_name)
{
    g_autofree char *id = proc_read("/etc/machine-id");
    g_autofree char *secret = g_strconcat("tpsdiff ", id, NULL);
    return g_compute_hmac_for_string(G_CHECKSUM_SHA256, (const guchar *)secret, strlen(secret),
                                     host_name, -1);
}

const Machine *machine_describe(Arena *arena)
{
    struct utsname kernel = {0};
    uname(&kernel);
    double bytes = proc_machine_bytes();
    char *system = g_get_os_info(G_OS_INFO_KEY_PRETTY_NAME);

    Dict *facts = dict_new(arena);
    add_fact(facts, "CPU", cpu_model(kernel.machine));
    dict_printf(facts, "CPUs", "%ld", sysconf(_SC_NPROCESSORS_ONLN));
    dict_printf(facts, "memory", "%.1f GiB", bytes / (1 << 30));
    dict_printf(facts, "kernel", "%s %s %s", kernel.sysname, kernel.release, kernel.machine);
    add_fact(facts, "system", system ? system : g_strdup(kernel.sysname));
    add_fact(facts, "governor", governors());
    add_fact(facts, "turbo", turbo());
    add_fact(facts, "SMT", switch_state("smt/active", "1"));
    add_fact(facts, "transparent huge pages", transparent_huge_pages());
    add_fact(facts, "hypervisor", hypervisor());

    /* The key covers the facts too, so that it never stands for two descriptions in one result. */
    g_autofree char *digest = identity(kernel.nodename);
    Machine *machine = arena_make(arena, Machine);
    *machine = (Machine){key_add_text(0, digest), facts};
    for (guint i = 0; i < facts->count; i++)
        machine->key = key_add_text(machine->key, facts->items[i].value);
    return machine;
}
