#include "micro/speed.h"

#include <math.h>

#include "device/peak.h"
#include "micro/bench.h"
#include "micro/chain.h"

/* A clock below this share of the rated one is recorded as throttling. */
#define THROTTLED_BELOW 0.97

enum {
    SWEEP_BLOCK_LIMIT = 128
};

static bool measure_latency(Bench *bench, Shape shape, json_t *record, GError **error)
{
    const DeviceInfo *info = &bench->device->info;
    const Effort *effort = bench->row->settings->effort;
    int trips = 0;
    double seconds = 0;
    double slope = 0;
    if (!bench_configure(bench, (Configuration){shape, info->warp_size, 1}, error) ||
        !timing_calibrate(bench_seconds(bench), effort->trial_seconds, &trips, &seconds, error)) {
        return false;
    }
    const bool counted = !isnan(bench_clock_hz(bench));
    if (!timing_slope(counted ? bench_cycles(bench) : bench_seconds(bench), trips, effort, &slope,
                      error)) {
        return false;
    }
    const double clock_hz = counted ? bench_clock_hz(bench) : info->clock_hz;
    const double cycles = slope / shape.unroll * (counted ? 1 : clock_hz);
    record_set_number(record, "latency_cycles", cycles);
    record_set_number(record, "latency_ns", cycles / clock_hz * 1e9);
    record_set_flag(record, "cycles_estimated", !counted);
    return bench_check(bench, error);
}

static bool find_best(Bench *bench, const Shape *shapes, Configuration *best, GError **error)
{
    /* Several waves of blocks help a kernel with few warps, whose last ones would end alone. */
    static const struct {
        int block;
        int waves;
    } grids[] = {{64, 1}, {128, 4}, {256, 1}, {KERNELS_LARGEST_BLOCK, 1}};
    const double target = bench->row->settings->effort->trial_seconds;
    double best_rate = 0;
    for (const Shape *shape = shapes; shape->chains; shape++) {
        for (size_t i = 0; i < G_N_ELEMENTS(grids); i++) {
            Configuration candidate = {*shape, grids[i].block, 0};
            int trips = 0;
            double seconds = 0;
            if (!bench_fill_device(bench, &candidate, error)) {
                return false;
            }
            candidate.grid *= grids[i].waves;
            if (candidate.grid == 0) {
                continue;
            }
            if (!bench_configure(bench, candidate, error) ||
                !timing_calibrate(bench_seconds(bench), target, &trips, &seconds, error)) {
                return false;
            }
            const double rate = bench_results_per_trip(bench) * trips / seconds;
            *best = rate > best_rate ? candidate : *best;
            best_rate = fmax(rate, best_rate);
        }
    }
    return best_rate > 0 || FAIL(error, FAULT_RUN, "no block of this kernel fits the device");
}

/* Results a second that the row's instructions allow at a clock, or NaN. */
static double bound_of(const Row *row, const DeviceInfo *info, double clock_hz)
{
    const Method *method = row->method;
    if (method->pipe_uses == 0 || format_is_emulated(&row->format, info->architecture)) {
        return (double)NAN;
    }
    const Pipe pipe = method->special_unit ? PIPE_SPECIAL : row->format.pipe;
    return peak_rate(info, pipe, clock_hz) * (double)row_lanes(row) / method->pipe_uses;
}

static bool measure_rate(Bench *bench, Configuration configuration, double target, json_t *record,
                         GError **error)
{
    const DeviceInfo *info = &bench->device->info;
    int trips = 0;
    double seconds = 0;
    Summary summary;
    if (!bench_configure(bench, configuration, error) ||
        !timing_calibrate(bench_seconds(bench), target, &trips, &seconds, error) ||
        !timing_sample(bench_seconds(bench), trips, bench->row->settings->effort, &summary,
                       error) ||
        !bench_check(bench, error)) {
        return false;
    }
    const double rate = bench_results_per_trip(bench) * trips / summary.median;
    const double clock_hz = bench_clock_hz(bench);
    if (!timing_record_rate(record, rate, bound_of(bench->row, info, clock_hz), error)) {
        return false;
    }
    record_set_number(record, "spread", summary.spread);
    record_set_number(record, "clock_mhz", clock_hz * 1e-6);
    record_set_flag(record, "throttled", clock_hz < THROTTLED_BELOW * info->clock_hz);
    json_object_set_new(record, "launch",
                        json_pack("{sisisisi}", "grid", configuration.grid, "block",
                                  configuration.block, "chains", configuration.shape.chains,
                                  "unroll", configuration.shape.unroll));
    return true;
}

bool speed_measure(Device *device, const Task *task, json_t *record, GError **error)
{
    const Row *row = task->data;
    const Shape *shapes = kernels_shapes(row, &device->info);
    Bench bench;
    Configuration best = {{0, 0}, 0, 0};
    return bench_init(&bench, device, task, CHAIN_MAX_PER_THREAD, error) &&
           find_best(&bench, shapes, &best, error) &&
           measure_rate(&bench, best, row->settings->effort->sample_seconds, record, error) &&
           measure_latency(&bench, shapes[0], record, error);
}

bool speed_measure_point(Device *device, const Task *task, json_t *record, GError **error)
{
    const Row *row = task->data;
    const DeviceInfo *info = &device->info;
    /* Blocks grow only once every unit has one, as in a program that is launched with care. */
    int block = info->warp_size;
    while (block < SWEEP_BLOCK_LIMIT && row->threads % (2 * block) == 0 &&
           row->threads / (2 * block) >= info->units) {
        block *= 2;
    }
    const Configuration configuration = {kernels_shapes(row, info)[0], block, row->threads / block};
    const double target = 2 * row->settings->effort->trial_seconds;
    Bench bench;
    return bench_init(&bench, device, task, 1, error) &&
           measure_rate(&bench, configuration, target, record, error);
}
