/* The laws of force as the host knows them: each kernel's constants, its work, and its truth. */
#ifndef APPS_PARTICLES_LAW_H
#define APPS_PARTICLES_LAW_H

#include <stdbool.h>

#include <mpfr.h>

enum {
    LAW_MAX_CONSTANTS = 10,
    LAW_MAX_OUTPUTS = 4,
    LAW_EDGE = 0,           /* the place among the constants of a box's edge... */
    LAW_CUTOFF_SQUARED = 1, /* ...and of the cutoff, in a law that has one */
};

typedef struct {
    int add;
    int mul;
    int mul_add; /* c + a * b */
    int div;
    int sqrt;
    int exp;
} Counts;

/* How the loop over pairs is compiled. */
typedef struct {
    int pairs_a_trip;
    int resident_blocks; /* that registers are shared out for; 0 leaves that to the compiler */
} Tuning;

typedef struct {
    const char *name; /* of the app, and of its kernel */
    const char *file;
    const char *constants[LAW_MAX_CONSTANTS + 1]; /* in the kernel's order; NULL ends them */
    bool has_cutoff;
    int outputs;        /* of a particle */
    double weight_from; /* masses or charges are uniform from this... */
    double weight_span; /* ...over this much */
    Counts counts;      /* of one interaction */
    Tuning in_16_bits;  /* the best of those tried on an H100 */

    /*
     * The strength of a pair of unit weight, whatever the cutoff. Returns the size of what is added
     * up on the way to it, which is what its rounding errors are in proportion to.
     */
    double (*strength)(mpfr_ptr strength, mpfr_srcptr square, const mpfr_t *constants,
                       mpfr_ptr scratch);
} Law;

extern const Law nbody_law;
extern const Law md_law;

#endif
