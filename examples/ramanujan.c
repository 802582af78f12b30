/*
 * exp(pi sqrt(163)) is 7.5e-13 short of an integer near 2^58. A double cannot see that, dd begins
 * to, and mp256 has it right. The same source builds three ways:
 *
 *     cc -I PREFIX/include ramanujan.c -lm
 *     nvcc -I PREFIX/include -x cu ramanujan.c
 *     hipcc -I PREFIX/include -x hip ramanujan.c
 */
#include <stdio.h>

#if defined(__HIP__)
#include <hip/hip_runtime.h>
#define GPU(name) hip##name
#elif defined(__CUDACC__)
#define GPU(name) cuda##name
#endif

#include <fpmap/dd.h>
#define MP_BITS 256
#include <fpmap/mp.h>

typedef struct {
    double in_dd;
    double in_mp256;
} Gaps;

FPMAP_INLINE Gaps gaps_below_integer(int n)
{
    const dd_t pi = dd_mul(dd_from_int(4), dd_atan(dd_from_int(1)));
    const dd_t power = dd_exp(dd_mul(pi, dd_sqrt(dd_from_int(n))));
    const dd_t nearest = dd_floor(dd_add(power, dd_make(0.5, 0)));
    const dd_t gap = dd_sub(nearest, power);

    const mp256_t wide_pi = mp256_mul(mp256_from_int(4), mp256_atan(mp256_from_int(1)));
    const mp256_t wide_power = mp256_exp(mp256_mul(wide_pi, mp256_sqrt(mp256_from_int(n))));
    const mp256_t wide_gap = mp256_sub(FPMAP_CONVERT(mp256, dd, nearest), wide_power);

    const Gaps gaps = {FPMAP_CONVERT(f64, dd, gap), FPMAP_CONVERT(f64, mp256, wide_gap)};
    return gaps;
}

static void print(const char *where, Gaps gaps)
{
    printf("%s: dd %.3e, mp256 %.15e\n", where, gaps.in_dd, gaps.in_mp256);
}

#if defined(GPU)
__global__ void kernel(Gaps *gaps, int n)
{
    *gaps = gaps_below_integer(n);
}

static GPU(Error_t) run_on_gpu(Gaps *gaps, int n)
{
    Gaps *on_device = NULL;
    GPU(Error_t) status = GPU(Malloc)(&on_device, sizeof *gaps);
    if (status != GPU(Success)) {
        return status;
    }
    kernel<<<1, 1>>>(on_device, n);
    status = GPU(GetLastError)();
    if (status == GPU(Success)) {
        status = GPU(Memcpy)(gaps, on_device, sizeof *gaps, GPU(MemcpyDeviceToHost));
    }
    const GPU(Error_t) freed = GPU(Free)(on_device);
    return status != GPU(Success) ? status : freed;
}
#endif

int main(void)
{
    print("host", gaps_below_integer(163));
#if defined(GPU)
    Gaps gaps = {0, 0};
    const GPU(Error_t) status = run_on_gpu(&gaps, 163);
    if (status != GPU(Success)) {
        fprintf(stderr, "the GPU did not run it: %s\n", GPU(GetErrorString)(status));
        return 1;
    }
    print("GPU", gaps);
#endif
    return 0;
}
