#include "composite/functions.h"

#include <math.h>

#include "composite/composite.h"
#include "composite/pointwise.h"
#include "study/sizing.h"

enum {
    UNDO_LENGTH = 256,
    UNDO_LONGEST = 4096,
    SERIES_REACH = 8, /* e^8 and its largest term fit f16 */
    MIX_LENGTH = 16,
    MIX_LONGEST = 1024,
    LARGE_STREAM_BYTES = 256 << 20,
    SMALL_STREAM_BYTES = 1 << 20,
};

typedef struct {
    Plan *plan;
    const DeviceInfo *device;
    Pointwise job; /* what all of them start from */
    bool large;
    Program *program; /* made when it is first needed */
} Planner;

/* Takes `more`, which are further params. With a `sweep`, the task is one of its points. */
static json_t *add_task(Planner *planner, const Pointwise *job, const char *name,
                        const char *variant, json_t *more, const char *sweep)
{
    const Precision *precision = &job->precision;
    g_autoptr(json_t) params = settings_params(precision->settings);
    json_object_update_new(params, more);
    if (!settings_select(precision->settings->only, name) ||
        !settings_select(precision->settings->variants, variant)) {
        return NULL;
    }
    json_t *record = record_new(COMPOSITE_SUITE, name, precision->real.name, variant, params);
    record_set_text(record, "sweep", sweep);
    if (!planner->program) {
        planner->program = pointwise_program(precision, planner->device);
    }
    workload_add(planner->plan, record, planner->program, pointwise_measure, job, sizeof *job,
                 planner->device);
    return record;
}

/* Hardware formats repeat `most` times and costlier ones fewer, so each takes about 1 ms. */
static int repeats_of(const Planner *planner, int most)
{
    const Format *format = &planner->job.precision.real;
    const int cost = format_is_word(format) ? 1 : format_is_pair(format) ? 16 : format->bits;
    return MAX(most / cost / (planner->large ? 1 : 8), 1);
}

/* Each factor is in [1, 2) or [1/2, 1), whichever keeps their product within a binade of 1. */
static void undo_factor(mpfr_ptr value, int k G_GNUC_UNUSED, double *product)
{
    mpfr_div_2ui(value, value, *product > 1, MPFR_RNDN);
    *product *= mpfr_get_d(value, MPFR_RNDN);
}

static void undo_truth(mpfr_ptr truth, mpfr_srcptr x, const Pointwise *job G_GNUC_UNUSED,
                       mpfr_srcptr constant G_GNUC_UNUSED)
{
    mpfr_set(truth, x, MPFR_RNDN);
}

static void plan_undo(Planner *planner)
{
    Pointwise job = planner->job;
    job.kernel = "undo";
    job.low = 1;
    job.high = 2;
    job.unit = "operation";
    job.constant = undo_factor;
    job.truth = undo_truth;
    for (job.length = 1; job.length <= UNDO_LONGEST / (planner->large ? 1 : 4); job.length *= 4) {
        job.constants = job.length;
        job.amount = 2.0 * job.length * job.threads;
        job.loss = log2(job.length) + 6;
        add_task(planner, &job, "undo", "default", json_pack("{si}", "length", job.length),
                 job.length == UNDO_LENGTH ? NULL : "length");
    }
}

static void whole_number(mpfr_ptr value, int k, double *state G_GNUC_UNUSED)
{
    mpfr_set_si(value, k, MPFR_RNDN);
}

static void series_truth(mpfr_ptr truth, mpfr_srcptr x, const Pointwise *job G_GNUC_UNUSED,
                         mpfr_srcptr constant G_GNUC_UNUSED)
{
    mpfr_exp(truth, x, MPFR_RNDN);
}

/* The series stops where its terms are below the last bit of the smallest result. */
static void plan_series(Planner *planner)
{
    const double cancelled = 2 * SERIES_REACH / log(2);
    Pointwise job = planner->job;
    job.length = 1;
    for (double size = cancelled / 2; job.length < SERIES_REACH || size > -job.precision.real.bits;
         job.length++) {
        size += log2((double)SERIES_REACH / job.length);
    }
    job.constants = job.length;
    job.unit = "exponential";
    job.constant = whole_number;
    job.truth = series_truth;
    for (int i = 0; i < 4; i++) {
        const bool taylor = i % 2 == 0;
        job.kernel = taylor ? "taylor" : "library";
        job.low = i < 2 ? 0 : -SERIES_REACH;
        job.high = job.low + SERIES_REACH;
        job.repeats = repeats_of(planner, taylor ? 32 : 1024);
        job.amount = (double)job.threads * job.repeats;
        job.loss = 8 + (taylor && i >= 2 ? cancelled : 0);
        g_autofree char *range = g_strdup_printf("%g:%g", job.low, job.high);
        add_task(planner, &job, "series", job.kernel, json_pack("{ss}", "range", range), NULL);
    }
}

