/*
 * Straight-line code that belongs to no machine. Each way of rounding is written once, as steps.
 * The PTX and SPIR-V writers translate them one for one, and the host can compute them.
 */
#ifndef REWRITE_STEPS_H
#define REWRITE_STEPS_H

#include <stdbool.h>
#include <stdint.h>

#include <glib.h>

typedef enum {
    STEP_VOID,
    STEP_BOOL,
    STEP_U32,
    STEP_U64,
    STEP_F32,
    STEP_F64,
} StepType;

/* a, b and c are the operands. No writer may fuse or reorder these, or flush their subnormals. */
typedef enum {
    /* These involve the world outside, and use `immediate`. */
    STEP_CONSTANT,    /* its bits */
    STEP_INPUT,       /* the kernel's value that graph_input was given this handle for */
    STEP_CALL,        /* the function that graph_call was given this handle for, of the operands */
    STEP_APPROX_CALL, /* its fast approximation */
    STEP_THREAD,      /* U64: the thread's place in the launch; in PTX, mixed with a call's count */
    STEP_CONTROL,     /* U32: that word of the control block */
    STEP_SET_FLAG,    /* if a: sets that word to 1, and CONTROL_FIRST to its index if that is 0 */
    STEP_LOAD,        /* the thread's own variable of that Slot */
    STEP_STORE,       /* a, into it */

    /* Of floats, correctly rounded in `direction`. The first three also take integers, and wrap. */
    STEP_ADD,
    STEP_SUBTRACT,
    STEP_MULTIPLY,
    STEP_DIVIDE,
    STEP_FMA, /* a * b + c */
    STEP_SQRT,

    /* Of floats. */
    STEP_NEGATE,
    STEP_ABSOLUTE,
    STEP_FLOOR,
    STEP_RINT,
    STEP_MAXIMUM,           /* as fmax; in quick code, also of U32 */
    STEP_MINIMUM,           /* only that */
    STEP_ROUND_TO_F16,      /* F32, to the nearest f16; only in quick code */
    STEP_APPROX_RECIPROCAL, /* F32, as the device approximates it */
    STEP_APPROX_SQRT,

    /* Of integers; the first three also of BOOL. A shift is logical, and its b is a U32. */
    STEP_AND,
    STEP_OR,
    STEP_XOR,
    STEP_SHIFT_LEFT,
    STEP_SHIFT_RIGHT,

    /* BOOL, of two integers or two floats; false for a NaN. */
    STEP_LESS,
    STEP_EQUAL,

    STEP_SELECT,  /* a ? b : c, of any type but BOOL */
    STEP_CONVERT, /* between the floats (to nearest), between the integers, or U32 to F64 */
    STEP_BITS,    /* between a float and the integer of its size */

    STEP_NARROW, /* only of a graph's node: its operand, as the mode's format would hold it */
} StepKind;

/* Only quick code, and so only PTX, has a direction but the first or a slot but the first. */
typedef enum {
    DIRECTION_NEAREST,
    DIRECTION_DOWN,
    DIRECTION_UP,
    DIRECTION_TO_ZERO,
} Direction;

typedef enum {
    SLOT_RANDOM, /* U64 */
    SLOT_PEAK,   /* F32 */
    SLOT_COUNT
} Slot;

/* A step's place among the steps, and so its value. 0 is none. */
typedef guint StepId;

typedef struct {
    StepKind kind;
    StepType type;
    Direction direction;
    StepId operands[3];
    uint64_t immediate;
} Step;

/* An array of Step, whose first is unused. */
typedef GArray Steps;

/* From first up to end, which is not one of them. */
typedef struct {
    StepId first;
    StepId end;
} StepRange;

Steps *steps_new(void);

static inline const Step *steps_at(const Steps *steps, StepId id)
{
    return &g_array_index(steps, Step, id);
}

/* Adds a step, or the constant that it comes to. */
StepId steps_add(Steps *steps, Step step);

/* One whose type follows from its operands. */
StepId steps_apply(Steps *steps, StepKind kind, StepId a, StepId b, StepId c);

/* STEP_CONVERT and STEP_BITS. A conversion to the same type is no step. */
StepId steps_convert(Steps *steps, StepType type, StepId a);
StepId steps_bits(Steps *steps, StepId a);

StepId steps_word(Steps *steps, StepType type, uint64_t bits);
StepId steps_number(Steps *steps, StepType type, double value);

/* A float's bits as a number, and the reverse, rounding to nearest. */
double steps_decode(StepType type, uint64_t bits);
uint64_t steps_encode(StepType type, double value);

/* On the host, a step that does not involve the world outside, from its operands' bits. */
uint64_t steps_compute(const Steps *steps, const Step *step, const uint64_t operands[3]);

#endif
