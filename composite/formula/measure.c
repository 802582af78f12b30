#include "composite/formula/measure.h"

#include <math.h>
#include <string.h>

#include "composite/formula/generate.h"
#include "composite/formula/judge.h"
#include "composite/formula/sample.h"
#include "device/catalog.h"
#include "study/timing.h"

enum {
    GPU_BLOCK = 128,

    LINK_COST = 4,
};

/* One pass over the points may take this long, and still be worth repeating on the whole device. */
#define TIMEABLE_SECONDS 0.1

typedef struct {
    Device *device;
    void *kernel;
    int lanes;
    int block;
    int grid;
    void *results;
    void *endless;
    void *inputs;
    int points;
    int trip_limit;
} Runner;

static guint8 *encode_inputs(const Query *query, const Format *format, Prover *prover)
{
    const guint points = query_count_points(query);
    guint8 *table = g_malloc0_n((size_t)points * query->formula->inputs->len + 1, format->size);
    MPFR_DECL_INIT(number, 64);
    for (guint i = 0; i < query->formula->inputs->len; i++) {
        guint8 *column = table + (size_t)i * points * format->size;
        const Node *value = query->variables[i].value;
        if (value) {
            prover_round(prover, value, format, column);
        }
        for (guint k = 0; k < points; k++) {
            if (value) {
                memmove(column + k * format->size, column, format->size);
            } else {
                mpfr_set_d(number, query_point(query, k)[i], MPFR_RNDN);
                encoding_store(format, column + k * format->size, number);
            }
        }
    }
    return table;
}

static bool launch(void *data, int repeats, double *seconds, GError **error)
{
    Runner *runner = data;
    int zero = 0;
    void *arguments[] = {&runner->results,   &runner->endless, &runner->inputs,
                         &runner->points,    &repeats,         &zero,
                         &runner->trip_limit};
    return device_launch(runner->device, runner->kernel, runner->grid, runner->block, arguments,
                         seconds, error);
}

/* `pass` is the time of one pass over the points. One that is long is timed briefly. */
static bool time_formula(Runner *runner, const FormulaJob *job, double pass, json_t *record,
                         GError **error)
{
    const Effort *effort = job->settings->effort;
    const Timed timed = {launch, runner};
    g_autoptr(GError) obstacle = NULL;
    int repeats = 1;
    Summary summary = {pass, (double)NAN};
    if (pass < effort->sample_seconds &&
        !timing_calibrate(timed, 2 * effort->trial_seconds, &repeats, &summary.median, &obstacle)) {
        /* The compiler may have found that the result needs no input. */
        return fault_of(obstacle) == FAULT_CHECK || FAIL(error, FAULT_RUN, "%s", obstacle->message);
    }
    if (repeats > 1 || summary.median < effort->sample_seconds
            ? !timing_sample(timed, repeats, effort, &summary, error)
            : !timing_fixed(timed, &effort_quick, &summary, error)) {
        return false;
    }
    const Formula *formula = job->query->formula;
    const double evaluations = (double)runner->grid * runner->block * runner->lanes * repeats;
    record_set_number(record, "gops", 1e-9 * evaluations / summary.median);
    record_set_number(record, "spread", summary.spread);
    record_set_flag(record, "rate_at_least",
                    job->format.encoding == ENCODING_IEEE &&
                        node_cost(formula->body) < LINK_COST * (int)formula->inputs->len);
    return true;
}

/* Whole waves of blocks, so that no unit idles at the end. */
static bool find_full_grid(const Runner *runner, int *grid, GError **error)
{
    const Device *device = runner->device;
    int resident = 1;
    if (!catalog_is_cpu(&device->info) &&
        !device->backend->residency(runner->kernel, runner->block, &resident, error)) {
        return false;
    }
    const int wave = device->info.units * MAX(resident, 1);
    *grid = (runner->grid + wave - 1) / wave * wave;
    return true;
}

/* The first launch is cold. What is judged is what the last timed launch left. */
static bool run(Runner *runner, const FormulaJob *job, const guint8 *inputs, json_t *record,
                GError **error)
{
    Device *device = runner->device;
    const size_t size = job->format.size;
    const size_t count = job->query->formula->inputs->len;
    int full_grid = 0;
    double seconds = 0;
    if (!find_full_grid(runner, &full_grid, error)) {
        return false;
    }
    const size_t slots = (size_t)full_grid * (size_t)runner->block * (size_t)runner->lanes;
    if (!device_place(device, &runner->results, NULL, slots * size, error) ||
        !device_place(device, &runner->endless, NULL, slots * sizeof(int), error) ||
        !device_place(device, &runner->inputs, inputs, ((size_t)runner->points * count + 1) * size,
                      error) ||
        !launch(runner, 1, &seconds, error) ||
        (seconds < TIMEABLE_SECONDS && !node_holds(job->query->formula->body, NODE_WHILE) &&
         !launch(runner, 1, &seconds, error))) {
        return false;
    }
    if (seconds > TIMEABLE_SECONDS && node_holds(job->query->formula->body, NODE_WHILE)) {
        record_set_text(record, "note", "not timed: its loops take too long");
        return true;
    }
    runner->grid = full_grid;
    return count == 0 || time_formula(runner, job, seconds, record, error);
}

bool formula_measure(Device *device, const Task *task, json_t *record, GError **error)
{
    const FormulaJob *job = task->data;
    g_auto(Prover) prover;
    sample_init_prover(&prover, job->query);
    g_autofree guint8 *inputs = encode_inputs(job->query, &job->format, &prover);
    const int points = (int)query_count_points(job->query);
    const int block = catalog_is_cpu(&device->info) ? 1 : GPU_BLOCK;
    const int lanes = generate_lanes(&job->format, &device->info);
    Runner runner = {device,
                     device_kernel(device, task->program, job->kernel, error),
                     lanes,
                     block,
                     (points - 1) / (block * lanes) + 1,
                     .points = points,
                     .trip_limit = (int)prover.trip_limit};
    if (!runner.kernel || !run(&runner, job, inputs, record, error)) {
        return false;
    }
    g_autofree guint8 *results =
        device_download(device, runner.results, (size_t)points * job->format.size, error);
    g_autofree int *endless =
        results ? device_download(device, runner.endless, (size_t)points * sizeof(int), error)
                : NULL;
    if (endless) {
        const Evaluation evaluation = {job->query, &job->format, inputs, results, endless};
        evaluation_judge(&evaluation, job->settings->tolerance.relative, record);
    }
    return endless != NULL;
}
