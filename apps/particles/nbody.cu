/*
 * HACC's short-range force: softened gravity, less a polynomial for the part that its grid
 * supplies.
 *
 * A pair beyond the cutoff is computed like any other, and given no weight. The threads of a warp
 * seldom agree on a pair, and so every interaction costs the same. A particle's pair with itself
 * has no separation, and adds nothing.
 */
#include "apps/particles/boxes.cuh"

struct ShortRange {
    enum {
        CUTOFF_SQUARED,
        SOFTENING_SQUARED,
        GRAVITY,
        FIRST_COEFFICIENT,
        LAST_COEFFICIENT = FIRST_COEFFICIENT + 5,
    };
    static constexpr int terms_a_trip = is_short ? LAST_COEFFICIENT - FIRST_COEFFICIENT : 1;

    Constants<LAST_COEFFICIENT + 1> constants;

    FPMAP_MEMBER real strength(const real &square, const real &mass) const
    {
        real grid = constants[LAST_COEFFICIENT];
        UNROLL_BY(terms_a_trip)
        for (int i = LAST_COEFFICIENT - 1; i >= FIRST_COEFFICIENT; i--) {
            grid = constants[i] + grid * square;
        }
        const real softened = square + constants[SOFTENING_SQUARED];
        const real newton = constants[GRAVITY] / (softened * sqrt(softened));
        return (square < constants[CUTOFF_SQUARED] ? mass : real(0)) * (newton - grid);
    }
};

extern "C" PARTICLES_KERNEL nbody(accum *forces, const Particle *particles, const int *neighbours,
                                  const Particle *centres, const real *constants,
                                  Stopwatch *elapsed)
{
    sum_over_boxes<ShortRange, 3>(forces, particles, neighbours, centres, constants, elapsed);
}
