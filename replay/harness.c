#include "replay/harness.h"

#include <math.h>
#include <string.h>

#include "core/progress.h"
#include "core/random.h"
#include "formats/word.h"
#include "replay/score.h"
#include "rewrite/arithmetic.h"
#include "rewrite/control.h"
#include "study/timing.h"

static size_t site_count(const Harness *harness)
{
    return json_array_size(harness->launch->sites);
}

bool harness_open(Harness *harness, const RecordedLaunch *launch, const ReplaySettings *settings,
                  GError **error)
{
    *harness =
        (Harness){launch, settings,
                  .references = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref),
                  .outputs = g_ptr_array_new()};
    return harness_start_from(harness, NULL, error);
}

void harness_clear(Harness *harness)
{
    g_clear_pointer(&harness->worker, worker_close);
    g_clear_pointer(&harness->carried, carry_release);
    g_free(harness->fidelity.note);
    g_clear_pointer(&harness->references, g_ptr_array_unref);
    g_clear_pointer(&harness->outputs, g_ptr_array_unref);
}

/* A runner takes its memory when it opens a launch, so other memory needs another worker. */
bool harness_start_from(Harness *harness, const Carry *carry, GError **error)
{
    const RecordedLaunch *launch = harness->launch;
    const bool carries = carry && carry_reaches(carry, launch);
    if (!carries && !harness->carried && harness->worker) {
        return true;
    }
    g_clear_pointer(&harness->worker, worker_close);
    g_clear_pointer(&harness->carried, carry_release);
    if (carries && !(harness->carried = carry_apply(carry, launch, error))) {
        return false;
    }
    harness->worker =
        worker_open(carries ? harness->carried : launch->capture, harness->settings->device,
                    control_size(site_count(harness)), error);
    return harness->worker != NULL;
}

bool harness_build(Harness *harness, RewriteOptions options, Rewritten *rewritten, GError **error)
{
    options.sub_group = harness->sub_group;
    options.threads = capture_threads(harness->launch->capture);
    harness->mode = options.masked ? mode_ieee() : options.mode;
    return launch_rewrite(harness->launch, &options, rewritten, error) &&
           worker_load(harness->worker, rewritten->code, rewritten->control_words, error);
}

bool harness_run(Harness *harness, int sample, const bool *chosen, GError **error)
{
    uint32_t *control = worker_control(harness->worker);
    /* A thread that drew the same numbers at every step of a loop would always round the same way.
     */
    const uint64_t step = harness->carried ? (uint64_t)harness->launch->capture->number : 0;
    Random random = random_stream(harness->settings->seed, step << 32 | (uint64_t)sample);
    const uint64_t seed = random_next(&random);
    memset(control, 0, control_size(site_count(harness)) * sizeof *control);
    control[CONTROL_SEED] = (uint32_t)seed;
    control[CONTROL_SEED + 1] = (uint32_t)(seed >> 32);
    for (size_t site = 0; chosen && site < site_count(harness); site++) {
        control[control_word(site, SITE_CHOSEN)] = chosen[site];
    }
    return worker_run(harness->worker, harness->timeout_seconds, &harness->last_seconds, error);
}

static bool run_first_sample(void *data, int trips G_GNUC_UNUSED, double *seconds, GError **error)
{
    Harness *harness = data;
    const bool ran = harness_run(harness, 0, NULL, error);
    *seconds = harness->last_seconds;
    return ran;
}

bool harness_time(Harness *harness, Summary *time, GError **error)
{
    const Timed timed = {run_first_sample, harness};
    /* The GPU has been idle while the host was judging. */
    return timing_warm(timed, harness->last_seconds, error) &&
           timing_fixed(timed, &effort_standard, time, error);
}

/* The old bytes stay where they are the same, which is nearly everywhere. */
bool harness_adopt(Harness *harness, GError **error)
{
    for (guint i = 0; i < harness->references->len; i++) {
        size_t size = 0;
        const void *old = g_bytes_get_data(harness->references->pdata[i], &size);
        const char *memory = worker_read(harness->worker, i, error);
        if (!memory) {
            return false;
        }
        if (size > 0 && memcmp(memory, old, size) != 0) {
            void *copy = capture_copy(memory, size, error);
            if (!copy) {
                return false;
            }
            g_bytes_unref(harness->references->pdata[i]);
            harness->references->pdata[i] = g_bytes_new_take(copy, size);
        }
    }
    return true;
}

/* A type with no infinity reaches past its eXmY: e4m3 to 448, and not 240. One more bit covers it.
 */
