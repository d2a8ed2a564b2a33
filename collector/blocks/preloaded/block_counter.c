/* Preloaded into an instrumented server, where it counts basic blocks. */
#include "collector/blocks/preloaded/counter.h"
#include "collector/blocks/preloaded/shared.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

enum { FILTER_SHIFT = 7, FILTER_SIZE = 1 << 17 };

typedef struct {
    uintptr_t start;
    uintptr_t end;
    uint32_t function;
} LoadedRange;

static LoadedRange chore;

static SharedCounts *shared;
static void (**hook)(void *address);

static uint64_t blocks; /* that `shared` does not have yet */
static uint32_t statement;
static int64_t bytes_at_start;
static bool is_counted; /* this process */

/* After a statement, and at most once a second, this function sends statistics. */
#define CHORE "pgstat_report_stat"
static uint64_t blocks_before_chore; /* 0 until it is called */
static uint64_t *random_state;       /* the server's own, from PostgreSQL 15 on */

static LoadedRange ranges[MOST_WATCHED_RANGES]; /* by address */
static uint32_t range_count;
static bool may_be_watched[FILTER_SIZE]; /* spares most blocks the search */

static void add_blocks(void *return_address, uint64_t count)
{
    uintptr_t address = (uintptr_t)return_address - 1;
    blocks += count;
    if (!may_be_watched[(address >> FILTER_SHIFT) % FILTER_SIZE])
        return;
    if (chore.start <= address && address < chore.end && blocks_before_chore == 0)
        blocks_before_chore = blocks;
    uint32_t low = 0;
    for (uint32_t high = range_count; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (ranges[middle].end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    if (low < range_count && ranges[low].start <= address)
        shared->blocks_by_function[ranges[low].function] += count;
}

static void count_block(void *return_address)
{
    add_blocks(return_address, 1);
}

void counter_charge(void *return_address, uint64_t count)
{
    if (is_counted && *hook)
        add_blocks(return_address, count);
}

static LoadedRange watch(uintptr_t start, uint64_t size, uint32_t function)
{
    for (uintptr_t part = start >> FILTER_SHIFT; part <= (start + size) >> FILTER_SHIFT; part++)
        may_be_watched[part % FILTER_SIZE] = true;
    return (LoadedRange){start, start + size, function};
}

static int add_ranges_of(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void)size;
    (void)unused;
    const char *slash = strrchr(object->dlpi_name, '/');
    for (uint32_t i = 0; i < shared->range_count && range_count < MOST_WATCHED_RANGES; i++) {
        const WatchedRange *range = &shared->ranges[i];
        if (strcmp(range->object, slash ? slash + 1 : object->dlpi_name) != 0)
            continue;
        ranges[range_count++] =
            watch(object->dlpi_addr + range->start, range->size, range->function);
    }
    return 0;
}

static int by_address(const void *first, const void *second)
{
    const LoadedRange *a = first;
    const LoadedRange *b = second;
    return (a->start > b->start) - (a->start < b->start);
}

static void find_ranges(void)
{
    range_count = 0;
    dl_iterate_phdr(add_ranges_of, NULL);
    qsort(ranges, range_count, sizeof *ranges, by_address);
}

static void begin_child(void)
{
    blocks = blocks_before_chore = 0;
    is_counted = shared->counts_children;
    *hook = is_counted && !shared->is_paused ? count_block : NULL;
}

static void find_chore(void)
{
    Dl_info where;
    ElfW(Sym) *symbol = NULL;
    void *address = dlsym(RTLD_DEFAULT, CHORE);
    if (address && dladdr1(address, &where, (void **)&symbol, RTLD_DL_SYMENT) && symbol)
        chore = watch((uintptr_t)address, symbol->st_size, 0);
}

__attribute__((constructor)) static void attach(void)
{
    const char *path = getenv(COUNTS_VARIABLE);
    hook = (void (**)(void *))dlsym(RTLD_DEFAULT, "tpsdiff_on_block");
    int fd = path && hook ? open(path, O_RDWR | O_CLOEXEC) : -1;
    if (fd < 0)
        return;
    void *mapped = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    close(fd);
    if (mapped == MAP_FAILED)
        return;
    shared = mapped;
    random_state = dlsym(RTLD_DEFAULT, "pg_global_prng_state");
    find_chore();
    find_ranges();
    pthread_atfork(NULL, NULL, begin_child);
}

static void report(void)
{
    if (!shared || blocks == 0)
        return;
    __atomic_fetch_add(&shared->blocks, blocks_before_chore > 0 ? blocks_before_chore : blocks,
                       __ATOMIC_SEQ_CST);
    blocks = blocks_before_chore = 0;
    if (statement == shared->statement)
        shared->peak_bytes = peak_heap_bytes - bytes_at_start;
}

static void begin_statement(void)
{
    statement = shared->statement;
    bytes_at_start = peak_heap_bytes = heap_bytes;
    blocks = blocks_before_chore = 0; /* those of waiting for the client do not repeat */
    *hook = shared->is_paused ? NULL : count_block;
    /* So that ANALYZE takes the same sample each time, and GiST breaks its ties alike. */
    if (random_state) {
        random_state[0] = 0x9E3779B97F4A7C15;
        random_state[1] = 0xBF58476D1CE4E5B9;
    } else {
        srandom(1); /* NOLINT(cert-msc32-c,cert-msc51-cpp) */
    }
}

/* A parallel worker's leader waits for its exit. That of a session is no part of any statement. */
__attribute__((destructor)) static void detach(void)
{
    if (statement == 0)
        report();
}

/* The rest stand in for the C library's functions, and name their parameters in their own way. */
/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

void *dlopen(const char *path, int flags)
{
    void *(*real)(const char *, int) = (void *(*)(const char *, int))dlsym(RTLD_NEXT, "dlopen");
    void *library = real(path, flags);
    if (library && shared)
        find_ranges();
    return library;
}

ssize_t recv(int fd, void *buffer, size_t size, int flags)
{
    ssize_t received = recvfrom(fd, buffer, size, flags, NULL, NULL);
    if (received > 0 && is_counted && statement != shared->statement)
        begin_statement();
    return received;
}

ssize_t send(int fd, const void *buffer, size_t size, int flags)
{
    report();
    return sendto(fd, buffer, size, flags, NULL, 0);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
