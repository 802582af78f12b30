#include "apps/tune/trial.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "core/text.h"
#include "device/catalog.h"
#include "study/timing.h"
#include "study/workload.h"

enum {
    PARALLEL_FROM = 4096
};

/* How far inside the tolerance the two references must agree. */
#define AGREEMENT_BITS 20

/* An argument on the device. */
typedef struct {
    const guint8 *bytes; /* on the host */
    size_t size;         /* with the guard */
    void *memory;
    void *pristine; /* a copy of an array that the kernel may write */
} Placed;

typedef struct {
    Device *device;
    const Tuning *tuning;
    Launch launch;
    Placed *placed;
} Trial;

static void trial_clear(Trial *trial)
{
    g_free(trial->launch.arguments);
    g_free(trial->placed);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Trial, trial_clear)

static const Argument *argument_at(const Tuning *tuning, guint index)
{
    return &g_array_index(tuning->arguments, Argument, index);
}

static bool set_up(Trial *trial, const Program *program, const Assignment *assignment,
                   GError **error)
{
    const Tuning *tuning = trial->tuning;
    Device *device = trial->device;
    trial->placed = g_new0(Placed, tuning->arguments->len);
    trial->launch = (Launch){device_kernel(device, program, KERNEL_ENTRY, error), tuning->grid,
                             tuning->block, g_new(void *, tuning->arguments->len), 0};
    bool ready = trial->launch.kernel != NULL;
    for (guint i = 0; ready && i < tuning->arguments->len; i++) {
        const Argument *argument = argument_at(tuning, i);
        const Storage storage = storage_of(argument, assignment);
        const bool array = argument->parameter->is_array;
        Placed *placed = &trial->placed[i];
        placed->bytes = argument_bytes(argument, &storage);
        placed->size = (argument->count + ARGUMENT_GUARD) * storage.format.size;
        trial->launch.arguments[i] = array ? (void *)&placed->memory : (void *)placed->bytes;
        ready = !array || device_place(device, &placed->memory, placed->bytes, placed->size, error);
    }
    return ready;
}

static bool launch_once(const Trial *trial, double *seconds, GError **error)
{
    return device_start_clock(trial->device, error) &&
           trial->device->backend->enqueue(&trial->launch, error) &&
           device_stop_clock(trial->device, seconds, error);
}

static bool copy_writable(const Trial *trial, bool restoring, GError **error)
{
    bool copied = true;
    for (guint i = 0; copied && i < trial->tuning->arguments->len; i++) {
        Placed *placed = &trial->placed[i];
        if (placed->memory && !argument_at(trial->tuning, i)->parameter->is_const) {
            copied = restoring ? trial->device->backend->copy(placed->memory, placed->pristine,
                                                              placed->size, error)
                               : device_place(trial->device, &placed->pristine, NULL, placed->size,
                                              error) &&
                                     trial->device->backend->copy(placed->pristine, placed->memory,
                                                                  placed->size, error);
        }
    }
    return copied;
}

static bool launch_afresh(void *data, int trips G_GNUC_UNUSED, double *seconds, GError **error)
{
    return copy_writable(data, true, error) && launch_once(data, seconds, error);
}

static bool time_launches(Trial *trial, json_t *record, GError **error)
{
    const Effort *effort = trial->tuning->settings->effort;
    Summary summary;
    if (!copy_writable(trial, false, error) ||
        !timing_fixed((Timed){launch_afresh, trial}, effort, &summary, error)) {
        return false;
    }
    record_set_number(record, "seconds", summary.median);
    record_set_number(record, "spread", summary.spread);
    if (!catalog_is_cpu(&trial->device->info) && timing_is_launch_bound(summary.median, 1)) {
        record_set_flag(record, "launch_bound", true);
        record_set_text(record, "note",
                        "much of this time is the launch: tune on a larger problem");
    }
    return true;
}

static const guint8 *truth_of(const Tuning *tuning, guint index)
{
    return ((const Mapped *)tuning->truths->pdata[index])->bytes;
}

static void compare(Norms *norms, const Tuning *tuning, guint index, const Assignment *assignment,
                    const guint8 *results)
{
    const Argument *argument = argument_at(tuning, index);
    const Storage storage = storage_of(argument, assignment);
    const Storage wide = storage_of(argument, &tuning->reference);
#pragma omp parallel if (argument->count >= PARALLEL_FROM)
    {
        g_auto(Norms) own;
        mpfr_t result, truth;
        norms_init(&own);
        mpfr_init2(result, encoding_precision(&storage.format));
        mpfr_init2(truth, MAX(wide.format.bits, 64));
#pragma omp for nowait
        for (size_t i = 0; i < argument->count; i++) {
            storage_load(&storage, result, results, i);
            storage_load(&wide, truth, truth_of(tuning, index), i);
            /* Such as the -inf of a mask, which every format has. */
            if (!mpfr_inf_p(truth) || !mpfr_equal_p(result, truth)) {
                own.overflow |= mpfr_inf_p(truth);
                norms_add(&own, result, truth);
            }
        }
#pragma omp critical
        norms_merge(norms, &own);
        mpfr_clears(result, truth, NULL);
    }
}

