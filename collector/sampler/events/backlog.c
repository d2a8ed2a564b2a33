#include "collector/sampler/events/backlog.h"

#include <stdatomic.h>

struct Backlog {
    GMutex lock;  /* protects `added` */
    GList *added; /* newest first */
    GQueue sorted;
    atomic_size_t bytes; /* of both lists */
};

static void backlog_free(Backlog *backlog)
{
    g_list_free_full(backlog->added, g_free);
    g_queue_clear_full(&backlog->sorted, g_free);
    g_mutex_clear(&backlog->lock);
    g_free(backlog);
}

Backlog *backlog_new(Arena *arena)
{
    Backlog *backlog = g_new0(Backlog, 1);
    g_mutex_init(&backlog->lock);
    return arena_keep(arena, backlog, (GDestroyNotify)backlog_free);
}

void backlog_add(Backlog *backlog, const PerfRecord *record)
{
    PerfRecord *copy = record_copy(record);
    backlog->bytes += record_size(copy);
    g_mutex_lock(&backlog->lock);
    backlog->added = g_list_prepend(backlog->added, copy);
    g_mutex_unlock(&backlog->lock);
}

static int oldest_first(const void *a, const void *b)
{
    const PerfRecord *first = a;
    const PerfRecord *second = b;
    return (first->time > second->time) - (first->time < second->time);
}

void backlog_sort(Backlog *backlog)
{
    g_mutex_lock(&backlog->lock);
    GList *added = g_steal_pointer(&backlog->added);
    g_mutex_unlock(&backlog->lock);

    g_autoptr(GList) batch = g_list_sort(g_list_reverse(added), oldest_first);
    GList *older = backlog->sorted.tail;
    for (const GList *link = g_list_last(batch); link; link = link->prev) {
        while (older && oldest_first(older->data, link->data) > 0)
            older = older->prev;
        g_queue_insert_after(&backlog->sorted, older, link->data);
    }
}

PerfRecord *backlog_take(Backlog *backlog, guint64 before)
{
    const PerfRecord *oldest = g_queue_peek_head(&backlog->sorted);
    if (!oldest || oldest->time >= before)
        return NULL;
    backlog->bytes -= record_size(oldest);
    return g_queue_pop_head(&backlog->sorted);
}

size_t backlog_bytes(const Backlog *backlog)
{
    return backlog->bytes;
}
