/* Each block sums its threads' numbers by halving, through shared memory. */
extern "C" __global__ void block_sums(real *sums)
{
    __shared__ real partial[256];
    const int size = blockDim.x * blockDim.y * blockDim.z;
    const int thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    const int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    partial[thread] = block * size + thread;
    for (int half = size / 2; half > 0; half /= 2) {
        __syncthreads();
        /* The place comes from threadIdx again, which a barrier must leave as it was. */
        const int place = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
        if (place < half) {
            partial[place] += partial[place + half];
        }
    }
    if (thread == 0) {
        sums[block] = partial[0];
    }
}
