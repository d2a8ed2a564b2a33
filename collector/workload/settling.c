#include "collector/workload/settling.h"

#include "model/observed/names.h"

#include <math.h>

/* At these rates, a second of load loses about half a percent to each. */
#define FEW_READS_PER_SECOND 500
#define FEW_FAULTS_PER_SECOND 2500
#define FEW_IMAGES_PER_SECOND 35 /* if they are compressed */

/* One transaction this long has read and touched all that the next one will. */
#define LONG_TRANSACTION_SECONDS 1
#define STILL_FALLING 0.9
/* A window's mean rate of images lags behind the rate at its end. */
#define IMAGES_LAG 1.5
/* Per transaction: updates that could not stay on their page, and a fall in those that counts. */
#define FEW_MOVED_ROWS 0.03
#define FALL_IN_MOVED_ROWS 0.02
#define SLOW_LOADING_BLOCKS 32
#define WINDOW_SHARE (1.0 / 3)

#define READS PREFIX_COUNTER "buffer_reads"
#define FAULTS PREFIX_COUNTER "page_faults"

static double transactions(const Span *span)
{
    return span_value_or_zero(span, TOTAL_LOAD_TRANSACTIONS);
}

static double per_second(const Span *span, double amount)
{
    return amount / span_value(span, TOTAL_LOAD_SECONDS);
}

static double per_transaction(const Span *span, const char *total)
{
    return span_value_or_zero(span, total) / transactions(span);
}

/* On a large database the rate is flat long before it falls, so a flat rate proves nothing. */
static bool loads_buffers(const SettlingLoad *load)
{
    return per_second(load->latest, span_value_or_zero(load->latest, READS)) >
               FEW_READS_PER_SECOND &&
           span_value_or_zero(load->whole, READS) < load->settings.buffers;
}

static bool touches_memory(const SettlingLoad *load)
{
    return per_second(load->latest, span_value_or_zero(load->latest, FAULTS)) >
               FEW_FAULTS_PER_SECOND &&
           (!load->previous || per_transaction(load->latest, FAULTS) <
                                   STILL_FALLING * per_transaction(load->previous, FAULTS));
}

/* It is enough for their rate to fall to its mean over a cycle, which a weight can then reach. */
static bool logs_images(const SettlingLoad *load)
{
    double images = span_page_images(load->latest);
    double cycle = cycle_transactions(&load->settings, load->whole, load->latest);
    return per_second(load->latest, images) > FEW_IMAGES_PER_SECOND &&
           images / transactions(load->latest) > IMAGES_LAG * span_page_images(load->whole) / cycle;
}

static double moved_rows(const Span *span)
{
    return span_value_or_zero(span, PREFIX_COUNTER "updates") -
           span_value_or_zero(span, PREFIX_COUNTER "hot_updates");
}

/* A freshly loaded page is full, so its first update moves a row, and makes room for the rest. */
static bool ages_tables(const SettlingLoad *load)
{
    double rate = moved_rows(load->latest) / transactions(load->latest);
    if (load->is_aged || !(rate > FEW_MOVED_ROWS))
        return false;
    if (!load->previous || moved_rows(load->whole) < load->updated_pages)
        return true;
    double before = moved_rows(load->previous) / transactions(load->previous);
    return before - rate > FALL_IN_MOVED_ROWS * fmax(rate, 1);
}

Settling settling_judge(const SettlingLoad *load)
{
    bool is_long =
        per_second(load->latest, transactions(load->latest)) < 1.0 / LONG_TRANSACTION_SECONDS;
    if (!is_long && loads_buffers(load))
        return LOADING_BUFFERS;
    if (!is_long && touches_memory(load))
        return TOUCHING_MEMORY;
    if (logs_images(load))
        return LOGGING_IMAGES;
    return ages_tables(load) ? AGEING_TABLES : SETTLED;
}

gint64 settling_next_window(const Span *whole, int clients)
{
    return MAX((gint64)ceil(WINDOW_SHARE * transactions(whole)), clients);
}

bool settling_loads_slowly(const Span *latest)
{
    return per_transaction(latest, READS) < SLOW_LOADING_BLOCKS;
}
