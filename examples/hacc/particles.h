/* The input that the three versions of HACC's force share, and a checksum. It is C and C++. */
#ifndef EXAMPLES_HACC_PARTICLES_H
#define EXAMPLES_HACC_PARTICLES_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CUTOFF 3.2f
#define SOFTENING 0.1f

/* Twice the cutoff, which puts 27% of the pairs within it. */
#define BOX 6.4f

enum {
    DEFAULT_PARTICLES = 4096,
    MOST_PARTICLES = 1 << 24,
};

/* The program's one optional argument. It ends the program if that is no count. */
static inline int particles_count(int argc, char **argv)
{
    if (argc < 2) {
        return DEFAULT_PARTICLES;
    }
    char *end = NULL;
    const long count = strtol(argv[1], &end, 10);
    if (argc > 2 || *end != '\0' || count < 1 || count > MOST_PARTICLES) {
        fprintf(stderr, "usage: %s [PARTICLES], from 1 to %d\n", argv[0], MOST_PARTICLES);
        exit(2);
    }
    return (int)count;
}

/* From 0 up to 1, out of the top bits of a linear congruential generator. */
static inline float particles_uniform(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (float)(*state >> 40) / (float)(1 << 24);
}

/* Uniform in the box, with masses from 0.5 to 1.5. They are the same on every machine. */
static inline void particles_fill(int count, float *x, float *y, float *z, float *mass)
{
    uint64_t state = 1;
    for (int i = 0; i < count; i++) {
        x[i] = BOX * particles_uniform(&state);
        y[i] = BOX * particles_uniform(&state);
        z[i] = BOX * particles_uniform(&state);
        mass[i] = 0.5f + particles_uniform(&state);
    }
}

/* The mean square is for comparing devices. The checksum, FNV-1a by words, sees every bit. */
static inline void particles_report(int count, const float *ax, const float *ay, const float *az)
{
    const float *const axes[] = {ax, ay, az};
    uint64_t checksum = 0xcbf29ce484222325;
    double squares = 0;
    for (int axis = 0; axis < 3; axis++) {
        for (int i = 0; i < count; i++) {
            uint32_t bits = 0;
            memcpy(&bits, &axes[axis][i], sizeof bits);
            checksum = (checksum ^ bits) * 0x100000001b3;
            squares += (double)axes[axis][i] * (double)axes[axis][i];
        }
    }
    printf("%d particles, mean square acceleration %.6g, checksum %016llx\n", count,
           squares / count, (unsigned long long)checksum);
}

#endif
