/* One floating-point instruction applied to many operands, each result beside the truth. */
#ifndef MICRO_INSTRUCTIONS_SAMPLES_H
#define MICRO_INSTRUCTIONS_SAMPLES_H

#include "device/device.h"
#include "micro/instructions/row.h"
#include "reference/judge.h"

typedef struct {
    uint64_t bits[OPERATION_MAX_ARITY]; /* of the operands, in the instruction's own order */
    bool has_subnormal;                 /* among them */
    double result;
    double expected;   /* the truth, rounded and clamped as the instruction's name says */
    double if_flushed; /* the same, had subnormal operands been zeros */
    Judgement judgement;
} Sample;

/* Sets the bits of one sample's operands. */
typedef void SampleDraw(const Instruction *instruction, Random *random, uint64_t *bits);

/* An array of at least `count` Samples. */
GArray *samples_take(Device *device, const InstructionRow *row, SampleDraw *draw, size_t count,
                     GError **error);

/* A sample's operands, as exact hex floats. */
json_t *samples_operands(const Instruction *instruction, const Sample *sample);

#endif
