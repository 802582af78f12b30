#include "apps/particles/judge.h"

#include <math.h>
#include <string.h>

#include "apps/particles/truth.h"
#include "core/random.h"

enum {
    SAMPLES = 32,
    SWEEP_SAMPLES = 8,
    PAIR_ROUNDOFFS = 32, /* more than all the roundings of one pair come to, in any format */
};

typedef struct {
    Norms arithmetic;
    Norms inputs;
    int cutoff_pairs;
    bool unexplained;
} Sample;

/* One from each equal share, but the very first and last, where an error of indexing would show. */
static size_t choose_particle(const Lattice *lattice, int sample, int samples)
{
    const long threads = lattice_threads(lattice);
    if (sample == 0 || sample == samples - 1) {
        return sample == 0 ? 0 : (size_t)threads - 1;
    }
    Random random = random_stream(~lattice->precision.settings->seed, (uint64_t)sample);
    return (size_t)random_between(&random, threads * sample / samples,
                                  threads * (sample + 1) / samples - 1);
}

/* The worst that rounding can do: to each pair in `real`, and to each partial sum in `accum`. */
static bool is_explained(const Lattice *lattice, const Truth *truth, int output, mpfr_srcptr result,
                         mpfr_srcptr nearest)
{
    const Precision *precision = &lattice->precision;
    const double summing =
        LATTICE_NEIGHBOURS * lattice->per_box * truth->outputs[output].term_sizes;
    const double allowed = PAIR_ROUNDOFFS * truth->sensitivity +
                           ldexp(summing, precision->real.bits - precision->accum.bits);
    MPFR_DECL_INIT(roundoffs, 64);
    mpfr_sub(roundoffs, result, nearest, MPFR_RNDN);
    mpfr_mul_2si(roundoffs, roundoffs, precision->real.bits, MPFR_RNDN);
    return fabs(mpfr_get_d(roundoffs, MPFR_RNDN)) <= allowed;
}

static void judge_particle(Sample *sample, const Lattice *lattice, const guint8 *results,
                           size_t particle)
{
    const Format *accum = &lattice->precision.accum;
    const int outputs = lattice->law->outputs;
    g_auto(Truth) truth;
    truth_init(&truth, lattice, particle, true);
    sample->cutoff_pairs = truth.cutoff_pairs;

    SCOPED_MPFR(result, MAX(encoding_precision(accum), lattice_precision(lattice)));
    SCOPED_MPFR(nearest, MAX(encoding_precision(accum), lattice_precision(lattice)));
    for (int i = 0; i < outputs; i++) {
        encoding_load(accum, result,
                      results + (particle * (size_t)outputs + (size_t)i) * accum->size);
        mpfr_max(nearest, result, truth.outputs[i].least, MPFR_RNDN);
        mpfr_min(nearest, nearest, truth.outputs[i].most, MPFR_RNDN);
        norms_add(&sample->arithmetic, result, nearest);
        sample->unexplained |=
            mpfr_number_p(result) && !is_explained(lattice, &truth, i, result, nearest);
    }

    if (!lattice->is_sweep) {
        g_auto(Truth) unrounded;
        truth_init(&unrounded, lattice, particle, false);
        for (int i = 0; i < outputs; i++) {
            norms_add(&sample->inputs, truth.outputs[i].sum, unrounded.outputs[i].sum);
        }
    }
}

/* Memory starts as all ones, which no arithmetic gives: a GPU's own NaN has no sign. */
static bool is_all_written(const Lattice *lattice, const guint8 *results, GError **error)
{
    const size_t size = lattice->precision.accum.size;
    const size_t outputs = (size_t)lattice->law->outputs;
    Encoded unwritten;
    memset(&unwritten, 0xff, sizeof unwritten);
    for (size_t i = 0; i < (size_t)lattice_threads(lattice) * outputs; i++) {
        if (memcmp(results + i * size, &unwritten, size) == 0) {
            return FAIL(error, FAULT_CHECK, "the kernel wrote no result for particle %zu",
                        i / outputs);
        }
    }
    return true;
}

static void sample_init(Sample *sample)
{
    *sample = (Sample){0};
    norms_init(&sample->arithmetic);
    norms_init(&sample->inputs);
}

static void sample_clear(Sample *sample)
{
    norms_clear(&sample->arithmetic);
    norms_clear(&sample->inputs);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sample, sample_clear)

static void judge_samples(Sample *all, const Lattice *lattice, const void *results, int samples)
{
#pragma omp parallel for schedule(dynamic)
    for (int i = 0; i < samples; i++) {
        g_auto(Sample) sample;
        sample_init(&sample);
        judge_particle(&sample, lattice, results, choose_particle(lattice, i, samples));
        mpfr_free_cache2(MPFR_FREE_LOCAL_CACHE);
#pragma omp critical
        {
            norms_merge(&all->arithmetic, &sample.arithmetic);
            norms_merge(&all->inputs, &sample.inputs);
            all->cutoff_pairs += sample.cutoff_pairs;
            all->unexplained |= sample.unexplained;
        }
    }
}

bool particles_judge(const Lattice *lattice, const void *results, json_t *record, GError **error)
{
    if (!is_all_written(lattice, results, error)) {
        return false;
    }
    const Format *real = &lattice->precision.real;
    const int samples = lattice->is_sweep ? SWEEP_SAMPLES : SAMPLES;
    g_auto(Sample) all;
    sample_init(&all);
    judge_samples(&all, lattice, results, samples);
    if (all.unexplained) {
        return FAIL(error, FAULT_CHECK,
                    "the sums have %.1f correct bits, which rounding in %s cannot explain",
                    norms_bits(&all.arithmetic), real->name);
    }
    norms_record(&all.arithmetic, real, record);
    record_set_number(record, "input_bits", norms_bits(&all.inputs));
    record_set_integer(record, "judged_particles", samples);
    if (lattice->law->has_cutoff) {
        record_set_integer(record, "cutoff_pairs", all.cutoff_pairs);
    }
    return true;
}
