#include "reports/figure.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define KB 1024.0
#define WIDEST_FALL_PCT 99
#define WIDEST_RISE_PCT 1e5

enum { MOST_DECIMALS = 9, MOST_DIGITS = 6, MOST_LEVEL_DIGITS = 10, PLAIN_DIGITS = 3 };

/* Anything smaller is what floating-point arithmetic leaves of a zero. */
static const double negligible = 1e-9;

DisplayUnit time_unit_for(double us)
{
    if (us >= 2e6)
        return (DisplayUnit){"s", 1e6};
    return us >= 2e3 ? (DisplayUnit){"ms", 1e3} : (DisplayUnit){"us", 1};
}

DisplayUnit time_unit_for_rows(const GPtrArray *rows)
{
    double largest = 0;
    foreach_ptr (const CostRow, row, rows)
        largest = fmax(largest, fmax(row->base_us, row->new_us));
    return time_unit_for(largest);
}

DisplayUnit time_unit_for_shares(double whole_us)
{
    return time_unit_for(whole_us / 10);
}

DisplayUnit memory_unit_for(double bytes)
{
    if (bytes >= 2 * KB * KB)
        return (DisplayUnit){"MB", KB * KB};
    return bytes >= 10 * KB ? (DisplayUnit){"kB", KB} : (DisplayUnit){"bytes", 1};
}

DisplayUnit level_unit(const Quantity *quantity, double largest)
{
    if (g_str_equal(quantity->unit, "1/s"))
        return (DisplayUnit){quantity->name, 1};
    if (g_str_equal(quantity->unit, "kB")) {
        DisplayUnit unit = memory_unit_for(largest * KB);
        return (DisplayUnit){unit.name, unit.size / KB};
    }
    double us = g_str_equal(quantity->unit, "s")    ? 1e6
                : g_str_equal(quantity->unit, "ms") ? 1e3
                                                    : g_str_equal(quantity->unit, "us");
    if (us == 0)
        return (DisplayUnit){quantity->unit, 1};
    DisplayUnit unit = time_unit_for(largest * us);
    return (DisplayUnit){unit.name, unit.size / us};
}

Estimate unit_convert(DisplayUnit unit, Estimate figure)
{
    return (Estimate){figure.value / unit.size, figure.low / unit.size, figure.high / unit.size,
                      figure.half_width / unit.size};
}

static bool has_size(double value)
{
    return isfinite(value) && fabs(value) >= negligible;
}

int decimals_for_digits(double value, int digits)
{
    if (!has_size(value))
        return 0;
    return MIN(digits - 1 - (int)floor(log10(fabs(value))), MOST_DECIMALS);
}

/* The half-width gets one digit, or two if the first is a 1. */
int decimals_for_estimate(Estimate estimate)
{
    if (!has_size(estimate.half_width))
        return decimals_for_digits(estimate.value, PLAIN_DIGITS);
    int decimals = decimals_for_digits(estimate.half_width / 2, 1);
    if (has_size(estimate.value))
        decimals = MIN(decimals, decimals_for_digits(estimate.value, MOST_DIGITS));
    return decimals;
}

int decimals_for_percent(Estimate percent)
{
    if (!has_size(percent.half_width))
        return 1;
    int decimals = MAX(decimals_for_estimate(percent), percent.half_width < 10 ? 1 : 0);
    return fabs(percent.value) < 99 ? MIN(decimals, percent.half_width < 0.01  ? 3
                                                    : percent.half_width < 0.1 ? 2
                                                                               : 1)
                                    : decimals;
}

static double rounded(double value, int decimals)
{
    double scale = pow(10, abs(decimals));
    return decimals < 0 ? round(value / scale) * scale : round(value * scale) / scale;
}

const char *figure_number(Arena *arena, double value, int decimals)
{
    if (!isfinite(value))
        return "?";
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    if (fabs(value) >= 1e15)
        return arena_string(arena, g_ascii_formatd(digits, sizeof digits, "%.2e", value));

    value = rounded(value, decimals);
    g_autofree char *format = g_strdup_printf("%%.%df", MAX(decimals, 0));
    g_autoptr(GString) text =
        g_string_new(g_ascii_formatd(digits, sizeof digits, format, fabs(value)));
    for (gssize at = (gssize)strcspn(text->str, ".") - 3; at > 0; at -= 3)
        g_string_insert_c(text, at, ',');
    return arena_printf(arena, "%s%s", value < 0 ? "-" : "", text->str);
}

