/*
 * Numbers as people read them. Precision follows the interval, and what is unknown shows as "?".
 * Strings belong to the arena that is passed.
 */
#pragma once

#include "model/findings/findings.h"

/* The unit in which a figure is shown: "us", "s", "MB" or "tps". */
typedef struct {
    const char *name;
    double size; /* in the figure's own unit, which for a cost is the microsecond */
} DisplayUnit;

DisplayUnit time_unit_for(double us);
DisplayUnit time_unit_for_rows(const GPtrArray *rows); /* suits the costliest CostRow */
DisplayUnit memory_unit_for(double bytes);
DisplayUnit level_unit(const Quantity *quantity, double largest);
Estimate unit_convert(DisplayUnit unit, Estimate figure);

/* How many decimals to show. A negative count rounds to tens, hundreds and so on. */
int decimals_for_digits(double value, int digits);
int decimals_for_estimate(Estimate estimate);
int decimals_for_percent(Estimate percent);

const char *figure_number(Arena *arena, double value, int decimals); /* 49,100 */
const char *figure_signed(Arena *arena, double value, int decimals); /* +1.42 */
const char *figure_half_width(Arena *arena, Estimate estimate, int decimals);
const char *figure_estimate(Arena *arena, Estimate estimate, int decimals,
                            const char *suffix);                        /* 12% ±3 */
const char *figure_count(Arena *arena, gint64 count, const char *noun); /* 1 round, 2 rounds */
const char *figure_roughly(Arena *arena, double value); /* to two digits: 1,200,000 */
const char *figure_duration(Arena *arena, double seconds);

const char *figure_delta(Arena *arena, Estimate delta);   /* +1.42 ±0.06 */
const char *figure_points(Arena *arena, Estimate points); /* percentage points: -6.5% ±0.3 */

/* A share of one profile, and what it comes to in `unit` if 100% is `whole_us`. */
const char *figure_share(Arena *arena, Estimate pct); /* 5.7% ±0.7 */
const char *figure_share_cost(Arena *arena, Estimate pct, double whole_us, DisplayUnit unit);
DisplayUnit time_unit_for_shares(double whole_us);

/* A ratio's interval is lopsided, so it is shown by its bounds. */
const char *figure_percent(Arena *arena, Estimate percent); /* -6.9% */
const char *figure_bounds(Arena *arena, Estimate percent);  /* [-7.8, -5.9] */
const char *figure_ratio(Arena *arena, Estimate percent);   /* -6.9% [-7.8, -5.9] */

/* Two or three rounds can give a ratio bounds of many digits, which say only "very wide". */
bool ratio_is_very_wide(Estimate percent);

/* One side's level, as precise as the difference or the ratio between the sides. */
const char *figure_level(Arena *arena, double level, Estimate delta);
const char *figure_ratio_level(Arena *arena, Change change, double level, double divisor);

/* Two levels and the change between them, rounded alike so that they add up. */
typedef struct {
    const char *levels; /* 0.10 -> 1.52 */
    const char *change; /* +1.42 ±0.06 */
} DifferenceText;

DifferenceText figure_difference(Arena *arena, double base, double new, Estimate delta);

/* Both sides alone: 0.10 -> 1.52 */
const char *figure_levels(Arena *arena, double base, double new, Estimate delta);
const char *figure_change_levels(Arena *arena, Change change, double divisor);

/* Both sides, in a unit that suits them: 21.3 -> 22.9 us */
const char *figure_result_levels(Arena *arena, const QuantityResult *result);
