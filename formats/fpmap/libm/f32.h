/* f32 with all of C's math library, which is the vendor's. */
#ifndef FPMAP_LIBM_F32_H
#define FPMAP_LIBM_F32_H

#include "../f32.h"

#define IEEE(name) f32_##name
#define IEEE_T float
#if FPMAP_GPU
#define IEEE_LIBM(name) name##f
#else
#define IEEE_LIBM(name) __builtin_##name##f
#endif
#include "ieee.h"

#endif
