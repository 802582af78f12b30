/* The implementations that a device has of a function in a format. Each is a record's variant. */
#ifndef MICRO_MATH_IMPLEMENTATION_H
#define MICRO_MATH_IMPLEMENTATION_H

#include "device/program.h"
#include "device/target.h"
#include "micro/math/own.h"

typedef struct {
    const char *variant;
    char *absent; /* why there is none; the rest is then unset */

    const char *type;
    char *call;          /* an expression of that type, in x and y */
    const char *include; /* a header that it needs, or NULL */
    char *library;       /* or the file of LLVM's that defines it, in llvm-math/... */
    char *text;          /* ...and that file's text */
    const Own *own;      /* or the user's file */

    int lanes;
    bool fast_math; /* it is the default, compiled with that */
    bool optional;  /* an older or another compiler may not have it */
} Implementation;

/* An array of Implementations. `own` may be NULL. */
GArray *implementations_of(const Function *function, const Format *format, Target target,
                           const Own *own);

/* Ends with NULL. */
extern const char *const implementation_variants[];

/* Whether GPUs have it for 16-bit formats. */
bool implementation_is_narrow(const Function *function);

/* The vendor's f64 function, as an expression in x and y; or NULL. */
char *implementation_wide_call(const Function *function, Target target);

/* What the CPU's kernels need before they can call the host's libm. */
void implementation_declare_libm(GString *source, const Function *function);

/* What a header needs to call it; NULL if a header cannot. */
json_t *implementation_to_json(const Implementation *implementation);

#endif
