/*
 * Stands in for cuda-runner.so, and runs no code: it gives what was recorded, as the kernel's name
 * bids. Under `racy` the first float drifts from run to run, and under `crash` code with a control
 * block dies. The first rewritten code that a process loads raises the alarm and is far out; any
 * later is slightly out. With $CARD_FREE_MIB set, the launch does not fit.
 */
#include "replay/runner.h"

#include <stdlib.h>
#include <string.h>

#include "rewrite/control.h"

static struct {
    const Capture *capture;
    int rewrites;
    int runs;
} mock;

static bool open_mock(const Capture *capture, const char *device G_GNUC_UNUSED, DeviceInfo *info,
                      GError **error)
{
    mock.capture = capture;
    *info = (DeviceInfo){
        .backend = "cuda", .name = "Mock", .architecture = "sm_90", .memory_bytes = 1 << 30};
    return !g_getenv("CARD_FREE_MIB") || FAIL(error, FAULT_NO_MEMORY, "out of memory");
}

static bool load_mock(GBytes *code, size_t control_words, GError **error)
{
    const bool controlled = code && strstr(g_bytes_get_data(code, NULL), CONTROL_VARIABLE);
    mock.rewrites += code != NULL;
    return controlled == (control_words > 0) ||
           FAIL(error, FAULT_RUN, "the code and its control block disagree");
}

static bool run_mock(uint32_t *control, size_t words, double *seconds, GError **error G_GNUC_UNUSED)
{
    if (words > 0 && strcmp(mock.capture->kernel, "crash") == 0) {
        _Exit(9);
    }
    if (mock.rewrites == 1 && words > CONTROL_ALARM) {
        control[CONTROL_ALARM] = 1;
    }
    mock.runs++;
    *seconds = mock.rewrites > 0 ? 3 : 1;
    return true;
}

static bool read_mock(guint allocation, void *to, GError **error G_GNUC_UNUSED)
{
    GBytes *after = g_array_index(mock.capture->allocations, Allocation, allocation).after;
    float *values = memcpy(to, g_bytes_get_data(after, NULL), g_bytes_get_size(after));
    values[0] *= mock.rewrites == 0 ? 1 : mock.rewrites == 1 ? 100 : 1.25F;
    if (strcmp(mock.capture->kernel, "racy") == 0) {
        values[0] += (float)(mock.runs - 1);
    }
    return true;
}

static bool close_mock(GError **error G_GNUC_UNUSED)
{
    return true;
}

const Runner fpmap_runner = {open_mock, load_mock, run_mock, read_mock, close_mock};
