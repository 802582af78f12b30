/* The most trips a second that an NVIDIA GPU could make round a loop, from its instructions. */
#ifndef DEVICE_MIX_BOUND_H
#define DEVICE_MIX_BOUND_H

#include "core/record.h"
#include "device/backend.h"

typedef struct {
    double trips_a_second; /* counted a thread, on the whole device; NaN if it is unknown */
    const char *limit;     /* "issue slots", or the pipe that is busiest */
} MixBound;

/* `mix` is one of a listing's loops, with no loop inside it. It may be NULL. */
MixBound mix_bound(const json_t *mix, const DeviceInfo *info, double clock_hz);

#endif
