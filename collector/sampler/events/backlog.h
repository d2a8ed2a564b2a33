/* Records from several rings and threads, put in order of time. */
#pragma once

#include "collector/sampler/events/record.h"
#include "model/util/arena.h"

typedef struct Backlog Backlog;

/* It lives in `arena`, and frees the records that are left in it. */
Backlog *backlog_new(Arena *arena);

/* Copies the record. Any thread may add, but only one may sort and take. */
void backlog_add(Backlog *backlog, const PerfRecord *record);

/* Merges what has been added into the sorted queue. */
void backlog_sort(Backlog *backlog);

/* Removes the oldest record if it is older than `before`, else NULL. Free it with g_free(). */
PerfRecord *backlog_take(Backlog *backlog, guint64 before);

size_t backlog_bytes(const Backlog *backlog);

/*
 * Copies the stack of a sleeping process without stopping or waking it, and adds it as a
 * RECORD_BLOCKED. Adds nothing if the process is running, moves meanwhile, or may not be read.
 */
void blocked_sample(pid_t pid, gint64 weight_ns, Backlog *backlog);
