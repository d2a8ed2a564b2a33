#include "analyzer/studies/track/curve.h"

#include <math.h>

#define MATHLIB_STANDALONE
#include <Rmath.h>

enum { LEAST_FOR_SCATTER = 8, SHORTEST_SLOPE = 8, MOST_CANDIDATES = 1000, GRID_PLACES = 100 };

#define ASSUMED_SCATTER 2 /* a factor on the variances, if there are too few values to tell */
#define NORMAL_MEDIAN_SQUARE 0.455 /* the median of a squared standard normal variable */
#define JUMP_SQUARE 16             /* neighbours with a larger squared z-score differ by a jump */
#define PLAUSIBLE_LOSS 11 /* a jump's true place fits within this of the best, 99 times in 100 */

#define SUSPECT_PENALTY 7 /* one test at 1%, where the place was not searched for */

/* By how much a border must lower the weighted sum of squares, in squared z-scores. */
typedef struct {
    double usual;
    const bool *suspect;
} Penalties;

static bool is_suspect(Penalties penalties, guint at)
{
    return penalties.suspect && penalties.suspect[at];
}

static double penalty_at(Penalties penalties, guint at)
{
    return is_suspect(penalties, at) && isfinite(penalties.usual) ? SUSPECT_PENALTY
                                                                  : penalties.usual;
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/*
 * The overdispersion: how many times more neighbours differ than their variances say, since each
 * commit adds a random effect that its rounds share. The median difference tells which are jumps,
 * and the mean of the others is the estimate.
 */
static double scatter_of(const CurveValue *values, guint count)
{
    if (count < LEAST_FOR_SCATTER)
        return ASSUMED_SCATTER;
    g_autoptr(GArray) squares = g_array_sized_new(FALSE, FALSE, sizeof(double), count);
    for (guint i = 1; i < count; i++) {
        double gap = values[i].value - values[i - 1].value;
        double square = gap * gap / (values[i].variance + values[i - 1].variance);
        g_array_append_val(squares, square);
    }
    g_array_sort(squares, ascending);
    double rough = g_array_index(squares, double, squares->len / 2) / NORMAL_MEDIAN_SQUARE;
    double sum = 0;
    guint kept = 0;
    for (; kept < squares->len; kept++) {
        double square = g_array_index(squares, double, kept);
        if (square > JUMP_SQUARE * fmax(rough, 1))
            break;
        sum += square;
    }
    return fmax(sum / kept, 1);
}

/* The overdispersion is itself estimated, which caps the variances' degrees of freedom. */
static double degrees_of(guint count, double of_variances)
{
    return fmax(fmin(of_variances, 20 + count * 2.0 / 3),
                count < LEAST_FOR_SCATTER ? 0 : count / 3.0);
}

/* The squared z-score that no split of any window reaches by chance, by Bonferroni's bound. */
static double bonferroni_threshold(CurveOptions options, double degrees)
{
    double tests = 2 * options.points * fmax(ceil(log2(options.points)), 1);
    return degrees > 0 ? pow(qt(options.false_alarms / tests / 2, degrees, false, false), 2)
                       : INFINITY;
}

/*
 * The first half of seeded binary segmentation (Kovács et al., 2023): windows whose length is a
 * power of two, overlapping by half, each offer their best split if it passes the threshold.
 * Returns those places in order, with both ends.
 */
static GArray *find_candidates(const Curve *curve, Penalties penalties)
{
    g_autoptr(GHashTable) found = g_hash_table_new(NULL, NULL);
    guint count = curve->count;
    /* Wide windows come first: in a curve that is all jumps, theirs are the ones to keep. */
    for (guint half = 1U << g_bit_storage(count) >> 1; half > 0; half /= 2)
        for (guint from = 0, at; from + half < count; from += half)
            if (least_squares_best_split(curve->sums, from, MIN(from + 2 * half, count), &at) >
                    penalties.usual &&
                g_hash_table_size(found) < MOST_CANDIDATES)
                g_hash_table_add(found, GUINT_TO_POINTER(at));
    for (guint at = 1; at < count && g_hash_table_size(found) < MOST_CANDIDATES; at++)
        if (is_suspect(penalties, at))
            g_hash_table_add(found, GUINT_TO_POINTER(at));
    /* No split falls where a slope begins or ends, so a curve that changes gets a grid as well. */
    guint grid = g_hash_table_size(found) > 0 ? 1 + count / GRID_PLACES : count;
    GArray *places = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint at = 0; at <= count; at++)
        if (at % grid == 0 || at == count || g_hash_table_contains(found, GUINT_TO_POINTER(at)))
            g_array_append_val(places, at);
    return places;
}

