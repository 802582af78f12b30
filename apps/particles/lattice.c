#include "apps/particles/lattice.h"

#include "core/random.h"

enum {
    GUARD_BITS = 64,
    MAX_WORDS = (FORMAT_MP_MAX_BITS + GUARD_BITS) / 64 + 1,
};

size_t lattice_particles(const Lattice *lattice)
{
    const size_t side = (size_t)lattice->side;
    return side * side * side * (size_t)lattice->per_box;
}

int lattice_threads(const Lattice *lattice)
{
    return lattice->boxes * lattice->per_box;
}

mpfr_prec_t lattice_precision(const Lattice *lattice)
{
    return lattice->precision.accum.bits + GUARD_BITS;
}

int lattice_neighbour(const Lattice *lattice, int home, int neighbour, int steps[3])
{
    const int side = lattice->side;
    int box = 0;
    int stride = 1;
    for (int axis = 0; axis < 3; axis++) {
        steps[axis] = neighbour % 3 - 1;
        box += stride * ((home % side + steps[axis] + side) % side);
        neighbour /= 3;
        home /= side;
        stride *= side;
    }
    return box;
}

/* In [0, 1). The leading word is drawn first, so that it is the same at any precision. */
static void draw_fraction(mpfr_ptr value, Random random)
{
    G_STATIC_ASSERT(GMP_NUMB_BITS == 64);
    const mp_size_t count = (mpfr_get_prec(value) + 63) / 64;
    mp_limb_t words[MAX_WORDS];
    for (mp_size_t i = count - 1; i >= 0; i--) {
        words[i] = random_next(&random);
    }
    mpz_t whole;
    mpfr_set_z_2exp(value, mpz_roinit_n(whole, words, count), -64 * count, MPFR_RNDN);
}

void lattice_draw(const Lattice *lattice, mpfr_ptr value, size_t particle, int field,
                  mpfr_srcptr edge)
{
    draw_fraction(value, random_stream(lattice->precision.settings->seed,
                                       particle * LATTICE_FIELDS + (size_t)field));
    if (field == LATTICE_WEIGHT) {
        mpfr_mul_d(value, value, lattice->law->weight_span, MPFR_RNDN);
        mpfr_add_d(value, value, lattice->law->weight_from, MPFR_RNDN);
    } else {
        mpfr_sub_d(value, value, 0.5, MPFR_RNDN);
        mpfr_mul(value, value, edge, MPFR_RNDN);
    }
}

GBytes *lattice_encode_particles(const Lattice *lattice)
{
    const Format *format = &lattice->precision.real;
    const size_t count = lattice_particles(lattice) * LATTICE_FIELDS;
    guint8 *bytes = g_malloc_n(count, format->size);
#pragma omp parallel
    {
        SCOPED_MPFR(value, lattice_precision(lattice));
        SCOPED_MPFR(edge, lattice_precision(lattice));
        mpfr_set_str(edge, lattice->law->constants[LAW_EDGE], 10, MPFR_RNDN);
#pragma omp for
        for (size_t i = 0; i < count; i++) {
            lattice_draw(lattice, value, i / LATTICE_FIELDS, (int)(i % LATTICE_FIELDS), edge);
            encoding_store(format, bytes + i * format->size, value);
        }
    }
    return g_bytes_new_take(bytes, count * format->size);
}

GBytes *lattice_encode_neighbours(const Lattice *lattice)
{
    const int count = lattice->boxes * LATTICE_NEIGHBOURS;
    int *boxes = g_new(int, (size_t)count);
    for (int i = 0; i < count; i++) {
        int steps[3];
        boxes[i] =
            lattice_neighbour(lattice, i / LATTICE_NEIGHBOURS, i % LATTICE_NEIGHBOURS, steps);
    }
    return g_bytes_new_take(boxes, (size_t)count * sizeof *boxes);
}

GBytes *lattice_encode_centres(const Lattice *lattice)
{
    const Format *format = &lattice->precision.real;
    const size_t particle_size = LATTICE_FIELDS * format->size;
    guint8 *bytes = g_malloc0_n(LATTICE_NEIGHBOURS, particle_size);
    SCOPED_MPFR(value, lattice_precision(lattice));
    for (size_t neighbour = 0; neighbour < LATTICE_NEIGHBOURS; neighbour++) {
        int steps[3];
        lattice_neighbour(lattice, 0, (int)neighbour, steps);
        for (size_t axis = 0; axis < 3; axis++) {
            mpfr_set_str(value, lattice->law->constants[LAW_EDGE], 10, MPFR_RNDN);
            mpfr_mul_si(value, value, steps[axis], MPFR_RNDN);
            encoding_store(format, bytes + neighbour * particle_size + axis * format->size, value);
        }
    }
    return g_bytes_new_take(bytes, LATTICE_NEIGHBOURS * particle_size);
}

GBytes *lattice_encode_constants(const Lattice *lattice)
{
    const Format *format = &lattice->precision.real;
    guint8 *bytes = g_malloc0_n(LAW_MAX_CONSTANTS, format->size);
    SCOPED_MPFR(value, lattice_precision(lattice));
    for (size_t i = 0; lattice->law->constants[i]; i++) {
        mpfr_set_str(value, lattice->law->constants[i], 10, MPFR_RNDN);
        encoding_store(format, bytes + i * format->size, value);
    }
    return g_bytes_new_take(bytes, LAW_MAX_CONSTANTS * format->size);
}
