/* The latency and throughput of a timed loop on a device. */
#ifndef MICRO_SPEED_H
#define MICRO_SPEED_H

#include "micro/bench.h"

/* Of one warp with one chain, and of the whole device in its best configuration. */
bool speed_measure(Device *device, const Loop *loop, json_t *record, GError **error);

/* Of that many threads, each with one chain. */
bool speed_measure_point(Device *device, const Loop *loop, int threads, json_t *record,
                         GError **error);

/* The fastest of some shapes, over the grids that fill the device. */
bool speed_find_best(Bench *bench, const Shape *shapes, Configuration *best, GError **error);

#endif