const char *figure_signed(Arena *arena, double value, int decimals)
{
    bool positive = isfinite(value) && rounded(value, decimals) > 0;
    return arena_printf(arena, "%s%s", positive ? "+" : "", figure_number(arena, value, decimals));
}

/* Rounding never makes an uncertain figure look exact. */
const char *figure_half_width(Arena *arena, Estimate estimate, int decimals)
{
    double width = estimate.half_width;
    return figure_number(arena, has_size(width) ? fmax(width, pow(10, -decimals)) : width,
                         decimals);
}

const char *figure_estimate(Arena *arena, Estimate estimate, int decimals, const char *suffix)
{
    return arena_printf(arena, "%s%s ±%s", figure_number(arena, estimate.value, decimals), suffix,
                        figure_half_width(arena, estimate, decimals));
}

const char *figure_count(Arena *arena, gint64 count, const char *noun)
{
    return arena_printf(arena, "%s %s%s", figure_number(arena, (double)count, 0), noun,
                        count == 1 ? "" : "s");
}

const char *figure_duration(Arena *arena, double seconds)
{
    if (seconds >= 600)
        return arena_printf(arena, "%s min", figure_number(arena, seconds / 60, 0));
    return arena_printf(arena, "%s s", figure_number(arena, seconds, seconds < 10 ? 1 : 0));
}

static const char *plus_or_minus(Arena *arena, Estimate estimate, int decimals, const char *suffix)
{
    if (!isfinite(estimate.value))
        return "?";
    return arena_printf(arena, "%s%s ±%s", figure_signed(arena, estimate.value, decimals), suffix,
                        figure_half_width(arena, estimate, decimals));
}

const char *figure_delta(Arena *arena, Estimate delta)
{
    return plus_or_minus(arena, delta, decimals_for_estimate(delta), "");
}

const char *figure_points(Arena *arena, Estimate points)
{
    return plus_or_minus(arena, points, decimals_for_percent(points), "%");
}

const char *figure_percent(Arena *arena, Estimate percent)
{
    if (!isfinite(percent.value))
        return "?";
    return arena_printf(arena, "%s%%",
                        figure_signed(arena, percent.value, decimals_for_percent(percent)));
}

/* Which side of zero a bound lies on decides the verdict, so it is never rounded to zero. */
static const char *bound(Arena *arena, double value, int decimals)
{
    if (has_size(value) && rounded(value, decimals) == 0)
        decimals = decimals_for_digits(value, 1);
    return figure_signed(arena, value, decimals);
}

bool ratio_is_very_wide(Estimate percent)
{
    return percent.low < -WIDEST_FALL_PCT && percent.high > WIDEST_RISE_PCT;
}

const char *figure_bounds(Arena *arena, Estimate percent)
{
    if (!isfinite(percent.low) && !isfinite(percent.high))
        return "[no interval]";
    if (ratio_is_very_wide(percent))
        return "[very wide]";
    int decimals = decimals_for_percent(percent);
    return arena_printf(arena, "[%s, %s]", bound(arena, percent.low, decimals),
                        bound(arena, percent.high, decimals));
}

const char *figure_ratio(Arena *arena, Estimate percent)
{
    if (!isfinite(percent.value))
        return "?";
    return arena_printf(arena, "%s %s", figure_percent(arena, percent),
                        figure_bounds(arena, percent));
}

const char *figure_level(Arena *arena, double level, Estimate delta)
{
    if (isfinite(level) && !has_size(level))
        return "0";
    bool has_scale = has_size(delta.value) || has_size(delta.half_width);
    int decimals =
        has_scale ? decimals_for_estimate(delta) : decimals_for_digits(level, PLAIN_DIGITS);
    /* A small level beside a large and uncertain one must not read as nothing. */
    decimals = MAX(decimals, decimals_for_digits(level, 1));
    return figure_number(arena, level, MIN(decimals, decimals_for_digits(level, MOST_DIGITS)));
}

