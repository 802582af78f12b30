/*
 * An operation on its own, and the same kernel without it. What the first has more of is the
 * operation. The host declares `real`, and defines OPERATION(x, y, z) and ARITY.
 */
extern "C" __global__ void operation(real *values)
{
    real *own = values + 8 * threadIdx.x;
    own[4] = OPERATION(own[0], own[1], own[2]);
}

extern "C" __global__ void plumbing(real *values)
{
    real *own = values + 8 * threadIdx.x;
    FPMAP_UNROLL
    for (int k = 0; k < ARITY; k++) {
        own[4 + k] = own[k];
    }
}
