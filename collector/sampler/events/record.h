/* The kernel's perf records, as far as we use them. */
#pragma once

#include "collector/sampler/unwind/arch.h"

#include <linux/perf_event.h>
#include <sys/types.h>

/* The layouts that record_parse() expects. Both kinds of event also set sample_id_all. */
#define TRACKING_FIELDS (PERF_SAMPLE_TID | PERF_SAMPLE_TIME)
#define STACK_FIELDS (PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER)
#define SAMPLE_FIELDS (TRACKING_FIELDS | PERF_SAMPLE_PERIOD | STACK_FIELDS)
/* The address takes the period's place. With that field, Linux would sample every fault. */
#define FAULT_FIELDS (TRACKING_FIELDS | PERF_SAMPLE_ADDR | STACK_FIELDS)

enum { FAULTS_PER_SAMPLE = 11 }; /* a prime, so that no pattern of faults keeps step with it */

typedef enum {
    RECORD_SAMPLE,
    RECORD_BLOCKED, /* a sample that we took ourselves, of a sleeping process */
    RECORD_FAULT,   /* a sample from the ring of page faults */
    RECORD_FORK,    /* a new thread, if `parent` equals `pid` */
    RECORD_EXEC,
    RECORD_EXIT, /* the end of one thread */
    RECORD_MAP,
    RECORD_LOST,
    RECORD_THROTTLE,
} RecordKind;

typedef struct {
    const guint8 *data;
    size_t size;
} ByteRange;

typedef struct {
    RecordKind kind;
    pid_t pid;
    pid_t parent;
    guint64 time;    /* nanoseconds of CLOCK_MONOTONIC */
    guint64 amount;  /* a sample's weight, or the number of records lost */
    guint64 address; /* that a page fault was for */

    Registers registers;    /* as they were in user mode */
    ByteRange stack;        /* from the stack pointer up */
    ByteRange kernel_chain; /* 64-bit addresses, innermost first, and PERF_CONTEXT_ markers */

    guint64 start; /* this and the rest describe a map of executable memory */
    guint64 length;
    guint64 file_offset;
    ByteRange path;     /* with its NUL */
    ByteRange build_id; /* empty if the kernel did not say */
} PerfRecord;

/* False if it is malformed or of no interest. The record points into the bytes. */
bool record_parse(const void *bytes, size_t size, PerfRecord *record);

/* A copy that needs no other memory, of record_size() bytes, for g_free(). */
PerfRecord *record_copy(const PerfRecord *record);
size_t record_size(const PerfRecord *record);

guint64 record_time_now(void);