/*
 * A slope costs a little more than a jump, which unlike it can be checked. Its bends cost less than
 * jumps do, or a staircase would always be the cheaper account of a ramp.
 */
static double penalized_gain(const Curve *curve, CurvePiece piece, Penalties penalties)
{
    double gain = least_squares_gain(curve->sums, piece) -
                  (piece.from > 0 ? penalty_at(penalties, piece.from) : 0);
    if (!piece.slopes)
        return gain;
    int bends = (piece.from > 0 && !is_suspect(penalties, piece.from)) +
                (piece.to < curve->count && !is_suspect(penalties, piece.to));
    return piece.to - piece.from < SHORTEST_SLOPE ? -INFINITY
                                                  : gain - penalties.usual * (1.1 - bends / 4.0);
}

/*
 * Optimal partitioning (Jackson et al., 2005), with borders at the candidates alone: the best
 * partition up to each is the best one up to some earlier candidate, and one more piece.
 */
static void choose_pieces(Curve *curve, const GArray *candidates, Penalties penalties)
{
    typedef struct {
        double gain;
        guint start; /* the candidate at which its last piece starts */
        CurvePiece last;
    } Partition;
    const guint *places = (const guint *)candidates->data;
    g_autoptr(GArray) partitions = g_array_new(FALSE, TRUE, sizeof(Partition));
    Partition *best = (Partition *)g_array_set_size(partitions, candidates->len)->data;
    for (guint end = 1; end < candidates->len; end++) {
        best[end] = (Partition){-INFINITY, 0, {0, places[end], false}};
        for (guint start = 0; start < end; start++)
            for (int slopes = 0; slopes <= 1; slopes++) {
                CurvePiece piece = {places[start], places[end], slopes};
                double gain = best[start].gain + penalized_gain(curve, piece, penalties);
                if (gain > best[end].gain)
                    best[end] = (Partition){gain, start, piece};
            }
    }
    for (guint end = candidates->len - 1; end > 0; end = best[end].start)
        g_array_prepend_val(curve->pieces, best[end].last);
}

static double gain_if_parted_at(const Curve *curve, CurvePiece left, CurvePiece right, guint at)
{
    left.to = right.from = at;
    if ((left.slopes && at - left.from < SHORTEST_SLOPE) ||
        (right.slopes && right.to - at < SHORTEST_SLOPE))
        return -INFINITY;
    return least_squares_gain(curve->sums, left) + least_squares_gain(curve->sums, right);
}

/* Moves a border, which was a candidate, to wherever its two pieces fit best. */
static void settle_border(const Curve *curve, CurvePiece *left, CurvePiece *right)
{
    double best = gain_if_parted_at(curve, *left, *right, right->from);
    for (guint at = left->from + 1; at < right->to; at++) {
        double gain = gain_if_parted_at(curve, *left, *right, at);
        if (gain > best) {
            best = gain;
            left->to = right->from = at;
        }
    }
}

static CurveValue gap_between(const Curve *curve, CurvePiece left, CurvePiece right)
{
    CurveValue before = least_squares_level(curve->sums, left, right.from - 0.5);
    CurveValue after = least_squares_level(curve->sums, right, right.from - 0.5);
    return (CurveValue){after.value - before.value, after.variance + before.variance};
}

static double gap_score(const Curve *curve, CurvePiece left, CurvePiece right, guint at)
{
    left.to = right.from = at;
    CurveValue gap = gap_between(curve, left, right);
    return gap.value * gap.value / gap.variance;
}

