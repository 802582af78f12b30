/*
 * A user's program round a header from `fpmap math exp sin --formats f32 --range -10:10`. It prints
 * the largest error in ulps, against the host's long double.
 */
#include <math.h>
#include <stdio.h>

#include "chosen.h"

enum {
    COUNT = 1 << 16
};

#if defined(__CUDACC__)
__managed__ float results[2][COUNT];
#else
#define __global__
static float results[2][COUNT];
#endif

#define ARGUMENT(i) ((float)((i)*5 - COUNT * 5 / 2) / 16384)

__global__ void apply()
{
    for (int i = 0; i < COUNT; i++) {
        results[0][i] = fpmap_expf(ARGUMENT(i));
        results[1][i] = fpmap_sinf(ARGUMENT(i));
    }
}

static long double ulps(float result, long double truth)
{
    return result == truth ? 0 : ldexpl(fabsl(result - truth), 23 - ilogbl(truth));
}

int main()
{
#if defined(__CUDACC__)
    apply<<<1, 1>>>();
    if (cudaDeviceSynchronize() != cudaSuccess) {
        return 1;
    }
#else
    apply();
#endif
    long double worst = 0;
    for (int i = 0; i < COUNT; i++) {
        worst = fmaxl(worst, ulps(results[0][i], expl(ARGUMENT(i))));
        worst = fmaxl(worst, ulps(results[1][i], sinl(ARGUMENT(i))));
    }
    printf("%.4Lf\n", worst);
    return 0;
}
