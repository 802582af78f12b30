// A dot product, with one type to store the vectors in and another to add up in.
//
//   fpmap tune examples/dot.cu --types real,accum --grid 1056 --block 256 --arg n=2^24
//       --arg x=random:2^24:0:1 --arg y=random:2^24:0:1 --arg total=zeros:1 --tolerance 1e-5
//
// Rounding errors of the inputs cancel out in a long sum, and those of a narrow sum do not. So
// 16-bit vectors with a wider sum are faster than any one format that is as accurate.
#ifndef FPMAP_TYPES
typedef float real;
typedef float accum;
#endif

__device__ accum warp_sum(accum value)
{
    for (int distance = warpSize / 2; distance > 0; distance /= 2) {
        value += __shfl_down_sync(0xffffffff, value, distance);
    }
    return value;
}

__global__ void dot(int n, const real *__restrict__ x, const real *__restrict__ y, accum *total)
{
    __shared__ accum partial[32];
    accum sum = 0;
#pragma unroll 8
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        sum += accum(x[i]) * y[i];
    }
    sum = warp_sum(sum);
    if (threadIdx.x % warpSize == 0) {
        partial[threadIdx.x / warpSize] = sum;
    }
    __syncthreads();
    if (threadIdx.x < warpSize) {
        sum = warp_sum(threadIdx.x < blockDim.x / warpSize ? partial[threadIdx.x] : accum(0));
        if (threadIdx.x == 0) {
            atomicAdd(total, sum);
        }
    }
}
