/*
 * A one-thread kernel that finds out whether the GPU is running another process's work.
 *
 * A GPU runs one process at a time, in slices of about 2 ms. So while another has work queued, a
 * launch of ours waits for its turn, and a kernel of ours sees the steady timer jump.
 */
#ifndef DEVICE_SENTINEL_H
#define DEVICE_SENTINEL_H

#include "device/device.h"

typedef struct {
    const Device *device;
    void *module;
    void *kernel;
    void *result; /* in device memory */
} Sentinel;

/* NULL for a device whose kernels have no steady timer, such as the CPU. */
Program *sentinel_program(const DeviceInfo *info);

/* It goes straight to the back end, so the device's loaded programs and memory stay as they are. */
bool sentinel_open(Sentinel *sentinel, const Device *device, const Program *program,
                   GError **error);
bool sentinel_close(Sentinel *sentinel, GError **error);

/* The host's time for the round trip of a kernel that does nothing. A busy host lengthens it too.
 */
bool sentinel_ping(const Sentinel *sentinel, double *seconds, GError **error);

/*
 * Keeps a kernel running for `seconds`, or until `enough` seconds are lost, and gives the time that
 * it lost to other processes. Only the GPU's own timer is read, so a busy host cannot add to it.
 */
bool sentinel_listen(const Sentinel *sentinel, double seconds, double enough, double *lost,
                     GError **error);

#endif
