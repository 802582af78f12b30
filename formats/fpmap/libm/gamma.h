/*
 * tgamma and lgamma, with no table, so that they serve any precision. No sum in them cancels.
 *
 * A moderate argument is brought to 1 + f by the recurrence, and Euler's integral is cut off at an
 * n whose tail is lost:
 *
 *     Gamma(1 + f) = n^(1 + f) exp(-n) / (1 + f) (1 + n / (2 + f) + n^2 / ((2 + f) (3 + f)) + ...).
 *
 * For a large one the same integral, in the logarithm of its variable, is a bell, which the
 * trapezoid rule sums:
 *
 *     Gamma(x) = x^x exp(-x) h (sum over all k of exp(-x (expm1(k h) - k h))).
 *
 * A large negative one is reflected: Gamma(x) Gamma(-x) = -pi / (x sinpi x).
 */

/* For |f| <= 1/2. */
FPMAP_INLINE WORK_T WORK(gamma_near_one)(WORK_T f)
{
    if (WORK(is_tiny)(f)) {
        return WORK(from_int)(1);
    }
    const WORK_T n = WORK(from_int)((WORK_BITS + 10) * 7 / 10); /* 7/10 is over ln2 */
    const WORK_T sum = WORK(rising_series)(n, WORK(add_int)(f, 2));
    const WORK_T power = WORK(mul)(n, WORK(exp)(WORK(mul)(f, WORK(log)(n))));
    return WORK(div)(WORK(mul)(power, WORK(mul)(sum, WORK(exp)(WORK(neg)(n)))),
                     WORK(add_int)(f, 1));
}

/* Moves the exponent of a regular x into `power`. */
FPMAP_INLINE WORK_T WORK(take_exponent)(WORK_T x, int *power)
{
    *power += WORK(exponent)(x);
    return WORK(ldexp)(x, -WORK(exponent)(x));
}

/* Beyond this a pair's tgamma overflows or underflows, however near a pole it is. */
FPMAP_INLINE bool WORK(is_moderate)(WORK_T x)
{
    return WORK(is_smaller)(x, WORK(from_int)(WORK_BITS + 256));
}

/* For a moderate x that is no pole: Gamma(x) / 2^power, which cannot overflow. */
FPMAP_NEVER_INLINE WORK_T WORK(scaled_gamma_at)(const WORK_T *x, int *power)
{
    const int n = WORK(nearest_int)(*x);
    const WORK_T f = WORK(add_int)(*x, -n);
    /* Gamma(x) is Gamma(1 + f) times (f + 1) ... (f + n - 1), or over (f + n) ... (f + 0). */
    const int last = n > 0 ? n - 1 : 0;
    WORK_T product = WORK(from_int)(1);
    int exponent = 0;
    FPMAP_ROLLED
    for (int k = n > 0 ? 1 : n; k <= last; k++) {
        const WORK_T factor = k == 0 ? WORK(take_exponent)(f, &exponent) : WORK(add_int)(f, k);
        product = WORK(take_exponent)(WORK(mul)(product, factor), &exponent);
    }
    *power = n > 0 ? exponent : -exponent;
    const WORK_T near_one = WORK(gamma_near_one)(f);
    return n > 0 ? WORK(mul)(near_one, product) : WORK(div)(near_one, product);
}

/* The sum over k > 0, for a step of either sign. It ends well before the loop's limit. */
WORK_BINARY(bell_side, x, WORK_T, step)
{
    const WORK_T first = WORK(expm1)(step);
    WORK_T growth = first;
    WORK_T sum = WORK(from_int)(0);
    FPMAP_ROLLED
    for (int k = 1; k < WORK_BITS; k++) {
        const WORK_T line = WORK(mul)(WORK(from_int)(k), step);
        const WORK_T height = WORK(exp)(WORK(mul)(x, WORK(sub)(line, growth)));
        if (WORK(is_tiny)(height)) {
            break;
        }
        sum = WORK(add)(sum, height);
        growth = WORK(add)(growth, WORK(add)(first, WORK(mul)(growth, first)));
    }
    return sum;
}

/* For a finite x > 0 that is not moderate. Far out, the bell is a Gaussian: Stirling's formula. */
FPMAP_INLINE WORK_T WORK(lgamma_of_large)(WORK_T x)
{
    const WORK_T root = WORK(sqrt)(x);
    WORK_T area = WORK(div)(WORK(sqrt)(WORK(ldexp)(WORK(pi)(), 1)), root);
    if (WORK(exponent)(x) <= WORK_BITS / 2) {
        /* Just under 2 pi / sqrt(2 x bits), at which the rule's own error is lost. */
        const WORK_T step = WORK(div)(WORK(from_f32)(4.4f / f32_sqrt((float)WORK_BITS)), root);
        const WORK_T sides =
            WORK(add)(WORK(bell_side)(x, step), WORK(bell_side)(x, WORK(neg)(step)));
        area = WORK(mul)(step, WORK(add_int)(sides, 1));
    }
    return WORK(add)(WORK(mul)(x, WORK(add_int)(WORK(log)(x), -1)), WORK(log)(area));
}

/* For a finite x that is neither moderate nor a pole. */
WORK_UNARY(lgamma_far_out, x)
{
    const WORK_T mirrored = WORK(lgamma_of_large)(WORK(abs)(x));
    if (!WORK(is_negative)(x)) {
        return mirrored;
    }
    /* A pair may be so near a pole that its sine would be subnormal. */
    const WORK_T offset = WORK(sub)(x, WORK(rint)(x));
    const WORK_T sine = WORK(is_tiny)(offset) ? offset : WORK(div)(WORK(sinpi)(x), WORK(pi)());
    const WORK_T divisor = WORK(add)(WORK(log)(WORK(abs)(x)), WORK(log)(WORK(abs)(sine)));
    return WORK(neg)(WORK(add)(mirrored, divisor));
}

/* Zero, a negative integer, or minus infinity. */
FPMAP_INLINE bool WORK(is_pole)(WORK_T x)
{
    return WORK(is_zero)(x) || (WORK(is_negative)(x) && WORK(same_size)(WORK(trunc)(x), x));
}

WORK_UNARY(tgamma, x)
{
    if (WORK(is_zero)(x)) {
        return WORK(times_sign)(WORK(infinity)(), x);
    }
    if (!WORK(is_finite)(x) || WORK(is_pole)(x)) {
        return WORK(is_negative)(x) ? WORK(nan)() : x;
    }
    if (WORK(is_moderate)(x)) {
        int power = 0;
        const WORK_T scaled = WORK(scaled_gamma_at)(&x, &power);
        return WORK(ldexp)(scaled, power);
    }
    const WORK_T size = WORK(exp)(WORK(lgamma_far_out)(x));
    return WORK(is_negative)(x) ? WORK(times_sign)(size, WORK(sinpi)(x)) : size;
}

WORK_UNARY(lgamma, x)
{
    if (!WORK(is_finite)(x) || WORK(is_pole)(x)) {
        return WORK(is_nan)(x) ? x : WORK(infinity)();
    }
    if (!WORK(is_moderate)(x)) {
        return WORK(lgamma_far_out)(x);
    }
    int power = 0;
    const WORK_T scaled = WORK(abs)(WORK(scaled_gamma_at)(&x, &power));
    return WORK(add)(WORK(log)(scaled), WORK(mul)(WORK(from_int)(power), WORK(ln2)()));
}
