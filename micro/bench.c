#include "micro/bench.h"

#include <math.h>
#include <string.h>

#include "micro/chain.h"

/* MPFR follows the chains of this many operand sets to their ends. */
enum {
    FOLLOWED_SETS = 4
};

static size_t real_size(const Row *row)
{
    return row->format.size * row_lanes(row);
}

/* Rows of a, of b and of each chain's x, with a number for every lane of the largest block. */
static GByteArray *make_table(const Row *row, int chains)
{
    const size_t size = row->format.size;
    const size_t length = KERNELS_LARGEST_BLOCK * real_size(row);
    GByteArray *table =
        g_byte_array_set_size(g_byte_array_new(), (guint)(length * (2 + (size_t)chains)));
    Operands start;
    operands_init(&start, &row->format);
    for (int chain = 0; chain < chains; chain++) {
        for (size_t set = 0; set < CHAIN_SETS; set++) {
            guint8 *column = table->data + set * size;
            chain_draw(&start, row, set, chain);
            encoding_store(&row->format, column + (2 + (size_t)chain) * length, start.view[0]);
            encoding_store(&row->format, column, start.view[1]);
            encoding_store(&row->format, column + length, start.view[2]);
        }
    }
    operands_clear(&start);

    const size_t period = CHAIN_SETS * size;
    for (size_t offset = 0; offset < table->len; offset += period) {
        if (offset % length != 0) {
            memcpy(table->data + offset, table->data + offset - period, period);
        }
    }
    return table;
}

bool bench_init(Bench *bench, Device *device, const Task *task, int chains, GError **error)
{
    *bench = (Bench){.device = device, .row = task->data, .program = task->program};
    g_autoptr(GByteArray) table = make_table(bench->row, chains);
    bench->table = device_allocate(device, table->data, table->len, error);
    bench->stopwatch =
        bench->table ? device_allocate(device, &bench->elapsed, sizeof(Stopwatch), error) : NULL;
    return bench->stopwatch != NULL;
}

static void *find_kernel(Bench *bench, Shape shape, GError **error)
{
    return device_kernel(bench->device, bench->program, kernels_name(shape).text, error);
}

bool bench_fill_device(Bench *bench, Configuration *configuration, GError **error)
{
    void *kernel = find_kernel(bench, configuration->shape, error);
    int blocks = 0;
    if (!kernel ||
        !bench->device->backend->residency(kernel, configuration->block, &blocks, error)) {
        return false;
    }
    configuration->grid = blocks * bench->device->info.units;
    return true;
}

static size_t chain_count(const Configuration *configuration)
{
    return (size_t)configuration->grid * (size_t)configuration->block *
           (size_t)configuration->shape.chains;
}

bool bench_configure(Bench *bench, Configuration configuration, GError **error)
{
    const size_t size = chain_count(&configuration) * real_size(bench->row);
    bench->configuration = configuration;
    bench->kernel = find_kernel(bench, configuration.shape, error);
    bench->ends = bench->kernel ? device_allocate(bench->device, NULL, size, error) : NULL;
    return bench->ends != NULL;
}

static bool run_for_seconds(void *data, int trips, double *seconds, GError **error)
{
    Bench *bench = data;
    Device *device = bench->device;
    bench->trips = trips;
    void *arguments[] = {&bench->ends, &bench->table, &bench->trips, &bench->stopwatch};
    return device_launch(device, bench->kernel, bench->configuration.grid,
                         bench->configuration.block, arguments, seconds, error) &&
           device->backend->download(&bench->elapsed, bench->stopwatch, sizeof(Stopwatch), error);
}

static bool run_for_cycles(void *data, int trips, double *cycles, GError **error)
{
    const Bench *bench = data;
    double seconds = 0;
    const bool ran = run_for_seconds(data, trips, &seconds, error);
    *cycles = (double)bench->elapsed.cycles;
    return ran;
}

Timed bench_seconds(Bench *bench)
{
    return (Timed){run_for_seconds, bench};
}

Timed bench_cycles(Bench *bench)
{
    return (Timed){run_for_cycles, bench};
}

double bench_results_per_trip(const Bench *bench)
{
    const Configuration *configuration = &bench->configuration;
    return (double)(chain_count(configuration) * row_lanes(bench->row)) *
           configuration->shape.unroll;
}

double bench_clock_hz(const Bench *bench)
{
    const DeviceInfo *info = &bench->device->info;
    if (!info->cycle_counter || info->timer_hz == 0 || bench->elapsed.ticks == 0) {
        return (double)NAN;
    }
    return info->timer_hz * (double)bench->elapsed.cycles / (double)bench->elapsed.ticks;
}

/* `ends` holds one chain of every thread. */
static bool check_chain(const Bench *bench, const guint8 *ends, int chain, GError **error)
{
    const Row *row = bench->row;
    const Configuration *configuration = &bench->configuration;
    const size_t size = row->format.size;
    const size_t sets = MIN((size_t)configuration->block * row_lanes(row), CHAIN_SETS);
    const size_t count =
        (size_t)configuration->grid * (size_t)configuration->block * row_lanes(row);
    for (size_t first = sets; first < count; first += sets) {
        if (memcmp(ends + first * size, ends, sets * size) != 0) {
            return FAIL(error, FAULT_CHECK,
                        "threads with the same operands ended differently, in blocks 0 and %zu",
                        first / row_lanes(row) / (size_t)configuration->block);
        }
    }
    const long steps = (long)bench->trips * configuration->shape.unroll;
    mpfr_t end;
    mpfr_init2(end, encoding_precision(&row->format));
    bool right = true;
    for (size_t set = 0; right && set < sets; set++) {
        encoding_load(&row->format, end, ends + set * size);
        right = chain_check(row, set, chain, steps, end, set < FOLLOWED_SETS, error);
    }
    mpfr_clear(end);
    return right;
}

bool bench_check(Bench *bench, GError **error)
{
    const int chains = bench->configuration.shape.chains;
    const size_t size = chain_count(&bench->configuration) * real_size(bench->row);
    g_autofree guint8 *ends = device_download(bench->device, bench->ends, size, error);
    bool right = ends != NULL;
    for (int chain = 0; right && chain < chains; chain++) {
        right = check_chain(bench, ends + size / (size_t)chains * (size_t)chain, chain, error);
    }
    return right;
}
