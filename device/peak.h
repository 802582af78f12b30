/* What the hardware can do at most, from the vendors' own tables. */
#ifndef DEVICE_PEAK_H
#define DEVICE_PEAK_H

#include "device/backend.h"
#include "formats/method.h"

/*
 * Instructions a second, counted a thread, that a pipe can start on the whole device at a clock;
 * for the tensor cores, multiply-adds.
 * NaN for a chip or a pipe that is not in the table: a bound is never guessed.
 */
double peak_rate(const DeviceInfo *info, Pipe pipe, double clock_hz);

/* As a data sheet has it: at the rated clock, and with an FMA as two operations. */
double peak_gflops(const DeviceInfo *info, Pipe pipe);

/* Threads' instructions that a multiprocessor starts in a clock: a warp from each of 4 schedulers.
 */
#define PEAK_NVIDIA_ISSUE_SLOTS 128

#endif
