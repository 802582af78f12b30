/* f64 with all of C's math library, which is the vendor's. */
#ifndef FPMAP_LIBM_F64_H
#define FPMAP_LIBM_F64_H

#include "../f64.h"

#define IEEE(name) f64_##name
#define IEEE_T double
#if FPMAP_GPU
#define IEEE_LIBM(name) name
#else
#define IEEE_LIBM(name) __builtin_##name
#endif
#include "ieee.h"

#endif
