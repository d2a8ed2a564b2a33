/* Stands in for the C library where PostgreSQL gets memory, or has much of its work done there. */
#undef _FORTIFY_SOURCE
#include "collector/blocks/preloaded/counter.h"

#include <errno.h>
#include <malloc.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

/* Beyond this a process is out of memory, which PostgreSQL turns into an error. */
#define MOST_BYTES ((int64_t)3 << 29)

/* Rough equals in time, with a block at a nanosecond or two. They only guide a search. */
enum { BYTES_IN_A_BLOCK = 32, BLOCKS_OF_MALLOC = 30, BLOCKS_OF_SYSTEM_CALL = 150 };

int64_t heap_bytes, peak_heap_bytes;

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's are reserved names. */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): they are glibc's. */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);
void __libc_free(void *memory);
void *__memcpy_chk(void *to, const void *from, size_t size, size_t room);
void *__memmove_chk(void *to, const void *from, size_t size, size_t room);
void *__memset_chk(void *to, int byte, size_t size, size_t room);
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static void *add_bytes(void *memory)
{
    heap_bytes += (int64_t)malloc_usable_size(memory);
    peak_heap_bytes = heap_bytes > peak_heap_bytes ? heap_bytes : peak_heap_bytes;
    return memory;
}

static bool has_room(size_t size)
{
    if (heap_bytes < MOST_BYTES && size < (size_t)(MOST_BYTES - heap_bytes))
        return true;
    errno = ENOMEM;
    return false;
}

void *malloc(size_t size)
{
    counter_charge(__builtin_return_address(0), BLOCKS_OF_MALLOC);
    return has_room(size) ? add_bytes(__libc_malloc(size)) : NULL;
}

void *calloc(size_t count, size_t size)
{
    return add_bytes(__libc_calloc(count, size));
}

void *realloc(void *memory, size_t size)
{
    int64_t before = (int64_t)malloc_usable_size(memory);
    void *moved = has_room(size) ? __libc_realloc(memory, size) : NULL;
    if (moved || size == 0)
        heap_bytes -= before;
    return add_bytes(moved);
}

void free(void *memory)
{
    heap_bytes -= (int64_t)malloc_usable_size(memory);
    __libc_free(memory);
}

void *memcpy(void *to, const void *from, size_t size)
{
    counter_charge(__builtin_return_address(0), size / BYTES_IN_A_BLOCK);
    return __memcpy_chk(to, from, size, size);
}

void *memmove(void *to, const void *from, size_t size)
{
    counter_charge(__builtin_return_address(0), size / BYTES_IN_A_BLOCK);
    return __memmove_chk(to, from, size, size);
}

void *memset(void *to, int byte, size_t size)
{
    counter_charge(__builtin_return_address(0), size / BYTES_IN_A_BLOCK);
    return __memset_chk(to, byte, size, size);
}

ssize_t pread(int fd, void *buffer, size_t size, off_t offset)
{
    counter_charge(__builtin_return_address(0), BLOCKS_OF_SYSTEM_CALL + size / BYTES_IN_A_BLOCK);
    return pread64(fd, buffer, size, offset);
}

off_t lseek(int fd, off_t offset, int whence)
{
    counter_charge(__builtin_return_address(0), BLOCKS_OF_SYSTEM_CALL);
    return lseek64(fd, offset, whence);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
