/*
 * A stochastic search for a function's largest error. The unit of work is a patch: many evenly
 * spaced inputs within one binade, which the device runs and screens, leaving only the worst to
 * MPFR.
 *
 * 1. The hard cases are judged one by one.
 * 2. A stratified survey draws patches from every group of binades. Only it is weighted, and so
 * only it gives the share of results that are correctly rounded.
 * 3. Evolutionary rounds mutate the worst inputs so far into new patches. The pool of parents
 * shrinks from round to round, as in annealing; it keeps one input for each niche, so that no
 * single peak takes all the effort; and one patch in eight is still drawn afresh.
 */
#include "micro/math/search.h"

#include <math.h>

#include "core/random.h"
#include "core/statistics.h"
#include "device/catalog.h"
#include "micro/math/hard_cases.h"

typedef struct {
    guint survey; /* patches */
    guint rounds;
    guint patches;  /* in a round */
    int gpu_inputs; /* in a patch, as a power of two */
    int cpu_inputs;
} Budget;

static const Budget budgets[] = {
    [DEPTH_QUICK] = {256, 2, 128, 15, 7},
    [DEPTH_STANDARD] = {1024, 5, 256, 18, 8},
    [DEPTH_LONG] = {8192, 40, 512, 21, 10},
    [DEPTH_LONGEST] = {32768, 400, 512, 22, 12},
};

enum {
    WIDEST_BITS = 30,    /* of a patch, in ulps; over more a cubic will seldom do */
    NICHE_BITS = 5,      /* a binade is so many places, each of which keeps only its worst input */
    FIRST_PARENTS = 512, /* of the first round, from which the number falls... */
    LAST_PARENTS = 6,    /* ...to this */
    FRESH_ONE_IN = 8,
    ROUND_NUMBER_ONE_IN = 8,
    NEAR_BITS = 16,
    COSTLY_SHIFT = 2, /* fewer and larger patches, where MPFR is slow */
    JUMPS_SHIFT = 3,  /* more, where each is one input */
};

typedef struct {
    Scanner *scanner;
    const MathRow *row;
    Errors *errors;
    Budget budget;
    int inputs; /* of a patch, as a power of two */
    Random random;
    GArray *strata[2];
    GArray *finds; /* the worst first */
} Search;

static void search_clear(Search *search)
{
    g_array_unref(search->strata[0]);
    g_array_unref(search->strata[1]);
    g_array_unref(search->finds);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Search, search_clear)

/* Stops at the ends of a domain. */
static int64_t move_within(Domain domain, int64_t from, bool up, uint64_t distance)
{
    const uint64_t room =
        up ? (uint64_t)domain.last - (uint64_t)from : (uint64_t)from - (uint64_t)domain.first;
    return (int64_t)((uint64_t)from + (up ? MIN(distance, room) : -MIN(distance, room)));
}

static int64_t draw_from(Search *search, Domain stratum)
{
    const uint64_t size = (uint64_t)(stratum.last - stratum.first) + 1;
    return stratum.first + (int64_t)(random_next(&search->random) % size);
}

static Domain draw_stratum(Search *search, int argument)
{
    const GArray *strata = search->strata[argument];
    return g_array_index(strata, Domain, random_between(&search->random, 0, strata->len - 1));
}

/* Cuts off some last bits, which gives the whole numbers and halves that chance never would. */
static int64_t shorten(Search *search, int argument, int64_t ordinal)
{
    const Format *format = &search->row->format;
    const int64_t tail = ((int64_t)1 << random_between(&search->random, 0, format->bits - 1)) - 1;
    const Domain domain = search->row->domains[argument];
    return CLAMP(ordinal < 0 ? ordinal | tail : ordinal & ~tail, domain.first, domain.last);
}

