/*
 * fpmap::noisy<Format>: an mpN whose inexact results get noise in their last 16 bits.
 *
 * Two references that agree may both be wrong. In (x + 1e200) - 1e200, or after 400 square roots,
 * every width that is too narrow rounds x away and gives the same clean answer. With noise, as in
 * Monte Carlo arithmetic, a rounding that wipes x out leaves something in its place. What would
 * have amplified x amplifies the noise, so the references part, and are widened until they
 * converge.
 *
 * Exact operations stay exact. The noise depends only on the operands' magnitudes, in any order,
 * so a*b - b*a is still 0. Comparisons ignore it, so that a loop such as
 * `while (sum + term != sum)` still ends.
 */
#ifndef FPMAP_NOISY_CUH
#define FPMAP_NOISY_CUH

#include "tune/kernel/number.cuh"

/* The same functions as the plain format's, from one copy of their code. */
#define FPMAP_PLAIN(name, ...) fpmap_call<Plain::template do_##name<__VA_ARGS__>>

/* A function that is irrational wherever its operands and its result are finite and not 0. */
#define FPMAP_NEVER_EXACT(name)                                                                    \
    template <typename... Values> static FPMAP_METHOD Value do_##name(Values... x)                 \
    {                                                                                              \
        return with_noise(Plain::do_##name(x...), true, x...);                                     \
    }

/* One with exact cases, such as pow(x, 2). It can lose only an operand that is tiny or long. */
#define FPMAP_SOMETIMES_EXACT(name)                                                                \
    template <typename... Values> static FPMAP_METHOD Value do_##name(Values... x)                 \
    {                                                                                              \
        return with_noise(Plain::do_##name(x...), ((x.exponent < -32 || x.limb[0] != 0) || ...),   \
                          x...);                                                                   \
    }

#define FPMAP_IGNORING_NOISE(name, if_equal)                                                       \
    template <typename...> static FPMAP_METHOD bool do_##name(Value a, Value b)                    \
    {                                                                                              \
        return are_equal_but_for_noise(a, b) ? if_equal : Plain::do_##name(a, b);                  \
    }

namespace fpmap
{

template <typename Plain> struct noisy : Plain {
    typedef typename Plain::Value Value;

    static constexpr int noise_bits = 16;
    static constexpr int uncertain_bits = noise_bits + 8; /* after some operations on it */

    static FPMAP_METHOD fpmap_u32 hash_of(Value x)
    {
        const fpmap_u32 top = x.limb[Plain::bits / 32 - 1];
        return (x.limb[0] ^ (top >> 7) ^ (top << 9) ^ (fpmap_u32)x.exponent) * 0x9e3779b1U;
    }

    template <typename... Values>
    static FPMAP_METHOD Value with_noise(Value result, bool inexact, Values... operands)
    {
        if (inexact && mp_exponent_is_regular(result.exponent) &&
            (mp_exponent_is_regular(operands.exponent) && ...)) {
            const fpmap_u32 noise = (hash_of(operands) + ...) >> (32 - noise_bits);
            result.limb[0] = result.limb[0] >> noise_bits << noise_bits | noise | 1;
        }
        return result;
    }

    static FPMAP_METHOD Value difference(Value a, Value b)
    {
        return FPMAP_PLAIN(add, Value, Value)(a, Plain::do_neg(b));
    }

    static FPMAP_METHOD bool is_product(Value product, Value a, Value b)
    {
        const Value rest = FPMAP_PLAIN(fma, Value, Value, Value)(a, b, Plain::do_neg(product));
        return rest.exponent == MP_EXPONENT_ZERO;
    }

    static FPMAP_METHOD bool are_equal_but_for_noise(Value a, Value b)
    {
        return mp_exponent_is_regular(a.exponent) && mp_exponent_is_regular(b.exponent) &&
               difference(a, b).exponent <= a.exponent - (Plain::bits - uncertain_bits);
    }

    static FPMAP_METHOD Value epsilon()
    {
        return Plain::do_ldexp(Plain::epsilon(), uncertain_bits);
    }

    template <typename...> static FPMAP_METHOD Value do_add(Value a, Value b)
    {
        const Value sum = FPMAP_PLAIN(add, Value, Value)(a, b);
        /* Taking the larger operand from a rounded sum is itself exact. */
        const bool exact = a.exponent > b.exponent ? Plain::do_eq(difference(sum, a), b)
                                                   : Plain::do_eq(difference(sum, b), a);
        return with_noise(sum, !exact, a, b);
    }
    template <typename...> static FPMAP_METHOD Value do_sub(Value a, Value b)
    {
        return do_add(a, Plain::do_neg(b));
    }
    template <typename...> static FPMAP_METHOD Value do_mul(Value a, Value b)
    {
        const Value product = FPMAP_PLAIN(mul, Value, Value)(a, b);
        return with_noise(product, !is_product(product, a, b), a, b);
    }
    template <typename...> static FPMAP_METHOD Value do_div(Value a, Value b)
    {
        const Value quotient = FPMAP_PLAIN(div, Value, Value)(a, b);
        return with_noise(quotient, !is_product(a, quotient, b), a, b);
    }
    template <typename...> static FPMAP_METHOD Value do_sqrt(Value x)
    {
        const Value root = FPMAP_PLAIN(sqrt, Value)(x);
        return with_noise(root, !is_product(x, root, root), x);
    }
    template <typename...> static FPMAP_METHOD Value do_fma(Value a, Value b, Value c)
    {
        return do_add(do_mul(a, b), c);
    }
    template <typename...> static FPMAP_METHOD Value do_rsqrt(Value x)
    {
        return do_div(Plain::do_from_int(1), do_sqrt(x));
    }
    template <typename...> static FPMAP_METHOD Value do_hypot(Value a, Value b)
    {
        return do_sqrt(do_fma(a, a, do_mul(b, b)));
    }

    /* clang-format off */
    FPMAP_NEVER_EXACT(exp) FPMAP_NEVER_EXACT(expm1) FPMAP_NEVER_EXACT(log) FPMAP_NEVER_EXACT(log1p)
    FPMAP_NEVER_EXACT(sin) FPMAP_NEVER_EXACT(cos) FPMAP_NEVER_EXACT(tan) FPMAP_NEVER_EXACT(atan2)
    FPMAP_NEVER_EXACT(asin) FPMAP_NEVER_EXACT(acos) FPMAP_NEVER_EXACT(atan)
    FPMAP_NEVER_EXACT(sinh) FPMAP_NEVER_EXACT(cosh) FPMAP_NEVER_EXACT(tanh)
    FPMAP_NEVER_EXACT(asinh) FPMAP_NEVER_EXACT(acosh) FPMAP_NEVER_EXACT(atanh)
    FPMAP_NEVER_EXACT(erf) FPMAP_NEVER_EXACT(erfc)

    FPMAP_SOMETIMES_EXACT(exp2) FPMAP_SOMETIMES_EXACT(exp10) FPMAP_SOMETIMES_EXACT(pow)
    FPMAP_SOMETIMES_EXACT(cbrt) FPMAP_SOMETIMES_EXACT(sinpi) FPMAP_SOMETIMES_EXACT(cospi)

    FPMAP_IGNORING_NOISE(lt, false) FPMAP_IGNORING_NOISE(le, true) FPMAP_IGNORING_NOISE(eq, true)
    FPMAP_IGNORING_NOISE(gt, false) FPMAP_IGNORING_NOISE(ge, true) FPMAP_IGNORING_NOISE(ne, false)
    /* clang-format on */
};

} // namespace fpmap

#undef FPMAP_PLAIN
#undef FPMAP_NEVER_EXACT
#undef FPMAP_SOMETIMES_EXACT
#undef FPMAP_IGNORING_NOISE

#endif
