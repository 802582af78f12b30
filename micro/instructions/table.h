/* The tables of instructions: one for each family of hardware, and one of the source's operators.
 */
#ifndef MICRO_INSTRUCTIONS_TABLE_H
#define MICRO_INSTRUCTIONS_TABLE_H

#include "formats/method.h"

typedef struct {
    /* As the vendor's manual has them. Braces expand as in a shell. NULL ends a table. */
    const char *names;
    const char *claim;   /* what a step compiles to (device/claim.h); NULL for the opcode itself */
    const char *needs;   /* sm_80 or later; a pattern of AMD's names; a flag of the CPU's */
    const char *meaning; /* NULL for the name's first word */

    /*
     * Its modes, its result's type and its operands', as a PTX name would have them: rz.f16x2.f32.
     * NULL if the name does. A matrix instruction has its shape, and the types of D and A.
     */
    const char *spelling;

    /*
     * In %0 to %3 (the result, x, y, z) and %4 (an atomic's address), with @ for the opcode and
     * TYPE for its last word.
     */
    const char *text; /* NULL for the opcode and its operands in the usual order */
    bool in_place;    /* %0 starts out as x */
    bool builtin;     /* the text is not assembly, but an expression in X, Y and Z */

    Pipe pipe;      /* whose rate bounds it, where one instruction on that pipe does */
    int cost;       /* in issue slots, roughly, if it is more than one or two */
    int run;        /* instructions in one step, each of which counts as a result; 0 for one */
    bool linked;    /* a matrix instruction whose B waits for the last result */
    bool slow;      /* the first name is also timed on operands at the ends of the range */
    bool untimed;   /* it is here for its numerical behaviour */
    bool no_result; /* so it has no latency */
    const char *note;
} Entry;

extern const Entry table_ptx[];
extern const Entry table_amd[];
extern const Entry table_x86[];
extern const Entry table_source[];

#endif
