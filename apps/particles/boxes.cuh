/*
 * The walk that both particle codes share. Space is a periodic lattice of boxes with PER_BOX
 * particles each. A block takes a box and a thread one particle, which meets every particle of the
 * 27 boxes round it. The host declares `real` and `accum`, and defines
 *
 *   PER_BOX
 *   PAIRS_A_TRIP      how far the inner loop is unrolled
 *   RESIDENT_BLOCKS   if given, registers are shared out so that this many fit a multiprocessor
 *
 * Positions are relative to the centre of their own box, so a 16-bit format holds them as well in a
 * large lattice as in a small one.
 */
#ifndef APPS_PARTICLES_BOXES_CUH
#define APPS_PARTICLES_BOXES_CUH

#include "device/stopwatch.cuh"

/* Aligned, so that it comes in the fewest loads. */
struct alignas(sizeof(real) < 4 ? 8 : 16) Particle {
    real position[3];
    real weight;
};

constexpr int neighbour_count = 27;
constexpr int own_box = neighbour_count / 2;

/* Each copy of an mpN operation is hundreds of instructions, to compile and to keep in the cache.
 */
constexpr bool is_short = sizeof(real) <= 16 && sizeof(accum) <= 16;
constexpr bool is_huge = sizeof(real) > 40 || sizeof(accum) > 40;
constexpr int axes_a_trip = is_huge || (!FPMAP_GPU && !is_short) ? 1 : 3;

#if FPMAP_NVIDIA && defined(RESIDENT_BLOCKS)
#define PARTICLES_KERNEL __global__ void __launch_bounds__(PER_BOX, RESIDENT_BLOCKS)
#else
#define PARTICLES_KERNEL __global__ void
#endif

#define PARTICLES_PRAGMA(text) _Pragma(#text)
#if FPMAP_GPU || defined(__clang__)
#define UNROLL_BY(count) PARTICLES_PRAGMA(unroll count)
#else
#define UNROLL_BY(count) PARTICLES_PRAGMA(GCC unroll count)
#endif

/* The CPU's entry point inlines all that it can reach, which for mpN takes seconds to compile. */
#if FPMAP_GPU
#define PARTICLES_WALK FPMAP_MEMBER
#else
#define PARTICLES_WALK __attribute__((noinline))
#endif

/* With no conversion in the way, a product fuses with the sum that it joins. */
static FPMAP_MEMBER accum widen(const accum &x)
{
    return x;
}

template <typename Narrower> static FPMAP_MEMBER accum widen(const Narrower &x)
{
    return accum::from(x);
}

/* Kept in registers if they are short. Wide ones would take so many that few threads would fit. */
template <int count> struct Constants {
    real held[count]; /* if they are wide it is never touched, and takes no room */
    const real *memory;

    FPMAP_MEMBER explicit Constants(const real *from) : memory(from)
    {
        for (int i = 0; is_short && i < count; i++) {
            held[i] = from[i];
        }
    }

    FPMAP_MEMBER real operator[](int i) const
    {
        return is_short ? held[i] : memory[i];
    }
};

/* A GPU's block shares one copy of a box, if it fits. A barrier would cost the CPU far more. */
static FPMAP_MEMBER const Particle *stage(const Particle *box)
{
#if FPMAP_GPU
    __shared__ Particle tile[is_huge ? 1 : PER_BOX];
    if (!is_huge) {
        const Particle fetched = box[threadIdx.x];
        __syncthreads();
        tile[threadIdx.x] = fetched;
        __syncthreads();
        return tile;
    }
#endif
    return box;
}

/* Leaves the vector from a position to a particle in `apart`, and returns its square. */
static FPMAP_MEMBER real separate(real *apart, const real *position, const Particle &other)
{
    real square;
    UNROLL_BY(axes_a_trip)
    for (int axis = 0; axis < 3; axis++) {
        apart[axis] = other.position[axis] - position[axis];
        const real part = apart[axis] * apart[axis];
        square = axis == 0 ? part : square + part;
    }
    return square;
}

/*
 * `neighbours` has the numbers of each box's neighbours, and `centres` where those lie from it. A
 * Law is made from the constants after the first, which is a box's edge. Its strength(square,
 * weight) times the separation is a pair's force. With 4 outputs, the last sums the strengths.
 */
template <typename Law, int outputs>
static PARTICLES_WALK void sum_over_boxes(accum *results, const Particle *particles,
                                          const int *neighbours, const Particle *centres,
                                          const real *constants, Stopwatch *elapsed)
{
    const Stopwatch start = stopwatch_read();
    const int thread = blockIdx.x * PER_BOX + threadIdx.x;
    const Law law = {decltype(Law::constants)(constants + 1)};
    accum sums[outputs];
    for (accum &sum : sums) {
        sum = 0;
    }

    FPMAP_ROLLED
    for (int neighbour = 0; neighbour < neighbour_count; neighbour++) {
        /* Without the choice, ptxas repacks md's 16-bit sums in every pair, at a tenth more. */
        Particle self = particles[thread];
        const Particle centre = centres[neighbour];
        UNROLL_BY(axes_a_trip)
        for (int axis = 0; axis < 3; axis++) {
            real &place = self.position[axis];
            place = neighbour == own_box ? place : place - centre.position[axis];
        }
        const int box = neighbours[blockIdx.x * neighbour_count + neighbour];
        const Particle *others = stage(particles + box * PER_BOX);
        UNROLL_BY(PAIRS_A_TRIP)
        for (int i = 0; i < PER_BOX; i++) {
            const Particle other = others[i];
            real apart[3];
            const real strength = law.strength(separate(apart, self.position, other), other.weight);
            UNROLL_BY(axes_a_trip)
            for (int axis = 0; axis < 3; axis++) {
                sums[axis] += widen(strength * apart[axis]);
            }
            if (outputs > 3) {
                sums[outputs - 1] += widen(strength);
            }
        }
    }

    for (int output = 0; output < outputs; output++) {
        results[thread * outputs + output] = sums[output];
    }
    stopwatch_report(elapsed, start, thread);
}

#endif
