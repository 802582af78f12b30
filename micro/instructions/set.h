/* What the host and the kernels of this suite agree on. */
#ifndef MICRO_INSTRUCTIONS_SET_H
#define MICRO_INSTRUCTIONS_SET_H

/* How a chain goes through an instruction, whose operands are x, y and z. */
typedef enum {
    FEED_FIRST,  /* x = apply(x, y, y) */
    FEED_SECOND, /* x = apply(y, x, y) */
    FEED_LINKED, /* result = apply(x after result, y, y) */
    FEED_MATRIX, /* x = z times y, plus x */
    FEED_GLOBAL, /* result = add(a cell that began as x, y after result); the cell is the end */
    FEED_SHARED, /* the same, with the cell in shared memory */
} Feed;

/* Room for the widest operand: a vector register, or a thread's part of a matrix. */
typedef struct __attribute__((aligned(64))) {
    unsigned char bytes[64];
} Slot;

/* One thread's operands. */
typedef struct {
    Slot x;
    Slot y;
    Slot z;    /* the first step's third operand; for a matrix, every step's */
    Slot undo; /* takes y's place on odd steps */
    Slot zero; /* which the compiler cannot know */
} Set;

#endif
