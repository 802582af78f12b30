/* The working type's arithmetic under one set of names, and the series that the families share. */

#define WORK_OPERATION(name)                                                                       \
    FPMAP_INLINE WORK_T WORK(name)(WORK_T x, WORK_T y)                                             \
    {                                                                                              \
        return WORK_IEEE(name)(x, y);                                                              \
    }

WORK_OPERATION(add)
WORK_OPERATION(sub)
WORK_OPERATION(mul)
WORK_OPERATION(div)

#undef WORK_OPERATION

FPMAP_INLINE WORK_T WORK(sqrt)(WORK_T x)
{
    return WORK_OF(sqrt)(x);
}

FPMAP_INLINE WORK_T WORK(from_int)(int n)
{
    return WORK_OF(from_int)(n);
}

FPMAP_INLINE WORK_T WORK(neg)(WORK_T x)
{
    return WORK_OF(neg)(x);
}

FPMAP_INLINE WORK_T WORK(add_int)(WORK_T x, int n)
{
    return WORK(add)(x, WORK(from_int)(n));
}

FPMAP_INLINE WORK_T WORK(half)(WORK_T x)
{
    return WORK(ldexp)(x, -1);
}

FPMAP_INLINE WORK_T WORK(abs)(WORK_T x)
{
    return WORK(is_negative)(x) ? WORK(neg)(x) : x;
}

/* y, negated if x is negative: what makes a function of |x| odd. */
FPMAP_INLINE WORK_T WORK(times_sign)(WORK_T y, WORK_T x)
{
    return WORK(is_negative)(x) ? WORK(neg)(y) : y;
}

FPMAP_INLINE bool WORK(is_zero)(WORK_T x)
{
    return WORK(exponent)(x) == LIBM_EXPONENT_OF_ZERO;
}

FPMAP_INLINE bool WORK(is_finite)(WORK_T x)
{
    return WORK(exponent)(x) != -LIBM_EXPONENT_OF_ZERO;
}

FPMAP_INLINE bool WORK(is_regular)(WORK_T x)
{
    return WORK(is_finite)(x) && !WORK(is_zero)(x);
}

/* Whether x is lost beside 1, so that x + x^2 is x. */
FPMAP_INLINE bool WORK(is_tiny)(WORK_T x)
{
    return WORK(exponent)(x) < -WORK_BITS - 2;
}

/* sqrt(x y). A pair's root needs its remainder to be normal, so a tiny product is scaled up. */
WORK_BINARY(root_of_product, x, WORK_T, y)
{
    const WORK_T product = WORK(mul)(x, y);
    const int power = !WORK_GUARDED && WORK(is_tiny)(product) ? WORK_BITS : 0;
    return WORK(ldexp)(WORK(sqrt)(WORK(ldexp)(product, 2 * power)), -power);
}

/* For numbers that are not NaN. */
FPMAP_INLINE bool WORK(same_size)(WORK_T x, WORK_T y)
{
    return !WORK(is_smaller)(x, y) && !WORK(is_smaller)(y, x);
}

/*
 * 1 + z/a + z^2/(a (a + 1)) + ..., for a >= 1 and a z that is finite and not zero. A pass in f32
 * counts the terms, so that the sum can start from the smallest.
 */
WORK_BINARY(rising_series, z, WORK_T, a)
{
    const int exponent = WORK(exponent)(z);
    const float significand = f32_abs(WORK(to_f32)(WORK(ldexp)(z, -exponent)));
    const float first = WORK(to_f32)(a);
    int terms = 0;
    float bits_below_largest = 0;
    FPMAP_ROLLED
    while (bits_below_largest < WORK_BITS + 4) {
        const float fall = f32_log2((first + (float)terms) / significand) - (float)exponent;
        bits_below_largest += f32_max(fall, 0);
        terms++;
    }
    WORK_T sum = WORK(from_int)(1);
    FPMAP_ROLLED
    for (int k = terms - 1; k >= 0; k--) {
        sum = WORK(add_int)(WORK(div)(WORK(mul)(sum, z), WORK(add_int)(a, k)), 1);
    }
    return sum;
}
