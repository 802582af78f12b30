/*
 * The vendor's library for f32 and f64. A template: the includer defines IEEE(name), IEEE_T and
 * IEEE_LIBM(name), as for ../ieee.h.
 */

IEEE_UNARY(exp2, exp2)
IEEE_UNARY(expm1, expm1)
IEEE_UNARY(log2, log2)
IEEE_UNARY(log10, log10)
IEEE_UNARY(log1p, log1p)
IEEE_UNARY(cbrt, cbrt)
IEEE_UNARY(asin, asin)
IEEE_UNARY(acos, acos)
IEEE_UNARY(sinh, sinh)
IEEE_UNARY(cosh, cosh)
IEEE_UNARY(tanh, tanh)
IEEE_UNARY(asinh, asinh)
IEEE_UNARY(acosh, acosh)
IEEE_UNARY(atanh, atanh)
IEEE_UNARY(erf, erf)
IEEE_UNARY(erfc, erfc)
IEEE_UNARY(tgamma, tgamma)
IEEE_UNARY(lgamma, lgamma)
IEEE_UNARY(ceil, ceil)
IEEE_UNARY(trunc, trunc)
IEEE_UNARY(round, round)
IEEE_UNARY(rint, rint)
IEEE_BINARY(hypot, hypot)
IEEE_BINARY(atan2, atan2)
IEEE_BINARY(copysign, copysign)
IEEE_BINARY(fdim, fdim)
IEEE_BINARY(fmod, fmod)
IEEE_BINARY(remainder, remainder)

FPMAP_INLINE IEEE_T IEEE(ldexp)(IEEE_T x, int power)
{
    return IEEE_LIBM(ldexp)(x, power);
}

#if FPMAP_GPU
IEEE_UNARY(exp10, exp10)
IEEE_UNARY(sinpi, sinpi)
IEEE_UNARY(cospi, cospi)
#else
/* Not every host compiler has a builtin for exp10, sinpi and cospi. */
FPMAP_INLINE IEEE_T IEEE(exp10)(IEEE_T x)
{
    return IEEE(pow)(10, x);
}

/* sin(pi (|x| + shift/2)), from an exact reduction. A zero is positive. */
FPMAP_OUTLINE IEEE_T IEEE(sine_of_half_turns)(IEEE_T x, int shift)
{
    if (!IEEE(is_finite)(x)) {
        return IEEE(nan)();
    }
    const double within_turn = __builtin_fmod((double)IEEE(abs)(x), 2);
    const double quarters = __builtin_rint(2 * within_turn);
    const double rest = within_turn - quarters / 2;
    const int quadrant = (int)quarters + shift;
    const double angle = rest * 0x1.921fb54442d18p1;
    const double size = quadrant & 1 ? __builtin_cos(angle) : __builtin_sin(angle);
    return (IEEE_T)((quadrant & 2) && size != 0 ? -size : size);
}

FPMAP_INLINE IEEE_T IEEE(sinpi)(IEEE_T x)
{
    const IEEE_T sine = IEEE(sine_of_half_turns)(x, 0);
    return IEEE(is_negative)(x) ? -sine : sine;
}

FPMAP_INLINE IEEE_T IEEE(cospi)(IEEE_T x)
{
    return IEEE(sine_of_half_turns)(x, 1);
}
#endif

#undef IEEE
#undef IEEE_T
#undef IEEE_LIBM
