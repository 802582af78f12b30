/* The check that an instruction computes what its name says, and how closely. */
#ifndef MICRO_INSTRUCTIONS_CORRECTNESS_H
#define MICRO_INSTRUCTIONS_CORRECTNESS_H

#include "device/device.h"
#include "micro/instructions/row.h"

/* An approximation with fewer correct bits than this is some other function. */
enum {
    CORRECTNESS_LEAST_BITS = 5
};

/* It fails unless every result is the truth rounded as the name says, or a fair approximation. */
bool correctness_measure(Device *device, const InstructionRow *row, json_t *record, GError **error);

/* How many operand sets an experiment on an instruction takes. */
size_t correctness_count(const InstructionRow *row);

#endif
