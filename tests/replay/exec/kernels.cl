/* The kernels of program.c, for any REAL. The tests name some of these lines by their marks. */
kernel void scale(global REAL *y, REAL p)
{
    y[get_global_id(0)] *= p;
}

kernel void shift(global REAL *y, REAL p)
{
    const REAL small = y[get_global_id(0)] * (REAL)0.7;
    y[get_global_id(0)] = small + p; /* absorbs */
}

kernel void newton(global REAL *y, REAL p)
{
    const size_t i = get_global_id(0);
    y[i] = (y[i] + p / y[i]) / 2;
}

kernel void root(global REAL *y, REAL p)
{
    const size_t i = get_global_id(0);
    const REAL guarded = fmax(sqrt(-y[i]), y[i]); /* harmless */
    y[i] = guarded + sqrt(p);                     /* lasts */
}

kernel void residual(global REAL *y, REAL p)
{
    y[get_global_id(0)] = y[get_global_id(0)] * y[get_global_id(0)] - p;
}

/* PoCL's compiler has a macro of this name, and clang has none. */
kernel void differ(global REAL *y, REAL p)
{
#ifdef sin
    y[get_global_id(0)] *= p;
#else
    y[get_global_id(0)] *= 2 * p;
#endif
}

/* It is never launched, and the rewriter cannot act on it. */
kernel void unused(global REAL *y, REAL p)
{
    y[0] = convert_float_rtz(y[1] * p);
}