/* Records the error of the worst array, and gives its bits. */
static bool judge(const Trial *trial, const Assignment *assignment, double *bits, json_t *record,
                  GError **error)
{
    const Tuning *tuning = trial->tuning;
    g_autoptr(json_t) worst = NULL;
    for (guint i = 0; i < tuning->arguments->len; i++) {
        const Argument *argument = argument_at(tuning, i);
        if (!argument->checked) {
            continue;
        }
        g_autofree guint8 *results =
            device_download(trial->device, trial->placed[i].memory, trial->placed[i].size, error);
        if (!results) {
            return false;
        }
        g_auto(Norms) norms;
        norms_init(&norms);
        compare(&norms, tuning, i, assignment, results);
        const double own = norms.overflow ? -1 : norms_bits(&norms);
        if (!worst || own < *bits) {
            const Storage storage = storage_of(argument, assignment);
            json_decref(worst);
            worst = json_object();
            norms_record(&norms, storage.format.bits ? &storage.format : &assignment->formats[0],
                         worst);
            record_set_text(worst, "worst_array", argument->parameter->name);
            *bits = own;
        }
    }
    json_object_update(record, worst);
    return true;
}

bool trial_candidate(Device *device, const Task *task, json_t *record, GError **error)
{
    const TrialJob *job = task->data;
    const Extent block = job->tuning->block;
    const double tolerance = job->tuning->settings->tolerance.relative;
    g_auto(Trial) trial = {.device = device, .tuning = job->tuning};
    int resident = 1;
    double bits = 0;
    if (!set_up(&trial, task->program, &job->assignment, error) ||
        (!catalog_is_cpu(&device->info) &&
         !device->backend->residency(trial.launch.kernel, block.x * block.y * block.z, &resident,
                                     error))) {
        return false;
    }
    if (resident == 0) {
        record_set_status(record, "unsupported",
                          "it needs too many registers for a block of that size");
        return true;
    }
    if (!time_launches(&trial, record, error) ||
        !judge(&trial, &job->assignment, &bits, record, error)) {
        return false;
    }
    if (tolerance > 0) {
        record_set_number(record, "tolerance", tolerance);
        json_object_set_new(record, "tolerance_met", json_boolean(bits >= -log2(tolerance)));
    }
    return true;
}

/* The first element that is NaN, or the count. */
static size_t find_nan(const Storage *storage, const guint8 *results, size_t count)
{
    size_t first = count;
#pragma omp parallel for reduction(min : first) if (count >= PARALLEL_FROM)
    for (size_t i = 0; i < count; i++) {
        MPFR_DECL_INIT(own, 64);
        storage_load(storage, own, results, i);
        first = mpfr_nan_p(own) ? MIN(first, i) : first;
    }
    return first;
}

/* Keeps one array of the reference, unless it shows that the launch is wrong. */
static bool keep_truth(const Trial *trial, guint index, bool *changed, GError **error)
{
    const Argument *argument = argument_at(trial->tuning, index);
    const Storage storage = storage_of(argument, &trial->tuning->reference);
    const Placed *placed = &trial->placed[index];
    const size_t size = argument->count * storage.format.size;
    g_autofree guint8 *results =
        device_download(trial->device, placed->memory, placed->size, error);
    if (!results) {
        return false;
    }
    if (memcmp(results + size, placed->bytes + size, placed->size - size) != 0) {
        return FAIL(error, FAULT_INPUT, "the kernel writes past the %s elements of %s",
                    text_count((double)argument->count).text, argument->parameter->name);
    }
    if (!argument->checked) {
        return true;
    }
    const size_t bad = find_nan(&storage, results, argument->count);
    *changed = *changed || memcmp(results, placed->bytes, size) != 0;
    memcpy((guint8 *)truth_of(trial->tuning, index), results, size);
    return bad == argument->count || FAIL(error, FAULT_INPUT,
                                          "%s[%zu] is NaN: the kernel reads past an array's end, "
                                          "or leaves a function's domain",
                                          argument->parameter->name, bad);
}

static bool run_wider(Device *device, const Task *task, GError **error)
{
    const Tuning *tuning = ((const TrialJob *)task->data)->tuning;
    g_auto(Trial) trial = {.device = device, .tuning = tuning};
    double seconds = 0;
    bool changed = false;
    bool kept = set_up(&trial, task->program, &tuning->reference, error) &&
                launch_once(&trial, &seconds, error);
    for (guint i = 0; kept && i < tuning->arguments->len; i++) {
        const Parameter *parameter = argument_at(tuning, i)->parameter;
        kept =
            !parameter->is_array || parameter->is_const || keep_truth(&trial, i, &changed, error);
    }
    return kept && device_release_all(device, error) &&
           (changed || FAIL(error, FAULT_INPUT, "the kernel changes nothing that is checked"));
}

bool trial_reference(Device *device, const Task *task, json_t *record, GError **error)
{
    const TrialJob *job = task->data;
    const double tolerance = job->tuning->settings->tolerance.relative;
    g_auto(Trial) trial = {.device = device, .tuning = job->tuning};
    double seconds = 0;
    double bits = 0;
    const gint64 start = g_get_monotonic_time();
    if (!run_wider(device, task, error) || !set_up(&trial, task->helper, &job->assignment, error) ||
        !launch_once(&trial, &seconds, error) ||
        !judge(&trial, &job->assignment, &bits, record, error)) {
        return false;
    }
    record_set_number(record, "wall_seconds", 1e-6 * (double)(g_get_monotonic_time() - start));
    const double needed = tolerance > 0 ? -log2(tolerance) : DBL_MANT_DIG;
    record_set_flag(record, "settled", bits >= needed + AGREEMENT_BITS);
    return true;
}
