#include "analyzer/profile/cost_family.h"

#include "analyzer/stats/estimator.h"

#include <math.h>

#define LEAST_SAMPLES 30              /* on both sides together, for a test */
#define LEAST_CHANGE_IF_SUSPECTED 0.5 /* of that of the others */
#define NORMAL_QUANTILE 1.959964

/* For the dispersion of unpaired runs. The two spreads are relative standard deviations. */
#define SAMPLES_TO_SHOW_DISPERSION 10 /* in a run */
#define MEMBERS_TO_KNOW_DISPERSION 20
#define USUAL_SPREAD 0.03 /* it only weighs the members against one another */
#define MOST_SPREAD 0.2   /* so that one erratic member does not blunt all the tests */

/* A figure's sum and sum of squares over rounds. */
typedef struct {
    double sum;
    double squares;
    double open; /* the latest round's figure, not yet in `sum` or `squares` */
} RoundSums;

/* Running sums, not each round's cost, since a tree can have 100,000 members. */
typedef struct {
    guint round;
    bool suspected;
    bool significant;
    double total[SIDES];
    gint64 samples[SIDES];
    double counting_variance[SIDES]; /* of the total: the sum of each sample's cost, squared */
    union {
        struct { /* of paired rounds */
            RoundSums change;
            RoundSums tps_points;
            double all_tps_points; /* of both sides' costs, added up */
        };
        struct { /* of unpaired runs */
            RoundSums measured[SIDES];
            RoundSums at_one_speed[SIDES];
        };
    };
} FamilyMember;

struct CostFamily {
    const CostProfile *profile;
    const Pairing *pairing;
    GArray *members; /* FamilyMember; in a single run, just a double for its weight */

    /* Learned from all members together. Zero until they are tested. */
    double exposure[SIDES]; /* the samples that a unit of cost gets, over all of a side's rounds */
    double dispersion;      /* the relative variance between runs, beyond counting error */
    bool dispersion_is_known;
};

CostFamily *cost_family_new(Arena *arena, const CostProfile *profile, guint members)
{
    CostFamily *family = arena_make(arena, CostFamily);
    GArray *array = arena_array(arena, profile->pairing ? sizeof(FamilyMember) : sizeof(double));
    *family = (CostFamily){.profile = profile,
                           .pairing = profile->pairing,
                           .members = g_array_set_size(array, members)};
    return family;
}

guint cost_family_grow(CostFamily *family)
{
    return g_array_set_size(family->members, family->members->len + 1)->len - 1;
}

void cost_family_suspect(CostFamily *family, guint member)
{
    if (family->pairing && family->pairing->basis == BASIS_TIME)
        g_array_index(family->members, FamilyMember, member).suspected = true;
}

static void add_to_round(RoundSums *sums, bool is_new_round, double value)
{
    if (is_new_round)
        *sums = (RoundSums){sums->sum + sums->open, sums->squares + sums->open * sums->open, 0};
    sums->open += value;
}

static Mean mean_over_rounds(RoundSums sums, guint rounds)
{
    add_to_round(&sums, true, 0);
    return mean_from_sums(sums.sum, sums.squares, rounds);
}

void cost_family_add(CostFamily *family, guint member, const StackCost *cost)
{
    if (!family->pairing) {
        g_array_index(family->members, double, member) += cost->value;
        return;
    }
    FamilyMember *sums = &g_array_index(family->members, FamilyMember, member);
    bool is_new_round = cost->round != sums->round;
    sums->round = cost->round;
    if (family->pairing->unpaired) {
        add_to_round(&sums->measured[cost->side], is_new_round, cost->value);
        add_to_round(&sums->measured[!cost->side], is_new_round, 0);
        add_to_round(&sums->at_one_speed[cost->side], is_new_round,
                     cost->value + cost->speed_correction);
        add_to_round(&sums->at_one_speed[!cost->side], is_new_round, 0);
    } else {
        double sign = cost->side == NEW ? 1 : -1;
        add_to_round(&sums->change, is_new_round, sign * cost->value);
        add_to_round(&sums->tps_points, is_new_round, sign * cost->tps_points);
        sums->all_tps_points += cost->tps_points;
    }
    sums->total[cost->side] += cost->value;
    if (cost->samples > 0) {
        sums->samples[cost->side] += cost->samples;
        sums->counting_variance[cost->side] += cost->value * cost->value / (double)cost->samples;
    }
}

