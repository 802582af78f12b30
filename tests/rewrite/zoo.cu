/* Kernels whose PTX has all that the reader and the rewriter must cope with. */
#include <cstdio>
#include <cuda_fp16.h>

struct Fields {
    int count;
    const float *from;
    double *wide;
    __half *narrow;
};

__constant__ float weights[4] = {1, 2, 3, 4};
__device__ float total;
__device__ int unused;

__device__ __noinline__ float blend(float x, float y)
{
    return x * weights[threadIdx.x % 4] + y / 3;
}

__device__ __noinline__ float twice(float x, float y)
{
    return 2 * x - y;
}

__device__ float (*const blends[])(float, float) = {blend, twice};

extern "C" __global__ void __launch_bounds__(256) zoo(Fields fields, int *counts, float4 *vectors)
{
    extern __shared__ float tile[];
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= fields.count) {
        return;
    }
    float x = fields.from[i];
    tile[threadIdx.x] = x;
    __syncthreads();
    asm("{ .reg .pred negative; setp.lt.f32 negative, %0, 0.0; @negative mul.f32 %0, %0, -1.5; }"
        : "+f"(x));
    const double y = sqrt(fields.wide[i]) / x + 1 / fields.wide[0];
    fields.wide[i] = exp(y) + sin(y);
    fields.narrow[i] = __hadd(__float2half(x), fields.narrow[i]);
    vectors[i] = make_float4(blends[i % 2](x, tile[0]), (float)y, __fadd_rd(x, 1), __expf(x));
    counts[i] = x > 1 ? (int)x : i;
    atomicAdd(&total, x);
    if (x != x) {
        printf("{ not a number; // %d\n", i);
    }
}

extern "C" __global__ void sampler(cudaTextureObject_t texture, float *y)
{
    y[threadIdx.x] = tex1Dfetch<float>(texture, threadIdx.x) + unused;
}