const char *figure_ratio_level(Arena *arena, Change change, double level, double divisor)
{
    /* Two levels within a factor of three get the same decimals, so that they can be compared. */
    double larger = fmax(change.base, change.new);
    double size = (larger < 3 * level ? larger : level) / divisor;
    Estimate spread = {.value = size,
                       .half_width = size * change.pct.half_width / (100 + change.pct.value)};
    int decimals = MAX(decimals_for_estimate(spread), decimals_for_digits(size, PLAIN_DIGITS));
    return figure_number(arena, level / divisor, decimals);
}

/* By how many of their last digit the rounded levels differ more than the rounded change says. */
static long rounding_gap(double base, double new, double delta, int decimals)
{
    double gap = rounded(new, decimals) - rounded(base, decimals) - rounded(delta, decimals);
    return isfinite(gap) ? lround(gap * pow(10, decimals)) : 0;
}

/* Those of the interval, unless the levels need more to be told apart, or one more to add up. */
static int decimals_for_difference(double base, double new, Estimate delta)
{
    double larger = fmax(fabs(base), fabs(new));
    bool has_scale = has_size(delta.value) || has_size(delta.half_width);
    int decimals =
        has_scale ? decimals_for_estimate(delta) : decimals_for_digits(larger, PLAIN_DIGITS);
    if (has_size(larger))
        decimals = CLAMP(decimals, decimals_for_digits(larger, 2),
                         decimals_for_digits(larger, MOST_LEVEL_DIGITS));
    bool has_one_digit = !(delta.half_width >= 9.95 * pow(10, -decimals));
    return decimals + (has_one_digit && rounding_gap(base, new, delta.value, decimals) != 0 &&
                       rounding_gap(base, new, delta.value, decimals + 1) == 0);
}

/* A level below the last digit of a far larger one must not read as nothing. */
static const char *level_beside(Arena *arena, double level, double shown, int decimals)
{
    if (isfinite(level) && !has_size(level))
        return "0";
    if (shown != 0)
        return figure_number(arena, shown, decimals);
    return figure_number(arena, level,
                         MAX(decimals_for_digits(level, 1), MIN(decimals_for_digits(level, 2), 0)));
}

DifferenceText figure_difference(Arena *arena, double base, double new, Estimate delta)
{
    int decimals = decimals_for_difference(base, new, delta);
    double shown_base = rounded(base, decimals);
    double shown_new = rounded(new, decimals);
    /* If they still do not add up, the level that is nearer a tie is rounded the other way. */
    double step = pow(10, -decimals);
    if (fabs(new - base - delta.value) < step / 100) {
        double gap = step * (double)rounding_gap(base, new, delta.value, decimals);
        if (fabs(shown_base - base) > fabs(shown_new - new))
            shown_base = rounded(shown_base + gap, decimals);
        else
            shown_new = rounded(shown_new - gap, decimals);
    }
    return (DifferenceText){arena_printf(arena, "%s -> %s",
                                         level_beside(arena, base, shown_base, decimals),
                                         level_beside(arena, new, shown_new, decimals)),
                            plus_or_minus(arena, delta, decimals, "")};
}

const char *figure_levels(Arena *arena, double base, double new, Estimate delta)
{
    return figure_difference(arena, base, new, delta).levels;
}

const char *figure_share(Arena *arena, Estimate pct)
{
    return figure_estimate(arena, pct, isfinite(pct.half_width) && pct.half_width >= 0.1 ? 1 : 2,
                           "%");
}

const char *figure_share_cost(Arena *arena, Estimate pct, double whole_us, DisplayUnit unit)
{
    Estimate cost = unit_convert((DisplayUnit){unit.name, 100 * unit.size / whole_us}, pct);
    return figure_level(arena, cost.value, cost);
}

const char *figure_change_levels(Arena *arena, Change change, double divisor)
{
    return arena_printf(arena, "%s -> %s", figure_ratio_level(arena, change, change.base, divisor),
                        figure_ratio_level(arena, change, change.new, divisor));
}

const char *figure_roughly(Arena *arena, double value)
{
    return figure_number(arena, value,
                         MIN(decimals_for_digits(value, 2), value >= 1 ? 0 : MOST_DECIMALS));
}

const char *figure_result_levels(Arena *arena, const QuantityResult *result)
{
    Change change = result->change;
    DisplayUnit unit = level_unit(result->quantity, fmax(change.base, change.new));
    return arena_printf(arena, "%s%s%s", figure_change_levels(arena, change, unit.size),
                        *unit.name ? " " : "", unit.name);
}
