/* A user's kernel with a format for each of its named types: as a program, and as a header. */
#ifndef TUNE_KERNEL_ASSIGNMENT_H
#define TUNE_KERNEL_ASSIGNMENT_H

#include "device/backend.h"
#include "device/program.h"
#include "formats/format.h"
#include "input/bounds.h"
#include "tune/kernel/kernel.h"

typedef struct {
    Format formats[LIMIT_TYPES];
    bool widened; /* of a reference: the kernel's floats and doubles have the first format too */
} Assignment;

typedef enum {
    PURPOSE_CANDIDATE,
    PURPOSE_REFERENCE, /* quick to compile, and sure to fit its block */
    PURPOSE_NOISY, /* the same in noisy.cuh's arithmetic, to see whether the reference converges */
    PURPOSE_CHECK, /* never run: it compiles only if no value drops to float or double */
} Purpose;

Assignment assignment_uniform(const Format *format);

/* "real=f16,accum=f32" */
char *assignment_text(const Assignment *assignment, const GPtrArray *types);

/* `warp_size` is what the CPU pretends to have. */
Program *assignment_program(const UserKernel *kernel, const Assignment *assignment, Purpose purpose,
                            CompileModes modes, const DeviceInfo *device, int threads,
                            int warp_size);

/* It needs no other file of fpmap's. `remarks` are lines for its opening comment. */
char *assignment_header(const UserKernel *kernel, const Assignment *assignment,
                        const GPtrArray *remarks);

#endif
