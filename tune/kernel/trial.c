#include "tune/kernel/trial.h"

#include <string.h>

#include "core/text.h"
#include "device/catalog.h"
#include "formats/encoding.h"
#include "study/timing.h"
#include "tune/kernel/judge.h"
#include "tune/kernel/memory.h"

enum {
    PARALLEL_FROM = 4096,
    JUDGED_LAUNCHES = 8, /* of a kernel whose results vary, as those of atomics do */
};

typedef struct {
    Device *device;
    const Tuning *tuning;
    Launch launch;
    Memory memory;
} Trial;

static void trial_clear(Trial *trial)
{
    memory_clear(&trial->memory);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Trial, trial_clear)

static bool set_up(Trial *trial, const Program *program, const Assignment *assignment,
                   GError **error)
{
    const Tuning *tuning = trial->tuning;
    trial->memory = (Memory){trial->device, &tuning->kernel.signature, tuning->arguments,
                             .assignment = assignment};
    if (!memory_place(&trial->memory, program, error)) {
        return false;
    }
    trial->launch = (Launch){device_kernel(trial->device, program, KERNEL_ENTRY, error),
                             tuning->grid, tuning->block, trial->memory.slots, 0};
    return trial->launch.kernel != NULL;
}

static bool launch_once(const Trial *trial, double *seconds, GError **error)
{
    return device_start_clock(trial->device, error) &&
           trial->device->backend->enqueue(&trial->launch, error) &&
           device_stop_clock(trial->device, seconds, error);
}

static bool launch_afresh(void *data, int trips G_GNUC_UNUSED, double *seconds, GError **error)
{
    return memory_restore(&((const Trial *)data)->memory, error) &&
           launch_once(data, seconds, error);
}

