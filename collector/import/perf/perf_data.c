/* perf.data changes with every kernel and needs the recorded binaries, so perf itself reads it. */
#include "collector/import/formats.h"
#include "collector/process/child.h"
#include "collector/process/files.h"
#include "model/util/text.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define ELSEWHERE "Run perf script where it was recorded, and give tpsdiff the output."

enum { DETAIL_LINES = 8 };

/* The start of the file, unless it was recorded into a pipe. */
typedef struct {
    char magic[8];
    guint64 header_size;
    guint64 attribute_size;
    guint64 attributes[2];
    guint64 data_offset;
    guint64 data_size;
} PerfDataHeader;

/* perf seeks, so a pipe or a gzipped file is copied to a file with no name. */
static int open_seekable(Stream *stream)
{
    if (stream_plain_file(stream) >= 0)
        return fcntl(stream_plain_file(stream), F_DUPFD_CLOEXEC, 0);
    int copy = open(g_get_tmp_dir(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
    bool written = copy >= 0;
    for (Chars block; written && (block = stream_block(stream)).length > 0;)
        written = descriptor_write(copy, block.text, block.length);
    if (!written)
        stream_fail(stream, "could not copy it into %s: %s", g_get_tmp_dir(), g_strerror(errno));
    return copy;
}

/* Given a file that is cut short, perf may print a part of it and succeed. */
static bool check_complete(Stream *stream, int file)
{
    PerfDataHeader header;
    struct stat status;
    if (pread(file, &header, sizeof header, 0) != sizeof header || fstat(file, &status) != 0)
        return stream_fail(stream, "the perf.data is cut short");
    if (header.header_size < sizeof header)
        return true;
    if (header.data_size == 0)
        return stream_fail(stream, "the perf.data is unfinished: perf record did not end well");
    guint64 size = status.st_size;
    return (header.data_offset <= size && header.data_size <= size - header.data_offset) ||
           stream_fail(stream, "the perf.data is cut short");
}

static void fail_for_perf(Stream *stream, const GError *cause, int errors)
{
    g_autofree char *last = descriptor_last_lines(errors, DETAIL_LINES);
    stream_fail(stream, "%s%s%s", cause->message, *last ? ": " : "", last);
    stream_hint(stream, ELSEWHERE);
}

/* Reads perf's output, and waits for perf unless that fails. */
static bool read_output(ImportInput *input, Child *perf, int output, GError **error)
{
    g_autoptr(Stream) lines = stream_new(output, "perf script");
    Stream *file = input->stream;
    input->stream = lines;
    import_perf_script.read(input);
    input->stream = file;
    return stream_check(lines, error) && child_wait(perf, error);
}

static bool run_perf(ImportInput *input, int file, int errors, GError **error)
{
    g_autoptr(Guardian) guardian = guardian_start(error);
    int ends[2];
    if (!guardian)
        return false;
    if (pipe2(ends, O_CLOEXEC) != 0)
        return fail_errno(error, "could not make a pipe");
    /* --force, since the user has named the file, whoever owns it. */
    Launch launch = {.argv = ARGV("perf", "script", "--input=/dev/stdin", "--force", "--header",
                                  "--no-inline", "--show-lost-events"),
                     .as_invoker = true,
                     .environment = ARGV("DEBUGINFOD_URLS"),
                     .input = file,
                     .output = ends[1],
                     .errors = errors};
    g_autoptr(Child) perf = child_start(guardian, &launch, error);
    close(ends[1]);
    g_auto(Descriptor) output = ends[0];
    return perf && read_output(input, perf, output, error);
}

static void read_perf_data(ImportInput *input)
{
    Stream *stream = input->stream;
    g_autofree char *program = g_find_program_in_path("perf");
    if (!program) {
        stream_fail(stream, "it is a perf.data, and perf is not installed");
        stream_hint(stream, ELSEWHERE);
        return;
    }
    g_auto(Descriptor) file = open_seekable(stream);
    if (stream_has_failed(stream) || !check_complete(stream, file))
        return;
    g_auto(Descriptor) errors = memfd_create("errors", MFD_CLOEXEC);
    g_autoptr(GError) error = NULL;
    if (!run_perf(input, file, errors, &error))
        fail_for_perf(stream, error, errors);
}

const ImportFormat import_perf_data = {
    .name = "perf.data", .kind = FORMAT_BINARY, .read = read_perf_data};
