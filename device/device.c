#include "device/device.h"

#include "device/catalog.h"

enum {
    MAP_BLOCK = 64
};

bool device_open(Device *device, const DeviceInfo *info, GError **error)
{
    *device = (Device){.info = *info, .backend = catalog_load(info->backend, error)};
    if (!device->backend || !device->backend->open(info->index, error)) {
        return false;
    }
    device->allocations = g_ptr_array_new();
    return true;
}

static bool unload(Device *device, Loaded *loaded, GError **error)
{
    void *module = loaded->module;
    *loaded = (Loaded){0};
    return !module || device->backend->unload(module, error);
}

bool device_close(Device *device, GError **error)
{
    const bool closed = device_release_all(device, error) &&
                        unload(device, &device->latest, error) &&
                        unload(device, &device->earlier, error) && device->backend->close(error);
    g_ptr_array_unref(device->allocations);
    return closed;
}

void *device_kernel(Device *device, const Program *program, const char *name, GError **error)
{
    Loaded *loaded = &device->latest;
    if (loaded->program != program) {
        const Loaded other = device->earlier;
        device->earlier = *loaded;
        *loaded = other;
    }
    if (loaded->program != program) {
        size_t size = 0;
        const void *image = g_bytes_get_data(program->image, &size);
        if (!unload(device, loaded, error) ||
            !device->backend->load(image, size, &loaded->module, error)) {
            return NULL;
        }
        loaded->program = program;
    }
    void *kernel = NULL;
    return device->backend->find_kernel(loaded->module, name, &kernel, error) ? kernel : NULL;
}

void device_forget_programs(Device *device)
{
    device->latest.program = NULL;
    device->earlier.program = NULL;
}

void *device_allocate(Device *device, const void *from, size_t size, GError **error)
{
    void *memory = NULL;
    if (!device->backend->allocate(size, &memory, error)) {
        return NULL;
    }
    g_ptr_array_add(device->allocations, memory);
    const bool written = from ? device->backend->upload(memory, from, size, error)
                              : device->backend->fill(memory, 0xff, size, error);
    return written ? memory : NULL;
}

bool device_place(Device *device, void **memory, const void *from, size_t size, GError **error)
{
    *memory = device_allocate(device, from, size, error);
    return *memory != NULL;
}

static bool release_down_to(Device *device, guint kept, GError **error)
{
    while (device->allocations->len > kept) {
        void *memory = g_ptr_array_remove_index(device->allocations, device->allocations->len - 1);
        if (!device->backend->release(memory, error)) {
            return false;
        }
    }
    return true;
}

bool device_release_all(Device *device, GError **error)
{
    return release_down_to(device, 0, error);
}

void *device_download(Device *device, const void *memory, size_t size, GError **error)
{
    void *copy = g_try_malloc(size);
    if (!copy) {
        FAULT_SET(error, FAULT_RUN, "cannot allocate %zu bytes on the host", size);
    } else if (!device->backend->download(copy, memory, size, error)) {
        g_clear_pointer(&copy, g_free);
    }
    return copy;
}

bool device_start_clock(Device *device, GError **error)
{
    return device->backend->start_clock(error);
}

bool device_enqueue(Device *device, void *kernel, int grid, int block, void **arguments,
                    GError **error)
{
    const Launch launch = {kernel, {grid, 1, 1}, {block, 1, 1}, arguments, 0};
    return device->backend->enqueue(&launch, error);
}

bool device_stop_clock(Device *device, double *seconds, GError **error)
{
    return device->backend->stop_clock(seconds, error);
}

bool device_launch(Device *device, void *kernel, int grid, int block, void **arguments,
                   double *seconds, GError **error)
{
    return device_start_clock(device, error) &&
           device_enqueue(device, kernel, grid, block, arguments, error) &&
           device_stop_clock(device, seconds, error);
}

void *device_map(Device *device, Mapping mapping, GError **error)
{
    const guint kept = device->allocations->len;
    const int block = MIN(mapping.threads, MAP_BLOCK);
    void *kernel = device_kernel(device, mapping.program, mapping.kernel, error);
    void *inputs =
        kernel ? device_allocate(device, mapping.inputs, mapping.input_size, error) : NULL;
    void *outputs = inputs ? device_allocate(device, NULL, mapping.output_size, error) : NULL;
    void *arguments[] = {&outputs, &inputs, &mapping.threads, &mapping.option};
    double seconds = 0;
    if (!outputs || !device_launch(device, kernel, (mapping.threads - 1) / block + 1, block,
                                   arguments, &seconds, error)) {
        return NULL;
    }
    g_autofree void *results = device_download(device, outputs, mapping.output_size, error);
    return results && release_down_to(device, kept, error) ? g_steal_pointer(&results) : NULL;
}
