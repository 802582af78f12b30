/* Arrays of `real` in pieces of 16 bytes, which is what a GPU needs to reach its bandwidth. */
#ifndef FPMAP_PACK_CUH
#define FPMAP_PACK_CUH

enum {
    PACK = sizeof(real) < 16 ? 16 / sizeof(real) : 1
};

struct alignas(sizeof(real) <= 16 ? 16 : alignof(real)) Pack {
    real value[PACK];
};

/* A thread's part of an array. */
struct Share {
    int first;
    int end;
    int stride;
};

/* A GPU's threads take neighbouring items, and a CPU's each a stretch. */
static FPMAP_MEMBER Share share_of(int count)
{
    const int thread = blockIdx.x * blockDim.x + threadIdx.x;
    const int threads = gridDim.x * blockDim.x;
#if FPMAP_GPU
    return {thread, count, threads};
#else
    return {(int)((long)count * thread / threads), (int)((long)count * (thread + 1) / threads), 1};
#endif
}

#endif
