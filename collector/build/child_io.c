#include "collector/build/child_io.h"

#include "model/util/text.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define DETAIL_LINES 12

Descriptor child_input(const char *data, size_t size, GError **error)
{
    Descriptor fd = memfd_create("input", MFD_CLOEXEC);
    if (fd < 0 || !descriptor_write(fd, data, size) || lseek(fd, 0, SEEK_SET) != 0) {
        fail_errno(error, "could not hold %zu bytes in memory", size);
        descriptor_close(&fd);
    }
    return fd;
}

GString *child_filter(Guardian *guardian, Launch launch, const char *data, size_t size,
                      GError **error)
{
    g_auto(Descriptor) input = child_input(data, size, error);
    launch.input = input;
    return input < 0 ? NULL : child_capture(guardian, &launch, error);
}

bool child_pipeline(Guardian *guardian, Launch producer, Launch consumer, GError **error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return fail_errno(error, "could not create a pipe");
    g_auto(Descriptor) reading = ends[0];
    g_auto(Descriptor) writing = ends[1];
    g_auto(Descriptor) errors = memfd_create("errors", MFD_CLOEXEC);
    producer.output = writing;
    consumer.input = reading;
    producer.errors = consumer.errors = errors;

    g_autoptr(Child) first = child_start(guardian, &producer, error);
    g_autoptr(Child) second = first ? child_start(guardian, &consumer, error) : NULL;
    descriptor_close(&reading);
    descriptor_close(&writing);
    if (second && child_wait(second, error) && child_wait(first, error))
        return true;
    g_autofree char *detail = descriptor_last_lines(errors, DETAIL_LINES);
    return *detail && with_detail(error, "%s", detail);
}

char *child_first_line(Guardian *guardian, const Launch *launch, GError **error)
{
    g_autoptr(GString) output = child_capture(guardian, launch, error);
    return output ? g_strndup(output->str, strcspn(output->str, "\n")) : NULL;
}

GPtrArray *split_records(GString *text, char terminator)
{
    GPtrArray *records = g_ptr_array_new();
    char *limit = text->str + text->len;
    for (char *at = text->str, *end; (end = memchr(at, terminator, limit - at)); at = end + 1) {
        *end = '\0';
        g_ptr_array_add(records, at);
    }
    return records;
}