/* A patch that starts at x and goes away from zero, within its binade and the domain. */
static Patch patch_at(Search *search, int64_t x, int64_t y, int width_bits)
{
    const Format *format = &search->row->format;
    const Domain binade = domain_meet(domain_binade(format, x), search->row->domains[0]);
    const uint64_t room = (uint64_t)(x < 0 ? x - binade.first : binade.last - x) + 1;
    const uint64_t width = MIN(room, (uint64_t)1 << width_bits);
    const uint32_t count = (uint32_t)MIN(width, (uint64_t)1 << search->inputs);
    /* With an odd stride the inputs' low bits take every value. */
    const uint64_t stride = (width / count - 1) | 1;
    return (Patch){{domain_bits(format, x), domain_bits(format, y)}, stride, count, count};
}

static Patch draw_patch(Search *search, Domain stratum, double *weight)
{
    const Domain second = draw_stratum(search, 1);
    int64_t x = draw_from(search, stratum);
    int64_t y = draw_from(search, second);
    *weight = domain_size(stratum) * domain_size(second);
    if (random_next(&search->random) % ROUND_NUMBER_ONE_IN == 0) {
        x = shorten(search, 0, x);
        y = shorten(search, 1, y);
        *weight = 0;
    }
    return patch_at(search, x, y, WIDEST_BITS);
}

/* Mostly within a few binades to a few parts in 10^5 of the parent, and at times much nearer. */
static int64_t mutate(Search *search, int argument, uint64_t parent)
{
    const Format *format = &search->row->format;
    Random *random = &search->random;
    const Domain domain = domain_finite(format, search->row->domains[argument]);
    const int64_t from = scan_ordinal(parent, (int)format->size);
    const long nearest = random_next(random) % 4 == 0 ? 0 : MAX(format->bits - NEAR_BITS, 0);
    const long reach = random_between(random, nearest, format->bits);
    const uint64_t distance = random_next(random) >> (63 - reach);
    return move_within(domain, CLAMP(from, domain.first, domain.last), random_coin(random),
                       distance);
}

/* The worse a place, the more children it has: its rank is spread evenly in the logarithm. */
static Patch draw_child(Search *search, double parents)
{
    Random *random = &search->random;
    const double uniform = ldexp((double)(random_next(random) >> 11), -53);
    const guint rank = (guint)pow(fmin(parents, search->finds->len) + 1, uniform) - 1;
    const Point parent = g_array_index(search->finds, Find, rank).point;
    const int64_t x = mutate(search, 0, parent.x);
    const int64_t y = mutate(search, 1, parent.y);
    return patch_at(search, x, y, (int)random_between(random, search->inputs, WIDEST_BITS));
}

static int compare_finds(const void *left, const void *right)
{
    return order_of(((const Find *)right)->ulps, ((const Find *)left)->ulps);
}

static void keep_worst_of_each_niche(Search *search)
{
    const int shift = search->row->format.bits - 1 - NICHE_BITS;
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    guint kept = 0;
    g_array_sort(search->finds, compare_finds);
    for (guint i = 0; i < search->finds->len && kept < FIRST_PARENTS; i++) {
        const Find find = g_array_index(search->finds, Find, i);
        const uint64_t niche = find.point.x >> shift | find.point.y >> shift << 32;
        if (g_hash_table_add(taken, g_memdup2(&niche, sizeof niche))) {
            g_array_index(search->finds, Find, kept++) = find;
        }
    }
    g_array_set_size(search->finds, kept);
}

/* A patch that cannot be fitted is left with no inputs. */
static GArray *fit_patches(const MathRow *row, GArray *patches)
{
    GArray *fits = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Fit)), patches->len);
#pragma omp parallel if (row->fitted)
    {
        g_auto(Oracle) oracle;
        oracle_init(&oracle, row);
#pragma omp for schedule(dynamic, 2)
        for (guint i = 0; i < patches->len; i++) {
            Patch *patch = &g_array_index(patches, Patch, i);
            if (row->fitted && !oracle_fit(&oracle, patch, &g_array_index(fits, Fit, i))) {
                patch->count = 0;
            }
        }
    }
    return fits;
}

