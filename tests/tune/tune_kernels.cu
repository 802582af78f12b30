/* The users' types and an example, put together as the host would, for clang-tidy to read. */
#include "device/cpu/runtime.cuh"

#define FPMAP_WARP_SIZE 32
#include "formats/fpmap/dd.h"
#include "formats/fpmap/f16.h"
#include "formats/fpmap/libm/dd.h"
#include "formats/fpmap/libm/f16.h"

#include "tune/kernel/dialect.cuh"

#define FPMAP_FORMAT(name) f16_##name
struct Narrow {
    FPMAP_FORMAT_MEMBERS(11, false)
};
#undef FPMAP_FORMAT
#define FPMAP_FORMAT(name) dd_##name
struct Wide {
    FPMAP_FORMAT_MEMBERS(106, true)
};

#define FPMAP_TYPES
typedef fpmap::number<Narrow> real;
typedef fpmap::number<Wide> accum;
#include "examples/dot.cu"
