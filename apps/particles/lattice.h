/*
 * The particles: a periodic lattice of boxes, filled from the seed. Every format gets the same
 * numbers, drawn to more bits than it has and then rounded.
 */
#ifndef APPS_PARTICLES_LATTICE_H
#define APPS_PARTICLES_LATTICE_H

#include "apps/particles/law.h"
#include "study/workload.h"

enum {
    LATTICE_NEIGHBOURS = 27,
    LATTICE_WEIGHT = 3, /* a particle's fields are three coordinates, and then this */
    LATTICE_FIELDS = 4,
};

/* A task's data. */
typedef struct {
    Precision precision;
    const Law *law;
    int side;    /* boxes along an axis; at least 3, so that neighbours are distinct */
    int per_box; /* particles */
    int boxes;   /* how many, from the first, have their forces computed */
    bool is_sweep;
} Lattice;

size_t lattice_particles(const Lattice *lattice);
int lattice_threads(const Lattice *lattice);

/* What the inputs are drawn to, and the truth is computed in. */
mpfr_prec_t lattice_precision(const Lattice *lattice);

/* The box at one of the 27 places round another, and the steps to it: -1, 0 or 1 on each axis. */
int lattice_neighbour(const Lattice *lattice, int home, int neighbour, int steps[3]);

/* One field of a particle, before it is rounded. `edge` is that of a box, not rounded either. */
void lattice_draw(const Lattice *lattice, mpfr_ptr value, size_t particle, int field,
                  mpfr_srcptr edge);

/* The kernel's inputs, as boxes.cuh describes them. */
GBytes *lattice_encode_particles(const Lattice *lattice);
GBytes *lattice_encode_neighbours(const Lattice *lattice);
GBytes *lattice_encode_centres(const Lattice *lattice);
GBytes *lattice_encode_constants(const Lattice *lattice);

#endif
