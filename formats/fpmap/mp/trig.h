/*
 * Sine, cosine, tangent and arc tangent, each within 0.51 ulp. An angle must be below 2^1024, as
 * every double is; a larger one gives NaN.
 *
 * With x = k pi/2 + r, the series is that of v = 1 - cos(r / 2^s). Doubling the angle takes v to
 * 2v (2 - v), and sin^2 r is v (2 - v), so no step cancels.
 */
#define MP_HALVINGS (MP_LIMBS <= 8 ? 5 : (MP_LIMBS <= 32 ? 12 : 28))

/* An N-bit number can come within about 2^-N of a multiple of pi/2, and N bits must be left. */
#define MP_QUADRANT_LIMBS (2 * MP_LIMBS + 6)

typedef struct {
    WIDE_T sine;
    WIDE_T cosine;
} MP(sine_cosine_t);

/* For 1 <= |x| < 2^1024: gives r, and k in `quadrant`. */
MP_INLINE WIDE_T MP(reduce_angle)(MP_T x, fpmap_u32 *quadrant)
{
    fpmap_u32 quadrants[MP_QUADRANT_LIMBS] = {0};
    FPMAP_ROLLED
    for (int i = 0; i < MP_LIMBS; i++) {
        fpmap_quadrants_add(quadrants, MP_QUADRANT_LIMBS, x.limb[i], x.exponent - MP_BITS + 32 * i,
                            x.sign);
    }
    const bool below = fpmap_quadrants_split(quadrants, MP_QUADRANT_LIMBS);
    *quadrant = quadrants[MP_QUADRANT_LIMBS - 1];

    int top = MP_QUADRANT_LIMBS - 2;
    while (top > MP_LIMBS + 1 && quadrants[top] == 0) {
        top--;
    }
    const int zeros = limb_leading_zeros(quadrants[top] | 1);
    WIDE_T fraction = WIDE(special)(32 * (top - (MP_QUADRANT_LIMBS - 2)) - zeros, below);
    WIDE_T half_pi = WIDE(special)(1, 0);
    MP_UNROLL
    for (int i = 0; i < MP_LIMBS + 2; i++) {
        const int source = top - (MP_LIMBS + 1) + i;
        fraction.limb[i] =
            limb_funnel_left(quadrants[source], source > 0 ? quadrants[source - 1] : 0, zeros);
        half_pi.limb[i] = mp_quarter_pi()[MP_LIMBS + 1 - i];
    }
    return WIDE(mul)(fraction, half_pi);
}

/* For |r| < 1. */
MP_INLINE MP(sine_cosine_t) MP(sine_cosine_reduced)(WIDE_T r)
{
    MP(sine_cosine_t) result = {r, WIDE(from_int)(1)};
    if (r.exponent < -MP(wide_bits)) {
        return result;
    }
    const WIDE_T step = WIDE(scale)(WIDE(mul)(r, WIDE(neg)(r)), -2 * MP_HALVINGS);
    WIDE_T term = WIDE(scale)(WIDE(neg)(step), -1);
    WIDE_T v = term;
    FPMAP_ROLLED
    for (fpmap_u32 n = 4; term.exponent + step.exponent > v.exponent - MP(wide_bits); n += 2) {
        term = WIDE(div_small)(WIDE(mul)(term, step), n * (n - 1));
        v = WIDE(add)(v, term);
    }
    const WIDE_T two = WIDE(from_int)(2);
    FPMAP_ROLLED
    for (int i = 0; i < MP_HALVINGS; i++) {
        v = WIDE(scale)(WIDE(mul)(v, WIDE(sub)(two, v)), 1);
    }
    result.sine = WIDE(sqrt)(WIDE(mul)(v, WIDE(sub)(two, v)));
    result.sine.sign = r.sign;
    result.cosine = WIDE(sub)(result.cosine, v);
    return result;
}

MP_INLINE MP(sine_cosine_t) MP(sine_cosine)(MP_T x)
{
    if (x.exponent > 1024) {
        const MP(sine_cosine_t)
            none = {WIDE(special)(MP_EXPONENT_NAN, 0), WIDE(special)(MP_EXPONENT_NAN, 0)};
        return none;
    }
    fpmap_u32 quadrant = 0;
    const WIDE_T r = x.exponent > 0 ? MP(reduce_angle)(x, &quadrant) : MP(widen)(x);
    const MP(sine_cosine_t) reduced = MP(sine_cosine_reduced)(r);
    MP(sine_cosine_t) result = reduced;
    if (quadrant & 1) {
        result.sine = reduced.cosine;
        result.cosine = WIDE(neg)(reduced.sine);
    }
    result.sine.sign ^= (quadrant >> 1) & 1;
    result.cosine.sign ^= (quadrant >> 1) & 1;
    return result;
}

MP_INLINE MP_T MP(sin)(MP_T x)
{
    return MP(narrow)(MP(sine_cosine)(x).sine);
}

MP_INLINE MP_T MP(cos)(MP_T x)
{
    return MP(narrow)(MP(sine_cosine)(x).cosine);
}

MP_INLINE MP_T MP(tan)(MP_T x)
{
    const MP(sine_cosine_t) both = MP(sine_cosine)(x);
    return MP(narrow)(WIDE(div)(both.sine, both.cosine));
}

/* With a double's estimate g, atan x = g + atan((x cos g - sin g) / (cos g + x sin g)). */
MP_INLINE MP_T MP(atan)(MP_T x)
{
    if (x.exponent == MP_EXPONENT_NAN || x.exponent < -MP_BITS) {
        return x;
    }
    if (x.exponent > MP(wide_bits)) {
        x.exponent = MP(wide_bits);
        x.limb[MP_LIMBS - 1] = MP_TOP_BIT;
    }
    const MP_T estimate = MP(from_f64)(x.exponent < -64 ? 0 : f64_atan(MP(to_f64)(x)));
    const MP(sine_cosine_t) g = MP(sine_cosine)(estimate);
    const WIDE_T wide = MP(widen)(x);
    const WIDE_T t = WIDE(div)(WIDE(sub)(WIDE(mul)(wide, g.cosine), g.sine),
                               WIDE(add)(g.cosine, WIDE(mul)(wide, g.sine)));
    return MP(narrow)(WIDE(add)(MP(widen)(estimate), WIDE(arc_series)(t, true)));
}

#undef MP_HALVINGS
#undef MP_QUADRANT_LIMBS
