/*
 * What the host and the kernels of a scan agree on. A scan runs an implementation over patches of
 * inputs, and then screens its results: for each patch it counts the faults, and names the inputs
 * that look worst, for MPFR to confirm.
 */
#ifndef MICRO_MATH_SCAN_H
#define MICRO_MATH_SCAN_H

#include "formats/fpmap/f64.h"

enum {
    SCAN_BLOCK = 256,
    SCAN_DEPTH = 64,      /* inputs of one thread */
    SCAN_INDEX_BITS = 25, /* of an input's place in its patch */
    SCAN_DOUBTS = 1 << 16,
};

/* Arguments, as their format's bits. */
typedef struct {
    fpmap_u64 x;
    fpmap_u64 y;
} Point;

/* A row is evenly spaced x of one sign and exponent. Each further row has the next y. */
typedef struct {
    Point first;
    fpmap_u64 stride;
    fpmap_u32 columns;
    fpmap_u32 count;
} Patch;

FPMAP_INLINE Point patch_point(const Patch *patch, fpmap_u32 index, bool one_row)
{
    const fpmap_u32 row = one_row ? 0 : index / patch->columns;
    const Point point = {patch->first.x + (index - row * patch->columns) * patch->stride,
                         patch->first.y + row};
    return point;
}

/* The truth at the i-th input of a patch is base + unit * (c0 + c1 i + c2 i^2 + c3 i^3). */
typedef struct {
    double base;
    double unit;          /* one ulp */
    double reciprocal[2]; /* of that, as two factors, since one would overflow */
    double coefficients[4];
} Fit;

typedef enum {
    /* Measures, of results that have no fault. */
    KIND_ULPS,
    KIND_EDGE,     /* ulps where the screen has a power of two, and cannot tell which binade's */
    KIND_ABSOLUTE, /* ulps, but never finer ones than those of 1 */
    KIND_STEPS,    /* numbers of the format between the result and the correct one */
    KIND_EXCESS,   /* over the documented bound */
    KIND_SMALLEST, /* the reciprocal of the truth: near a zero the screen itself is in doubt */

    /* Faults. */
    KIND_NAN,
    KIND_INFINITY,
    KIND_ZERO_SIGN,
    KIND_FLUSHED,
    KIND_COUNT,
} Kind;

#define KIND_FIRST_FAULT KIND_NAN

typedef struct {
    fpmap_u64 worst[KIND_COUNT]; /* a measure's leading bits, above the index of its input; or 0 */
    fpmap_u32 faults[KIND_COUNT - KIND_FIRST_FAULT];
    fpmap_u32 misrounded;
    fpmap_u32 doubtful; /* left to MPFR, and not counted */
} Screening;

typedef struct {
    fpmap_u32 count; /* may pass the room that there is */
    Point points[SCAN_DOUBTS];
} Doubts;

typedef enum {
    LIMIT_NONE,
    LIMIT_STEPS,
    LIMIT_ABSOLUTE,
    LIMIT_RELATIVE,
} LimitKind;

/* At most size + floor(slope * |x|). */
typedef struct {
    LimitKind kind;
    double size;
    double slope;
} Limit;

/* What a vendor promises for arguments in [low, high], and for the others. */
typedef struct {
    Limit inside;
    Limit outside;
    double low;
    double high;
    bool of_y; /* the condition is on |y|, not on x */
} Bound;

/* One result beside the truth. */
typedef struct {
    double x;
    double y;
    double result;
    double nearest; /* the correctly rounded result */
    double unit;
    double ulps;
    double steps;
} Sample;

FPMAP_INLINE bool sample_is_right(const Sample *sample)
{
    return f64_to_bits(sample->result) == f64_to_bits(sample->nearest) ||
           (f64_is_nan(sample->result) && f64_is_nan(sample->nearest));
}

/*
 * Of a result that is not right: its fault, or KIND_ULPS for a mere error. A zero in place of a
 * subnormal is an error too if the truth is nearer to it than the smallest number is.
 */
FPMAP_INLINE Kind sample_fault(const Sample *sample, double least_normal)
{
    const bool finite = f64_is_finite(sample->result) && f64_is_finite(sample->nearest);
    if (finite && sample->result != 0) {
        return KIND_ULPS;
    }
    if (sample->result == 0 && sample->nearest == 0) {
        return KIND_ZERO_SIGN;
    }
    const bool tiny_argument = (sample->x != 0 && f64_abs(sample->x) < least_normal) ||
                               (sample->y != 0 && f64_abs(sample->y) < least_normal);
    if (finite) {
        const bool tiny = tiny_argument || f64_abs(sample->nearest) < least_normal;
        return tiny && sample->ulps > 0.999 ? KIND_FLUSHED : KIND_ULPS;
    }
    const bool overflows = f64_abs(sample->x + sample->y) * least_normal >= 2;
    if (tiny_argument && !overflows && !f64_is_nan(sample->result)) {
        return KIND_FLUSHED;
    }
    return f64_is_nan(sample->result) || f64_is_nan(sample->nearest) ? KIND_NAN : KIND_INFINITY;
}

FPMAP_INLINE double sample_absolute(const Sample *sample, double unit_of_one)
{
    return sample->unit < unit_of_one ? sample->ulps * sample->unit / unit_of_one : sample->ulps;
}

/* Positive if the error is beyond the bound. */
FPMAP_INLINE double sample_excess(const Sample *sample, const Bound *bound)
{
    const double argument = bound->of_y ? f64_abs(sample->y) : sample->x;
    const bool inside = argument >= bound->low && argument <= bound->high;
    const Limit limit = inside ? bound->inside : bound->outside;
    switch (limit.kind) {
    case LIMIT_STEPS:
        return sample->steps - limit.size - f64_floor(limit.slope * f64_abs(sample->x));
    case LIMIT_ABSOLUTE:
        return sample->ulps * sample->unit - limit.size;
    case LIMIT_RELATIVE:
        return sample->ulps * sample->unit - limit.size * f64_abs(sample->nearest);
    default:
        return 0;
    }
}

/* A number's place among those of its format, with -0 just below +0. */
FPMAP_INLINE long long scan_ordinal(fpmap_u64 bits, int size)
{
    const fpmap_u64 sign = 1ULL << (8 * size - 1);
    return bits & sign ? -1 - (long long)(bits ^ sign) : (long long)bits;
}

/* How many steps lie between two numbers. There is none between the zeros. */
FPMAP_INLINE fpmap_u64 scan_steps(fpmap_u64 a, fpmap_u64 b, int size)
{
    const fpmap_u64 sign = 1ULL << (8 * size - 1);
    const fpmap_u64 first = a & ~sign;
    const fpmap_u64 second = b & ~sign;
    if ((a ^ b) & sign) {
        return first + second;
    }
    return first > second ? first - second : second - first;
}

#endif