static void learn_exposures(CostFamily *family)
{
    for (Side side = BASE; side < SIDES; side++) {
        double samples = 0;
        double variance = 0;
        foreach_item (const FamilyMember, member, family->members) {
            samples += (double)member->samples[side];
            variance += member->counting_variance[side];
        }
        family->exposure[side] = pairing_count(family->pairing, side) * sqrt(samples / variance);
    }
}

/*
 * The counting variance that the change would have if the cost were the same on both sides. A side
 * that ran far fewer transactions has coarser samples, and having none there proves little. Once a
 * change is a finding, its interval no longer assumes this.
 */
static double null_variance(const CostFamily *family, const FamilyMember *member)
{
    double both = family->exposure[BASE] * family->exposure[NEW];
    if (member->significant || !isnormal(both))
        return 0;
    if (family->pairing->unpaired)
        return (double)(member->samples[BASE] + member->samples[NEW]) / both;
    double coarseness = family->exposure[BASE] / family->exposure[NEW];
    const double *variance = member->counting_variance;
    return (variance[BASE] * coarseness + variance[NEW] / coarseness) /
           pow(family->pairing->count, 2);
}

/*
 * A t test. Counting error is known, not estimated. The more of the variance is known, the less is
 * left to be estimated from a few rounds, so the degrees of freedom rise, up to threefold.
 */
static double p_value_of(double change, double variance, double known_variance, double freedom)
{
    double known = variance > 0 ? fmin(known_variance / variance, 1) : 0;
    return t_p_value(change / sqrt(variance), freedom * (1 + 2 * known));
}

/* Paired rounds: one difference for each round. */

/* Counted costs are no samples. Their floor is a part of the least change, and of themselves. */
static double resolution_variance(const CostFamily *family, const FamilyMember *member)
{
    guint rounds = family->pairing->count;
    double cost = fmax(member->total[BASE], member->total[NEW]) / rounds;
    return pow(fmax(family->profile->least_change / LEAST_RESOLUTIONS, COUNT_RESOLUTION * cost),
               2) /
           rounds;
}

/*
 * Samples only split a known total, so their count is binomial, and a member that holds all of it
 * has no counting error. This is 1 - p, for the side on which the member's share p is the smaller.
 */
static double share_of_others(const CostFamily *family, const FamilyMember *member)
{
    const double *whole = family->profile->known_total;
    if (!(whole[BASE] > 0 && whole[NEW] > 0))
        return 1;
    return fmax(1 - fmin(member->total[BASE] / whole[BASE], member->total[NEW] / whole[NEW]), 0);
}

static double paired_counting_variance(const CostFamily *family, const FamilyMember *member)
{
    if (family->pairing->basis == BASIS_COUNTS)
        return resolution_variance(family, member);
    double counted = member->counting_variance[BASE] + member->counting_variance[NEW];
    return share_of_others(family, member) *
           fmax(counted / pow(family->pairing->count, 2), null_variance(family, member));
}

static Mean paired_change(const CostFamily *family, const FamilyMember *member)
{
    guint rounds = family->pairing->count;
    return mean_with_floor(mean_over_rounds(member->change, rounds),
                           rounds * paired_counting_variance(family, member));
}

/* Its error too is never less than that of counting, at what a unit of this cost is worth. */
static Mean paired_tps_points(const CostFamily *family, const FamilyMember *member)
{
    guint rounds = family->pairing->count;
    double cost = member->total[BASE] + member->total[NEW];
    double worth = cost > 0 ? member->all_tps_points / cost : 0;
    return mean_with_floor(mean_over_rounds(member->tps_points, rounds),
                           rounds * worth * worth * paired_counting_variance(family, member));
}

static double paired_p_value(const CostFamily *family, const FamilyMember *member)
{
    Mean change = paired_change(family, member);
    /* The reported interval must exclude zero too, and a sequential one is stricter. */
    if (!estimate_excludes_zero(mean_interval(change, family->pairing->interval_kind)))
        return 1;
    return p_value_of(change.value, pow(change.standard_error, 2),
                      paired_counting_variance(family, member), change.count - 1);
}

