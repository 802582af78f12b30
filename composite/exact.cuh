/*
 * A sum with no rounding at all, and so the same in any order.
 *
 * A thread keeps a few doubles, and passes each addition's error on to the next of them. What the
 * last cannot hold goes to one long fixed-point number that spans all of f64's range, by integer
 * atomics. Ordinary data get there only at the end. The host rounds that number, once.
 */
#ifndef FPMAP_EXACT_CUH
#define FPMAP_EXACT_CUH

#include "composite/digits.h"
#include "device/atomics.cuh"
#include "formats/fpmap/f64.h"

/* A pair comes as two doubles.  */
enum {
    WORDS = REAL_IS_PAIR ? 2 : 1
};

#if FPMAP_GPU
#define DEVICE_ONLY static __device__ __attribute__((noinline))
#else
#define DEVICE_ONLY FPMAP_NEVER_INLINE
#endif

DEVICE_ONLY void deposit_digits(fpmap_u64 *digits, double x)
{
    const fpmap_u64 bits = f64_to_bits(x);
    const int field = (int)(bits >> 52) & 0x7ff;
    if (field == 0x7ff) {
        atomic_add(&digits[DIGITS_NOT_FINITE], 1ULL);
        return;
    }
    const fpmap_u64 significand = (bits & ((1ULL << 52) - 1)) | (fpmap_u64)(field > 0) << 52;
    const int place = field > 0 ? field - 1 : 0;
    const fpmap_u64 above = significand >> (32 - place % 32);
    const fpmap_u64 parts[] = {(significand << place % 32) & 0xffffffff, above & 0xffffffff,
                               above >> 32};
    for (int k = 0; k < 3; k++) {
        atomic_add(&digits[place / 32 + k], bits >> 63 ? 0 - parts[k] : parts[k]);
    }
}

template <int levels> struct Expansion {
    double level[levels];

    FPMAP_MEMBER void clear()
    {
        for (double &each : level) {
            each = 0;
        }
    }

    /* Anything so large that a sum of 2^40 of them could overflow skips the doubles. */
    FPMAP_MEMBER void add(double x, fpmap_u64 *digits)
    {
        if (sizeof(real) < 8 || f64_abs(x) < 0x1p980) {
            FPMAP_UNROLL
            for (int k = 0; k < levels; k++) {
                const double sum = level[k] + x;
                const double taken = sum - level[k];
                x = (level[k] - (sum - taken)) + (x - taken);
                level[k] = sum;
                /* Short terms seldom leave anything over, so it pays to look. */
                if (REAL_BITS <= 24 && x == 0) {
                    return;
                }
            }
        }
        if (x != 0) {
            deposit_digits(digits, x);
        }
    }

    FPMAP_MEMBER void add_product(double x, double y, fpmap_u64 *digits)
    {
        const double product = x * y;
        add(product, digits);
        if (REAL_BITS > 26) {
            add(f64_fma(x, y, -product), digits);
        }
    }
};

/* There is room for the terms' own bits, and for 48 more from their sizes and their number. */
template <bool dot> struct Exact {
    Expansion<((dot ? 2 : 1) * REAL_BITS + 48 + 52) / 53> expansion;

    FPMAP_MEMBER void clear()
    {
        expansion.clear();
    }

    FPMAP_MEMBER void add(const real &x, const real &y, const Terms &terms)
    {
        const fpmap_any_t a = x.any();
        const fpmap_any_t b = y.any();
        const double as[] = {a.hi, a.lo};
        const double bs[] = {b.hi, b.lo};
        FPMAP_UNROLL
        for (int i = 0; i < WORDS * (dot ? WORDS : 1); i++) {
            if (dot) {
                expansion.add_product(as[i % WORDS], bs[i / WORDS], terms.counters);
            } else {
                expansion.add(as[i], terms.counters);
            }
        }
    }

    FPMAP_MEMBER void merge(const Exact &other, const Terms &terms)
    {
        for (const double each : other.expansion.level) {
            expansion.add(each, terms.counters);
        }
    }

    FPMAP_MEMBER accum result(const Terms &terms) const
    {
        for (const double each : expansion.level) {
            deposit_digits(terms.counters, each);
        }
        return 0;
    }
};

#endif
