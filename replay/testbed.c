#include "replay/testbed.h"

#include <math.h>
#include <string.h>

#include "core/progress.h"
#include "core/random.h"
#include "formats/word.h"
#include "replay/score.h"
#include "rewrite/arithmetic.h"
#include "rewrite/control.h"
#include "study/timing.h"

static size_t site_count(const Testbed *testbed)
{
    return json_array_size(testbed->subject->sites);
}

bool testbed_open(Testbed *testbed, const Subject *subject, const Inquiry *inquiry, GError **error)
{
    *testbed =
        (Testbed){subject, inquiry,
                  .references = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref),
                  .outputs = g_ptr_array_new()};
    return testbed_start_from(testbed, NULL, error);
}

void testbed_clear(Testbed *testbed)
{
    g_clear_pointer(&testbed->worker, worker_close);
    g_clear_pointer(&testbed->carried, carry_release);
    g_free(testbed->fidelity.note);
    g_clear_pointer(&testbed->references, g_ptr_array_unref);
    g_clear_pointer(&testbed->outputs, g_ptr_array_unref);
}

/* A runner takes its memory when it opens a launch, so other memory needs another worker. */
bool testbed_start_from(Testbed *testbed, const Carry *carry, GError **error)
{
    const Subject *subject = testbed->subject;
    const bool carries = carry && carry_reaches(carry, subject);
    if (!carries && !testbed->carried && testbed->worker) {
        return true;
    }
    g_clear_pointer(&testbed->worker, worker_close);
    g_clear_pointer(&testbed->carried, carry_release);
    if (carries && !(testbed->carried = carry_apply(carry, subject, error))) {
        return false;
    }
    testbed->worker =
        worker_open(carries ? testbed->carried : subject->capture, testbed->inquiry->device,
                    control_size(site_count(testbed)), error);
    return testbed->worker != NULL;
}

bool testbed_build(Testbed *testbed, Treatment treatment, Rewritten *rewritten, GError **error)
{
    treatment.sub_group = testbed->sub_group;
    treatment.threads = capture_threads(testbed->subject->capture);
    testbed->mode = treatment.masked ? subject_ieee() : treatment.mode;
    return subject_rewrite(testbed->subject, &treatment, rewritten, error) &&
           worker_load(testbed->worker, rewritten->code, rewritten->control_words, error);
}

bool testbed_run(Testbed *testbed, int sample, const bool *chosen, GError **error)
{
    uint32_t *control = worker_control(testbed->worker);
    Random random = random_stream(testbed->inquiry->seed, (uint64_t)sample);
    const uint64_t seed = random_next(&random);
    memset(control, 0, control_size(site_count(testbed)) * sizeof *control);
    control[CONTROL_SEED] = (uint32_t)seed;
    control[CONTROL_SEED + 1] = (uint32_t)(seed >> 32);
    for (size_t site = 0; chosen && site < site_count(testbed); site++) {
        control[control_word(site, SITE_CHOSEN)] = chosen[site];
    }
    return worker_run(testbed->worker, testbed->timeout_seconds, &testbed->last_seconds, error);
}

static bool run_first_sample(void *data, int trips G_GNUC_UNUSED, double *seconds, GError **error)
{
    Testbed *testbed = data;
    const bool ran = testbed_run(testbed, 0, NULL, error);
    *seconds = testbed->last_seconds;
    return ran;
}

bool testbed_time(Testbed *testbed, Summary *time, GError **error)
{
    const Timed timed = {run_first_sample, testbed};
    /* The GPU has been idle while the host was judging. */
    return timing_warm(timed, testbed->last_seconds, error) &&
           timing_fixed(timed, &effort_standard, time, error);
}

/* The old bytes stay where they are the same, which is nearly everywhere. */
bool testbed_adopt(Testbed *testbed, GError **error)
{
    for (guint i = 0; i < testbed->references->len; i++) {
        size_t size = 0;
        const void *old = g_bytes_get_data(testbed->references->pdata[i], &size);
        const char *memory = worker_read(testbed->worker, i, error);
        if (!memory) {
            return false;
        }
        if (size > 0 && memcmp(memory, old, size) != 0) {
            void *copy = g_try_malloc(size);
            if (!copy) {
                return FAIL(error, FAULT_RUN, "out of memory for a copy of %zu bytes", size);
            }
            g_bytes_unref(testbed->references->pdata[i]);
            testbed->references->pdata[i] = g_bytes_new_take(memcpy(copy, memory, size), size);
        }
    }
    return true;
}

static GPtrArray *new_scores(const Testbed *testbed, GError **error)
{
    const GArray *allocations = testbed->subject->capture->allocations;
    g_autoptr(GPtrArray) scores = g_ptr_array_new_with_free_func((GDestroyNotify)score_free);
    for (guint i = 0; i < testbed->outputs->len; i++) {
        const View *view = testbed->outputs->pdata[i];
        Score *score = score_new(
            view->type, view->stride, view->size,
            view_bytes(view, g_array_index(allocations, Allocation, view->allocation).before),
            view_bytes(view, testbed->references->pdata[view->allocation]), error);
        if (!score) {
            return NULL;
        }
        if (view->loaded && type_is_float(view->type)) {
            score_watch_updates(score,
                                arithmetic_format(&testbed->mode, type_binary(view->type)));
        }
        g_ptr_array_add(scores, score);
    }
    return g_steal_pointer(&scores);
}