/* Unpaired runs: one mean for each side. */

/* One side's mean cost, and three estimates of the variance of that mean. */
typedef struct {
    double runs;
    double cost;
    double seen;
    double counting;
    double dispersed; /* what the family's dispersion adds to the counting error */
} SideMean;

static SideMean side_mean(const CostFamily *family, const FamilyMember *member,
                          const RoundSums sums[SIDES], Side side)
{
    Mean mean = mean_over_rounds(sums[side], pairing_count(family->pairing, side));
    double scale = member->total[side] > 0 ? mean.value / member->total[side] : 0;
    return (SideMean){.runs = mean.count,
                      .cost = mean.value,
                      .seen = pow(mean.standard_error, 2),
                      .counting = member->counting_variance[side] * scale * scale,
                      .dispersed = family->dispersion * mean.value * mean.value / mean.count};
}

/* Leaves out the family's dispersion, which is too much for a sum of many functions. */
static Mean with_own_error(SideMean side)
{
    return (Mean){side.runs, side.cost, sqrt(fmax(side.seen, side.counting))};
}

/* The interval of Welch (1947). Where a side has one run, its error is that of counting alone. */
static Mean unpaired_change(const CostFamily *family, const FamilyMember *member)
{
    SideMean base = side_mean(family, member, member->measured, BASE);
    SideMean new = side_mean(family, member, member->measured, NEW);
    double least = null_variance(family, member);
    if (pairing_lacks_repeats(family->pairing)) {
        double variance = fmax(base.counting + new.counting, least);
        bool counted = base.counting + new.counting > 0 || base.cost + new.cost == 0;
        return (Mean){INFINITY, new.cost - base.cost, counted ? sqrt(variance) : NAN};
    }
    Mean change = mean_difference(with_own_error(base), with_own_error(new));
    change.standard_error = fmax(change.standard_error, sqrt(least));
    return change;
}

/* A weighted mean, over the members and sides, of the relative variance beyond counting error. */
static void learn_dispersion(CostFamily *family)
{
    double sum = 0;
    double weights = 0;
    guint count = 0;
    foreach_item (const FamilyMember, member, family->members)
        for (Side side = BASE; side < SIDES; side++) {
            SideMean mean = side_mean(family, member, member->at_one_speed, side);
            double relative = mean.runs / pow(mean.cost, 2);
            if (!(mean.cost > 0) || mean.counting * relative > 1.0 / SAMPLES_TO_SHOW_DISPERSION)
                continue;
            double weight =
                (mean.runs - 1) / pow(mean.counting * relative + pow(USUAL_SPREAD, 2), 2);
            sum += weight * fmin((mean.seen - mean.counting) * relative, pow(MOST_SPREAD, 2));
            weights += weight;
            count++;
        }
    family->dispersion = sum > 0 ? sum / weights : 0;
    family->dispersion_is_known = count >= MEMBERS_TO_KNOW_DISPERSION * SIDES;
}

/* The variance of a count grows with it, and that of its square root does not (Bartlett, 1936). */
static SideMean square_root(SideMean side)
{
    double slope = side.cost > 0 ? 1 / (4 * side.cost) : 0;
    return (SideMean){side.runs, sqrt(side.cost), side.seen * slope, side.counting * slope,
                      side.dispersed * slope};
}

/* A few runs often agree by chance, so what was seen is only one bound. */
static double variance_to_test(SideMean side)
{
    return fmax(side.seen, side.counting + side.dispersed);
}

static double unpaired_p_value(const CostFamily *family, const FamilyMember *member)
{
    SideMean base = square_root(side_mean(family, member, member->at_one_speed, BASE));
    SideMean new = square_root(side_mean(family, member, member->at_one_speed, NEW));
    double change = new.cost - base.cost;
    /* The reported interval must exclude zero too, in the same direction. */
    Estimate reported = mean_interval(unpaired_change(family, member), INTERVAL_FIXED);
    if (!(reported.value * change > 0 && estimate_excludes_zero(reported)))
        return 1;

    double mean_cost = (member->total[BASE] + member->total[NEW]) / (base.runs + new.runs);
    double least = null_variance(family, member) / (4 * mean_cost);
    double freedom = base.runs + new.runs - 2;
    double separate = variance_to_test(base) + variance_to_test(new);
    double pooled = ((base.runs - 1) * base.runs * variance_to_test(base) +
                     (new.runs - 1) * new.runs *variance_to_test(new)) /
                    freedom * (1 / base.runs + 1 / new.runs);
    double known = fmax(base.counting + new.counting, least) +
                   (family->dispersion_is_known ? base.dispersed + new.dispersed : 0);
    return p_value_of(change, fmax(fmax(separate, pooled), least), known, freedom);
}

