// A kernel in plain floats, with what such kernels commonly use.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda_fp16.h>
#include <float.h>

namespace cg = cooperative_groups;

constexpr float softening = 1e-3f;
__constant__ float3 gravity;

struct Settings {
    int steps[2];
    float dt;
    static constexpr float damping = 0.99f;
};

__device__ float4 operator*(float4 a, float s)
{
    return make_float4(a.x * s, a.y * s, a.z * s, a.w * s);
}

__device__ float2 fminf(float2 a, float limit)
{
    return make_float2(fminf(a.x, limit), fminf(a.y, limit));
}

__device__ int2 min(int2 a, int limit)
{
    return make_int2(min(a.x, limit), min(a.y, limit));
}

__device__ float clip(float x)
{
    return fminf(x, FLT_MAX);
}

__device__ double clip(double x)
{
    return x < DBL_MAX ? x : 0;
}

__global__ void plain(const float4 *bodies, const half *charges, float *out, Settings settings)
{
    const auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    const int i = min((int)threadIdx.x, 1023);
    const float4 body = __ldg(&bodies[i]) * Settings::damping;
    double total = 0;
    float most = -INFINITY;
#pragma unroll 2
    for (int k = 0; k < settings.steps[1]; k++) {
        const float pull = rsqrtf(body.x * body.x + softening) * __expf(-body.w) / sqrtf(k + 1);
        total += k % 2 ? pull : total * 0.5;
        most = fmaxf(most, __fdividef(pull, 3) * __half2float(charges[i]));
    }
    const float sum = cg::reduce(warp, clip(most), cg::plus<float>());
    __stcs(out + i, sum * settings.dt + clip(total) + gravity.z * (size_t)settings.dt);
}
