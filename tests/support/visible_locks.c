/* GLib locks with bare futexes, which ThreadSanitizer cannot see. These wrappers show them. */
#include <glib.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker and the sanitizer fix these names. */
void __tsan_acquire(void *address);
void __tsan_release(void *address);
void __real_g_mutex_lock(GMutex *mutex);
void __real_g_mutex_unlock(GMutex *mutex);
GThreadPool *__real_g_thread_pool_new(GFunc work, void *context, int threads, gboolean exclusive,
                                      GError **error);
gboolean __real_g_thread_pool_push(GThreadPool *pool, void *task, GError **error);
void __real_g_thread_pool_free(GThreadPool *pool, gboolean immediate, gboolean wait);

GThreadPool *__wrap_g_thread_pool_new(GFunc work, void *context, int threads, gboolean exclusive,
                                      GError **error);
gboolean __wrap_g_thread_pool_push(GThreadPool *pool, void *task, GError **error);
void __wrap_g_thread_pool_free(GThreadPool *pool, gboolean immediate, gboolean wait);
void __wrap_g_mutex_lock(GMutex *mutex);
void __wrap_g_mutex_unlock(GMutex *mutex);

void __wrap_g_mutex_lock(GMutex *mutex)
{
    __real_g_mutex_lock(mutex);
    __tsan_acquire(mutex);
}

void __wrap_g_mutex_unlock(GMutex *mutex)
{
    __tsan_release(mutex);
    __real_g_mutex_unlock(mutex);
}

/* A pool hands its tasks over, and waits for them, under a lock inside GLib. */
typedef struct {
    GFunc work;
    void *context;
} Pool;

static void run_task(void *task, void *own)
{
    __tsan_acquire(task);
    const Pool *pool = own;
    pool->work(task, pool->context);
    __tsan_release(own);
}

GThreadPool *__wrap_g_thread_pool_new(GFunc work, void *context, int threads, gboolean exclusive,
                                      GError **error)
{
    return __real_g_thread_pool_new(run_task, g_memdup2(&(Pool){work, context}, sizeof(Pool)),
                                    threads, exclusive, error);
}

gboolean __wrap_g_thread_pool_push(GThreadPool *pool, void *task, GError **error)
{
    __tsan_release(task);
    return __real_g_thread_pool_push(pool, task, error);
}

void __wrap_g_thread_pool_free(GThreadPool *pool, gboolean immediate, gboolean wait)
{
    g_autofree Pool *own = pool->user_data;
    __real_g_thread_pool_free(pool, immediate, wait);
    __tsan_acquire(own);
}
/* NOLINTEND(bugprone-reserved-identifier) */
