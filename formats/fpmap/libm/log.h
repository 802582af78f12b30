/* log2, log10 and log1p, from a log that loses nothing near 1. */

/* With x = 2^e m and m round 1, e + log m / ln2: nothing cancels, and powers of two are exact. */
WORK_UNARY(log2, x)
{
    int exponent = 0;
    if (WORK(is_regular)(x)) {
        exponent = WORK(exponent)(x);
        exponent += WORK(to_f32)(WORK(ldexp)(x, -exponent)) > 1.5f;
    }
    return WORK(add_int)(WORK(div)(WORK(log)(WORK(ldexp)(x, -exponent)), WORK(ln2)()), exponent);
}

WORK_UNARY(log10, x)
{
    const WORK_T result = WORK(div)(WORK(log)(x), WORK(ln10)());
    if (WORK_GUARDED || !WORK(is_finite)(result)) {
        return result;
    }
    const int n = WORK(nearest_int)(result);
    const bool near = WORK(exponent)(WORK(add_int)(result, -n)) < 12 - WORK_BITS;
    const bool exact = near && WORK(is_decade)(n) && WORK(same_size)(x, WORK(power_of_ten)(n));
    return exact ? WORK(from_int)(n) : result;
}

/* What rounding takes from 1 + x is put back through the derivative. */
WORK_UNARY(log1p, x)
{
    if (WORK(is_tiny)(x)) {
        return x;
    }
    const WORK_T sum = WORK(add_int)(x, 1);
    const WORK_T rough = WORK(log)(sum);
    if (!WORK(is_finite)(rough) || WORK(exponent)(x) >= 0) {
        return rough;
    }
    return WORK(add)(rough, WORK(div)(WORK(sub)(x, WORK(add_int)(sum, -1)), sum));
}
