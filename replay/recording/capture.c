#include "replay/recording/capture.h"

#include <string.h>

static void clear_passed(void *data)
{
    g_bytes_unref(((KernelArgument *)data)->value);
}

static void clear_allocation(void *data)
{
    Allocation *allocation = data;
    g_free(allocation->variable);
    g_bytes_unref(allocation->before);
    g_bytes_unref(allocation->after);
}

Capture *capture_new(void)
{
    Capture *capture = g_new0(Capture, 1);
    capture->readbacks = READBACKS_UNKNOWN;
    capture->arguments = g_array_new(FALSE, TRUE, sizeof(KernelArgument));
    capture->allocations = g_array_new(FALSE, TRUE, sizeof(Allocation));
    g_array_set_clear_func(capture->arguments, clear_passed);
    g_array_set_clear_func(capture->allocations, clear_allocation);
    return capture;
}

void capture_free(Capture *capture)
{
    g_free(capture->kernel);
    g_free(capture->device);
    g_bytes_unref(capture->code);
    g_bytes_unref(capture->image);
    g_free(capture->options);
    g_array_unref(capture->arguments);
    g_array_unref(capture->allocations);
    g_free(capture);
}

size_t capture_threads(const Capture *capture)
{
    size_t threads = 1;
    for (int i = 0; i < capture->dimensions; i++) {
        threads *= capture->grid[i] * (capture->kind == CODE_PTX ? capture->block[i] : 1);
    }
    return threads;
}

int capture_find_address(const Capture *capture, uint64_t address)
{
    for (guint i = 0; i < capture->allocations->len; i++) {
        const Allocation *allocation = capture_allocation(capture, i);
        if (allocation->address != 0 &&
            address - allocation->address < g_bytes_get_size(allocation->before)) {
            return (int)i;
        }
    }
    return -1;
}

void *capture_copy(const void *bytes, size_t size, GError **error)
{
    void *copy = g_try_malloc(MAX(size, 1));
    if (!copy) {
        FAULT_SET(error, FAULT_RUN, "out of memory for a copy of %zu bytes; run a smaller problem",
                  size);
    }
    return copy && bytes ? memcpy(copy, bytes, size) : copy;
}