/* Paired or unpaired. */

static Mean change_of(const CostFamily *family, const FamilyMember *member)
{
    return (family->pairing->unpaired ? unpaired_change : paired_change)(family, member);
}

/* The choice ignores the side, so it does not bias the tests. */
static bool is_testable(const CostFamily *family, const FamilyMember *member)
{
    gint64 samples = member->samples[BASE] + member->samples[NEW];
    return samples >= LEAST_SAMPLES || ((samples == 0 || family->pairing->basis == BASIS_COUNTS) &&
                                        member->total[BASE] + member->total[NEW] > 0);
}

static void test_members(const CostFamily *family, bool suspects_alone)
{
    g_autoptr(GPtrArray) tested = g_ptr_array_new();
    g_autoptr(GArray) p_values = g_array_new(FALSE, FALSE, sizeof(double));
    foreach_item (FamilyMember, member, family->members) {
        if (!is_testable(family, member) || (suspects_alone && !member->suspected))
            continue;
        double p = (family->pairing->unpaired ? unpaired_p_value : paired_p_value)(family, member);
        g_ptr_array_add(tested, member);
        g_array_append_val(p_values, p);
    }
    double threshold = discovery_threshold(p_values);
    double least = family->profile->least_change * (suspects_alone ? LEAST_CHANGE_IF_SUSPECTED : 1);
    foreach_ptr (FamilyMember, member, tested)
        member->significant |=
            g_array_index(p_values, double, foreach_index(member)) <= threshold &&
            fabs(change_of(family, member).value) >= least;
}

void cost_family_test(CostFamily *family)
{
    if (!family->pairing)
        return;
    learn_exposures(family);
    if (pairing_lacks_repeats(family->pairing))
        return;
    if (family->pairing->unpaired)
        learn_dispersion(family);
    test_members(family, false);
    test_members(family, true);
}

/* The score interval for a proportion (Wilson, 1927), in percent. */
static Estimate share_interval(double fraction, double samples)
{
    double prior = NORMAL_QUANTILE * NORMAL_QUANTILE / samples;
    double bounded = CLAMP(fraction, 0, 1);
    double centre = (bounded + prior / 2) / (1 + prior);
    double half = sqrt(prior * (bounded * (1 - bounded) + prior / 4)) / (1 + prior);
    return (Estimate){100 * fraction, 100 * (centre - half), 100 * (centre + half), 100 * half};
}

CostEstimate cost_family_estimate(const CostFamily *family, guint member)
{
    const Pairing *pairing = family->pairing;
    if (!pairing) {
        double fraction = g_array_index(family->members, double, member) / family->profile->whole;
        Estimate share = share_interval(fraction, family->profile->effective_samples);
        return (CostEstimate){.new = share.value, .change = share};
    }
    const FamilyMember *sums = &g_array_index(family->members, FamilyMember, member);
    return (CostEstimate){.base = sums->total[BASE] / pairing_count(pairing, BASE),
                          .new = sums->total[NEW] / pairing_count(pairing, NEW),
                          .change = mean_interval(change_of(family, sums), pairing->interval_kind),
                          .significant = sums->significant};
}

void cost_family_describe(const CostFamily *family, guint member, CostRow *row)
{
    CostEstimate estimate = cost_family_estimate(family, member);
    row->base_us = estimate.base;
    row->new_us = estimate.new;
    row->delta_us = estimate.change;
    row->significant = estimate.significant;
    if (family->pairing && !family->pairing->unpaired) {
        const FamilyMember *sums = &g_array_index(family->members, FamilyMember, member);
        row->tps_pct =
            mean_interval(paired_tps_points(family, sums), family->pairing->interval_kind);
    }
}