/* Where no cubic will do, MPFR takes the patch's first input alone. */
static bool try_patches(Search *search, GArray *patches, GArray *weights, GError **error)
{
    g_autoptr(GArray) fits = fit_patches(search->row, patches);
    g_autoptr(GArray) points = g_array_new(FALSE, FALSE, sizeof(Point));
    g_autoptr(GArray) point_weights = g_array_new(FALSE, FALSE, sizeof(double));
    for (guint i = patches->len; i-- > 0;) {
        if (g_array_index(patches, Patch, i).count == 0) {
            g_array_append_val(points, g_array_index(patches, Patch, i).first);
            g_array_append_val(point_weights, g_array_index(weights, double, i));
            g_array_remove_index_fast(patches, i);
            g_array_remove_index_fast(fits, i);
            g_array_remove_index_fast(weights, i);
        }
    }
    const bool tried = errors_try_patches(search->errors, search->scanner, patches, fits, weights,
                                          search->finds, error) &&
                       errors_try_points(search->errors, search->scanner, points, point_weights,
                                         search->finds, error);
    keep_worst_of_each_niche(search);
    return tried;
}

/* Only these inputs count toward the share that is correctly rounded. */
static bool survey(Search *search, GError **error)
{
    const GArray *strata = search->strata[0];
    const guint count = ((search->budget.survey - 1) / strata->len + 1) * strata->len;
    g_autoptr(GArray) patches = g_array_new(FALSE, FALSE, sizeof(Patch));
    g_autoptr(GArray) weights = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(double)), count);
    for (guint i = 0; i < count; i++) {
        const Patch patch = draw_patch(search, g_array_index(strata, Domain, i % strata->len),
                                       &g_array_index(weights, double, i));
        g_array_append_val(patches, patch);
    }
    return try_patches(search, patches, weights, error);
}

static bool close_in(Search *search, guint round, GError **error)
{
    const guint count = search->budget.patches;
    const double progress = (double)round / search->budget.rounds;
    const double parents = FIRST_PARENTS * pow((double)LAST_PARENTS / FIRST_PARENTS, progress);
    g_autoptr(GArray) patches = g_array_new(FALSE, FALSE, sizeof(Patch));
    g_autoptr(GArray) weights = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(double)), count);
    for (guint i = 0; i < count; i++) {
        double unused = 0;
        const Patch patch = i % FRESH_ONE_IN == 0
                                ? draw_patch(search, draw_stratum(search, 0), &unused)
                                : draw_child(search, parents);
        g_array_append_val(patches, patch);
    }
    return try_patches(search, patches, weights, error);
}

static void set_budget(Search *search, bool cpu)
{
    const MathRow *row = search->row;
    Budget *budget = &search->budget;
    *budget = budgets[row->depth];
    search->inputs = cpu ? budget->cpu_inputs : budget->gpu_inputs;
    if (row->function->flags & FUNCTION_COSTLY) {
        budget->survey >>= COSTLY_SHIFT;
        budget->patches >>= COSTLY_SHIFT;
        search->inputs += COSTLY_SHIFT;
    } else if (row->function->flags & FUNCTION_JUMPS && row->fitted) {
        budget->survey <<= JUMPS_SHIFT;
    }
}

bool search_errors(Errors *errors, Scanner *scanner, GError **error)
{
    const MathRow *row = scanner->row;
    g_auto(Search) search = {
        .scanner = scanner,
        .row = row,
        .errors = errors,
        .random = random_stream(row->settings->seed, 0),
        .strata = {domain_strata(&row->format, row->domains[0]),
                   domain_strata(&row->format, row->domains[1])},
        .finds = g_array_new(FALSE, FALSE, sizeof(Find)),
    };
    set_budget(&search, catalog_is_cpu(&scanner->device->info));
    g_autoptr(GArray) hard_cases = hard_cases_of(row);
    bool searched = errors_try_points(errors, scanner, hard_cases, NULL, search.finds, error) &&
                    survey(&search, error);
    for (guint round = 0; searched && round < search.budget.rounds; round++) {
        searched = close_in(&search, round, error);
    }
    return searched;
}
