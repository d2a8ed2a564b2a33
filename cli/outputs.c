#include "cli/outputs.h"

#include "cli/console.h"
#include "collector/process/files.h"
#include "model/util/text.h"
#include "spec/user_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define RESULT_SUFFIX ".tpsdiff"
#define LONGEST_STEM 60
#define PAGE_SUFFIX ".html"

const Option output_options[] = {
    {.help = "Output:"},
    {"format", 0, "NAME", "For standard output: text, json, markdown, csv, html, folded or pprof"},
    {"html", 0, "FILE", "Write the page here"},
    {"force", 0, NULL, "Overwrite the files that you name"},
    {0},
};

static bool is_taken(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0;
}

static bool check_directory(const char *path, GError **error)
{
    g_autofree char *directory = g_path_get_dirname(path);
    if (*path && access(directory, W_OK | X_OK) == 0)
        return true;
    fail_usage(error, "could not write \"%s\": %s", path, g_strerror(*path ? errno : ENOENT));
    return with_hint(error, "Name a place that you can write to, with -o and --html.");
}

static bool check_file(const Outputs *outputs, const char *path, GError **error)
{
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return fail_usage(error, "%s is a directory", path);
    if (is_taken(path) && !outputs->force) {
        fail_usage(error, "%s exists already", path);
        return with_hint(error, "Choose another name, or add --force to overwrite it.");
    }
    return check_directory(path, error);
}

bool outputs_check_result(const Outputs *outputs, GError **error)
{
    return outputs->result_is_default ? check_directory(outputs->result, error)
                                      : check_file(outputs, outputs->result, error);
}

/* A page must never overwrite a result, even under --force. */
static bool spares_results(const char *page, GError **error)
{
    return !store_is_result(page) ||
           fail_usage(error, "%s is a result, and the page would overwrite it", page);
}

bool outputs_are_apart(const Outputs *outputs, GError **error)
{
    if (!outputs->page || !outputs->result)
        return true;
    g_autofree char *page = g_canonicalize_filename(outputs->page, NULL);
    g_autofree char *result = g_canonicalize_filename(outputs->result, NULL);
    return !g_str_equal(page, result) ||
           fail_usage(error, "the result and the page need different names");
}

bool outputs_read(const Arguments *arguments, Outputs *outputs, GError **error)
{
    int format = FORMAT_TEXT;
    if (!option_choice(arguments, "format", format_names, &format, error))
        return false;
    *outputs = (Outputs){.format = format,
                         .force = option_given(arguments, "force"),
                         .page = option_text(arguments, "html"),
                         .result = option_text(arguments, "output")};
    if (format == FORMAT_PPROF && isatty(STDOUT_FILENO))
        return fail_usage(error, "pprof is a binary format, so send it to a file or a pipe");
    if (outputs->page && !spares_results(outputs->page, error))
        return false;
    if (!outputs_are_apart(outputs, error))
        return false;
    struct stat status;
    if (outputs->result && stat(outputs->result, &status) == 0 && !S_ISREG(status.st_mode))
        return fail_usage(error, "%s is not a regular file", outputs->result);
    return (!outputs->page || check_file(outputs, outputs->page, error)) &&
           (!outputs->result || check_file(outputs, outputs->result, error));
}

