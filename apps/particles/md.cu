/*
 * Charges with a Gaussian potential, q exp(-s/2) at a squared distance s. That potential times the
 * separation is its gradient, so one exponential gives both.
 */
#include "apps/particles/boxes.cuh"

struct Gaussian {
    Constants<1> constants; /* -1/2 */

    FPMAP_MEMBER real strength(const real &square, const real &charge) const
    {
        return charge * exp(constants[0] * square);
    }
};

extern "C" __global__ void BOUNDS md(accum *fields, const Particle *particles, const real *constants,
                              int side, Stopwatch *elapsed)
{
    sum_over_boxes<Gaussian, 4>(fields, particles, constants, side, elapsed);
}