static Binary stored_format(const Mode *mode, const Format *type)
{
    Binary own = type_binary(type);
    own.exponent_bits += type->specials != SPECIALS_IEEE;
    return arithmetic_format(mode, own);
}

static GPtrArray *new_scores(const Harness *harness, GError **error)
{
    g_autoptr(GPtrArray) scores = g_ptr_array_new_with_free_func((GDestroyNotify)score_free);
    FOR_EACH (const View, view, harness->outputs) {
        Score *score = score_new(
            view->type, view->stride, view->size, view_before(view, harness->launch->capture),
            view_bytes(view, harness->references->pdata[view->allocation]), error);
        if (!score) {
            return NULL;
        }
        if (view->loaded && type_is_float(view->type)) {
            score_watch_updates(score, stored_format(&harness->mode, view->type));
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
static void round_stores(const Harness *harness, const View *view, char *values)
{
    const char *before = view_before(view, harness->launch->capture);
    if (!arithmetic_narrows(&harness->mode, type_binary(view->type))) {
        return;
    }
    const Binary narrowed = stored_format(&harness->mode, view->type);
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
static const char **read_outputs(Harness *harness, GError **error)
{
    g_autofree char **memory = g_new0(char *, harness->references->len + 1);
    g_autofree const char **values = g_new0(const char *, harness->outputs->len + 1);
    for (guint i = 0; i < harness->outputs->len; i++) {
        const View *view = harness->outputs->pdata[i];
        if (!memory[view->allocation]) {
            memory[view->allocation] = worker_read(harness->worker, view->allocation, error);
        }
        if (!memory[view->allocation]) {
            return NULL;
        }
        round_stores(harness, view, memory[view->allocation] + view->offset);
        values[i] = memory[view->allocation] + view->offset;
    }
    return g_steal_pointer(&values);
}

static bool add_run(Harness *harness, const GPtrArray *scores, GError **error)
{
    g_autofree const char **values = read_outputs(harness, error);
    for (guint i = 0; values && i < harness->outputs->len; i++) {
        score_add(scores->pdata[i], values[i]);
    }
    return values != NULL;
}

bool harness_pass_on(Harness *harness, Carry *carry, GError **error)
{
    g_autofree const char **values = read_outputs(harness, error);
    for (guint i = 0; values && i < harness->outputs->len; i++) {
        carry_keep(carry, harness->launch, harness->outputs->pdata[i], values[i]);
    }
    return values != NULL;
}

bool harness_find_stray(Harness *harness, const View **stray, GError **error)
{
    const RecordedLaunch *launch = harness->launch;
    const Capture *start = harness->carried ? harness->carried : launch->capture;
    *stray = NULL;
    const bool has_untraced = origin_has_stores(&g_array_index(launch->usage.origins, Origin, 0));
    for (guint i = 0; has_untraced && i < launch->views->len; i++) {
        const View *view = &g_array_index(launch->views, View, i);
        if (view->size == 0 || g_ptr_array_find(harness->outputs, view, NULL)) {
            continue;
        }
        const char *memory = worker_read(harness->worker, view->allocation, error);
        if (!memory) {
            return false;
        }
        *stray = memcmp(memory + view->offset, view_before(view, start), view->size) != 0 ? view
                                                                                          : *stray;
    }
    return true;
}

GPtrArray *harness_judge(Harness *harness, int samples, const bool *chosen, GError **error)
{
    g_autoptr(GPtrArray) scores = new_scores(harness, error);
    const bool shown = samples > 1 && !chosen; /* a bisection shows its own progress */
    bool ran = scores != NULL;
    bool alarm = false;
    if (shown) {
        progress_begin_minor("sampling", (size_t)samples);
    }
    for (int sample = 0; ran && !alarm && sample < samples; sample++) {
        ran = harness_run(harness, sample, chosen, error) && add_run(harness, scores, error);
        alarm = worker_control(harness->worker)[CONTROL_ALARM] != 0;
        if (shown) {
            progress_step(harness->launch->name);
        }
    }
    if (shown) {
        progress_end();
    }
    return ran ? g_steal_pointer(&scores) : NULL;
}

double harness_error(const GPtrArray *scores, const Tolerance *tolerance)
{
    double largest = 0;
    for (guint i = 0; i < scores->len; i++) {
        largest = fmax(largest, score_error(scores->pdata[i], tolerance));
    }
    return largest;
}

int harness_samples(const Harness *harness, const Mode *mode)
{
    return mode->noise == NOISE_NONE ? 1 : harness->settings->samples;
}
