/* A user's program with the library of several formats: C, C++, or CUDA with a kernel for each. */
#include <fpmap/libm/dd.h>
#include <fpmap/libm/f16.h>
#include <fpmap/libm/ff.h>
#define MP_BITS 192
#include <fpmap/mp.h>
#define MP_BITS 320
#include <fpmap/mp.h>
#define MP_BITS 192
#include <fpmap/libm/mp.h>
#define MP_BITS 320
#include <fpmap/libm/mp.h>

#define TWO(format) format##_remainder(format##_tgamma(format##_from_int(5)), format##_from_int(11))
#define IS_TWO(format) format##_eq(TWO(format), format##_from_int(2))

#if defined(__CUDACC__)
__global__ void wide(mp192_t *x)
{
    x[0] = mp192_atan2(mp192_round(x[0]), mp192_sinh(x[1]));
}
#endif

int main(void)
{
    return !(IS_TWO(f16) && IS_TWO(ff) && IS_TWO(dd) && IS_TWO(mp192) && IS_TWO(mp320));
}
