/* `seed` has only the generator's doubles, and `draw` has two operations of its own. */
#include <curand_kernel.h>

extern "C" __global__ void seed(curandStateMRG32k3a_t *state, unsigned long long value)
{
    curand_init(value, threadIdx.x, value, state + threadIdx.x);
}

extern "C" __global__ void draw(curandStateMRG32k3a_t *state, int *bins)
{
    bins[0] = (int)(curand(state) / 7.0);
}

extern "C" __global__ void neighbour(double *x)
{
    x[0] = nextafter(x[0], x[1]);
}

extern "C" __global__ void float_neighbour(float *x)
{
    x[0] = nextafterf(x[0], x[1]);
}
