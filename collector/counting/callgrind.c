#include "collector/counting/callgrind.h"

#include "collector/build/paths.h"
#include "collector/process/child.h"
#include "collector/process/files.h"
#include "collector/process/interrupt.h"
#include "collector/process/proc.h"
#include "collector/server/timeout.h"

#include <glib/gstdio.h>
#include <sys/mman.h>

#define DUMP_PREFIX "counts."
#define ANSWER_SECONDS 60
#define MOST_QUIET_WAIT_US (2 * G_USEC_PER_SEC)
#define PAUSE_MS 5
/* Each order takes a process of its own, which mostly sleeps. */
#define ORDERS_AT_ONCE 32

struct Callgrind {
    Arena *arena;
    Guardian *guardian;
    const char *directory;
    const char *pipes; /* the option that says where valgrind listens for vgdb */
    const char *const *command;
};

bool callgrind_check(GError **error)
{
    if (program_is_on_path("valgrind") && program_is_on_path("vgdb"))
        return true;
    fail(error, "counting instructions needs valgrind, which is not installed");
    return with_hint(error, "Run: sudo apt install valgrind");
}

static const char *const *command_line(const Callgrind *callgrind, bool from_start)
{
    Arena *arena = callgrind->arena;
    GPtrArray *words = arena_list(arena);
    list_add_all(
        words,
        ARGV(
            "valgrind", "--command-line-only=yes", "--tool=callgrind", "--quiet", callgrind->pipes,
            arena_printf(arena, "--callgrind-out-file=%s/" DUMP_PREFIX "%%p", callgrind->directory),
            from_start ? "--instr-atstart=yes" : "--instr-atstart=no", "--dump-instr=yes",
            "--dump-line=no", "--separate-callers=100", "--separate-recs=1",
            "--zero-before=InitPostmasterChild",
            /* Only this makes a forked child listen for vgdb, and follows a wrapper script. */
            "--trace-children=yes",
            /* The programs that a server runs, which all begin as a shell, run as they are. */
            "--trace-children-skip=/bin/sh"));
    return list_terminate(words);
}

Callgrind *callgrind_new(Guardian *guardian, bool from_start, GError **error)
{
    /* Not the cache, whose name may have a % and whose filesystem may have no pipes. */
    char *directory = guardian_make_directory(guardian, "/tmp", error);
    if (!directory)
        return NULL;
    Arena *arena = arena_new();
    Callgrind *callgrind = arena_make(arena, Callgrind);
    *callgrind = (Callgrind){.arena = arena,
                             .guardian = guardian,
                             .directory = arena_keep(arena, directory, g_free),
                             .pipes = arena_printf(arena, "--vgdb-prefix=%s/pipe", directory)};
    callgrind->command = command_line(callgrind, from_start);
    return callgrind;
}

void callgrind_free(Callgrind *callgrind)
{
    if (!callgrind)
        return;
    guardian_remove_directory(callgrind->guardian, callgrind->directory);
    arena_free(callgrind->arena);
}

const char *const *callgrind_command(const Callgrind *callgrind)
{
    return callgrind->command;
}

static bool is_alive(pid_t pid)
{
    char state = proc_state(pid);
    return state != '\0' && state != 'Z';
}

static GArray *list_family(pid_t postmaster)
{
    GArray *family = proc_children(postmaster);
    return is_alive(postmaster) ? g_array_append_val(family, postmaster) : family;
}

static bool is_quiet(pid_t postmaster)
{
    g_autoptr(GArray) family = list_family(postmaster);
    foreach_item (const pid_t, pid, family)
        if (proc_state(*pid) != 'S')
            return false;
    return true;
}

/* Work that follows the last answer, such as a backend's exit, belongs with that answer. */
static bool await_quiet(pid_t postmaster, GError **error)
{
    gint64 deadline_us = g_get_monotonic_time() + MOST_QUIET_WAIT_US;
    while (!is_quiet(postmaster) && g_get_monotonic_time() < deadline_us)
        if (interruptible_wait(-1, 0, PAUSE_MS, error) == WAIT_INTERRUPTED)
            return false;
    return true;
}

