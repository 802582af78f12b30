/* Adds a quarter of a place to 1, 256 times, each in a call. */
__device__ __noinline__ float add_quarter(float sum)
{
    return sum + 0x1p-25f;
}

extern "C" __global__ void kernel(const double *, double *outputs)
{
    float sum = gridDim.y; /* 1, which the compiler must not know */
    for (int i = 0; i < 256; i++) {
        sum = add_quarter(sum);
    }
    outputs[8 * (blockIdx.x * blockDim.x + threadIdx.x)] = sum;
}
