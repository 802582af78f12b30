#include "composite/variance.h"

#include <math.h>
#include <string.h>

#include "composite/composite.h"
#include "composite/values.h"

enum {
    LARGE_SIZE = 1 << 22,
    SMALL_SIZE = 1 << 14,
    IN_ORDER_LIMIT = 1 << 17, /* a series up to this long is run through as a plain program would */

    /* The made-up numbers' mean is 2^9 deviations, and the one-pass formula squares that. */
    CANCELLED_BITS = 2 * 9 + 4,
};

const char *const variance_variants[] = {"one-pass", "two-pass", "welford", NULL};

static bool is_in_order(const ReductionJob *job)
{
    return job->series && job->count <= IN_ORDER_LIMIT;
}

static bool enqueue(void *data, GError **error)
{
    Reduction *reduction = data;
    const char *variant = reduction->job->variant;
    const int block = reduction->block;
    if (strcmp(variant, "two-pass") == 0) {
        return reduction_enqueue(reduction, "mean", block, error) &&
               reduction_enqueue(reduction, "deviations", block, error);
    }
    return reduction_enqueue(reduction, *variant == 'w' ? "welford" : "one_pass", block, error);
}

static bool judge(const Reduction *reduction, const Values *values, json_t *record, GError **error)
{
    const ReductionJob *job = reduction->job;
    const Format *accum = &job->precision.accum;
    mpfr_t value;
    mpq_t of_rounded;
    mpfr_init2(value, encoding_precision(accum));
    mpq_init(of_rounded);
    values_variance(of_rounded, values->sum, values->squares, job->count);
    bool right = reduction_read(reduction, value, error);
    if (right && job->series) {
        reduction_judge(record, accum, value, job->truth, values->finite ? of_rounded : NULL);
    } else if (right) {
        const double bits = reduction_judge(record, accum, value, of_rounded, NULL);
        const double least = accum->bits - CANCELLED_BITS - log2((double)job->count);
        right = bits >= least || FAIL(error, FAULT_CHECK,
                                      "it has %.1f correct bits, and must have %.0f", bits, least);
    }
    mpfr_clear(value);
    mpq_clear(of_rounded);
    return right;
}

static bool measure(Device *device, const Task *task, json_t *record, GError **error)
{
    const ReductionJob *job = task->data;
    const Values *values = values_of(job, error);
    Reduction reduction;
    if (!values || !reduction_init(&reduction, device, task, values->bytes, error)) {
        return false;
    }
    if (is_in_order(job)) {
        reduction.grid = reduction.block = 1;
    }
    const double count = (double)job->count;
    const double passes = strcmp(job->variant, "two-pass") == 0 ? 2 : 1;
    const Work work = {reduction_reset, enqueue, &reduction,
                       count,           "term",  passes * count * (double)job->precision.real.size};
    return workload_time(device, &work, job->precision.settings->effort, record, error) &&
           judge(&reduction, values, record, error);
}

static void plan_precision(Plan *plan, ReductionJob job, const DeviceInfo *device)
{
    static const char *const kernels[] = {"one_pass", "one_pass_end", "mean",
                                          "mean_end", "deviations",   "deviations_end",
                                          "welford",  "welford_end",  NULL};
    g_autoptr(json_t) more = json_object();
    Program *program = NULL;
    for (const char *const *variant = variance_variants; *variant; variant++) {
        if (!settings_select(job.precision.settings->variants, *variant)) {
            continue;
        }
        job.variant = *variant;
        program = program ? program
                          : reduction_program(&job.precision, device, "", "composite/variance.cu",
                                              kernels);
        json_t *record = reduction_record(job.series ? "variance" : COMPOSITE_SUITE, "variance",
                                          &job, more, device);
        record_set_text(record, "order", is_in_order(&job) ? "in-order" : "tree");
        workload_add(plan, record, program, measure, &job, sizeof job, device);
    }
}

void variance_plan(Plan *plan, const Settings *settings, const Series *series, mpq_srcptr truth,
                   const DeviceInfo *device)
{
    g_autoptr(GArray) precisions = reduction_precisions(settings);
    const size_t size = workload_is_large(settings, device) ? LARGE_SIZE : SMALL_SIZE;
    for (guint i = 0; i < precisions->len; i++) {
        ReductionJob job = {g_array_index(precisions, Precision, i), .series = series,
                            .truth = truth};
        job.count =
            series ? numbers_count(series->numbers) : composite_size(&job.precision, size, device);
        plan_precision(plan, job, device);
    }
}
