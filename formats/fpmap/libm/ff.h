/* ff with all of C's math library. See generic.h. */
#ifndef FPMAP_LIBM_FF_H
#define FPMAP_LIBM_FF_H

#include "../ff.h"
#include "common.h"
#include "f32.h"
#include "integers.h"

/* ln 10 in three words, each the nearest to what those before it leave. */
#define FF_LN10_1 (0x1.26bb1cp+1f)
#define FF_LN10_2 (-0x1.12aabap-25f)
#define FF_LN10_3 (-0x1.3e915ap-50f)

#define PAIR(name) ff_##name
#define PAIR_CONSTANT(name) FF_##name
#define WORK(name) ff_work_##name
#define WORD(name) f32_##name
#define WORD_BITS 24
#define WORD_MAX_EXPONENT 127
#include "pair.h"

/* pair/div.h has a helper of this name, and C has no overloading. */
#if !defined(__cplusplus)
#define ff_remainder ff_remainder_nearest
#endif

#endif
