/*
 * Turns a scan into errors. MPFR is far too slow for 2^32 inputs, so the device screens them
 * against a cheap reference: the f64 function for a narrower format, or for f64 a cubic that was
 * fitted to MPFR over the patch. For each patch the screen names its worst input of each kind, and
 * only those, with the results too near a tie to call, go to MPFR. How far the screen's figure was
 * from MPFR's is kept, since a maximum counts as exact only if the two agree.
 */
#include "micro/math/errors.h"

#include <math.h>

/* A fitted patch is given up if MPFR finds its worst error this far, in ulps, from the cubic's. */
#define FIT_DISPROVED_ULPS 0x1p-8

/* What the screen says of one input. */
typedef struct {
    guint patch;
    Kind kind;
    double measure;
    guint trial; /* one input often has several claims */
} Claim;

static GArray *judge_points(Scanner *scanner, const GArray *points, GError **error)
{
    const Point *point = &g_array_index(points, Point, 0);
    g_autoptr(GArray) results = scanner_evaluate(scanner, point, points->len, error);
    if (!results) {
        return NULL;
    }
    GArray *trials = g_array_set_size(g_array_new(FALSE, FALSE, sizeof(Trial)), points->len);
#pragma omp parallel
    {
        g_auto(Oracle) oracle;
        oracle_init(&oracle, scanner->row);
#pragma omp for schedule(dynamic, 4)
        for (guint i = 0; i < points->len; i++) {
            g_array_index(trials, Trial, i) =
                oracle_judge(&oracle, point[i], g_array_index(results, uint64_t, i));
        }
    }
    return trials;
}

static Group *group_of(Errors *errors, const MathRow *row, Point point)
{
    const double x = word_decode(&row->format, point.x);
    return &errors->groups[isfinite(x) ? domain_group(&row->format, x) : DOMAIN_GROUPS - 1];
}

/* Of equal errors the least input stands, whatever order they came in. */
static void add_trial(Errors *errors, const MathRow *row, const Trial *trial)
{
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        const double measure = trial_measure(trial, row, kind);
        if (measure > errors->worst[kind] ||
            (measure == errors->worst[kind] && trial->point.x < errors->witnesses[kind].point.x)) {
            errors->worst[kind] = measure;
            errors->witnesses[kind] = *trial;
        }
    }
    Group *group = group_of(errors, row, trial->point);
    group->tried = true;
    group->faulty |= trial->fault != KIND_ULPS && trial->fault != KIND_ZERO_SIGN;
    group->ulps = fmax(group->ulps, trial_measure(trial, row, KIND_ULPS));
    group->absolute = fmax(group->absolute, trial_measure(trial, row, KIND_ABSOLUTE));
    errors->confirmed++;
}

static void count_trial(Errors *errors, const Trial *trial, double weight)
{
    errors->inputs++;
    errors->faults[trial->fault] += trial->fault != KIND_ULPS;
    errors->weight += weight;
    errors->wrong_weight += trial->right ? 0 : weight;
}

static double weight_at(const GArray *weights, guint index, double otherwise)
{
    return weights ? g_array_index(weights, double, index) : otherwise;
}

bool errors_try_points(Errors *errors, Scanner *scanner, const GArray *points,
                       const GArray *weights, GArray *finds, GError **error)
{
    g_autoptr(GArray) trials = judge_points(scanner, points, error);
    for (guint i = 0; trials && i < trials->len; i++) {
        const Trial *trial = &g_array_index(trials, Trial, i);
        const Find find = {trial->point, trial_measure(trial, scanner->row, KIND_ULPS)};
        add_trial(errors, scanner->row, trial);
        count_trial(errors, trial, weight_at(weights, i, errors->exhaustive));
        if (finds) {
            g_array_append_val(finds, find);
        }
    }
    return trials != NULL;
}

static bool could_be_news(Errors *errors, const MathRow *row, const Patch *patch, Claim claim)
{
    switch (claim.kind) {
    case KIND_ABSOLUTE:
        return claim.measure > group_of(errors, row, patch->first)->absolute;
    case KIND_STEPS:
    case KIND_EXCESS:
        return claim.measure > errors->worst[claim.kind];
    case KIND_SMALLEST:
        return errors->exhaustive;
    default:
        return true;
    }
}

