/* The latency and throughput of a row on a device. Each task's data is its Row. */
#ifndef MICRO_SPEED_H
#define MICRO_SPEED_H

#include "study/plan.h"

/* Of one warp with one chain, and of the whole device in its best configuration. */
Measure speed_measure;

/* Of the row's number of threads, each with one chain. */
Measure speed_measure_point;

#endif
