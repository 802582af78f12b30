/* An instruction run outside any timed loop. */
#ifndef MICRO_INSTRUCTIONS_FOLLOW_H
#define MICRO_INSTRUCTIONS_FOLLOW_H

#include "device/device.h"
#include "micro/instructions/row.h"

/* Sets that are all zeros. They are bytes, since the host does not align them as a device does. */
GByteArray *follow_new_sets(size_t count);

typedef enum {
    PLACE_X = offsetof(Set, x),
    PLACE_Y = offsetof(Set, y),
    PLACE_Z = offsetof(Set, z),
    PLACE_UNDO = offsetof(Set, undo),
} Place;

guint8 *follow_operand(const GByteArray *sets, size_t index, Place place);

/* Where the chains of the first `count` sets are after some steps. The caller frees that. */
guint8 *follow_run(Device *device, const InstructionRow *row, const GByteArray *sets, size_t count,
                   long steps, GError **error);

#endif
