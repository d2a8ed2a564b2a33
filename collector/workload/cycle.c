#include "collector/workload/cycle.h"

#include "model/observed/names.h"

#include <math.h>

#define PAGE_BYTES 8192
/* Before 14 nothing counts images. WAL beyond this much for each changed row is taken for them. */
#define WAL_BYTES_PER_ROW 200
/* The sum of the phases is scaled to the steady one, so that keeps a part. */
#define LEAST_STEADY_WEIGHT 0.1

static double counter(const Span *span, const char *name)
{
    g_autofree char *total = g_strconcat(PREFIX_COUNTER, name, NULL);
    return span_value_or_zero(span, total);
}

static double transactions(const Span *span)
{
    return span ? span_value_or_zero(span, TOTAL_LOAD_TRANSACTIONS) : 0;
}

static double tps(const Span *span)
{
    return transactions(span) / span_value(span, TOTAL_LOAD_SECONDS);
}

double span_page_images(const Span *span)
{
    double counted = span_value(span, PREFIX_COUNTER "wal_fpi");
    if (!isnan(counted))
        return counted;
    return fmax(0, counter(span, "wal_bytes") - WAL_BYTES_PER_ROW * counter(span, "rows_changed")) /
           PAGE_BYTES;
}

static double image_rate(const Span *span)
{
    return span_page_images(span) / transactions(span);
}

double cycle_transactions(const CycleSettings *settings, const Span *since_checkpoint,
                          const Span *latest)
{
    double done = transactions(since_checkpoint);
    double written = counter(since_checkpoint, "wal_bytes");
    double left = settings->checkpoint_wal_bytes - written;
    double by_wal = left > 0 ? done + left * transactions(latest) / counter(latest, "wal_bytes")
                             : done * settings->checkpoint_wal_bytes / written;
    return fmin(by_wal, settings->checkpoint_seconds * tps(latest));
}

bool cycle_has_real_checkpoints(const Cycle *cycle, const Span *steady)
{
    return cycle_transactions(&cycle->settings, cycle->since_checkpoint, steady) <=
           transactions(steady);
}

bool cycle_has_real_vacuums(const Cycle *cycle)
{
    return cycle->settings.autovacuum_seconds <= cycle->round_seconds;
}

/*
 * The wave after a checkpoint is the images that the settling logged beyond the steady rate. This
 * is how many transactions like those just after our checkpoint would log what is left of it.
 */
static double wave_transactions(const Cycle *cycle, Span *const spans[PHASES], double length)
{
    const Span *life = cycle->since_checkpoint;
    const Span *during = spans[PHASE_CHECKPOINT];
    const Span *after = spans[PHASE_AFTER_CHECKPOINT];
    double steady_rate = image_rate(spans[PHASE_STEADY]);
    double wave = span_page_images(life) - steady_rate * transactions(life);
    /* A life of several cycles has had several waves. */
    wave /= fmax(1, counter(life, "wal_bytes") / cycle->settings.checkpoint_wal_bytes);
    wave -= span_page_images(during) - steady_rate * transactions(during);
    double needed = image_rate(after) > steady_rate ? wave / (image_rate(after) - steady_rate) : 0;
    return fmax(transactions(after), fmin(needed, fmin(transactions(life), length)));
}

void cycle_weights(const Cycle *cycle, Span *const spans[PHASES], double weights[PHASES])
{
    const Span *steady = spans[PHASE_STEADY];
    double length = cycle_transactions(&cycle->settings, cycle->since_checkpoint, steady);
    bool checkpoints = transactions(spans[PHASE_AFTER_CHECKPOINT]) > 0 &&
                       !cycle_has_real_checkpoints(cycle, steady);
    weights[PHASE_CHECKPOINT] = checkpoints ? transactions(spans[PHASE_CHECKPOINT]) / length : 0;
    weights[PHASE_AFTER_CHECKPOINT] =
        checkpoints ? wave_transactions(cycle, spans, length) / length : 0;
    weights[PHASE_VACUUM] =
        transactions(spans[PHASE_VACUUM]) * cycle->vacuums_per_second / tps(steady);

    double others = 0;
    for (Phase phase = PHASE_STEADY + 1; phase < PHASES; phase++)
        others += weights[phase];
    weights[PHASE_STEADY] = fmax(1 - others, LEAST_STEADY_WEIGHT);
    for (Phase phase = PHASE_STEADY + 1; phase < PHASES && others > 0; phase++)
        weights[phase] *= (1 - weights[PHASE_STEADY]) / others;
}
