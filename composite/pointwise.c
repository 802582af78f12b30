#include "composite/pointwise.h"

#include <math.h>

#include "device/catalog.h"
#include "reference/operands.h"

enum {
    GPU_BLOCK = 128,
    CPU_BLOCK = 64,
};

typedef struct {
    Device *device;
    const Pointwise *job;
    void *kernel;
    void *results;
    void *inputs;
    void *constants;
} Launcher;

Program *pointwise_program(const Precision *precision, const DeviceInfo *device)
{
    static const char *const kernels[] = {"undo", "taylor", "library", "horner", "mix", NULL};
    g_autofree char *lines =
        g_strdup_printf("#define POINTS %d\n#define DEGREE %d\n#define REAL_IS_LIMBS %d\n",
                        POINTWISE_POINTS, POINTWISE_DEGREE, precision->real.limbs > 0);
    Program *program =
        workload_program(precision, device, lines, "composite/pointwise.cu", kernels);
    /* The inputs and constants are chosen so that not even f16 overflows. */
    format_assume_finite(program->source);
    return program;
}

/* The inputs, and after them the constants. */
static guint8 *make_table(const Pointwise *job)
{
    const Format *format = &job->precision.real;
    guint8 *table = g_malloc_n(POINTWISE_POINTS + (size_t)job->constants, format->size);
    Random random = random_stream(job->precision.settings->seed, 0);
    SCOPED_MPFR(value, encoding_precision(format));
    for (size_t i = 0; i < POINTWISE_POINTS; i++) {
        operands_draw_positive(value, format, &random, 0, 0);
        mpfr_sub_ui(value, value, 1, MPFR_RNDN);
        mpfr_mul_d(value, value, job->high - job->low, MPFR_RNDN);
        mpfr_add_d(value, value, job->low, MPFR_RNDN);
        encoding_store(format, table + i * format->size, value);
    }
    double state = 1;
    for (int k = 0; k < job->constants; k++) {
        operands_draw_positive(value, format, &random, 0, 0);
        job->constant(value, k, &state);
        encoding_store(format, table + (POINTWISE_POINTS + (size_t)k) * format->size, value);
    }
    return table;
}

static size_t count_of(const Pointwise *job)
{
    return (size_t)(job->streams ? job->repeats : job->threads);
}

/* A stream's inputs are the points over and over, doubled up on the device. */
static bool upload(Launcher *launcher, const guint8 *table, GError **error)
{
    Device *device = launcher->device;
    const Pointwise *job = launcher->job;
    const size_t size = job->precision.real.size;
    const size_t points = POINTWISE_POINTS * size;
    const size_t whole = job->streams ? count_of(job) * size : points;
    const size_t constants = (size_t)job->constants * size;
    bool done = device_place(device, &launcher->results, NULL, count_of(job) * size, error) &&
                device_place(device, &launcher->constants, table + points, constants, error) &&
                device_place(device, &launcher->inputs, NULL, whole, error) &&
                device->backend->upload(launcher->inputs, table, points, error);
    for (size_t filled = points; done && filled < whole; filled *= 2) {
        done = device->backend->copy((guint8 *)launcher->inputs + filled, launcher->inputs,
                                     MIN(filled, whole - filled), error);
    }
    return done;
}

static bool enqueue(void *data, GError **error)
{
    Launcher *launcher = data;
    Pointwise job = *launcher->job;
    int block = catalog_is_cpu(&launcher->device->info) ? CPU_BLOCK : GPU_BLOCK;
    while (block > launcher->device->info.warp_size &&
           (job.threads % block != 0 || job.threads / block < launcher->device->info.units)) {
        block /= 2;
    }
    void *arguments[] = {&launcher->results, &launcher->inputs, &launcher->constants, &job.length,
                         &job.repeats};
    return device_enqueue(launcher->device, launcher->kernel, job.threads / block, block, arguments,
                          error);
}

/* `results` are the last, which are the likeliest to have been missed. */
static void find_worst(Norms *worst, const Pointwise *job, const guint8 *table,
                       const guint8 *results, size_t count)
{
    const Format *format = &job->precision.real;
#pragma omp parallel for
    for (size_t i = 0; i < count; i++) {
        g_auto(Norms) own;
        mpfr_t x, constant, result, truth;
        norms_init(&own);
        mpfr_inits2(encoding_precision(format) + 64, x, constant, result, truth, NULL);
        const size_t point = (count_of(job) - count + i) % POINTWISE_POINTS;
        encoding_load(format, x, table + point * format->size);
        encoding_load(format, constant, table + POINTWISE_POINTS * format->size);
        encoding_load(format, result, results + i * format->size);
        job->truth(truth, x, job, constant);
        norms_add(&own, result, truth);
        mpfr_div(own.difference, own.difference, own.size, MPFR_RNDN);
        mpfr_set_ui(own.size, 1, MPFR_RNDN);
#pragma omp critical
        norms_merge(worst, &own);
        mpfr_clears(x, constant, result, truth, NULL);
    }
}

static bool judge(const Launcher *launcher, const guint8 *table, json_t *record, GError **error)
{
    const Pointwise *job = launcher->job;
    const Format *format = &job->precision.real;
    const size_t count = MIN(count_of(job), POINTWISE_POINTS);
    const guint8 *last = (const guint8 *)launcher->results + (count_of(job) - count) * format->size;
    g_autofree guint8 *results =
        device_download(launcher->device, last, count * format->size, error);
    if (!results) {
        return false;
    }
    g_auto(Norms) worst;
    norms_init(&worst);
    find_worst(&worst, job, table, results, count);
    norms_record(&worst, format, record);
    const double least = format->bits - job->loss;
    return norms_bits(&worst) >= least ||
           FAIL(error, FAULT_CHECK, "it has %.1f correct bits, and must have %.0f",
                norms_bits(&worst), least);
}

bool pointwise_measure(Device *device, const Task *task, json_t *record, GError **error)
{
    const Pointwise *job = task->data;
    g_autofree guint8 *table = make_table(job);
    Launcher launcher = {device, job,
                         .kernel = device_kernel(device, task->program, job->kernel, error)};
    const double bytes = job->streams ? 2 * (double)(count_of(job) * job->precision.real.size) : 0;
    const Work work = {NULL, enqueue, &launcher, job->amount, job->unit, bytes};
    record_set_integer(record, "threads", job->threads);
    return launcher.kernel && upload(&launcher, table, error) &&
           workload_time(device, &work, job->precision.settings->effort, record, error) &&
           judge(&launcher, table, record, error);
}