static void add_claims(GArray *claims, GArray *points, Errors *errors, const MathRow *row,
                       guint index, const Patch *patch, const Screening *screening)
{
    const uint64_t mask = ((uint64_t)1 << SCAN_INDEX_BITS) - 1;
    const guint first = points->len;
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        const uint64_t key = screening->worst[kind];
        const Point point = patch_point(patch, (uint32_t)(key & mask), false);
        Claim claim = {index, kind, f64_from_bits((key & ~mask) >> 1), first};
        /* A patch with no error at all is still checked once. */
        if (kind != KIND_ULPS && (key == 0 || !could_be_news(errors, row, patch, claim))) {
            continue;
        }
        while (claim.trial < points->len &&
               (g_array_index(points, Point, claim.trial).x != point.x ||
                g_array_index(points, Point, claim.trial).y != point.y)) {
            claim.trial++;
        }
        if (claim.trial == points->len) {
            g_array_append_val(points, point);
        }
        g_array_append_val(claims, claim);
    }
}

/* By how many ulps MPFR shows that the screen can be wrong. */
static double disagreement(const Claim *claim, const Trial *trial, const Screening *screening)
{
    if (claim->kind >= KIND_FIRST_FAULT) {
        return trial->fault == claim->kind ? 0 : HUGE_VAL;
    }
    if (trial->fault != KIND_ULPS) {
        return screening->worst[trial->fault] == 0 ? HUGE_VAL : 0;
    }
    const uint64_t largest = MAX(screening->worst[KIND_ULPS], screening->worst[KIND_EDGE]);
    const double ceiling = f64_from_bits((largest >> 1) | 0xffffff);
    if (claim->kind == KIND_ULPS && claim->measure > 0) {
        /* A key has 28 bits of the measure. */
        return fmax(fabs(trial->sample.ulps - claim->measure) - 0x1p-26 * claim->measure, 0);
    }
    return fmax(trial->sample.ulps - (screening->worst[KIND_EDGE] ? 2 : 1) * ceiling, 0);
}

static void count_patch(Errors *errors, const Patch *patch, const Screening *screening,
                        double weight)
{
    const uint32_t decided = patch->count - screening->doubtful;
    errors->inputs += decided;
    errors->weight += weight * decided / patch->count;
    errors->wrong_weight += weight * screening->misrounded / patch->count;
    for (Kind kind = KIND_FIRST_FAULT; kind < KIND_COUNT; kind++) {
        errors->faults[kind] += screening->faults[kind - KIND_FIRST_FAULT];
    }
}

bool errors_try_patches(Errors *errors, Scanner *scanner, const GArray *patches, const GArray *fits,
                        const GArray *weights, GArray *finds, GError **error)
{
    const MathRow *row = scanner->row;
    g_autoptr(GArray) doubts = g_array_new(FALSE, FALSE, sizeof(Point));
    g_autoptr(GArray) points = g_array_new(FALSE, FALSE, sizeof(Point));
    g_autoptr(GArray) claims = g_array_new(FALSE, FALSE, sizeof(Claim));
    g_autoptr(GArray) screenings =
        scanner_screen(scanner, patches, fits, errors->exhaustive ? doubts : NULL, error);
    for (guint i = 0; screenings && i < patches->len; i++) {
        add_claims(claims, points, errors, row, i, &g_array_index(patches, Patch, i),
                   &g_array_index(screenings, Screening, i));
    }
    g_autoptr(GArray) trials = screenings ? judge_points(scanner, points, error) : NULL;
    if (!trials) {
        return false;
    }
    FOR_EACH (const Trial, trial, trials) {
        add_trial(errors, row, trial);
    }

    guint next = 0;
    for (guint i = 0; i < patches->len; i++) {
        const Patch *patch = &g_array_index(patches, Patch, i);
        const Screening *screening = &g_array_index(screenings, Screening, i);
        const Trial *worst =
            &g_array_index(trials, Trial, g_array_index(claims, Claim, next).trial);
        const Find find = {worst->point, trial_measure(worst, row, KIND_ULPS)};
        double gap = 0;
        for (; next < claims->len && g_array_index(claims, Claim, next).patch == i; next++) {
            const Claim *claim = &g_array_index(claims, Claim, next);
            gap = fmax(gap,
                       disagreement(claim, &g_array_index(trials, Trial, claim->trial), screening));
        }
        errors->screen_error = fmax(errors->screen_error, gap);
        if (!row->fitted || gap < FIT_DISPROVED_ULPS) {
            count_patch(errors, patch, screening,
                        weight_at(weights, i, errors->exhaustive ? patch->count : 0));
        }
        if (finds) {
            g_array_append_val(finds, find);
        }
    }
    errors->doubts_left |= doubts->len == SCAN_DOUBTS;
    return errors_try_points(errors, scanner, doubts, NULL, NULL, error);
}