/* Two of callgrind's monitor commands, on their way to one process. */
typedef struct {
    pid_t pid;
    Child *vgdb;
    int errors;
} Order;

static bool send_order(const Callgrind *callgrind, Arena *arena, Order *order,
                       const char *const commands[2], GError **error)
{
    order->errors = descriptor_keep(arena, memfd_create("vgdb", MFD_CLOEXEC));
    Launch launch = {.argv = ARGV("vgdb", callgrind->pipes, "--wait=10", "--max-invoke-ms=1",
                                  arena_printf(arena, "--pid=%d", order->pid), "-c", commands[0],
                                  "-c", commands[1]),
                     .errors = order->errors};
    order->vgdb = arena_keep(arena, child_start(callgrind->guardian, &launch, error),
                             (GDestroyNotify)child_free);
    return order->vgdb != NULL;
}

static bool fail_to_reach(const Order *order, GError **error)
{
    g_autofree char *said = descriptor_last_lines(order->errors, 4);
    fail(error, "could not reach callgrind in process %d", order->pid);
    with_detail(error, "%s", said);
    return with_hint(error, "vgdb wakes a process with ptrace, which kernel.yama.ptrace_scope "
                            "must allow (0 or 1), as must a container.");
}

/* A process that exits meanwhile needs no order, since it writes its counts as it goes. */
static bool await_order(const Order *order, GError **error)
{
    gint64 deadline_us =
        g_get_monotonic_time() + timeout_seconds(ANSWER_SECONDS) * G_TIME_SPAN_SECOND;
    while (is_alive(order->pid)) {
        if (child_has_ended(order->vgdb, 0) && child_wait(order->vgdb, NULL))
            return true;
        if (g_get_monotonic_time() > deadline_us)
            return fail_to_reach(order, error);
        if (interruptible_wait(-1, 0, PAUSE_MS, error) == WAIT_INTERRUPTED)
            return false;
    }
    return true;
}

static bool order_all(const Callgrind *callgrind, pid_t postmaster, const char *const commands[2],
                      GError **error)
{
    if (!await_quiet(postmaster, error))
        return false;
    g_autoptr(GArray) family = list_family(postmaster);
    for (guint first = 0; first < family->len; first += ORDERS_AT_ONCE) {
        g_autoptr(Arena) arena = arena_new();
        Order orders[ORDERS_AT_ONCE];
        guint count = MIN(ORDERS_AT_ONCE, family->len - first);
        for (guint i = 0; i < count; i++) {
            orders[i].pid = g_array_index(family, pid_t, first + i);
            if (!send_order(callgrind, arena, &orders[i], commands, error))
                return false;
        }
        for (guint i = 0; i < count; i++)
            if (!await_order(&orders[i], error))
                return false;
    }
    return true;
}

static const GPtrArray *list_dumps(const Callgrind *callgrind, GError **error)
{
    g_autoptr(GDir) directory = g_dir_open(callgrind->directory, 0, error);
    GPtrArray *paths = directory ? arena_list(callgrind->arena) : NULL;
    for (const char *name; directory && (name = g_dir_read_name(directory));)
        if (g_str_has_prefix(name, DUMP_PREFIX))
            g_ptr_array_add(
                paths, (char *)arena_printf(callgrind->arena, "%s/%s", callgrind->directory, name));
    return paths;
}

bool callgrind_begin(Callgrind *callgrind, pid_t postmaster, GError **error)
{
    if (!order_all(callgrind, postmaster, ARGV("instrumentation on", "zero"), error))
        return false;
    const GPtrArray *earlier = list_dumps(callgrind, error);
    if (!earlier)
        return false;
    foreach_ptr (const char, path, earlier)
        g_unlink(path);
    return true;
}

const GPtrArray *callgrind_end(Callgrind *callgrind, pid_t postmaster, GError **error)
{
    return order_all(callgrind, postmaster, ARGV("dump", "instrumentation off"), error)
               ? list_dumps(callgrind, error)
               : NULL;
}
