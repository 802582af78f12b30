/* dd with all of C's math library. See generic.h. */
#ifndef FPMAP_LIBM_DD_H
#define FPMAP_LIBM_DD_H

#include "../dd.h"
#include "common.h"
#include "f32.h"
#include "f64.h"
#include "integers.h"

/* ln 10 in three words, each the nearest to what those before it leave. */
#define DD_LN10_1 (0x1.26bb1bbb55516p+1)
#define DD_LN10_2 (-0x1.f48ad494ea3e9p-53)
#define DD_LN10_3 (-0x1.9ebae3ae0260cp-107)

#define PAIR(name) dd_##name
#define PAIR_CONSTANT(name) DD_##name
#define WORK(name) dd_work_##name
#define WORD(name) f64_##name
#define WORD_BITS 53
#define WORD_MAX_EXPONENT 1023
#include "pair.h"

/* pair/div.h has a helper of this name, and C has no overloading. */
#if !defined(__cplusplus)
#define dd_remainder dd_remainder_nearest
#endif

#endif
