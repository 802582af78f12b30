/*
 * One operation under a mode, as steps. Operands are rounded to nearest in the mode's format, as if
 * memory held them in it, and the exact result is then rounded once, in the mode's way.
 */
#ifndef REWRITE_ARITHMETIC_H
#define REWRITE_ARITHMETIC_H

#include "rewrite/graph.h"
#include "rewrite/mode.h"
#include "rewrite/quick.h"

typedef struct {
    Steps *steps;
    const Mode *mode;
    bool quick;
    bool allows_alarm;
    bool guesses_exact; /* noise that spares exact results judges a function's by its bits */
    bool flushes;       /* the instruction at hand does, whatever the mode */
    int coarse_bits;    /* unless 0, the instruction at hand keeps only so many bits of fraction */
} Arithmetic;

/* What the mode makes of a format, which never gains bits, and whether that has fewer. */
Binary arithmetic_format(const Mode *mode, Binary own);
bool arithmetic_narrows(const Mode *mode, Binary own);

/* Whether the mode can change any operation on a type. */
bool arithmetic_alters(const Mode *mode, StepType type);

/* Whether it flushes that type's subnormals. A double's are kept, unless a format replaces it. */
bool arithmetic_flushes(const Mode *mode, StepType type);

/* Whether it needs an exact result to act on, which a function of that type does not give. */
bool arithmetic_skips_calls(const Arithmetic *arithmetic, StepType type);

void arithmetic_start(const Arithmetic *arithmetic);
void arithmetic_end(const Arithmetic *arithmetic);

/* The operands may gain forms, or be rounded to the format. */
Forms arithmetic_apply(const Arithmetic *arithmetic, const GraphNode *node, Forms *operands[3]);

/* The operation as the kernel itself does it. */
StepId arithmetic_native(const Arithmetic *arithmetic, const GraphNode *node,
                         const StepId operands[3]);

#endif
