/*
 * Sine and cosine of a pair, within 20 u^2, and tangent, within 40 u^2, for any finite argument.
 *
 * With x = k pi/2 + r, each is a Taylor series in r. Three words of pi/2 give r, unless k is large
 * or x is very near a multiple of pi/2; then it is found in integers.
 */
#define PAIR_QUADRANT_LIMBS (WORD_BITS / 6 + 4)

typedef struct {
    PAIR_T rest;
    int quadrant;
} PAIR(angle_t);

FPMAP_INLINE void PAIR(quadrants_add_word)(fpmap_u32 *quadrants, WORD_T word)
{
    if (WORD(is_normal)(word)) {
        const fpmap_u64 hidden = 1ULL << (WORD_BITS - 1);
        const fpmap_u64 significand = (WORD(to_bits)(word) & (hidden - 1)) | hidden;
        for (int shift = 0; shift < WORD_BITS; shift += 32) {
            fpmap_quadrants_add(quadrants, PAIR_QUADRANT_LIMBS, (fpmap_u32)(significand >> shift),
                                WORD(exponent)(word) + 1 - WORD_BITS + shift, word < 0);
        }
    }
}

FPMAP_OUTLINE PAIR(angle_t) PAIR(reduce_angle_exactly)(PAIR_T x)
{
    fpmap_u32 quadrants[PAIR_QUADRANT_LIMBS] = {0};
    PAIR(quadrants_add_word)(quadrants, x.hi);
    PAIR(quadrants_add_word)(quadrants, x.lo);
    const WORD_T sign = fpmap_quadrants_split(quadrants, PAIR_QUADRANT_LIMBS) ? -1 : 1;

    PAIR_T fraction = PAIR(make)(0, 0);
    FPMAP_ROLLED
    for (int i = 0; i < PAIR_QUADRANT_LIMBS - 1; i++) {
        const PAIR_T limb =
            PAIR(fast_two_sum)((WORD_T)(quadrants[i] & ~0xffU), (WORD_T)(quadrants[i] & 0xff));
        fraction = PAIR(scale)(PAIR(add_finite)(limb, fraction), WORD(power_of_two)(-32));
    }
    const PAIR_T right = PAIR(make)(PAIR_CONSTANT(HALF_PI_1), PAIR_CONSTANT(HALF_PI_2));
    const PAIR(angle_t) angle = {PAIR(mul_finite)(fraction, PAIR(scale)(right, sign)),
                                 (int)(quadrants[PAIR_QUADRANT_LIMBS - 1] & 3)};
    return angle;
}

/* For a finite x. */
FPMAP_INLINE PAIR(angle_t) PAIR(reduce_angle)(PAIR_T x)
{
    const PAIR(whole_t) k = PAIR(nearest_whole)(x.hi, 1 / PAIR_CONSTANT(HALF_PI_1));
    const PAIR_T rest = PAIR(reduce)(x, k.word, PAIR_CONSTANT(HALF_PI_1), PAIR_CONSTANT(HALF_PI_2),
                                     PAIR_CONSTANT(HALF_PI_3));
    /* The three words leave an error of a few k u^3. */
    if (WORD(exponent)(x.hi) > WORD_BITS - 10 ||
        WORD(abs)(rest.hi) < WORD(abs)(k.word) * WORD(power_of_two)(4 - WORD_BITS)) {
        return PAIR(reduce_angle_exactly)(x);
    }
    const PAIR(angle_t) angle = {PAIR(fast_two_sum)(rest.hi, rest.lo), k.value & 3};
    return angle;
}

/* sin(quadrant pi/2 + r). Quadrants differ only in coefficients, so a warp stays together. */
FPMAP_INLINE PAIR_T PAIR(sine_in_quadrant)(PAIR_T r, int quadrant)
{
    const bool cosine = quadrant & 1;
    const PAIR_T series =
        PAIR(horner)(PAIR(inverse_factorial)() + !cosine, 2, PAIR_CONSTANT(TRIG_TERMS),
                     PAIR_CONSTANT(TRIG_WIDE_TERMS), PAIR(mul_finite)(r, PAIR(neg)(r)));
    const PAIR_T result = PAIR(mul_finite)(series, cosine ? PAIR(make)(1, 0) : r);
    return quadrant & 2 ? PAIR(neg)(result) : result;
}

FPMAP_INLINE PAIR_T PAIR(sin)(PAIR_T x)
{
    if (!PAIR(is_finite)(x) || WORD(exponent)(x.hi) < -WORD_BITS) {
        return PAIR(is_finite)(x) ? x : PAIR(nan)();
    }
    const PAIR(angle_t) angle = PAIR(reduce_angle)(x);
    return PAIR(sine_in_quadrant)(angle.rest, angle.quadrant);
}

FPMAP_INLINE PAIR_T PAIR(cos)(PAIR_T x)
{
    if (!PAIR(is_finite)(x)) {
        return PAIR(nan)();
    }
    const PAIR(angle_t) angle = PAIR(reduce_angle)(x);
    return PAIR(sine_in_quadrant)(angle.rest, angle.quadrant + 1);
}

FPMAP_INLINE PAIR_T PAIR(tan)(PAIR_T x)
{
    if (!PAIR(is_finite)(x) || WORD(exponent)(x.hi) < -WORD_BITS) {
        return PAIR(is_finite)(x) ? x : PAIR(nan)();
    }
    const PAIR(angle_t) angle = PAIR(reduce_angle)(x);
    const PAIR_T sine = PAIR(sine_in_quadrant)(angle.rest, 0);
    const PAIR_T cosine = PAIR(sine_in_quadrant)(angle.rest, 1);
    const bool odd = angle.quadrant & 1;
    return PAIR(div_ordinary)(odd ? PAIR(neg)(cosine) : sine, odd ? sine : cosine);
}

#undef PAIR_QUADRANT_LIMBS
