/*
 * Screens an implementation's results. The host defines ARITY, and CANCELS as the function's flag,
 * and then makes a SCREEN_KERNEL for each format. The truth is either
 *
 *   Wide     WIDE, the vendor's f64 function of x and y, which has 29 bits to spare over f32; or
 *   Fitted   a cubic for each patch, from MPFR
 */
#include "device/atomics.cuh"
#include "formats/fpmap/bf16.h"
#include "formats/fpmap/f16.h"
#include "micro/math/tile.cuh"

#define LAYOUT(Name, word, precision, least_exponent, load, store)                                 \
    struct Name {                                                                                  \
        typedef word Word;                                                                         \
        static const int bits = precision;                                                         \
        static const int least = least_exponent;                                                   \
        static FPMAP_MEMBER double value(Word w)                                                   \
        {                                                                                          \
            return load;                                                                           \
        }                                                                                          \
        static FPMAP_MEMBER Word round(double v)                                                   \
        {                                                                                          \
            return store;                                                                          \
        }                                                                                          \
    }

LAYOUT(Layout_f16, fpmap_u16, 11, -14, f16_to_f32({w}), f16_from_sum(v, 0).bits);
LAYOUT(Layout_bf16, fpmap_u16, 8, -126, bf16_to_f32({w}), bf16_from_sum(v, 0).bits);
LAYOUT(Layout_f32, fpmap_u32, 24, -126, f32_from_bits(w), f32_to_bits((float)v));
LAYOUT(Layout_f64, fpmap_u64, 53, -1022, f64_from_bits(w), f64_to_bits(v));

/* Each completes a sample that has its arguments and result, and says what else it knows. */
struct Truth {
    fpmap_u64 nearest;
    double from_tie; /* in ulps */
    bool edge;
};

#if defined(WIDE)
static FPMAP_MEMBER double wide(double x, double y)
{
    return WIDE;
}

struct Wide {
    FPMAP_MEMBER Wide(const Fit *, fpmap_u32)
    {
    }

    template <typename Layout> FPMAP_MEMBER Truth judge(Sample *sample, fpmap_u32) const
    {
        const double truth = wide(sample->x, sample->y);
        const typename Layout::Word nearest = Layout::round(truth);
        const int exponent = f64_exponent(truth);
        const int place = (exponent < Layout::least ? Layout::least : exponent) - Layout::bits + 1;
        const double reciprocal = f64_power_of_two(-place);
        sample->nearest = Layout::value(nearest);
        sample->unit = f64_power_of_two(place);
        sample->ulps = f64_abs(sample->result - truth) * reciprocal;
        return {nearest, f64_abs(f64_abs(sample->nearest - truth) * reciprocal - 0.5),
                f64_to_bits(truth) << 12 == 0 && truth != 0};
    }
};
#endif

struct Fitted {
    Fit fit;

    FPMAP_MEMBER Fitted(const Fit *fits, fpmap_u32 patch) : fit(fits[patch])
    {
    }

    /* A result within the fit's own error of correct rounding is taken to be right. */
    template <typename Layout> FPMAP_MEMBER Truth judge(Sample *sample, fpmap_u32 index) const
    {
        const double *c = fit.coefficients;
        const double i = index;
        const double above = f64_fma(f64_fma(f64_fma(c[3], i, c[2]), i, c[1]), i, c[0]);
        const double whole = f64_floor(above + 0.5);
        const double nearest = whole == 0 ? fit.base : f64_fma(whole, fit.unit, fit.base);
        sample->unit = fit.unit;
        sample->ulps =
            f64_abs((sample->result - fit.base) * fit.reciprocal[0] * fit.reciprocal[1] - above);
        const bool close = sample->ulps < 0.5 + 0x1p-12 && sample->result != 0;
        const typename Layout::Word word = Layout::round(close ? sample->result : nearest);
        sample->nearest = Layout::value(word);
        return {word, 1, false};
    }
};

/* A positive measure and its input in one word, so that one comparison finds the worst. */
static FPMAP_MEMBER void note(Screening *own, Kind kind, double measure, fpmap_u32 index)
{
    const fpmap_u64 key = f64_to_bits(measure) >> (SCAN_INDEX_BITS - 1) << SCAN_INDEX_BITS | index;
    own->worst[kind] = measure > 0 && key > own->worst[kind] ? key : own->worst[kind];
}

/* Constant indices keep the arrays in registers. */
static FPMAP_MEMBER void note_fault(Screening *own, Kind fault, fpmap_u32 index)
{
    FPMAP_UNROLL
    for (int kind = KIND_FIRST_FAULT; kind < KIND_COUNT; kind++) {
        own->faults[kind - KIND_FIRST_FAULT] += kind == fault;
        note(own, (Kind)kind, kind == fault, index);
    }
}

