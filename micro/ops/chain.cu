/*
 * The kernels of the ops suite. The host declares `real`, defines
 *
 *   OPERATION(x, y, z)   the operation, whose error is judged
 *   STEP(x, a)           a link of a dependent chain of it, which is timed
 *   ALTERNATES           whether odd links take a second operand, which undoes the first
 *
 * and then makes a CHAIN_KERNEL for each shape that it wants to try.
 */
#include "device/stopwatch.cuh"
#include "micro/shape.h"

extern "C" __global__ void evaluate(real *results, const real *operands, int count)
{
    const int thread = blockIdx.x * blockDim.x + threadIdx.x;
    if (thread < count) {
        results[thread] =
            OPERATION(operands[thread], operands[count + thread], operands[2 * count + thread]);
    }
}

/*
 * Every operand comes from memory and every chain's end goes back to it, so the compiler can fold
 * nothing. A thread's chains share their operands, which spares registers.
 */
template <int chains, int unroll>
static FPMAP_MEMBER void run_chains(real *ends, const real *table, int trips, Stopwatch *elapsed)
{
    const int thread = blockIdx.x * blockDim.x + threadIdx.x;
    const int threads = gridDim.x * blockDim.x;
    const real *set = table + blockIdx.x * blockDim.x % LOOP_SETS + threadIdx.x;
    const real a = set[0];
    const real b = set[ALTERNATES * LOOP_SETS];
    real x[chains];
    FPMAP_UNROLL
    for (int chain = 0; chain < chains; chain++) {
        x[chain] = set[(2 + chain) * LOOP_SETS];
    }

    const Stopwatch start = stopwatch_read();
    FPMAP_ROLLED
    do {
        FPMAP_UNROLL
        for (int step = 0; step < unroll; step++) {
            FPMAP_UNROLL
            for (int chain = 0; chain < chains; chain++) {
                x[chain] = step % 2 == 0 ? STEP(x[chain], a) : STEP(x[chain], b);
            }
        }
    } while (--trips > 0);

    FPMAP_UNROLL
    for (int chain = 0; chain < chains; chain++) {
        ends[chain * threads + thread] = x[chain];
    }
    stopwatch_report(elapsed, start, thread);
}

#define CHAIN_KERNEL(name, chains, unroll)                                                         \
    extern "C" __global__ void name(real *ends, const real *table, int trips, Stopwatch *elapsed)  \
    {                                                                                              \
        run_chains<chains, unroll>(ends, table, trips, elapsed);                                   \
    }
