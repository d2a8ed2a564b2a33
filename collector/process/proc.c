#include "collector/process/proc.h"

#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { STAT_STATE = 3, STAT_PARENT = 4, STAT_REAPED_USER = 16, STAT_REAPED_SYSTEM = 17 };

char *proc_read(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *path = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? g_strstrip(text) : NULL;
}

char *proc_field(const char *text, const char *name)
{
    for (const char *line = text; line && *line;) {
        const char *end = strchrnul(line, '\n');
        if (strncmp(line, name, strlen(name)) == 0) {
            const char *colon = line + strlen(name) + strspn(line + strlen(name), " \t");
            if (*colon == ':')
                return g_strstrip(g_strndup(colon + 1, end - colon - 1));
        }
        line = *end ? end + 1 : end;
    }
    return NULL;
}

double proc_number(const char *text, const char *name)
{
    g_autofree char *value = proc_field(text, name);
    return value ? g_ascii_strtod(value, NULL) : NAN;
}

double proc_stat_field(const char *stat, int number)
{
    /* The command name, in field 2, may hold spaces and parentheses. */
    const char *at = stat ? strrchr(stat, ')') : NULL;
    for (int field = STAT_STATE; at && field <= number; field++)
        at = strchr(at + 1, ' ');
    return at ? g_ascii_strtod(at, NULL) : NAN;
}

static void find_children_among_all(pid_t parent, GArray *children)
{
    g_autoptr(GDir) processes = g_dir_open("/proc", 0, NULL);
    for (const char *name; processes && (name = g_dir_read_name(processes));) {
        pid_t pid = atoi(name);
        g_autofree char *stat = pid > 0 ? proc_read("/proc/%d/stat", pid) : NULL;
        if (proc_stat_field(stat, STAT_PARENT) == parent)
            g_array_append_val(children, pid);
    }
}

char proc_state(pid_t pid)
{
    g_autofree char *stat = proc_read("/proc/%d/stat", pid);
    const char *after_name = stat ? strrchr(stat, ')') : NULL;
    return after_name && after_name[1] ? after_name[2] : '\0';
}

GArray *proc_children(pid_t parent)
{
    GArray *children = g_array_new(FALSE, FALSE, sizeof(pid_t));
    g_autofree char *list = proc_read("/proc/%d/task/%d/children", parent, parent);
    if (!list) {
        find_children_among_all(parent, children);
        return children;
    }
    char *at = list;
    for (pid_t pid; (pid = (pid_t)strtol(at, &at, 10)) > 0;)
        g_array_append_val(children, pid);
    return children;
}

double proc_reaped_seconds(pid_t pid)
{
    g_autofree char *stat = proc_read("/proc/%d/stat", pid);
    double ticks =
        proc_stat_field(stat, STAT_REAPED_USER) + proc_stat_field(stat, STAT_REAPED_SYSTEM);
    return stat ? ticks / (double)sysconf(_SC_CLK_TCK) : 0;
}

double proc_machine_bytes(void)
{
    return (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
}

double proc_room_bytes(void)
{
    g_autofree char *machine = proc_read("/proc/meminfo");
    double room = 1024 * (proc_number(machine, "MemAvailable") + proc_number(machine, "SwapFree")) +
                  proc_private_bytes(getpid());
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0)
        room = fmin(room, (double)limit.rlim_cur);
    g_autofree char *group = proc_read("/proc/self/cgroup");
    const char *path = group ? strstr(group, "0::") : NULL;
    g_autofree char *most = path ? proc_read("/sys/fs/cgroup%s/memory.max", path + 3) : NULL;
    return most && g_ascii_isdigit(*most) ? fmin(room, g_ascii_strtod(most, NULL)) : room;
}

double proc_private_bytes(pid_t pid)
{
    g_autofree char *pages = proc_read("/proc/%d/statm", pid);
    char *at = pages ? strchr(pages, ' ') : NULL;
    if (!at)
        return 0;
    double resident = g_ascii_strtod(at, &at);
    return (resident - g_ascii_strtod(at, NULL)) * (double)sysconf(_SC_PAGESIZE);
}

/*
 * The kernel keeps only the peak of all resident memory. Shared pages are never given back, so
 * subtracting the current shared size leaves at most the private peak.
 */
double proc_peak_private_bytes(pid_t pid)
{
    g_autofree char *status = proc_read("/proc/%d/status", pid);
    double shared = proc_number(status, "RssShmem") + proc_number(status, "RssFile");
    return 1024 *
           fmax(fmax(proc_number(status, "VmHWM") - shared, proc_number(status, "RssAnon")), 0);
}

int proc_open(pid_t pid, const char *name)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/%s", pid, name);
    return open(path, O_RDONLY | O_CLOEXEC);
}

bool proc_reread(int fd, char *text, size_t size)
{
    ssize_t length = pread(fd, text, size - 1, 0);
    text[MAX(length, 0)] = '\0';
    return length > 0;
}
