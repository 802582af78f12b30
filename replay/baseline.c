#include "replay/baseline.h"

#include <math.h>
#include <string.h>

#include "replay/fidelity.h"
#include "replay/score.h"

enum {
    REPEATS = 2,
    RECORDED_TIMEOUT_SECONDS = 3600, /* the launch as it was recorded is known to end */
    GUESS_TIMEOUT_SECONDS = 300,
    LEAST_TIMEOUT_SECONDS = 20, /* a device may compile a kernel when it is first launched... */
    SITES_A_SECOND = 10,        /* ...and no faster than this */
    SLOWDOWN_LIMIT = 500,
    ATOMIC_SLOWDOWN_LIMIT = 5000, /* sums on one cell are rounded one after another */
    TIMEOUT_LIMIT = 1000000,
};

/* The likeliest first. */
static const size_t usual_sub_groups[] = {16, 32, 8, 64, 4};

/* Runs it, and compares all its memory with the references. */
static bool run_and_compare(Harness *harness, bool *same, GError **error)
{
    bool ran = harness_run(harness, 0, NULL, error);
    *same = true;
    for (guint i = 0; ran && *same && i < harness->references->len; i++) {
        size_t size = 0;
        const void *reference = g_bytes_get_data(harness->references->pdata[i], &size);
        const char *memory = worker_read(harness->worker, i, error);
        ran = memory != NULL;
        *same = ran && (size == 0 || memcmp(memory, reference, size) == 0);
    }
    return ran;
}

static bool is_output(const Harness *harness, const View *view)
{
    if (view->size == 0) {
        return false;
    }
    const char *before = view_before(view, harness->launch->capture);
    const char *replayed = view_bytes(view, harness->references->pdata[view->allocation]);
    return view->stored || memcmp(before, replayed, view->size) != 0 ||
           memcmp(before, view_after(view, harness->launch->capture), view->size) != 0;
}

static void find_outputs(Harness *harness)
{
    const GArray *views = harness->launch->views;
    g_ptr_array_set_size(harness->outputs, 0);
    for (guint i = 0; i < views->len; i++) {
        if (is_output(harness, &g_array_index(views, View, i))) {
            g_ptr_array_add(harness->outputs, &g_array_index(views, View, i));
        }
    }
}

/* The capture's own code cannot be pinned to a size. */
static bool load_pinned(Harness *harness, size_t sub_group, GError **error)
{
    g_auto(Rewritten) rewritten = {0};
    harness->sub_group = sub_group;
    return sub_group > 0
               ? harness_build(harness, (RewriteOptions){.mode = mode_ieee()}, &rewritten, error)
               : worker_load(harness->worker, NULL, 0, error);
}

/* The size that comes closest to the recording; 0, for the device's own, if it takes none. */
static size_t guess_sub_group(Harness *harness)
{
    size_t best = 0;
    double least = HUGE_VAL;
    harness->timeout_seconds = GUESS_TIMEOUT_SECONDS;
    for (size_t i = 0; i < G_N_ELEMENTS(usual_sub_groups) && least > 0; i++) {
        g_autoptr(GPtrArray) scores = load_pinned(harness, usual_sub_groups[i], NULL)
                                          ? harness_judge(harness, 1, NULL, NULL)
                                          : NULL;
        const double error = scores ? harness_error(scores, &(Tolerance){0}) : HUGE_VAL;
        if (scores && (best == 0 || error < least)) {
            best = usual_sub_groups[i];
            least = error;
        }
    }
    return best;
}

static size_t choose_sub_group(Trial *trial, Harness *harness)
{
    const Capture *capture = harness->launch->capture;
    if (capture->kind == CODE_PTX || !harness->launch->usage.has_sub_groups) {
        return 0;
    }
    const size_t chosen = (size_t)harness->settings->sub_group;
    const size_t known = chosen > 0 ? chosen : capture->sub_group;
    record_set_flag(trial->fields, "sub_group_guessed", known == 0);
    return known > 0 ? known : guess_sub_group(harness);
}

static bool judge_outputs(Trial *trial, Harness *harness, GError **error)
{
    find_outputs(harness);
    trial->scores = g_ptr_array_new_with_free_func((GDestroyNotify)score_free);
    FOR_EACH (const View, view, harness->outputs) {
        const Capture *capture = harness->launch->capture;
        Score *score = score_new(view->type, view->stride, view->size, view_before(view, capture),
                                 view_after(view, capture), error);
        if (!score) {
            return false;
        }
        score_add(score, view_bytes(view, harness->references->pdata[view->allocation]));
        g_ptr_array_add(trial->scores, score);
    }
    return true;
}

static bool replay_untouched(Trial *trial, Harness *harness, GError **error)
{
    bool identical = false;
    bool repeatable = true;
    const size_t sub_group = choose_sub_group(trial, harness);
    harness->timeout_seconds = RECORDED_TIMEOUT_SECONDS;
    bool ran = load_pinned(harness, sub_group, error) &&
               run_and_compare(harness, &identical, error) &&
               (identical || harness_adopt(harness, error)) && judge_outputs(trial, harness, error);
    for (int i = 0; ran && repeatable && i < REPEATS; i++) {
        ran = run_and_compare(harness, &repeatable, error);
    }
    if (!ran || !trial_time(trial, harness, error)) {
        return false;
    }
    json_object_set_new(trial->fields, "identical", json_boolean(identical && repeatable));
    json_object_set_new(trial->fields, "repeatable", json_boolean(repeatable));
    harness->fidelity = fidelity_assess(trial, harness);
    return true;
}

void baseline_run(Trial *trial, Harness *harness)
{
    const RecordedLaunch *launch = harness->launch;
    for (guint i = 0; i < launch->capture->allocations->len; i++) {
        g_ptr_array_add(harness->references,
                        g_bytes_ref(capture_allocation(harness->launch->capture, i)->after));
    }
    find_outputs(harness);
    if (!replay_untouched(trial, harness, &trial->failure)) {
        g_clear_pointer(&trial->scores, g_ptr_array_unref);
    }
    const int slowdown = launch->usage.has_atomics ? ATOMIC_SLOWDOWN_LIMIT : SLOWDOWN_LIMIT;
    const double scaled = LEAST_TIMEOUT_SECONDS + slowdown * harness->seconds +
                          (double)json_array_size(launch->sites) / SITES_A_SECOND;
    const int chosen = harness->settings->timeout_seconds;
    harness->timeout_seconds = chosen > 0 ? chosen : (int)fmin(scaled, TIMEOUT_LIMIT);
    if (trial->scores) {
        fidelity_check_code(trial, harness);
        json_object_set_new(trial->fields, "reproduced",
                            json_boolean(harness->fidelity.is_faithful));
    }
    if (harness->fidelity.note) {
        record_set_text(trial->fields, "note", harness->fidelity.note);
    }
}
