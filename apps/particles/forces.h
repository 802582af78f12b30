/* Running a particle kernel: its program, and the measurement of a Lattice. */
#ifndef APPS_PARTICLES_FORCES_H
#define APPS_PARTICLES_FORCES_H

#include "apps/particles/lattice.h"

/* It serves every lattice with the same law, precision and particles in a box. */
Program *forces_program(const Lattice *lattice, const DeviceInfo *device);

/* For a task whose data is a Lattice. */
Measure forces_measure;

#endif
