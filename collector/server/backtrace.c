#include "collector/server/backtrace.h"

#include "collector/process/files.h"
#include "collector/process/proc.h"
#include "model/util/text.h"

#include <elfutils/libdwfl.h>
#include <fcntl.h>

enum { MOST_FRAMES = 24, MOST_PROCESSES = 32, MOST_STACKS = 3 };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dwfl, dwfl_end)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Elf, elf_end)

typedef struct {
    pid_t pid;
    GString *text;
    int frames;
} FrameList;

static void append_place(GString *text, Dwfl_Module *module, Dwarf_Addr address)
{
    Dwarf_Addr start = 0;
    const char *object = dwfl_module_info(module, NULL, &start, NULL, NULL, NULL, NULL, NULL);
    const char *function = dwfl_module_addrname(module, address);
    int line = 0;
    const char *file =
        dwfl_lineinfo(dwfl_module_getsrc(module, address), NULL, &line, NULL, NULL, NULL);
    g_autofree char *place = g_path_get_basename(file ? file : object ? object : "?");
    g_string_append_printf(text, "%s, %s", function ? function : "?", place);
    if (file)
        g_string_append_printf(text, ":%d", line);
    else
        g_string_append_printf(text, "+%#" G_GINT64_MODIFIER "x", address - start);
}

static int list_frame(Dwfl_Frame *frame, void *context)
{
    FrameList *list = context;
    Dwarf_Addr address = 0;
    bool is_running = false;
    if (!dwfl_frame_pc(frame, &address, &is_running))
        return DWARF_CB_ABORT;
    address -= !is_running; /* a return address may belong to the next line */
    Dwfl_Module *module = dwfl_addrmodule(dwfl_thread_dwfl(dwfl_frame_thread(frame)), address);
    g_autoptr(GString) place = g_string_new(module ? NULL : "?");
    if (module)
        append_place(place, module, address);
    g_autofree char *printable = text_printable(place->str);
    g_string_append_printf(list->text, "\n  %s", printable);
    return ++list->frames < MOST_FRAMES ? DWARF_CB_OK : DWARF_CB_ABORT;
}

/* Not dwfl_getthread_frames, which leaks when it leaves a core's threads early. */
static int list_main_thread(Dwfl_Thread *thread, void *context)
{
    FrameList *list = context;
    if (dwfl_thread_tid(thread) == list->pid)
        dwfl_thread_getframes(thread, list_frame, list);
    return DWARF_CB_OK;
}

/* A line for each frame, each after a newline. */
static char *list_frames(Dwfl *dwfl, pid_t pid)
{
    FrameList list = {pid, g_string_new(NULL), 0};
    dwfl_getthreads(dwfl, list_main_thread, &list);
    return g_string_free(list.text, FALSE);
}

/* The standard callbacks would ask a debuginfod server, which nobody has allowed. */
static const Dwfl_Callbacks local_files = {.find_elf = dwfl_linux_proc_find_elf,
                                           .find_debuginfo = dwfl_build_id_find_debuginfo};

static char *frames_in_core(const char *path)
{
    elf_version(EV_CURRENT);
    g_auto(Descriptor) fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    g_autoptr(Elf) core = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    GElf_Ehdr header;
    if (!gelf_getehdr(core, &header) || header.e_type != ET_CORE)
        return NULL;
    g_autoptr(Dwfl) dwfl = dwfl_begin(&local_files);
    if (dwfl_core_file_report(dwfl, core, NULL) < 0 || dwfl_report_end(dwfl, NULL, NULL) != 0)
        return NULL;
    pid_t pid = dwfl_core_file_attach(dwfl, core);
    return pid > 0 ? list_frames(dwfl, pid) : NULL;
}

char *backtrace_of_core(const char *data_directory)
{
    g_autoptr(GDir) files = g_dir_open(data_directory, 0, NULL);
    for (const char *name; files && (name = g_dir_read_name(files));) {
        g_autofree char *path = g_build_filename(data_directory, name, NULL);
        g_autofree char *frames = frames_in_core(path);
        if (frames && *frames)
            return g_strconcat("It crashed in:", frames, NULL);
    }
    return g_strdup("");
}

static char *frames_in_process(pid_t pid)
{
    /* A process that is stuck on a disk cannot be stopped for a look, and we would hang with it. */
    g_autofree char *stat = proc_read("/proc/%d/stat", pid);
    if (stat && strstr(stat, ") D "))
        return g_strdup("\n  the kernel, which it cannot leave");
    g_autoptr(Dwfl) dwfl = dwfl_begin(&local_files);
    bool attached = dwfl_linux_proc_report(dwfl, pid) == 0 &&
                    dwfl_report_end(dwfl, NULL, NULL) == 0 &&
                    dwfl_linux_proc_attach(dwfl, pid, false) == 0;
    return attached ? list_frames(dwfl, pid) : g_strdup("");
}

static bool is_at_work(pid_t pid, const char *title)
{
    g_autofree char *stat = proc_read("/proc/%d/stat", pid);
    bool has_task =
        strstr(title, "[local]") || strstr(title, "startup") || strstr(title, "parallel worker");
    return (has_task && !g_str_has_suffix(title, " idle")) || (stat && !strstr(stat, ") S "));
}

static void append_process(GString *text, pid_t pid, const char *title, GHashTable *shown)
{
    char *frames = frames_in_process(pid);
    g_autofree char *printable = text_printable(title);
    if (*frames && !g_hash_table_contains(shown, frames))
        g_string_append_printf(text, "%s\"%s\" is in:%s", text->len > 0 ? "\n" : "", printable,
                               frames);
    g_hash_table_add(shown, frames);
}

char *backtrace_of_living(pid_t postmaster)
{
    GString *text = g_string_new(NULL);
    g_autoptr(GHashTable) shown = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GArray) children = proc_children(postmaster);
    for (guint i = 0, looked_at = 0;
         i < children->len && looked_at < MOST_PROCESSES && g_hash_table_size(shown) < MOST_STACKS;
         i++) {
        pid_t pid = g_array_index(children, pid_t, i);
        g_autofree char *title = proc_read("/proc/%d/cmdline", pid);
        if (!title || !is_at_work(pid, title))
            continue;
        append_process(text, pid, title, shown);
        looked_at++;
    }
    if (text->len == 0)
        append_process(text, postmaster, "postmaster", shown);
    return g_string_free(text, FALSE);
}
