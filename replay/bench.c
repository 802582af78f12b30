#include "replay/bench.h"

#include <math.h>
#include <string.h>

#include "core/random.h"
#include "replay/rewrite/control.h"
#include "replay/tally.h"

enum {
    FIRST_TIMEOUT_SECONDS = 3600, /* of the launch as it was recorded, which is known to end */
    FEW_TIMINGS = 3,
    ENOUGH_TIMINGS = 15,
    MOST_TIMINGS = 101,
    WARMING_MICROSECONDS = 30000,
    TIMING_MICROSECONDS = 300000,
};

#define STEADY_SPREAD 0.02

static size_t site_count(const Bench *bench)
{
    return json_array_size(bench->subject->sites);
}

bool bench_open(Bench *bench, const Subject *subject, const Inquiry *inquiry, GError **error)
{
    *bench = (Bench){subject, inquiry, .timeout_seconds = FIRST_TIMEOUT_SECONDS,
                     .references = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref),
                     .outputs = g_ptr_array_new()};
    bench->worker =
        worker_open(subject->capture, inquiry->device, control_size(site_count(bench)), error);
    return bench->worker != NULL;
}

void bench_clear(Bench *bench)
{
    g_clear_pointer(&bench->worker, worker_close);
    g_clear_pointer(&bench->references, g_ptr_array_unref);
    g_clear_pointer(&bench->outputs, g_ptr_array_unref);
}

bool bench_build(Bench *bench, Treatment treatment, Rewritten *rewritten, GError **error)
{
    treatment.sub_group = bench->sub_group;
    if (!subject_rewrite(bench->subject, &treatment, rewritten, error)) {
        return false;
    }
    const size_t counts = rewritten->counts_calls ? capture_threads(bench->subject->capture) : 0;
    return worker_load(bench->worker, rewritten->code,
                       rewritten->has_control ? control_size(site_count(bench)) + counts : 0,
                       error);
}

bool bench_run(Bench *bench, int sample, const bool *chosen, double *seconds, GError **error)
{
    uint32_t *control = worker_control(bench->worker);
    Random random = random_stream(bench->inquiry->seed, (uint64_t)sample);
    const uint64_t seed = random_next(&random);
    memset(control, 0, control_size(site_count(bench)) * sizeof *control);
    control[CONTROL_SEED] = (uint32_t)seed;
    control[CONTROL_SEED + 1] = (uint32_t)(seed >> 32);
    for (size_t site = 0; chosen && site < site_count(bench); site++) {
        control[control_word(site, SITE_CHOSEN)] = chosen[site];
    }
    return worker_run(bench->worker, bench->timeout_seconds, seconds, error);
}

bool bench_time(Bench *bench, Summary *time, GError **error)
{
    double times[MOST_TIMINGS];
    /* A GPU's clock has dropped while the host was judging. */
    const gint64 warm = g_get_monotonic_time() + WARMING_MICROSECONDS;
    while (g_get_monotonic_time() < warm) {
        if (!bench_run(bench, 0, NULL, times, error)) {
            return false;
        }
    }
    const gint64 deadline = g_get_monotonic_time() + TIMING_MICROSECONDS;
    for (size_t count = 1; count <= MOST_TIMINGS; count++) {
        if (!bench_run(bench, 0, NULL, &times[count - 1], error)) {
            return false;
        }
        *time = statistics_summarize(times, count);
        if ((count >= ENOUGH_TIMINGS && time->spread <= STEADY_SPREAD) ||
            (count >= FEW_TIMINGS && g_get_monotonic_time() > deadline)) {
            break;
        }
    }
    return true;
}

static GPtrArray *new_tallies(const Bench *bench, GError **error)
{
    const GArray *allocations = bench->subject->capture->allocations;
    g_autoptr(GPtrArray) tallies = g_ptr_array_new_with_free_func((GDestroyNotify)tally_free);
    for (guint i = 0; i < bench->outputs->len; i++) {
        const View *view = bench->outputs->pdata[i];
        Tally *tally = tally_new(
            view->type, view->size,
            view_bytes(view, g_array_index(allocations, Allocation, view->allocation).before),
            view_bytes(view, bench->references->pdata[view->allocation]), error);
        if (!tally) {
            return NULL;
        }
        g_ptr_array_add(tallies, tally);
    }
    return g_steal_pointer(&tallies);
}

static bool add_run(Bench *bench, const GPtrArray *tallies, GError **error)
{
    g_autofree const char **memory = g_new0(const char *, bench->references->len + 1);
    for (guint i = 0; i < bench->outputs->len; i++) {
        const View *view = bench->outputs->pdata[i];
        if (!memory[view->allocation]) {
            memory[view->allocation] = worker_read(bench->worker, view->allocation, error);
        }
        if (!memory[view->allocation]) {
            return false;
        }
        tally_add(tallies->pdata[i], memory[view->allocation] + view->offset);
    }
    return true;
}

GPtrArray *bench_judge(Bench *bench, int samples, const bool *chosen, GError **error)
{
    g_autoptr(GPtrArray) tallies = new_tallies(bench, error);
    for (int sample = 0; tallies && sample < samples; sample++) {
        double seconds = 0;
        if (!bench_run(bench, sample, chosen, &seconds, error) || !add_run(bench, tallies, error)) {
            return NULL;
        }
        if (worker_control(bench->worker)[CONTROL_ALARM]) {
            break;
        }
    }
    return g_steal_pointer(&tallies);
}

double bench_error(const GPtrArray *tallies)
{
    double largest = 0;
    for (guint i = 0; i < tallies->len; i++) {
        largest = fmax(largest, tally_error(tallies->pdata[i]));
    }
    return largest;
}

int bench_samples(const Bench *bench, const Mode *mode)
{
    return mode->noise == NOISE_NONE ? 1 : bench->inquiry->samples;
}
