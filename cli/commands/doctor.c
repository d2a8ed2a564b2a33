/* What about this machine would stop a run, or blur its answer. Nothing is changed. */
#include "cli/commands/commands.h"
#include "collector/probes/setup.h"
#include "collector/process/cache.h"
#include "collector/process/proc.h"
#include "collector/sampler/sampler.h"
#include "collector/sampler/symbols/lookup.h"
#include "model/util/text.h"

#include <dlfcn.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define WANTED_RING_KB 4096
#define WANTED_DISK_BYTES 5e9
#define BUSY_LOAD 0.5
#define ALLOW_PERF "sudo sysctl kernel.perf_event_paranoid=0 kernel.kptr_restrict=0"
#define CPU_DIRECTORY "/sys/devices/system/cpu/"

typedef enum { CHECK_FINE, CHECK_NOTE, CHECK_PROBLEM } CheckState;

/* `fix` is a command, or NULL. It is shown only if the check found something. */
static void print_check(const char *name, CheckState state, const char *message, const char *fix)
{
    static const char *const words[] = {"ok", "note", "PROBLEM"};
    g_autofree char *shown = text_printable(message);
    printf("%-8s%-15s%s\n", words[state], name, shown);
    if (fix && state != CHECK_FINE)
        printf("%-23s$ %s\n", "", fix);
}

static bool kernel_hides_names(Arena *arena)
{
    g_autofree char *symbols = proc_read("/proc/kallsyms");
    return symbol_table_from_kallsyms(arena, symbols)->len == 0;
}

static void check_events(Arena *arena)
{
    SamplerOptions options = {0};
    sched_getaffinity(0, sizeof options.spare, &options.spare);
    CPU_SET(sched_getcpu(), &options.measured);
    g_autoptr(GError) error = NULL;
    g_autoptr(Symbols) symbols = symbols_new();
    g_autoptr(Sampler) sampler = sampler_new(&options, symbols, &error);
    if (!sampler) {
        print_check("perf events", CHECK_PROBLEM,
                    arena_printf(arena, "no profiles: %s", error->message), ALLOW_PERF);
        return;
    }
    const SamplerTraits *traits = sampler_traits(sampler);
    if (traits->kernel && kernel_hides_names(arena))
        print_check("kernel symbols", CHECK_NOTE, "hidden, so the kernel shows as one function",
                    ALLOW_PERF);
    if (!traits->cpu_wide) {
        print_check("perf events", CHECK_NOTE,
                    traits->kernel ? "per task, which halves the timed load"
                                   : "per task, and with no kernel functions",
                    ALLOW_PERF);
        return;
    }
    print_check("perf events", CHECK_FINE,
                arena_printf(arena, "CPU-wide, at %d Hz", traits->frequency), NULL);
    if (g_str_equal(traits->event, "cycles"))
        print_check("PMU", CHECK_FINE, "cycles can be counted", NULL);
    else
        print_check("PMU", CHECK_NOTE,
                    "none, so no hardware counters; a hypervisor must pass it on", NULL);
}

static void check_locked_memory(Arena *arena)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_MEMLOCK, &limit);
    if (geteuid() == 0 || limit.rlim_cur == RLIM_INFINITY) {
        print_check("locked memory", CHECK_FINE, "no limit", NULL);
        return;
    }
    g_autofree char *allowance = proc_read("/proc/sys/kernel/perf_event_mlock_kb");
    double kb = (allowance ? g_ascii_strtod(allowance, NULL) : 0) +
                (double)limit.rlim_cur / 1024 / g_get_num_processors();
    bool enough = kb >= WANTED_RING_KB;
    print_check(
        "locked memory", enough ? CHECK_FINE : CHECK_NOTE,
        arena_printf(arena, "%.0f kB a CPU%s", kb, enough ? "" : ", so samples may be lost"),
        "sudo sysctl kernel.perf_event_mlock_kb=17000");
}

static void check_symbols(void)
{
    Dl_info library = {0};
    dladdr(dlsym(RTLD_DEFAULT, "gnu_get_libc_version"), &library);
    g_autoptr(Image) image = library.dli_fname ? image_open(library.dli_fname) : NULL;
    g_autoptr(Image) debug = image ? debug_file_open(image) : NULL;
    if (debug)
        print_check("debug symbols", CHECK_FINE, "the C library has them", NULL);
    else
        print_check("debug symbols", CHECK_NOTE,
                    "the C library's inner functions, such as memcpy's, have no names",
                    "sudo apt install libc6-dbg");
}

