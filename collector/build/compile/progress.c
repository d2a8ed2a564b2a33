#include "collector/build/compile/progress.h"

#include "collector/process/interrupt.h"
#include "model/util/progress.h"
#include "model/util/text.h"

#define QUIET_SECONDS 8 /* most incremental builds are over by then */
#define STEP_SECONDS 2
#define POLL_MS 100

static void tell(const BuildProgress *progress, double seconds)
{
    int left = progress->total - progress->done;
    if (progress->done == 0 || left <= 0)
        return;
    g_autofree char *time = text_duration(seconds / progress->done * left);
    log_progress("  %d of %d files, about %s left", progress->done, progress->total, time);
}

bool build_with_progress(const BuildDirectory *build, Launch launch, ProgressReader read,
                         GError **error)
{
    BuildProgress progress = {.began_at = g_get_real_time() / G_USEC_PER_SEC};
    g_autoptr(GTimer) timer = g_timer_new();
    g_autoptr(Child) child = build_log_start(build->log, launch, error);
    if (!child)
        return false;
    double next = QUIET_SECONDS;
    while (!child_has_ended(child, POLL_MS) && !interrupt_signal()) {
        if (g_timer_elapsed(timer, NULL) < next)
            continue;
        read(build, &progress);
        tell(&progress, g_timer_elapsed(timer, NULL));
        next = g_timer_elapsed(timer, NULL) + STEP_SECONDS;
    }
    return build_log_wait(build->log, child, error);
}
