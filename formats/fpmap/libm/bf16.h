/* bf16 with all of C's math library, through f32. */
#ifndef FPMAP_LIBM_BF16_H
#define FPMAP_LIBM_BF16_H

#include "../bf16.h"
#include "common.h"
#include "f32.h"

#define NARROW(name) bf16_##name
#define PACKED(name) bf16x2_##name
#include "narrow.h"

#endif