/* Slices cancel most of the noise from these settings, so none of them is more than a note. */
static void check_fact(const Dict *facts, const char *name, const char *quiet, const char *fix)
{
    const char *value = dict_get(facts, name);
    if (!value || g_str_equal(value, quiet))
        print_check(name, CHECK_FINE, value ? value : "not ours to set here", NULL);
    else
        print_check(name, CHECK_NOTE,
                    arena_printf(facts->arena, "%s, which can widen intervals", value), fix);
}

static void check_noise(Arena *arena)
{
    const Dict *facts = machine_describe(arena)->facts;
    check_fact(facts, "governor", "performance",
               "echo performance | sudo tee " CPU_DIRECTORY "cpu*/cpufreq/scaling_governor");
    check_fact(facts, "turbo", "off",
               g_file_test(CPU_DIRECTORY "intel_pstate/no_turbo", G_FILE_TEST_EXISTS)
                   ? "echo 1 | sudo tee " CPU_DIRECTORY "intel_pstate/no_turbo"
                   : "echo 0 | sudo tee " CPU_DIRECTORY "cpufreq/boost");
    check_fact(facts, "SMT", "off", "echo off | sudo tee " CPU_DIRECTORY "smt/control");

    g_autofree char *averages = proc_read("/proc/loadavg");
    double load = averages ? g_ascii_strtod(averages, NULL) : 0;
    bool busy = load >= BUSY_LOAD;
    print_check("load", busy ? CHECK_NOTE : CHECK_FINE,
                arena_printf(arena, "%.2f over the last minute%s", load,
                             busy ? "; stop what else is running" : ""),
                "ps -eo pcpu,pid,comm --sort=-pcpu | head");
}

static void check_disk(Arena *arena, Guardian *guardian)
{
    const char *root = arena_keep(arena, cache_location(guardian), g_free);
    struct statvfs filesystem = {0};
    for (const char *at = root; statvfs(at, &filesystem) != 0 && !g_str_equal(at, "/");)
        at = arena_keep(arena, g_path_get_dirname(at), g_free);
    guint64 bytes = (guint64)filesystem.f_bavail * filesystem.f_frsize;
    g_autofree char *size = g_format_size(bytes);
    if (filesystem.f_flag & ST_NOEXEC)
        print_check("disk", CHECK_PROBLEM, arena_printf(arena, "no program may run from %s", root),
                    "export TPSDIFF_CACHE=/another/directory");
    else
        print_check("disk", (double)bytes < WANTED_DISK_BYTES ? CHECK_NOTE : CHECK_FINE,
                    arena_printf(arena, "%s free for %s", size, root), "tpsdiff clean");
}

/* Each program is followed by the name of its Debian package. */
static const char *const needed[] = {"git",  "git",  "cc",   "gcc",   "make",  "make", "perl",
                                     "perl", "flex", "flex", "bison", "bison", NULL};
static const char *const helpful[] = {"ccache", "ccache", "ld.lld", "lld", "meson", "meson", NULL};
static const char *const counting[] = {"valgrind", "valgrind", NULL};

static void check_tools(Arena *arena, const char *name, const char *const *tools,
                        CheckState if_missing, const char *consequence)
{
    g_autoptr(GString) missing = g_string_new(NULL);
    g_autoptr(GString) found = g_string_new(NULL);
    for (; *tools; tools += 2) {
        g_autofree char *path = g_find_program_in_path(tools[0]);
        g_string_append_printf(path ? found : missing, " %s", tools[1]);
    }
    if (missing->len == 0)
        print_check(name, CHECK_FINE, found->str + 1, NULL);
    else
        print_check(name, if_missing,
                    arena_printf(arena, "without%s, %s", missing->str, consequence),
                    arena_printf(arena, "sudo apt install%s", missing->str));
}

static bool doctor(const Arguments *arguments, GError **error)
{
    if (arguments->words->len > 0)
        return fail_usage(error, "doctor takes no arguments");
    g_autoptr(Guardian) guardian = guardian_start(error);
    if (!guardian)
        return false;
    Arena *arena = arguments->arena;
    check_events(arena);
    check_locked_memory(arena);
    check_symbols();
    check_noise(arena);
    check_disk(arena, guardian);
    check_tools(arena, "build tools", needed, CHECK_PROBLEM, "no source can be built");
    check_tools(arena, "fast builds", helpful, CHECK_NOTE, "builds and rounds start slowly");
    check_tools(arena, "counting", counting, CHECK_NOTE, "instructions and calls are not counted");
    return true;
}

const Subcommand doctor_command = {
    .name = "doctor",
    .summary = "Check what would stop a run here, or blur its answer.",
    .examples = "It changes nothing, and prints the command that would mend each thing. To learn "
                "how much the noise matters, use tpsdiff calibrate.\n\n"
                "Example:\n"
                "  tpsdiff doctor",
    .options = (const Option *const[]){NULL},
    .run = doctor,
};
