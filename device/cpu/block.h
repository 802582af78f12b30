/* What the CPU back end hands a compiled kernel: one block to run. Both sides include this. */
#ifndef DEVICE_CPU_BLOCK_H
#define DEVICE_CPU_BLOCK_H

#if !defined(__cplusplus)
#include <stdbool.h>
#endif

enum {
    CPU_WARP_LIMIT = 64,
    CPU_BLOCK_LIMIT = 1024,
};

/* Signed, unlike CUDA's: an index that may wrap round is one that the compiler cannot vectorise. */
typedef struct {
    int x;
    int y;
    int z;
} CpuIndex;

typedef struct CpuBlock {
    CpuIndex grid;
    CpuIndex size;
    CpuIndex index;
    void **arguments;

    /* The threads to run in this call: `count` along x, starting from `first`. */
    CpuIndex first;
    int count;

    /* Returns once every thread of the block, or of the warp, is at a barrier or has ended. */
    void (*barrier)(bool warp);
} CpuBlock;

typedef void CpuEntry(CpuBlock *block);

#endif
