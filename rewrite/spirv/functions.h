/* What each of SPIR-V's floating-point instructions and functions means to the rewriter. */
#ifndef REWRITE_SPIRV_FUNCTIONS_H
#define REWRITE_SPIRV_FUNCTIONS_H

#include "rewrite/spirv/module.h"
#include "rewrite/steps.h"

typedef enum {
    FORM_LANEWISE,     /* `kind` of the same lane of each operand */
    FORM_WITH_INTEGER, /* a call of one float, and then an integer */
    FORM_SCALE,        /* a vector times a scalar */
    FORM_CONVERT,
    FORM_DOT,
    FORM_CROSS,
    FORM_LENGTH, /* of one vector, or of the difference of two */
    FORM_EXACT,  /* it stays, with its operands rounded: it compares them, or takes them apart */
    FORM_WHOLE,  /* the same, for a function whose results have rounding errors of their own */
    FORM_ATOMIC, /* an addition in memory */
    FORM_LEFT,   /* it stays as it is, for the `reason` */
} Form;

typedef struct {
    const char *name;
    Form form;
    StepKind kind;
    guint operands; /* that are floats */
    guint approx;   /* the native_ function that approximates it, or 0 */
    const char *reason;
} Arithmetic;

/*
 * NULL for what is no floating-point arithmetic, and for what gives the same result whether it
 * comes before a rounding or after: a selection, a minimum, or a conversion from an integer.
 */
const Arithmetic *spirv_arithmetic(const SpirvModule *module, const Instruction *instruction);

#endif
