#include "device/sentinel.h"

#include <omp.h>
#include <stdint.h>

/* Far above the timer's step, which is 1 us before Hopper. */
#define GAP_SECONDS 20e-6

/* A kernel that fills the GPU has every register to save and restore, so a switch costs it this. */
#define SWITCH_SECONDS 200e-6

Program *sentinel_program(const DeviceInfo *info)
{
    if (info->timer_hz == 0) {
        return NULL;
    }
    Program *program = program_new("sentinel", (CompileModes){0});
    g_string_append(program->source, "#include \"device/sentinel.cu\"\n");
    program_export(program, "sentinel");
    return program;
}

bool sentinel_open(Sentinel *sentinel, const Device *device, const Program *program, GError **error)
{
    if (program->fault) {
        return FAIL(error, FAULT_RUN, "the kernel that watches for other processes: %s",
                    program->fault->message);
    }
    const Backend *backend = device->backend;
    size_t size = 0;
    const void *image = g_bytes_get_data(program->image, &size);
    sentinel->device = device;
    return backend->load(image, size, &sentinel->module, error) &&
           backend->find_kernel(sentinel->module, "sentinel", &sentinel->kernel, error) &&
           backend->allocate(sizeof(uint64_t), &sentinel->result, error);
}

bool sentinel_close(Sentinel *sentinel, GError **error)
{
    const Sentinel old = *sentinel;
    *sentinel = (Sentinel){0};
    return (!old.result || old.device->backend->release(old.result, error)) &&
           (!old.module || old.device->backend->unload(old.module, error));
}

static bool launch(const Sentinel *sentinel, double seconds, double enough, GError **error)
{
    const Backend *backend = sentinel->device->backend;
    const double hertz = sentinel->device->info.timer_hz;
    void *result = sentinel->result;
    uint64_t ticks[] = {(uint64_t)(seconds * hertz), (uint64_t)(enough * hertz),
                        (uint64_t)(GAP_SECONDS * hertz), (uint64_t)(SWITCH_SECONDS * hertz)};
    void *arguments[] = {&result, &ticks[0], &ticks[1], &ticks[2], &ticks[3]};
    const Launch one_thread = {sentinel->kernel, {1, 1, 1}, {1, 1, 1}, arguments, 0};
    double elapsed = 0;
    return backend->start_clock(error) && backend->enqueue(&one_thread, error) &&
           backend->stop_clock(&elapsed, error);
}

bool sentinel_ping(const Sentinel *sentinel, double *seconds, GError **error)
{
    const double start = omp_get_wtime();
    const bool ran = launch(sentinel, 0, 0, error);
    *seconds = omp_get_wtime() - start;
    return ran;
}

bool sentinel_listen(const Sentinel *sentinel, double seconds, double enough, double *lost,
                     GError **error)
{
    uint64_t ticks = 0;
    const bool ran =
        launch(sentinel, seconds, enough, error) &&
        sentinel->device->backend->download(&ticks, sentinel->result, sizeof ticks, error);
    *lost = (double)ticks / sentinel->device->info.timer_hz;
    return ran;
}
