/* f16 with all of C's math library, through f32. */
#ifndef FPMAP_LIBM_F16_H
#define FPMAP_LIBM_F16_H

#include "../f16.h"
#include "common.h"
#include "f32.h"

#define NARROW(name) f16_##name
#define PACKED(name) f16x2_##name
#include "narrow.h"

#endif
