/*
 * What runs a capture again. CUDA's and OpenCL's are plug-ins, cuda-runner.so and opencl-runner.so.
 * A process opens one capture, once.
 */
#ifndef REPLAY_RUNNER_H
#define REPLAY_RUNNER_H

#include "device/backend.h"
#include "replay/recording/capture.h"

typedef struct {
    /*
     * `device` is "cuda:N" or "opencl:N", or NULL for the most suitable. It fills in the back end,
     * index, name, architecture, driver, units and memory. The capture must outlive it.
     */
    bool (*open)(const Capture *capture, const char *device, DeviceInfo *info, GError **error);

    /*
     * Builds PTX or SPIR-V in place of the code before, or for NULL the capture's own, just as its
     * program did. Unless `control_words` is 0, the code expects a control block of that many.
     */
    bool (*load)(GBytes *code, size_t control_words, GError **error);

    /*
     * Puts the memory back as it was before the launch, and launches. The control block starts as
     * `control` and then zeros, and those first `words` come back. `seconds` is the kernel's alone.
     */
    bool (*run)(uint32_t *control, size_t words, double *seconds, GError **error);

    /* An allocation as that left it. Any addresses in it are the recorded process's. */
    bool (*read)(guint allocation, void *to, GError **error);

    bool (*close)(GError **error);
} Runner;

/* What each plug-in exports. */
extern const Runner fpmap_runner;

#endif
