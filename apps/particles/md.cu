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

extern "C" PARTICLES_KERNEL md(accum *fields, const Particle *particles, const int *neighbours,
                               const Particle *centres, const real *constants, Stopwatch *elapsed)
{
    sum_over_boxes<Gaussian, 4>(fields, particles, neighbours, centres, constants, elapsed);
}
