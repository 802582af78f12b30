/* Which inputs a thread of a scan has. A patch has `tiles` blocks, and `slot` places for results.
 */
#ifndef MICRO_MATH_TILE_CUH
#define MICRO_MATH_TILE_CUH

#include "formats/real.cuh"
#include "micro/math/scan.h"

struct Tile {
    fpmap_u32 patch;
    fpmap_u32 first;
    fpmap_u32 end;

    FPMAP_MEMBER Tile(const Patch *patches, int tiles)
    {
        patch = blockIdx.x / tiles;
        first = blockIdx.x % tiles * blockDim.x * SCAN_DEPTH + threadIdx.x;
        end = first + blockDim.x * SCAN_DEPTH;
        end = end < patches[patch].count ? end : patches[patch].count;
    }
};

#endif
