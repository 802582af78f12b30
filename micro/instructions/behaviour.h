/*
 * What an instruction does that its name does not say, found by experiment: whether it keeps
 * subnormals, whether it is fused, and whether its 16-bit work is really done in f32.
 */
#ifndef MICRO_INSTRUCTIONS_BEHAVIOUR_H
#define MICRO_INSTRUCTIONS_BEHAVIOUR_H

#include "device/device.h"
#include "micro/instructions/row.h"

/* Sets the fields that apply to the instruction, and that its results can decide. */
bool behaviour_measure(Device *device, const InstructionRow *row, json_t *record, GError **error);

#endif
