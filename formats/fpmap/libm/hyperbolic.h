/* The hyperbolic functions and their inverses, arranged so that no sum cancels. */

/* exp(|x|) / 2, where exp(|x|) itself overflows. */
FPMAP_INLINE WORK_T WORK(half_of_huge_exp)(WORK_T x)
{
    const WORK_T root = WORK(exp)(WORK(half)(WORK(abs)(x)));
    return WORK(mul)(WORK(half)(root), root);
}

/* With t = expm1 |x|, (t + t / (t + 1)) / 2. */
WORK_UNARY(sinh, x)
{
    if (WORK(is_tiny)(x)) {
        return x;
    }
    const WORK_T t = WORK(expm1)(WORK(abs)(x));
    const WORK_T size = WORK(is_finite)(t)
                            ? WORK(half)(WORK(add)(t, WORK(div)(t, WORK(add_int)(t, 1))))
                            : WORK(half_of_huge_exp)(x);
    return WORK(times_sign)(size, x);
}

WORK_UNARY(cosh, x)
{
    const WORK_T power = WORK(exp)(WORK(abs)(x));
    return WORK(is_finite)(power)
               ? WORK(half)(WORK(add)(power, WORK(div)(WORK(from_int)(1), power)))
               : WORK(half_of_huge_exp)(x);
}

/* With t = expm1 |2x|, t / (t + 2). */
WORK_UNARY(tanh, x)
{
    if (WORK(is_tiny)(x) || WORK(is_nan)(x)) {
        return x;
    }
    const WORK_T t = WORK(expm1)(WORK(ldexp)(WORK(abs)(x), 1));
    const bool flat = WORK(exponent)(t) > WORK_BITS + 4;
    return WORK(times_sign)(flat ? WORK(from_int)(1) : WORK(div)(t, WORK(add_int)(t, 2)), x);
}

/* Whether 1 is lost beside x^2, so that both asinh and acosh are log 2x. NaN passes too. */
FPMAP_INLINE bool WORK(is_far_out)(WORK_T x)
{
    return WORK(exponent)(x) > WORK_BITS / 2;
}

/* log1p(|x| + x^2 / (1 + sqrt(1 + x^2))) */
WORK_UNARY(asinh, x)
{
    if (WORK(is_tiny)(x)) {
        return x;
    }
    const WORK_T size = WORK(abs)(x);
    if (WORK(is_far_out)(x)) {
        return WORK(times_sign)(WORK(add)(WORK(log)(size), WORK(ln2)()), x);
    }
    const WORK_T square = WORK(mul)(x, x);
    const WORK_T rest = WORK(div)(square, WORK(add_int)(WORK(sqrt)(WORK(add_int)(square, 1)), 1));
    return WORK(times_sign)(WORK(log1p)(WORK(add)(size, rest)), x);
}

/* With t = x - 1, log1p(t + sqrt(t (t + 2))). */
WORK_UNARY(acosh, x)
{
    if (WORK(is_far_out)(x)) {
        return WORK(add)(WORK(log)(x), WORK(ln2)());
    }
    const WORK_T t = WORK(add_int)(x, -1);
    if (WORK(is_negative)(t)) {
        return WORK(nan)();
    }
    return WORK(log1p)(WORK(add)(t, WORK(root_of_product)(t, WORK(add_int)(t, 2))));
}

/* log1p(2 |x| / (1 - |x|)) / 2. A pair may be so near 1 that the quotient would overflow. */
WORK_UNARY(atanh, x)
{
    if (WORK(is_tiny)(x)) {
        return x;
    }
    const WORK_T twice = WORK(ldexp)(WORK(abs)(x), 1);
    const WORK_T gap = WORK(add_int)(WORK(neg)(WORK(abs)(x)), 1);
    const WORK_T logarithm = WORK(is_tiny)(gap) ? WORK(sub)(WORK(ln2)(), WORK(log)(gap))
                                                : WORK(log1p)(WORK(div)(twice, gap));
    return WORK(times_sign)(WORK(half)(logarithm), x);
}
