/* The forms that a timed loop is compiled in. Kernels include this too. */
#ifndef MICRO_SHAPE_H
#define MICRO_SHAPE_H

enum {
    LOOP_SETS = 1024 /* of operands, which threads beyond that repeat; and the largest block */
};

/*
 * Some steps cannot take their own result: it has another type, or would drift out of range, or the
 * compiler would see through it. Their operand stays fixed, and a link makes it wait for the last
 * result without changing it.
 */
typedef enum {
    LINK_USUAL, /* on NVIDIA, last * 0 + operand; elsewhere as LINK_LOGIC */
    LINK_LOGIC, /* last & 0 | operand, which runs on another pipe */
    LINK_NONE,  /* for throughput, where the compiler drops no instruction that it is given */
    LINK_ALONE, /* the usual link and no step, to take its latency off */
} Link;

typedef struct {
    int chains; /* independent, in each thread; 0 ends a list */
    int unroll; /* steps of each chain in one trip round the loop */
    Link link;  /* if the loop has one */
} Shape;

#endif
