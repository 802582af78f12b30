// What kernels commonly hold, in a file that also has a host program.
#include <cmath>
#include <cstdio>
#include <iostream>
#include <vector>

#ifndef FPMAP_TYPES
using real = float;
typedef double accum;
#define R(constant) real(constant)
#endif

#define BOTH __host__ __device__ inline
#define THIRD R(1.0 / 3)
typedef unsigned int index_t;
constexpr int PARTS = 4;
enum {
    TWICE = 2
};
__constant__ real weights[2] = {R(0.25), R(0.1)};

namespace physics
{
struct Pair {
    real first, second;
    __device__ real sum() const
    {
        return first + second;
    }
};

BOTH real square(real x)
{
    return x * x;
}

template <typename T> __device__ T across_warp(T value)
{
    for (int lanes = 16; lanes > 0; lanes /= 2) {
        value += __shfl_xor_sync(~0U, value, lanes, 32);
    }
    return value;
}

/* out[i] is a function of x[i] alone. totals has the sum of x three times over, and hits counts. */
static __global__ void __launch_bounds__(256)
    ordinary(index_t n, real scale, const float shift, const real *__restrict__ x, real *out,
             accum totals[], int *hits)
{
    extern __shared__ accum staged[];
    __shared__ accum block_total;
    const index_t i = blockIdx.x * blockDim.x + threadIdx.x;
    const real v = i < n ? min(__ldg(&x[i]), std::numeric_limits<real>::max()) : 0.0f;
    if (threadIdx.x == 0) {
        block_total = 0.0;
    }
    staged[threadIdx.x] = v;
    __syncthreads();
    atomicAdd(&block_total, staged[blockDim.x - 1 - threadIdx.x]);
    const accum in_warp = across_warp(accum(v));
    if (threadIdx.x % 32 == 0) {
        atomicAdd(&totals[0], __shfl_sync(1U, in_warp, 0));
    }
    atomicAdd(&totals[1], v);
    __syncthreads();
    if (threadIdx.x == 0) {
        atomicAdd(&totals[2], block_total);
    }
    if (i >= n) {
        return;
    }
    real s, c;
    sincos(v, &s, &c);
    const Pair pair = {square(s), pow(c, 2)};
    real y = pair.sum() * scale + shift - THIRD * v / PARTS + -R(0.1) * TWICE;
    y += 1.0 / (1 + std::exp(-v)) + fmax(v, 0.5) * tanh(v) + fma(v, weights[0], weights[1]);
    y *= sqrt(R(2)) * log1p(fabs(v)) + min(v, 3) + (int)(v + 4);
    out[i] = v > 100 || isnan(y) ? -y : y;
    atomicAdd(hits, 1);
}

__global__ void another(float *out)
{
    out[0] = (float)real(R(0.7));
}
} // namespace physics

static std::vector<real> history;

struct Timer {
    cudaEvent_t start;
};

static bool is_fine(cudaError_t status)
{
    return status == cudaSuccess;
}

int main()
{
    const int n = 1000;
    real *x = nullptr, *out = nullptr;
    accum *totals = nullptr;
    int *hits = nullptr;
    if (!is_fine(cudaMallocManaged(&x, n * sizeof *x)) ||
        !is_fine(cudaMallocManaged(&out, n * sizeof *out)) ||
        !is_fine(cudaMallocManaged(&totals, 3 * sizeof *totals)) ||
        !is_fine(cudaMallocManaged(&hits, sizeof *hits))) {
        return 2;
    }
    for (int i = 0; i < n; i++) {
        x[i] = i % 4 * 0.25;
    }
    totals[0] = totals[1] = totals[2] = *hits = 0;
    physics::ordinary<<<8, 128, 128 * sizeof(accum)>>>(n, 2, 0.5f, x, out, totals, hits);
    if (!is_fine(cudaDeviceSynchronize())) {
        return 2;
    }
    double sum = 0;
    sum += totals[2];
    std::cout << totals[0] << " " << totals[1];
    printf(" %g %d %.4g\n", sum, *hits, (double)out[3]);
    return 0;
}
