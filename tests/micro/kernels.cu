/* Every kernel in one program, put together as the host would, for clang-tidy to read. */
#include "device/cpu/runtime.cuh"

#include "formats/fpmap/dd.h"
#include "formats/real.cuh"
FPMAP_DEFINE_REAL(real, dd);

#define OPERATION(x, y, z) fma(x, y, z)
#define STEP(x, a) ((x) * (a))
#define ALTERNATES 1
#include "micro/ops/chain.cu"
CHAIN_KERNEL(chain, 2, 4)
FPMAP_CPU_ENTRY(chain)

#define PAIR_NAME(name) dd_##name
#include "study/transforms.cu"

#include "tests/device/barriers.cu"
#include "tests/device/formulas.cu"
#include "tests/device/functions.cu"
#include "tests/study/faults.cu"

#include "tests/formats/apply.cu"
APPLY(apply, dd_fma(ARGUMENTS_3))

#include "micro/instructions/instruction.cu"
struct Sum {
    typedef Bits16 Result, X, Y, Z;
    static constexpr Feed feed = FEED_LINKED;
    static constexpr bool linked = false;
    static FPMAP_MEMBER Result apply(X x, Y y, Z z, void *)
    {
        return native(x) + y + z;
    }
};
FOLLOW_KERNEL(follow_sum, Sum)
TIMED_KERNEL(time_sum, Sum, 2, 4, LINK_USUAL)

#define ARITY 3
#include "micro/inspect.cu"