/* Zero, and then the coefficients of (x - 1)^6, which every format holds. */
static void horner_coefficient(mpfr_ptr value, int k, double *binomial)
{
    *binomial *= k < 2 ? 1 : -(POINTWISE_DEGREE - k + 2.0) / (k - 1);
    mpfr_set_d(value, k == 0 ? 0 : round(*binomial), MPFR_RNDN);
}

static void horner_truth(mpfr_ptr truth, mpfr_srcptr x, const Pointwise *job G_GNUC_UNUSED,
                         mpfr_srcptr constant G_GNUC_UNUSED)
{
    mpfr_sub_ui(truth, x, 1, MPFR_RNDN);
    mpfr_pow_ui(truth, truth, POINTWISE_DEGREE, MPFR_RNDN);
}

static void plan_horner(Planner *planner)
{
    Pointwise job = planner->job;
    job.kernel = "horner";
    job.low = 1.25;
    job.high = 1.5;
    job.constants = POINTWISE_DEGREE + 2;
    job.repeats = repeats_of(planner, 4096);
    job.unit = "evaluation";
    job.loss = POINTWISE_DEGREE * log2((job.low + 1) / (job.low - 1)) + 6;
    job.constant = horner_coefficient;
    job.truth = horner_truth;
    job.amount = (double)job.threads * job.repeats;
    json_t *record = add_task(planner, &job, "horner", "default", json_object(), NULL);
    if (record) {
        json_object_set_new(record, "mix", json_pack("{si}", "fma", POINTWISE_DEGREE + 1));
    }
    for (job.threads = planner->device->warp_size; job.threads < planner->job.threads;
         job.threads *= 8) {
        job.amount = (double)job.threads * job.repeats;
        add_task(planner, &job, "horner", "default", json_pack("{si}", "threads", job.threads),
                 "threads");
    }
}

/* In [1/4, 1/2), so that x goes to a / (1 - a). */
static void mix_constant(mpfr_ptr value, int k G_GNUC_UNUSED, double *state G_GNUC_UNUSED)
{
    mpfr_div_2ui(value, value, 2, MPFR_RNDN);
}

static void mix_truth(mpfr_ptr truth, mpfr_srcptr x, const Pointwise *job, mpfr_srcptr a)
{
    mpfr_set(truth, x, MPFR_RNDN);
    for (int step = 0; step < job->length; step++) {
        mpfr_fma(truth, truth, a, a, MPFR_RNDN);
    }
}

/* The size of the input array. The output is as large again. */
static size_t stream_bytes(const Planner *planner, int longest)
{
    const Precision *precision = &planner->job.precision;
    const double operations_a_byte = longest / (double)precision->real.size;
    size_t bytes = planner->large ? LARGE_STREAM_BYTES : SMALL_STREAM_BYTES;
    while (bytes > SMALL_STREAM_BYTES &&
           !(sizing_has_room(planner->device, 2 * (double)bytes) &&
             sizing_is_brief(planner->device, precision, (double)bytes * operations_a_byte))) {
        bytes /= 2;
    }
    return bytes;
}

/* A software format is compute-bound after a few FMAs, so its sweep stops sooner. */
static void plan_mix(Planner *planner)
{
    const Format *format = &planner->job.precision.real;
    const int longest = format_is_word(format) ? MIX_LONGEST : 4 * MIX_LENGTH;
    const size_t bytes = stream_bytes(planner, longest);
    Pointwise job = planner->job;
    job.kernel = "mix";
    job.streams = true;
    job.low = 1;
    job.high = 2;
    job.constants = 1;
    job.unit = "fma";
    job.loss = 6;
    job.constant = mix_constant;
    job.truth = mix_truth;
    for (job.length = 1; job.length <= longest; job.length *= planner->large ? 2 : 4) {
        const size_t shorter = planner->large ? 1 : (size_t)MAX(job.length / 4, 1);
        job.repeats =
            (int)MAX(bytes / shorter / format->size / POINTWISE_POINTS, 1) * POINTWISE_POINTS;
        job.amount = (double)job.repeats * job.length;
        add_task(planner, &job, "mix", "default",
                 json_pack("{sisi}", "intensity", job.length, "size", job.repeats),
                 job.length == MIX_LENGTH ? NULL : "intensity");
    }
}

void functions_plan(Plan *plan, const Precision *precision, const DeviceInfo *device)
{
    const int threads = MAX(device->units * device->threads_per_unit, POINTWISE_POINTS);
    Planner planner = {plan,
                       device,
                       {*precision, .threads = threads},
                       workload_is_large(precision->settings, device),
                       NULL};
    plan_undo(&planner);
    plan_series(&planner);
    plan_horner(&planner);
    plan_mix(&planner);
}
