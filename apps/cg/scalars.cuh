/* The solver's scalars, which stay on the device in one array of `accum`. The host reads them. */
#ifndef APPS_CG_SCALARS_CUH
#define APPS_CG_SCALARS_CUH

enum {
    /* r.r after an even and an odd number of iterations: blocks read one as the other is set. */
    CG_SQUARE_EVEN,
    CG_SQUARE_ODD,
    CG_CURVATURE, /* p.Ap */
    CG_STEP,      /* r.r / p.Ap */
    CG_SCALARS
};

#endif