/*
 * A real build would store the format. The rewriter rounds the stores that it knows to be of
 * floats, but untyped bits and block copies get their type only here. Rounding them afterwards has
 * the same effect, since the kernel rounds any value that it reads back and uses.
 */
static void round_stores(const Testbed *testbed, const View *view, char *values)
{
    const Binary own = type_binary(view->type);
    const GArray *allocations = testbed->subject->capture->allocations;
    const char *before =
        view_bytes(view, g_array_index(allocations, Allocation, view->allocation).before);
    if (!arithmetic_narrows(&testbed->mode, own)) {
        return;
    }
    const Binary narrowed = arithmetic_format(&testbed->mode, own);
    const Format format = format_ieee(narrowed.exponent_bits, narrowed.fraction_bits);
    for (size_t at = 0; (at = view_next_difference(view, values, before, at)) < view->size;
         at += view_step(view)) {
        const double value = word_load(view->type, values + at, 0);
        if (!isnan(value)) {
            word_store(view->type, values + at, 0, word_round(&format, value));
        }
    }
}

/* The values of each output after the last run, which last until the next; NULL if that fails. */
static const char **read_outputs(Testbed *testbed, GError **error)
{
    g_autofree char **memory = g_new0(char *, testbed->references->len + 1);
    g_autofree const char **values = g_new0(const char *, testbed->outputs->len + 1);
    for (guint i = 0; i < testbed->outputs->len; i++) {
        const View *view = testbed->outputs->pdata[i];
        if (!memory[view->allocation]) {
            memory[view->allocation] = worker_read(testbed->worker, view->allocation, error);
        }
        if (!memory[view->allocation]) {
            return NULL;
        }
        round_stores(testbed, view, memory[view->allocation] + view->offset);
        values[i] = memory[view->allocation] + view->offset;
    }
    return g_steal_pointer(&values);
}

static bool add_run(Testbed *testbed, const GPtrArray *scores, GError **error)
{
    g_autofree const char **values = read_outputs(testbed, error);
    for (guint i = 0; values && i < testbed->outputs->len; i++) {
        score_add(scores->pdata[i], values[i]);
    }
    return values != NULL;
}

bool testbed_pass_on(Testbed *testbed, Carry *carry, GError **error)
{
    g_autofree const char **values = read_outputs(testbed, error);
    for (guint i = 0; values && i < testbed->outputs->len; i++) {
        carry_keep(carry, testbed->subject, testbed->outputs->pdata[i], values[i]);
    }
    return values != NULL;
}

bool testbed_find_stray(Testbed *testbed, const View **stray, GError **error)
{
    const Subject *subject = testbed->subject;
    const GArray *allocations =
        (testbed->carried ? testbed->carried : subject->capture)->allocations;
    *stray = NULL;
    const bool has_untraced = origin_has_stores(&g_array_index(subject->usage.origins, Origin, 0));
    for (guint i = 0; has_untraced && i < subject->views->len; i++) {
        const View *view = &g_array_index(subject->views, View, i);
        if (view->size == 0 || g_ptr_array_find(testbed->outputs, view, NULL)) {
            continue;
        }
        GBytes *before = g_array_index(allocations, Allocation, view->allocation).before;
        const char *memory = worker_read(testbed->worker, view->allocation, error);
        if (!memory) {
            return false;
        }
        *stray = memcmp(memory + view->offset, view_bytes(view, before), view->size) != 0 ? view
                                                                                          : *stray;
    }
    return true;
}

GPtrArray *testbed_judge(Testbed *testbed, int samples, const bool *chosen, GError **error)
{
    g_autoptr(GPtrArray) scores = new_scores(testbed, error);
    const bool shown = samples > 1 && !chosen; /* a bisection shows its own progress */
    bool ran = scores != NULL;
    bool alarm = false;
    if (shown) {
        progress_begin_minor("sampling", (size_t)samples);
    }
    for (int sample = 0; ran && !alarm && sample < samples; sample++) {
        ran = testbed_run(testbed, sample, chosen, error) && add_run(testbed, scores, error);
        alarm = worker_control(testbed->worker)[CONTROL_ALARM] != 0;
        if (shown) {
            progress_step(testbed->subject->name);
        }
    }
    if (shown) {
        progress_end();
    }
    return ran ? g_steal_pointer(&scores) : NULL;
}

double testbed_error(const GPtrArray *scores, const Tolerance *tolerance)
{
    double largest = 0;
    for (guint i = 0; i < scores->len; i++) {
        largest = fmax(largest, score_error(scores->pdata[i], tolerance));
    }
    return largest;
}

int testbed_samples(const Testbed *testbed, const Mode *mode)
{
    return mode->noise == NOISE_NONE ? 1 : testbed->inquiry->samples;
}
