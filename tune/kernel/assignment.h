/* A user's kernel with a format for each of its tuned types: as a program. */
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
    PURPOSE_CHECK, /* never run: it compiles only if the types can have different formats */
} Purpose;

Assignment assignment_uniform(const Format *format);

/* "real=f16,accum=f32" */
char *assignment_text(const Assignment *assignment, const GPtrArray *types);

typedef struct {
    const DeviceInfo *device;
    CompileModes modes;
    int threads;              /* in a block */
    int warp_size;            /* what the CPU pretends to have */
    const char *initializers; /* encode.h's, or NULL for none */
} ProgramOptions;

Program *assignment_program(const UserKernel *kernel, const Assignment *assignment, Purpose purpose,
                            ProgramOptions options);

/* Its parts, which a header has too: the formats' files, their structs and constants, and typedefs.
 */
void assignment_include_formats(GString *source, const UserKernel *kernel,
                                const Assignment *assignment);
void assignment_define_formats(GString *source, const UserKernel *kernel,
                               const Assignment *assignment, Purpose purpose);
void assignment_define_types(GString *source, const UserKernel *kernel,
                             const Assignment *assignment, Purpose purpose);

#endif