const char *outputs_default_stem(const Arguments *arguments, const Cell *last)
{
    const char *patch = NULL;
    foreach_ptr (const GivenOption, given, arguments->options)
        if (g_str_equal(given->spelling, "patch"))
            patch = given->value;
    g_autofree char *stem = g_path_get_basename(patch ? patch : last->build.source.label);
    char *dot = patch ? strrchr(stem, '.') : NULL;
    if (dot)
        *dot = '\0';
    g_strcanon(stem, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._", '-');
    const char *start = stem + strspn(stem, ".-");
    return arena_printf(arguments->arena, "%.*s", LONGEST_STEM, *start ? start : "comparison");
}

GPtrArray *outputs_paths(Arena *arena, const Outputs *outputs)
{
    GPtrArray *paths = arena_list(arena);
    if (outputs->result)
        g_ptr_array_add(paths, (void *)user_file_absolute(arena, outputs->result));
    if (outputs->page)
        g_ptr_array_add(paths, (void *)user_file_absolute(arena, outputs->page));
    return paths;
}

const char *outputs_stem(Arena *arena, const char *result)
{
    size_t suffix = g_str_has_suffix(result, RESULT_SUFFIX) ? strlen(RESULT_SUFFIX) : 0;
    return arena_printf(arena, "%.*s", (int)(strlen(result) - suffix), result);
}

const char *outputs_page_beside(Arena *arena, const char *result)
{
    return arena_printf(arena, "%s" PAGE_SUFFIX, outputs_stem(arena, result));
}

/* For a name that ends in `suffix`: STEM.html, STEM-2.html and so on. */
static char *numbered(const char *name, const char *suffix, int number)
{
    if (number == 1)
        return g_strdup(name);
    size_t length = strlen(name) - (g_str_has_suffix(name, suffix) ? strlen(suffix) : 0);
    return g_strdup_printf("%.*s-%d%s", (int)length, name, number, name + length);
}

void outputs_name(Arena *arena, Outputs *outputs, const char *stem)
{
    outputs->arena = arena;
    outputs->page_is_default = !outputs->page;
    outputs->result_is_default = !outputs->result;
    if (!outputs->result)
        outputs->result = arena_printf(arena, "%s" RESULT_SUFFIX, stem);
    if (!outputs->page)
        outputs->page = outputs_page_beside(arena, outputs->result);
}

bool outputs_replace_result(const Outputs *outputs)
{
    return outputs->force && !outputs->result_is_default && is_taken(outputs->result);
}

Store *outputs_create_result(Outputs *outputs, const Spec *spec, GError **error)
{
    if (!outputs->result_is_default)
        return store_create(outputs->result, spec, outputs->force, error);
    /* Creating the file is what reserves its name, since another run may want the same. */
    for (int number = 1;; number++) {
        const char *result =
            arena_keep(outputs->arena, numbered(outputs->result, RESULT_SUFFIX, number), g_free);
        const char *page = outputs_page_beside(outputs->arena, result);
        if (is_taken(result) || (outputs->page_is_default && is_taken(page)))
            continue;
        Store *store = store_create(result, spec, false, error);
        if (!store && is_taken(result)) {
            g_clear_error(error);
            continue;
        }
        outputs->result = result;
        outputs->page = outputs->page_is_default ? page : outputs->page;
        return store;
    }
}

/* Returns its name, which gets a number if the page would overwrite a file unasked. */
static char *write_page(const Outputs *outputs, const Findings *findings, GError **error)
{
    bool overwrite = outputs->force && !outputs->page_is_default;
    if (overwrite && !spares_results(outputs->page, error))
        return NULL;
    g_autoptr(GString) page = report_render(findings, FORMAT_HTML, false);
    for (int number = 1;; number++) {
        g_autofree char *name = numbered(outputs->page, PAGE_SUFFIX, number);
        g_auto(Descriptor) fd =
            open(name, O_WRONLY | O_CREAT | O_CLOEXEC | (overwrite ? O_TRUNC : O_EXCL), 0666);
        if (fd < 0 && errno == EEXIST)
            continue;
        if (fd >= 0 && descriptor_write(fd, page->str, page->len))
            return g_steal_pointer(&name);
        fail_errno(error, "could not write %s", name);
        if (fd >= 0 && !overwrite)
            unlink(name);
        return NULL;
    }
}

static bool wants_colour(void)
{
    const char *refusal = g_getenv("NO_COLOR");
    return isatty(STDOUT_FILENO) && !(refusal && *refusal) &&
           g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

static char *list_files(const Outputs *outputs, const char *written)
{
    g_autofree char *page = written ? g_strconcat("report: ", written, NULL) : NULL;
    g_autofree char *files =
        g_strconcat(page ? page : "", page && outputs->result ? "    " : "",
                    outputs->result ? "result: " : NULL, outputs->result, NULL);
    return text_printable(files);
}

bool outputs_write(const Outputs *outputs, const Findings *findings, GError **error)
{
    console_clear_status();
    g_autofree char *page = outputs->page ? write_page(outputs, findings, error) : NULL;
    bool paged = page || !outputs->page;
    g_autoptr(GString) report = report_render(findings, outputs->format, wants_colour());
    g_autofree char *files = list_files(outputs, page);
    if (*files && outputs->format == FORMAT_TEXT)
        g_string_append_printf(report, "\n%s\n", files);
    else if (*files)
        console_say("%s", files);
    /* A closed pipe is no failure, since a reader such as head may have seen enough. */
    if (!descriptor_write(STDOUT_FILENO, report->str, report->len) && errno != EPIPE && paged)
        return fail_errno(error, "could not write the report");
    return paged;
}