/* Beside a slope, a misplaced bend looks like a jump. Tries to move it to where the lines meet. */
static bool make_bend(const Curve *curve, CurvePiece *left, CurvePiece *right, double threshold)
{
    double best = gain_if_parted_at(curve, *left, *right, right->from);
    bool bends = false;
    for (guint at = left->from + 1; at < right->to; at++) {
        double score = gap_score(curve, *left, *right, at);
        if (score < threshold &&
            gain_if_parted_at(curve, *left, *right, at) > best - PLAUSIBLE_LOSS) {
            threshold = score;
            bends = true;
            left->to = right->from = at;
        }
    }
    return bends;
}

static void note_jump(Curve *curve, CurvePiece left, CurvePiece right)
{
    CurveJump jump = {right.from, right.from, right.from, gap_between(curve, left, right)};
    double best = gain_if_parted_at(curve, left, right, jump.at);
    for (guint at = left.from + 1; at < right.to; at++)
        if (gain_if_parted_at(curve, left, right, at) > best - PLAUSIBLE_LOSS) {
            jump.earliest = MIN(jump.earliest, at);
            jump.latest = MAX(jump.latest, at);
        }
    g_array_append_val(curve->jumps, jump);
}

Curve *curve_fit(const CurveValue *values, guint count, CurveOptions options)
{
    double degrees = degrees_of(count, options.degrees);
    Curve *curve = g_new(Curve, 1);
    *curve = (Curve){.count = count,
                     .values = g_memdup2(values, count * sizeof *values),
                     .pieces = g_array_new(FALSE, FALSE, sizeof(CurvePiece)),
                     .jumps = g_array_new(FALSE, FALSE, sizeof(CurveJump)),
                     .quantile = degrees > 0 ? qt(0.975, degrees, true, false) : NAN};
    double scatter = scatter_of(values, count);
    for (guint i = 0; i < count; i++)
        curve->values[i].variance *= scatter;
    curve->sums = prefix_sums_new(curve->values, count);

    Penalties penalties = {bonferroni_threshold(options, degrees), options.suspect};
    g_autoptr(GArray) candidates = find_candidates(curve, penalties);
    choose_pieces(curve, candidates, penalties);
    CurvePiece *pieces = (CurvePiece *)curve->pieces->data;
    for (guint i = 1; i < curve->pieces->len; i++)
        if (!is_suspect(penalties, pieces[i].from))
            settle_border(curve, &pieces[i - 1], &pieces[i]);
    for (guint i = 1; i < curve->pieces->len; i++)
        if (!(pieces[i - 1].slopes || pieces[i].slopes) || is_suspect(penalties, pieces[i].from) ||
            !make_bend(curve, &pieces[i - 1], &pieces[i], penalties.usual))
            note_jump(curve, pieces[i - 1], pieces[i]);
    return curve;
}

void curve_free(Curve *curve)
{
    if (!curve)
        return;
    g_array_unref(curve->pieces);
    g_array_unref(curve->jumps);
    g_free(curve->values);
    g_free(curve->sums);
    g_free(curve);
}

/* The part within [from, to) of the piece that holds `at`. */
static CurvePiece piece_at(const Curve *curve, guint from, guint at, guint to)
{
    const CurvePiece *piece = (const CurvePiece *)curve->pieces->data;
    while (piece->to <= at)
        piece++;
    return (CurvePiece){MAX(piece->from, from), MIN(piece->to, to), piece->slopes};
}

CurveValue curve_level_within(const Curve *curve, guint from, guint at, guint to)
{
    return least_squares_level(curve->sums, piece_at(curve, from, at, to), at);
}

CurveValue curve_level(const Curve *curve, guint at)
{
    return curve_level_within(curve, 0, at, curve->count);
}

CurveValue curve_rise(const Curve *curve, CurvePiece piece)
{
    CurveValue slope = least_squares_slope(curve->sums, piece);
    double run = piece.to - 1 - piece.from;
    return (CurveValue){slope.value * run, slope.variance * run * run};
}

CurveValue curve_jump_at(const Curve *curve, guint from, guint at, guint to)
{
    return gap_between(curve, piece_at(curve, from, at - 1, at), piece_at(curve, at, at, to));
}

Estimate curve_interval(const Curve *curve, CurveValue value)
{
    double half_width = curve->quantile * sqrt(value.variance);
    return (Estimate){value.value, value.value - half_width, value.value + half_width, half_width};
}
