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

static const Allocation *allocation_at(const Testbed *testbed, guint index)
{
    return &g_array_index(testbed->subject->capture->allocations, Allocation, index);
}

/* Runs it, and compares all its memory with the references. */
static bool run_and_compare(Testbed *testbed, bool *same, GError **error)
{
    bool ran = testbed_run(testbed, 0, NULL, error);
    *same = true;
    for (guint i = 0; ran && *same && i < testbed->references->len; i++) {
        size_t size = 0;
        const void *reference = g_bytes_get_data(testbed->references->pdata[i], &size);
        const char *memory = worker_read(testbed->worker, i, error);
        ran = memory != NULL;
        *same = ran && (size == 0 || memcmp(memory, reference, size) == 0);
    }
    return ran;
}

static bool is_output(const Testbed *testbed, const View *view)
{
    if (view->size == 0) {
        return false;
    }
    const Allocation *allocation = allocation_at(testbed, view->allocation);
    const char *before = view_bytes(view, allocation->before);
    const char *replayed = view_bytes(view, testbed->references->pdata[view->allocation]);
    return view->stored || memcmp(before, replayed, view->size) != 0 ||
           memcmp(before, view_bytes(view, allocation->after), view->size) != 0;
}

static void find_outputs(Testbed *testbed)
{
    const GArray *views = testbed->subject->views;
    g_ptr_array_set_size(testbed->outputs, 0);
    for (guint i = 0; i < views->len; i++) {
        if (is_output(testbed, &g_array_index(views, View, i))) {
            g_ptr_array_add(testbed->outputs, &g_array_index(views, View, i));
        }
    }
}

/* The capture's own code cannot be pinned to a size. */
static bool load_pinned(Testbed *testbed, size_t sub_group, GError **error)
{
    g_auto(Rewritten) rewritten = {0};
    testbed->sub_group = sub_group;
    return sub_group > 0
               ? testbed_build(testbed, (Treatment){.mode = subject_ieee()}, &rewritten, error)
               : worker_load(testbed->worker, NULL, 0, error);
}

/* The size that comes closest to the recording; 0, for the device's own, if it takes none. */
static size_t guess_sub_group(Testbed *testbed)
{
    size_t best = 0;
    double least = HUGE_VAL;
    testbed->timeout_seconds = GUESS_TIMEOUT_SECONDS;
    for (size_t i = 0; i < G_N_ELEMENTS(usual_sub_groups) && least > 0; i++) {
        g_autoptr(GPtrArray) scores = load_pinned(testbed, usual_sub_groups[i], NULL)
                                          ? testbed_judge(testbed, 1, NULL, NULL)
                                          : NULL;
        const double error = scores ? testbed_error(scores, &(Tolerance){0}) : HUGE_VAL;
        if (scores && (best == 0 || error < least)) {
            best = usual_sub_groups[i];
            least = error;
        }
    }
    return best;
}

static size_t choose_sub_group(Trial *trial, Testbed *testbed)
{
    const Capture *capture = testbed->subject->capture;
    if (capture->kind == CODE_PTX || !testbed->subject->usage.has_sub_groups) {
        return 0;
    }
    const size_t chosen = (size_t)testbed->inquiry->sub_group;
    const size_t known = chosen > 0 ? chosen : capture->sub_group;
    record_set_flag(trial->fields, "sub_group_guessed", known == 0);
    return known > 0 ? known : guess_sub_group(testbed);
}

static bool judge_outputs(Trial *trial, Testbed *testbed, GError **error)
{
    find_outputs(testbed);
    trial->scores = g_ptr_array_new_with_free_func((GDestroyNotify)score_free);
    for (guint i = 0; i < testbed->outputs->len; i++) {
        const View *view = testbed->outputs->pdata[i];
        const Allocation *allocation = allocation_at(testbed, view->allocation);
        Score *score =
            score_new(view->type, view->stride, view->size, view_bytes(view, allocation->before),
                      view_bytes(view, allocation->after), error);
        if (!score) {
            return false;
        }
        score_add(score, view_bytes(view, testbed->references->pdata[view->allocation]));
        g_ptr_array_add(trial->scores, score);
    }
    return true;
}

static bool replay_untouched(Trial *trial, Testbed *testbed, GError **error)
{
    bool identical = false;
    bool repeatable = true;
    const size_t sub_group = choose_sub_group(trial, testbed);
    testbed->timeout_seconds = RECORDED_TIMEOUT_SECONDS;
    bool ran = load_pinned(testbed, sub_group, error) &&
               run_and_compare(testbed, &identical, error) &&
               (identical || testbed_adopt(testbed, error)) && judge_outputs(trial, testbed, error);
    for (int i = 0; ran && repeatable && i < REPEATS; i++) {
        ran = run_and_compare(testbed, &repeatable, error);
    }
    if (!ran || !trial_time(trial, testbed, error)) {
        return false;
    }
    json_object_set_new(trial->fields, "identical", json_boolean(identical && repeatable));
    json_object_set_new(trial->fields, "repeatable", json_boolean(repeatable));
    testbed->fidelity = fidelity_assess(trial, testbed);
    return true;
}

void baseline_run(Trial *trial, Testbed *testbed)
{
    const Subject *subject = testbed->subject;
    for (guint i = 0; i < subject->capture->allocations->len; i++) {
        g_ptr_array_add(testbed->references, g_bytes_ref(allocation_at(testbed, i)->after));
    }
    find_outputs(testbed);
    if (!replay_untouched(trial, testbed, &trial->failure)) {
        g_clear_pointer(&trial->scores, g_ptr_array_unref);
    }
    const int slowdown = subject->usage.has_atomics ? ATOMIC_SLOWDOWN_LIMIT : SLOWDOWN_LIMIT;
    const double scaled = LEAST_TIMEOUT_SECONDS + slowdown * testbed->seconds +
                          (double)json_array_size(subject->sites) / SITES_A_SECOND;
    const int chosen = testbed->inquiry->timeout_seconds;
    testbed->timeout_seconds = chosen > 0 ? chosen : (int)fmin(scaled, TIMEOUT_LIMIT);
    if (trial->scores) {
        fidelity_check_code(trial, testbed);
        json_object_set_new(trial->fields, "reproduced",
                            json_boolean(testbed->fidelity.is_faithful));
    }
    if (testbed->fidelity.note) {
        record_set_text(trial->fields, "note", testbed->fidelity.note);
    }
}
