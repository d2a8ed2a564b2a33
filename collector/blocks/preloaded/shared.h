/* The file that tpsdiff and all processes of an instrumented server have mapped. */
#pragma once

#include <stdint.h>

#define COUNTS_VARIABLE "TPSDIFF_COUNTS" /* its path */

enum { MOST_WATCHED_RANGES = 1 << 16, LONGEST_OBJECT_NAME = 63 };

/* A function's code, or a part of it, by its addresses in the file. */
typedef struct {
    char object[LONGEST_OBJECT_NAME + 1]; /* a library's name; "" for the server */
    uint64_t start;
    uint64_t size;
    uint32_t function;
} WatchedRange;

typedef struct {
    /* tpsdiff writes these. */
    uint32_t range_count;
    WatchedRange ranges[MOST_WATCHED_RANGES];
    uint32_t counts_children; /* processes that are forked from now on are counted */
    uint32_t is_paused;       /* for the next statements */
    uint32_t statement;       /* changes before each */

    /* The server does. The first two are up to date whenever it has answered. */
    uint64_t blocks;
    int64_t peak_bytes;
    uint64_t blocks_by_function[MOST_WATCHED_RANGES];
} SharedCounts;
