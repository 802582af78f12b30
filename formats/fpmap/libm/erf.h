/*
 * erf and erfc, with no table, so that they serve any precision. Below 1/2,
 *
 *     erf x = 2x exp(-x^2) / sqrt(pi) (1 + x^2 / (3/2) + x^4 / (3/2 5/2) + ...).
 *
 * From there up, erfc is an integral over exp(-t^2) / (t^2 + x^2), on which the trapezoid rule with
 * a step of 1/g is off by only exp(-pi^2 g^2), once the pole is allowed for. With s = g x,
 *
 *     erfc x = 2s exp(-x^2) / pi (1 / (2 s^2) + sum over k > 0 of exp(-k^2 / g^2) / (k^2 + s^2))
 *              - 2 / (exp(2 pi s) - 1),   the last term only while x < pi g.
 */

FPMAP_INLINE WORK_T WORK(erf_series)(WORK_T x)
{
    const WORK_T slope = WORK(div)(WORK(from_int)(2), WORK(sqrt)(WORK(pi)()));
    if (WORK(exponent)(x) < -WORK_BITS / 2 - 2) {
        return WORK(mul)(x, slope);
    }
    const WORK_T square = WORK(mul)(x, x);
    const WORK_T sum = WORK(rising_series)(square, WORK(from_f32)(1.5f));
    return WORK(mul)(WORK(mul)(x, slope), WORK(mul)(WORK(exp)(WORK(neg)(square)), sum));
}

/* The sum in brackets, given s^2. */
FPMAP_INLINE WORK_T WORK(erfc_nodes)(WORK_T square, int g)
{
    WORK_T ratio = WORK(exp)(WORK(div)(WORK(from_int)(-1), WORK(from_int)(g * g)));
    const WORK_T ratio_step = WORK(mul)(ratio, ratio);
    WORK_T weight = ratio;
    WORK_T sum = WORK(div)(WORK(from_f32)(0.5f), square);
    FPMAP_ROLLED
    for (int k = 1; !WORK(is_tiny)(weight); k++) {
        sum = WORK(add)(sum, WORK(div)(weight, WORK(add_int)(square, k * k)));
        ratio = WORK(mul)(ratio, ratio_step);
        weight = WORK(mul)(weight, ratio);
    }
    return sum;
}

/* For x >= 1/2. */
FPMAP_INLINE WORK_T WORK(erfc_trapezoids)(WORK_T x)
{
    const WORK_T gaussian = WORK(exp_of_product)(x, WORK(neg)(x), WORK(from_int)(0));
    if (!WORK(is_regular)(gaussian)) {
        return gaussian;
    }
    int g = 1;
    while (14 * g * g < WORK_BITS + 6) { /* pi^2 / ln2 is over 14 */
        g++;
    }
    const WORK_T s = WORK(mul)(x, WORK(from_int)(g));
    const WORK_T twice = WORK(ldexp)(s, 1);
    const WORK_T sum = WORK(erfc_nodes)(WORK(mul)(s, s), g);
    const WORK_T rule = WORK(mul)(gaussian, WORK(div)(WORK(mul)(twice, sum), WORK(pi)()));
    if (WORK(to_f32)(x) > 3.1416f * (float)g) {
        return rule;
    }
    const WORK_T pole = WORK(add_int)(WORK(exp)(WORK(mul)(twice, WORK(pi)())), -1);
    return WORK(sub)(rule, WORK(div)(WORK(from_int)(2), pole));
}

WORK_BINARY(error_function, x, bool, complement)
{
    if (WORK(exponent)(x) < -1) {
        const WORK_T erf = WORK(erf_series)(x);
        return complement ? WORK(add_int)(WORK(neg)(erf), 1) : erf;
    }
    const WORK_T tail = WORK(erfc_trapezoids)(WORK(abs)(x));
    if (complement && !WORK(is_negative)(x)) {
        return tail;
    }
    const WORK_T rest = WORK(add_int)(WORK(neg)(tail), complement ? 2 : 1);
    return complement ? rest : WORK(times_sign)(rest, x);
}

FPMAP_INLINE WORK_T WORK(erf)(WORK_T x)
{
    return WORK(error_function)(x, false);
}

FPMAP_INLINE WORK_T WORK(erfc)(WORK_T x)
{
    return WORK(error_function)(x, true);
}
