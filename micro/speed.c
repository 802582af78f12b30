#include "micro/speed.h"

#include <math.h>

/* A clock below this share of the rated one is recorded as throttling. */
#define THROTTLED_BELOW 0.97

enum {
    SWEEP_BLOCK_LIMIT = 128,
    PLACEMENTS = 24,
};

/* The cycles of one step of one warp, and the clock that they were counted or estimated at. */
static bool time_step(Bench *bench, Shape shape, json_t *record, double *cycles, double *clock_hz,
                      GError **error)
{
    const DeviceInfo *info = &bench->device->info;
    const Effort *effort = &bench->loop->effort;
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
    *clock_hz = counted ? bench_clock_hz(bench) : info->clock_hz;
    *cycles = slope / shape.unroll * (counted ? 1 : *clock_hz);
    record_set_flag(record, "cycles_estimated", !counted);
    return bench_check(bench, record, error);
}

/* A large GPU's cache has a near half and a far one, so this is the mean over many addresses. */
static bool time_placed_step(Bench *bench, json_t *record, double *cycles, double *clock_hz,
                             GError **error)
{
    double each[PLACEMENTS];
    for (int i = 0; i < PLACEMENTS; i++) {
        if (!bench_move(bench, error) ||
            !time_step(bench, bench->loop->shapes[0], record, &each[i], clock_hz, error)) {
            return false;
        }
        *cycles += each[i] / PLACEMENTS;
    }
    record_set_number(record, "latency_spread", statistics_summarize(each, PLACEMENTS).spread);
    return true;
}

static bool measure_latency(Bench *bench, json_t *record, GError **error)
{
    const Loop *loop = bench->loop;
    const Shape alone = loop->hurried ? LOOP_LINK_HURRIED : LOOP_LINK_ALONE;
    double link = 0;
    double step = 0;
    double clock_hz = 0;
    if ((loop->link_claim && !time_step(bench, alone, record, &link, &clock_hz, error)) ||
        !(loop->placed ? time_placed_step(bench, record, &step, &clock_hz, error)
                       : time_step(bench, loop->shapes[0], record, &step, &clock_hz, error))) {
        return false;
    }
    /* On a busy CPU a quick instruction can be lost in its link's noise, and has no figure. */
    const double cycles = step > link ? (step - link) / loop->depth : (double)NAN;
    record_set_number(record, "latency_cycles", cycles);
    record_set_number(record, "latency_ns", cycles / clock_hz * 1e9);
    record_set_number(record, "link_cycles", loop->link_claim ? link : (double)NAN);
    return true;
}

bool speed_find_best(Bench *bench, const Shape *shapes, Configuration *best, GError **error)
{
    /* Several waves of blocks help a kernel with few warps, whose last ones would end alone. */
    static const struct {
        int block;
        int waves;
    } grids[] = {{64, 1}, {128, 4}, {256, 1}, {LOOP_SETS, 1}};
    const double target = bench->loop->effort.trial_seconds;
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

/* The launches that a rate is taken from, each with the clock that it had. */
typedef struct {
    Bench *bench;
    GArray *seconds;
    GArray *clocks;
} Samples;

static bool take_sample(void *data, int trips, double *seconds, GError **error)
{
    const Samples *samples = data;
    const Timed timed = bench_seconds(samples->bench);
    const bool ran = timed.run(timed.data, trips, seconds, error);
    const double clock_hz = bench_clock_hz(samples->bench);
    g_array_append_val(samples->seconds, *seconds);
    g_array_append_val(samples->clocks, clock_hz);
    return ran;
}

static bool sample_with_clock(Bench *bench, int trips, Summary *summary, double *clock_hz,
                              GError **error)
{
    g_autoptr(GArray) seconds = g_array_new(FALSE, FALSE, sizeof(double));
    g_autoptr(GArray) clocks = g_array_new(FALSE, FALSE, sizeof(double));
    Samples samples = {bench, seconds, clocks};
    if (!timing_sample((Timed){take_sample, &samples}, trips, &bench->loop->effort, summary,
                       error)) {
        return false;
    }
    *clock_hz = timing_clock_of_median(seconds, clocks, *summary);
    return true;
}

static bool measure_rate(Bench *bench, Configuration configuration, double target, json_t *record,
                         GError **error)
{
    const DeviceInfo *info = &bench->device->info;
    int trips = 0;
    double seconds = 0;
    double clock_hz = 0;
    Summary summary;
    if (!bench_configure(bench, configuration, error) ||
        !timing_calibrate(bench_seconds(bench), target, &trips, &seconds, error) ||
        !sample_with_clock(bench, trips, &summary, &clock_hz, error) ||
        !bench_check(bench, record, error)) {
        return false;
    }
    const double rate = bench_results_per_trip(bench) * trips / summary.median;
    if (!timing_record_rate(record, rate, bench->loop->bound * clock_hz, clock_hz / info->clock_hz,
                            error)) {
        return false;
    }
    record_set_number(record, "per_clock",
                      rate / info->units / (isnan(clock_hz) ? info->clock_hz : clock_hz));
    record_set_number(record, "spread", summary.spread);
    record_set_number(record, "clock_mhz", clock_hz * 1e-6);
    record_set_flag(record, "throttled", clock_hz < THROTTLED_BELOW * info->clock_hz);
    json_object_set_new(record, "launch",
                        json_pack("{sisisisi}", "grid", configuration.grid, "block",
                                  configuration.block, "chains", configuration.shape.chains,
                                  "unroll", configuration.shape.unroll));
    return true;
}

bool speed_measure(Device *device, const Loop *loop, json_t *record, GError **error)
{
    int chains = 1;
    for (const Shape *shape = loop->shapes; shape->chains; shape++) {
        chains = MAX(chains, shape->chains);
    }
    g_auto(Bench) bench = {0};
    Configuration best = {{0}, 0, 0};
    return bench_init(&bench, device, loop, chains, error) &&
           speed_find_best(&bench, loop->shapes + loop->placed, &best, error) &&
           measure_rate(&bench, best, loop->effort.sample_seconds, record, error) &&
           (loop->depth == 0 || measure_latency(&bench, record, error));
}

bool speed_measure_point(Device *device, const Loop *loop, int threads, json_t *record,
                         GError **error)
{
    const DeviceInfo *info = &device->info;
    /* Blocks grow only once every unit has one, as in a program that is launched with care. */
    int block = info->warp_size;
    while (block < SWEEP_BLOCK_LIMIT && threads % (2 * block) == 0 &&
           threads / (2 * block) >= info->units) {
        block *= 2;
    }
    const Configuration configuration = {loop->shapes[0], block, threads / block};
    g_auto(Bench) bench = {0};
    return bench_init(&bench, device, loop, 1, error) &&
           measure_rate(&bench, configuration, 2 * loop->effort.trial_seconds, record, error);
}
