/*
 * What a user's kernel may take for granted, on every back end: CUDA's and HIP's spellings alike,
 * and the system headers that its file has lost. The includer defines FPMAP_WARP_SIZE.
 */
#define FPMAP_TUNING 1

#include "input/standard.cuh"

#if !FPMAP_GPU
#include <assert.h>
#include <stdio.h>

#include "device/cpu/intrinsics.cuh"
#endif

#include "tune/kernel/collective.cuh"

#if FPMAP_AMD
#define __shfl_sync(mask, ...) __shfl(__VA_ARGS__)
#define __shfl_up_sync(mask, ...) __shfl_up(__VA_ARGS__)
#define __shfl_down_sync(mask, ...) __shfl_down(__VA_ARGS__)
#define __shfl_xor_sync(mask, ...) __shfl_xor(__VA_ARGS__)
#define __syncwarp(...) __builtin_amdgcn_wave_barrier()
#else
#define __shfl(...) __shfl_sync(~0U, __VA_ARGS__)
#define __shfl_up(...) __shfl_up_sync(~0U, __VA_ARGS__)
#define __shfl_down(...) __shfl_down_sync(~0U, __VA_ARGS__)
#define __shfl_xor(...) __shfl_xor_sync(~0U, __VA_ARGS__)
#define hipThreadIdx_x threadIdx.x
#define hipThreadIdx_y threadIdx.y
#define hipThreadIdx_z threadIdx.z
#define hipBlockIdx_x blockIdx.x
#define hipBlockIdx_y blockIdx.y
#define hipBlockIdx_z blockIdx.z
#define hipBlockDim_x blockDim.x
#define hipBlockDim_y blockDim.y
#define hipBlockDim_z blockDim.z
#define hipGridDim_x gridDim.x
#define hipGridDim_y gridDim.y
#define hipGridDim_z gridDim.z
#endif

#if FPMAP_GPU
namespace fpmap_standard
{
template <typename Type> struct numeric_limits;
FPMAP_USE_FUNCTIONS
using ::min, ::max, ::size_t, fpmap::min, fpmap::max;
} // namespace fpmap_standard
#else
#include <algorithm>
#include <limits>

namespace std
{
FPMAP_USE_FUNCTIONS
} // namespace std
#endif
