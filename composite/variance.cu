/* The sample variance, three ways. */
#include "composite/reduce.cuh"

/* (the sum of squares - the square of the sum / n) / (n - 1) */
struct OnePass {
    accum sum;
    accum squares;

    FPMAP_MEMBER void clear()
    {
        sum = squares = 0;
    }

    FPMAP_MEMBER void add(const real &x, const real &, const Terms &)
    {
        sum = plus(sum, widen(x));
        squares = plus(squares, times(widen(x), widen(x)));
    }

    FPMAP_MEMBER void merge(const OnePass &other, const Terms &)
    {
        sum = plus(sum, other.sum);
        squares = plus(squares, other.squares);
    }

    FPMAP_MEMBER accum result(const Terms &terms) const
    {
        return over(plus(squares, -over(times(sum, sum), terms.count)), terms.count - 1);
    }
};

/* The first pass gives the mean, and the second the squares of the deviations from it. */
template <bool second> struct Pass {
    accum sum;

    FPMAP_MEMBER void clear()
    {
        sum = 0;
    }

    FPMAP_MEMBER void add(const real &x, const real &, const Terms &terms)
    {
        const accum deviation = second ? plus(widen(x), -*terms.result) : widen(x);
        sum = plus(sum, second ? times(deviation, deviation) : deviation);
    }

    FPMAP_MEMBER void merge(const Pass &other, const Terms &)
    {
        sum = plus(sum, other.sum);
    }

    FPMAP_MEMBER accum result(const Terms &terms) const
    {
        return over(sum, terms.count - second);
    }
};

/* Welford's running mean and squares, merged by Chan's formula. */
struct Welford {
    accum mean;
    accum squares;
    int count;

    FPMAP_MEMBER void clear()
    {
        mean = squares = 0;
        count = 0;
    }

    FPMAP_MEMBER void add(const real &x, const real &, const Terms &)
    {
        const accum before = plus(widen(x), -mean);
        mean = plus(mean, over(before, ++count));
        squares = plus(squares, times(before, plus(widen(x), -mean)));
    }

    FPMAP_MEMBER void merge(const Welford &other, const Terms &)
    {
        if (count == 0 || other.count == 0) {
            *this = count == 0 ? other : *this;
            return;
        }
        const accum gap = plus(other.mean, -mean);
        const accum shift = times(gap, over(other.count, count + other.count));
        squares = plus(plus(squares, other.squares), times(times(gap, shift), count));
        mean = plus(mean, shift);
        count += other.count;
    }

    FPMAP_MEMBER accum result(const Terms &terms) const
    {
        return over(squares, terms.count - 1);
    }
};

enum {
    BATCH = sizeof(real) == 4 || sizeof(real) == 8 ? 2 : 1
};

REDUCTION(one_pass, OnePass, BATCH, false)
REDUCTION(mean, Pass<false>, BATCH, false)
REDUCTION(deviations, Pass<true>, BATCH, false)
REDUCTION(welford, Welford, 1, false)
