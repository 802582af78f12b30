/* Sums of products, computed by a device's matrix instruction. */
#ifndef MICRO_INSTRUCTIONS_FRAGMENTS_H
#define MICRO_INSTRUCTIONS_FRAGMENTS_H

#include "device/device.h"
#include "micro/instructions/row.h"

/* Runs matrix_examine on the row's instruction. */
bool fragments_measure(Device *device, const InstructionRow *row, json_t *record, GError **error);

#endif
