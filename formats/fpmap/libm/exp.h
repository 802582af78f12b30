/* exp2, exp10 and expm1. */

/* exp(x y + small). The product's rounding error would grow by x y, so it is put back. */
FPMAP_INLINE WORK_T WORK(exp_of_product)(WORK_T x, WORK_T y, WORK_T small)
{
    const WORK_T product = WORK(mul)(x, y);
    const WORK_T power = WORK(exp)(product);
    if (WORK_GUARDED || !WORK(is_regular)(power)) {
        return power;
    }
    const WORK_T error = WORK(add)(WORK(product_error)(x, y, product), small);
    return WORK(add)(power, WORK(mul)(power, error));
}

WORK_UNARY(exp2, x)
{
    const int whole = WORK(nearest_int)(x);
    return WORK(ldexp)(WORK(exp)(WORK(mul)(WORK(add_int)(x, -whole), WORK(ln2)())), whole);
}

/* Whether 10^n is sure to be exact in a pair. */
FPMAP_INLINE bool WORK(is_decade)(int n)
{
    return n >= 0 && n <= WORK_BITS * 2 / 5;
}

FPMAP_INLINE WORK_T WORK(power_of_ten)(int n)
{
    WORK_T power = WORK(from_int)(1);
    FPMAP_ROLLED
    for (int i = 0; i < n; i++) {
        power = WORK(mul)(power, WORK(from_int)(10));
    }
    return power;
}

WORK_UNARY(exp10, x)
{
    if (!WORK_GUARDED) {
        const int n = WORK(nearest_int)(x);
        if (WORK(is_decade)(n) && WORK(is_zero)(WORK(add_int)(x, -n))) {
            return WORK(power_of_ten)(n);
        }
    }
    return WORK(exp_of_product)(x, WORK(ln10)(), WORK(mul)(x, WORK(ln10_error)()));
}

/* The series, wherever exp(x) - 1 would cancel more bits than can be spared. */
WORK_UNARY(expm1, x)
{
    if (WORK(is_tiny)(x)) {
        return x;
    }
    if (WORK(exponent)(x) >= (WORK_GUARDED ? -16 : -1)) {
        return WORK(add_int)(WORK(exp)(x), -1);
    }
    return WORK(mul)(x, WORK(rising_series)(x, WORK(from_int)(2)));
}
