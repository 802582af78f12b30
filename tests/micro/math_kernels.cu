/* The math suite's kernels, put together as the host would, for clang-tidy to read. */
#include "device/cpu/runtime.cuh"

#include "formats/real.cuh"
#include "input/standard.cuh"

#include "examples/my_exp.cu"
#include "tests/micro/planted.cu"

typedef float Number;
typedef fpmap_u32 Lane;
typedef fpmap_u32 Word;
#define ARITY 2
static FPMAP_MEMBER Number subject(Number x, Number y)
{
    return powf(x, y);
}
#include "micro/math/subject.cu"
CHAIN_KERNEL(chain, 2, 2, LINK_USUAL)

#define WIDE pow(x, y)
#define CANCELS 1
#include "micro/math/screen.cu"
SCREEN_KERNEL(f32, Wide)
SCREEN_KERNEL(f64, Fitted)
