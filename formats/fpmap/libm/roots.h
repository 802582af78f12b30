/* cbrt and hypot, on operands scaled to near 1. */

/* Newton's steps from f32's root. */
WORK_UNARY(cbrt, x)
{
    if (!WORK(is_regular)(x)) {
        return x;
    }
    const int third = WORK(exponent)(x) / 3;
    const WORK_T cube = WORK(ldexp)(x, -3 * third);
    WORK_T root = WORK(from_f32)(f32_cbrt(WORK(to_f32)(cube)));
    FPMAP_ROLLED
    for (int bits = 18; bits < WORK_BITS + 4; bits *= 2) {
        const WORK_T gap = WORK(sub)(WORK(div)(cube, WORK(mul)(root, root)), root);
        root = WORK(add)(root, WORK(div)(gap, WORK(from_int)(3)));
    }
    if (!WORK_GUARDED) {
        /* An exact root has a third of the bits. */
        const int places = WORK_BITS / 3 - 1;
        const WORK_T brief = WORK(ldexp)(WORK(rint)(WORK(ldexp)(root, places)), -places);
        root = WORK(same_size)(WORK(mul)(WORK(mul)(brief, brief), brief), cube) ? brief : root;
    }
    return WORK(ldexp)(root, third);
}

WORK_BINARY(hypot, x, WORK_T, y)
{
    if (!WORK(is_finite)(x) || !WORK(is_finite)(y)) {
        const WORK_T special = WORK(is_finite)(x) || WORK(is_nan)(x) ? y : x;
        return WORK(is_finite)(special) ? x : WORK(abs)(special);
    }
    const bool swap = WORK(is_smaller)(x, y);
    const WORK_T large = WORK(abs)(swap ? y : x);
    const WORK_T small = swap ? x : y;
    const int exponent = WORK(exponent)(large);
    if (WORK(is_zero)(small) || WORK(exponent)(small) < exponent - WORK_BITS) {
        return large;
    }
    const WORK_T a = WORK(ldexp)(large, -exponent);
    const WORK_T b = WORK(ldexp)(small, -exponent);
    return WORK(ldexp)(WORK(sqrt)(WORK(add)(WORK(mul)(a, a), WORK(mul)(b, b))), exponent);
}