static bool time_launches(Trial *trial, json_t *record, GError **error)
{
    const Effort *effort = trial->tuning->settings->effort;
    Summary summary;
    if (!memory_save(&trial->memory, error) ||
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

/* For each argument its bytes on the device, or NULL if it is not checked. */
static GPtrArray *download_checked(const Trial *trial, GError **error)
{
    g_autoptr(GPtrArray) arrays = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < trial->tuning->arguments->len; i++) {
        const bool checked = tuning_argument(trial->tuning, i)->checked;
        g_ptr_array_add(arrays, checked ? memory_fetch(&trial->memory, i, error) : NULL);
        if (checked && !arrays->pdata[i]) {
            return NULL;
        }
    }
    return g_steal_pointer(&arrays);
}

static ArrayResult result_of(const Trial *trial, const Assignment *assignment,
                             const GPtrArray *arrays, guint index)
{
    const Argument *argument = tuning_argument(trial->tuning, index);
    const Format *format = argument_format(argument, assignment);
    return (ArrayResult){*format, argument_bytes(argument, format), arrays->pdata[index]};
}

/* Keeps each array's worst launch so far, and returns whether any differs from the last one. */
static bool compare_launch(const Trial *trial, const Assignment *assignment,
                           const GPtrArray *arrays, const GPtrArray *last, Deviation *worst)
{
    bool varies = false;
    for (guint i = 0; i < arrays->len; i++) {
        const ArrayResult result = result_of(trial, assignment, arrays, i);
        const size_t size = argument_size(tuning_argument(trial->tuning, i), &result.format);
        if (result.after && (!last || memcmp(result.after, last->pdata[i], size) != 0)) {
            const Deviation own = array_truth_compare(trial->tuning->truths->pdata[i], &result,
                                                      trial->tuning->settings->tolerance);
            worst[i] = !last || deviation_is_worse(&own, &worst[i]) ? own : worst[i];
            varies = true;
        }
    }
    return varies;
}

/* The last timed launch, and more for as long as they give other results. */
static bool judge_launches(Trial *trial, const Assignment *assignment, json_t *record,
                           GError **error)
{
    g_autofree Deviation *worst = g_new0(Deviation, trial->tuning->arguments->len);
    g_autoptr(GPtrArray) last = NULL;
    bool varies = true;
    for (int launch = 0; varies && launch < JUDGED_LAUNCHES; launch++) {
        double seconds = 0;
        GPtrArray *arrays = launch == 0 || launch_afresh(trial, 1, &seconds, error)
                                ? download_checked(trial, error)
                                : NULL;
        if (!arrays) {
            return false;
        }
        varies = compare_launch(trial, assignment, arrays, last, worst);
        g_clear_pointer(&last, g_ptr_array_unref);
        last = arrays;
    }
    tune_judge_candidate(trial->tuning, assignment, worst, record);
    return true;
}

bool trial_candidate(Device *device, const Task *task, json_t *record, GError **error)
{
    const TrialJob *job = task->data;
    const Extent block = job->tuning->block;
    g_auto(Trial) trial = {.device = device, .tuning = job->tuning};
    int resident = 1;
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
    return time_launches(&trial, record, error) &&
           judge_launches(&trial, &job->assignment, record, error);
}

/* The first element that is NaN, or the count. */
static size_t find_nan(const Format *format, const guint8 *results, size_t count)
{
    size_t first = count;
#pragma omp parallel for reduction(min : first) if (count >= PARALLEL_FROM)
    for (size_t i = 0; i < count; i++) {
        MPFR_DECL_INIT(own, 64);
        encoding_load(format, own, results + i * format->size);
        first = mpfr_nan_p(own) ? MIN(first, i) : first;
    }
    return first;
}

/* Keeps one array of the reference, unless it shows that the launch is wrong. */
static bool keep_truth(const Trial *trial, guint index, bool *changed, GError **error)
{
    const Argument *argument = tuning_argument(trial->tuning, index);
    const Format *format = argument_format(argument, &trial->tuning->reference);
    const guint8 *before = argument_bytes(argument, format);
    const size_t size = argument->count * format->size;
    g_autofree guint8 *results = memory_fetch(&trial->memory, index, error);
    if (!results) {
        return false;
    }
    if (memcmp(results + size, before + size, argument->guard * format->size) != 0) {
        return FAIL(error, FAULT_INPUT, "the kernel writes past the %s elements of %s",
                    text_count((double)argument->count).text, argument->parameter->name);
    }
    if (!argument->checked) {
        return true;
    }
    const size_t bad = find_nan(format, results, argument->count);
    *changed = *changed || memcmp(results, before, size) != 0;
    memcpy(((ArrayTruth *)trial->tuning->truths->pdata[index])->values, results, size);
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
        const Parameter *parameter = tuning_argument(tuning, i)->parameter;
        kept = parameter->is_const || keep_truth(&trial, i, &changed, error);
    }
    return kept && device_release_all(device, error) &&
           (changed || FAIL(error, FAULT_INPUT, "the kernel changes nothing that is checked"));
}

static bool judge_noisy_run(const Trial *trial, const Assignment *noisy, json_t *record,
                            GError **error)
{
    const Tuning *tuning = trial->tuning;
    g_autoptr(GPtrArray) arrays = download_checked(trial, error);
    if (!arrays) {
        return false;
    }
    g_autofree Deviation *deviations = g_new0(Deviation, arrays->len);
    for (guint i = 0; i < arrays->len; i++) {
        const ArrayTruth *truth = tuning->truths->pdata[i];
        if (truth) {
            const ArrayResult result = result_of(trial, noisy, arrays, i);
            deviations[i] =
                array_truth_check(truth, argument_bytes(tuning_argument(tuning, i), &truth->format),
                                  &result, tune_agreement(tuning));
        }
    }
    tune_judge_reference(tuning, noisy, deviations, record);
    return true;
}

bool trial_reference(Device *device, const Task *task, json_t *record, GError **error)
{
    const TrialJob *job = task->data;
    g_auto(Trial) trial = {.device = device, .tuning = job->tuning};
    double seconds = 0;
    const gint64 start = g_get_monotonic_time();
    if (!run_wider(device, task, error) || !set_up(&trial, task->helper, &job->assignment, error) ||
        !launch_once(&trial, &seconds, error) ||
        !judge_noisy_run(&trial, &job->assignment, record, error)) {
        return false;
    }
    record_set_number(record, "wall_seconds", 1e-6 * (double)(g_get_monotonic_time() - start));
    return true;
}
