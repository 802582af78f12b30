/* Every function that `real` has, and conversion to and from other formats. */
#include "formats/fpmap/dd.h"
#define MP_BITS 192
#include "formats/fpmap/mp.h"
FPMAP_DEFINE_REAL(pair, dd);
FPMAP_DEFINE_REAL(limbs, mp192);

extern "C" __global__ void functions(real *results)
{
    const real x = real(3 + (int)blockIdx.x) / 4;
    const real y = real(5 + (int)threadIdx.x) / 2;
    if (threadIdx.x + threadIdx.y + threadIdx.z + blockIdx.x + blockIdx.y + blockIdx.z > 0) {
        return;
    }
    const real values[] = {
        abs(-x),
        floor(-y),
        min(x, y),
        max(x, y),
        rsqrt(x),
        log(x),
        sin(y),
        cos(y),
        tan(x),
        atan(y),
        pow(x, y),
        real((x < y) + 2 * (x <= x) + 4 * (x > y) + 8 * (y >= x) + 16 * (x == y) + 32 * (x != y)),
        real::from(pair::from(x) / 7),
        real::from(limbs::from(y) / 7),
    };
    for (unsigned i = 0; i < sizeof values / sizeof *values; i++) {
        results[i] = values[i];
    }
}