static FPMAP_MEMBER bool leave_to_mpfr(Doubts *doubts, Point point)
{
    const fpmap_u32 place = *(volatile fpmap_u32 *)&doubts->count <= SCAN_DOUBTS
                                ? atomic_add(&doubts->count, 1U)
                                : SCAN_DOUBTS;
    if (place < SCAN_DOUBTS) {
        doubts->points[place] = point;
    }
    return place < SCAN_DOUBTS;
}

/* Gathered over the warp first: where the error rises steadily, every thread has a new record. */
static FPMAP_MEMBER void publish(Screening *screening, const Screening *own)
{
    FPMAP_UNROLL
    for (int kind = 0; kind < KIND_COUNT; kind++) {
        warp_atomic_max(&screening->worst[kind], own->worst[kind]);
    }
    FPMAP_UNROLL
    for (int fault = 0; fault < KIND_COUNT - KIND_FIRST_FAULT; fault++) {
        warp_atomic_add(&screening->faults[fault], own->faults[fault]);
    }
    warp_atomic_add(&screening->misrounded, own->misrounded);
    warp_atomic_add(&screening->doubtful, own->doubtful);
}

/* A truth within `margin` ulps of a tie is doubtful. */
template <typename Layout, typename Source>
static FPMAP_MEMBER void screen(Screening *screenings, const typename Layout::Word *results,
                                const Patch *patches, const Fit *fits, int tiles, int slot,
                                Doubts *doubts, double margin, Bound bound)
{
    typedef typename Layout::Word Word;
    const Tile tile(patches, tiles);
    const Patch patch = patches[tile.patch];
    const Source source(fits, tile.patch);
    Screening own = {};
    double most_ulps = 0;
    double most_absolute = 0;
    results += (fpmap_u64)tile.patch * slot + tile.first;
    Word next = tile.first < tile.end ? *results : 0;
    FPMAP_ROLLED
    for (fpmap_u32 i = tile.first; i < tile.end; i += blockDim.x) {
        /* Fetched a turn ahead, or the wait for memory is most of the time. */
        const Word result = next;
        results += blockDim.x;
        next = i + blockDim.x < tile.end ? *results : 0;
        const Point point = patch_point(&patch, i, ARITY == 1);
        Sample sample = {Layout::value((Word)point.x),
                         ARITY == 2 ? Layout::value((Word)point.y) : 1, Layout::value(result)};
        const Truth truth = source.template judge<Layout>(&sample, i);
        if (truth.from_tie < margin && leave_to_mpfr(doubts, point)) {
            own.doubtful++;
            continue;
        }
        if (result != truth.nearest && !sample_is_right(&sample)) {
            const Kind fault = sample_fault(&sample, f64_power_of_two(Layout::least));
            own.misrounded++;
            if (fault != KIND_ULPS) {
                note_fault(&own, fault, i);
                continue;
            }
            sample.steps = (double)scan_steps(result, truth.nearest, sizeof(Word));
            note(&own, KIND_STEPS, sample.steps, i);
            note(&own, KIND_EXCESS, sample_excess(&sample, &bound), i);
            if (truth.edge) {
                note(&own, KIND_EDGE, sample.ulps, i);
                continue;
            }
        }
        const double absolute = sample_absolute(&sample, f64_power_of_two(1 - Layout::bits));
        /* Few inputs set a record, and comparing doubles is cheaper than making keys. */
        if ((sample.ulps > most_ulps || absolute > most_absolute) &&
            f64_is_finite(sample.nearest)) {
            most_ulps = sample.ulps > most_ulps ? sample.ulps : most_ulps;
            most_absolute = absolute > most_absolute ? absolute : most_absolute;
            note(&own, KIND_ULPS, sample.ulps, i);
            note(&own, KIND_ABSOLUTE, absolute, i);
        }
        if (CANCELS && sample.nearest != 0) {
            note(&own, KIND_SMALLEST, f64_reciprocal(f64_abs(sample.nearest)), i);
        }
    }
    publish(&screenings[tile.patch], &own);
}

#define SCREEN_KERNEL(format, Source)                                                              \
    extern "C" __global__ void screen_##format(                                                    \
        Screening *screenings, const Layout_##format::Word *results, const Patch *patches,         \
        const Fit *fits, int tiles, int slot, Doubts *doubts, double margin, Bound bound)          \
    {                                                                                              \
        screen<Layout_##format, Source>(screenings, results, patches, fits, tiles, slot, doubts,   \
                                        margin, bound);                                            \
    }
