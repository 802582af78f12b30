#include "apps/particles/truth.h"

#include <math.h>

/*
 * How far the kernel's squared distance can be from the true one at the cutoff, in units of its
 * roundoff: 5.2 from moving to the neighbour's frame, 2 from the differences, and 3 from their sum.
 */
enum {
    CUTOFF_ROUNDOFFS = 11
};

typedef struct {
    const Lattice *lattice;
    bool rounded;
    mpfr_t constants[LAW_MAX_CONSTANTS];
    mpfr_t drawn_edge;
    mpfr_t position[3];
    mpfr_t apart[3];
    mpfr_t square;
    mpfr_t strength;
    mpfr_t scratch;
} Walk;

static void hold(const Walk *walk, mpfr_ptr value)
{
    if (walk->rounded) {
        encoding_round(&walk->lattice->precision.real, value);
    }
}

static void read_field(const Walk *walk, mpfr_ptr value, size_t particle, int field)
{
    lattice_draw(walk->lattice, value, particle, field, walk->drawn_edge);
    hold(walk, value);
}

static void walk_init(Walk *walk, const Lattice *lattice, size_t particle, bool rounded)
{
    const mpfr_prec_t precision = lattice_precision(lattice);
    const char *const *texts = lattice->law->constants;
    walk->lattice = lattice;
    walk->rounded = rounded;
    mpfr_inits2(precision, walk->drawn_edge, walk->square, walk->strength, walk->scratch, NULL);
    mpfr_set_str(walk->drawn_edge, texts[LAW_EDGE], 10, MPFR_RNDN);
    for (int i = 0; i < LAW_MAX_CONSTANTS; i++) {
        mpfr_init2(walk->constants[i], precision);
        mpfr_set_str(walk->constants[i], texts[i] ? texts[i] : "0", 10, MPFR_RNDN);
        hold(walk, walk->constants[i]);
    }
    for (int axis = 0; axis < 3; axis++) {
        mpfr_inits2(precision, walk->position[axis], walk->apart[axis], NULL);
        read_field(walk, walk->position[axis], particle, axis);
    }
}

static void walk_clear(Walk *walk)
{
    mpfr_clears(walk->drawn_edge, walk->square, walk->strength, walk->scratch, NULL);
    for (int i = 0; i < LAW_MAX_CONSTANTS; i++) {
        mpfr_clear(walk->constants[i]);
    }
    for (int axis = 0; axis < 3; axis++) {
        mpfr_clears(walk->position[axis], walk->apart[axis], NULL);
    }
}

static void separate(Walk *walk, size_t other, const int steps[3])
{
    mpfr_set_zero(walk->square, 1);
    for (int axis = 0; axis < 3; axis++) {
        mpfr_ptr apart = walk->apart[axis];
        read_field(walk, apart, other, axis);
        mpfr_mul_si(walk->scratch, walk->constants[LAW_EDGE], steps[axis], MPFR_RNDN);
        mpfr_add(apart, apart, walk->scratch, MPFR_RNDN);
        mpfr_sub(apart, apart, walk->position[axis], MPFR_RNDN);
        mpfr_fma(walk->square, apart, apart, walk->square, MPFR_RNDN);
    }
}

static bool is_at_cutoff(Walk *walk)
{
    mpfr_div(walk->scratch, walk->square, walk->constants[LAW_CUTOFF_SQUARED], MPFR_RNDN);
    mpfr_sub_ui(walk->scratch, walk->scratch, 1, MPFR_RNDN);
    mpfr_mul_2si(walk->scratch, walk->scratch, walk->lattice->precision.real.bits, MPFR_RNDN);
    return mpfr_cmpabs_ui(walk->scratch, CUTOFF_ROUNDOFFS) <= 0;
}

static void add_term(TrueSum *sum, mpfr_srcptr term, bool inside, bool doubtful)
{
    if (inside) {
        mpfr_add(sum->sum, sum->sum, term, MPFR_RNDN);
    }
    if (!doubtful || mpfr_signbit(term)) {
        mpfr_add(sum->least, sum->least, term, MPFR_RNDN);
    }
    if (!doubtful || !mpfr_signbit(term)) {
        mpfr_add(sum->most, sum->most, term, MPFR_RNDN);
    }
    sum->term_sizes += fabs(mpfr_get_d(term, MPFR_RNDN));
}

static void add_pair(Truth *truth, Walk *walk, size_t other, const int steps[3])
{
    const Law *law = walk->lattice->law;
    separate(walk, other, steps);
    const bool inside =
        !law->has_cutoff || mpfr_less_p(walk->square, walk->constants[LAW_CUTOFF_SQUARED]);
    const bool doubtful = law->has_cutoff && is_at_cutoff(walk);
    if (!inside && !doubtful) {
        return;
    }
    const double size =
        law->strength(walk->strength, walk->square, (const mpfr_t *)walk->constants, walk->scratch);
    read_field(walk, walk->scratch, other, LATTICE_WEIGHT);
    mpfr_mul(walk->strength, walk->strength, walk->scratch, MPFR_RNDN);

    /* A separation in another box's frame errs in proportion to the edge, however short it is. */
    const bool moved = steps[0] != 0 || steps[1] != 0 || steps[2] != 0;
    const double reach = sqrt(mpfr_get_d(walk->square, MPFR_RNDN)) + (law->outputs > 3) +
                         moved * mpfr_get_d(walk->drawn_edge, MPFR_RNDN);
    truth->sensitivity += size * fabs(mpfr_get_d(walk->scratch, MPFR_RNDN)) * reach;
    truth->cutoff_pairs += doubtful;

    for (int axis = 0; axis < 3; axis++) {
        mpfr_mul(walk->scratch, walk->strength, walk->apart[axis], MPFR_RNDN);
        add_term(&truth->outputs[axis], walk->scratch, inside, doubtful);
    }
    add_term(&truth->outputs[3], walk->strength, inside, doubtful);
}

void truth_init(Truth *truth, const Lattice *lattice, size_t particle, bool rounded)
{
    *truth = (Truth){0};
    for (int i = 0; i < LAW_MAX_OUTPUTS; i++) {
        TrueSum *sum = &truth->outputs[i];
        mpfr_inits2(lattice_precision(lattice), sum->sum, sum->least, sum->most, NULL);
        mpfr_set_zero(sum->sum, 1);
        mpfr_set_zero(sum->least, 1);
        mpfr_set_zero(sum->most, 1);
    }
    Walk walk;
    walk_init(&walk, lattice, particle, rounded);
    const size_t per_box = (size_t)lattice->per_box;
    for (int neighbour = 0; neighbour < LATTICE_NEIGHBOURS; neighbour++) {
        int steps[3];
        const int box = lattice_neighbour(lattice, (int)(particle / per_box), neighbour, steps);
        for (size_t i = 0; i < per_box; i++) {
            add_pair(truth, &walk, (size_t)box * per_box + i, steps);
        }
    }
    walk_clear(&walk);
}

void truth_clear(Truth *truth)
{
    for (int i = 0; i < LAW_MAX_OUTPUTS; i++) {
        mpfr_clears(truth->outputs[i].sum, truth->outputs[i].least, truth->outputs[i].most, NULL);
    }
}
