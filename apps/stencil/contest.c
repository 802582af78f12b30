#include "apps/stencil/contest.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>

#include "apps/stencil/generate.h"
#include "device/build.h"
#include "device/catalog.h"
#include "study/timing.h"

enum {
    FINALISTS = 3,
    ROUND_PER_CORE = 2,
    IDLE_ROUND_LIMIT = 3,
    CHUNK_CHOICES = 6,
};

#define GAIN_THAT_COUNTS 1.003

typedef struct {
    const Field *field;
    const Tuned *tuned;
} Heat;

void contest_clear(Contest *contest)
{
    device_forget_programs(contest->field->device);
    g_clear_pointer(&contest->entries, g_array_unref);
    g_clear_pointer(&contest->programs, g_ptr_array_unref);
}

static Tuned *entry_at(const Contest *contest, guint index)
{
    return &g_array_index(contest->entries, Tuned, index);
}

static bool run_passes(void *data, int passes, double *seconds, GError **error)
{
    const Heat *heat = data;
    bool ran = device_start_clock(heat->field->device, error);
    for (int i = 0; ran && i < passes; i++) {
        ran = field_enqueue(heat->field, heat->tuned, 0, heat->field->grid.nz, error);
    }
    return ran && device_stop_clock(heat->field->device, seconds, error);
}

static double updates_of(const Field *field, const Tuned *tuned)
{
    return (double)field->grid.nz * field->grid.ny * field->grid.nx * tuned->layout.steps;
}

static bool time_with(const Contest *contest, Tuned *tuned, const Effort *effort, double *spread,
                      GError **error)
{
    const Timed timed = {run_passes, &(Heat){contest->field, tuned}};
    int passes = 0;
    Summary summary;
    if (!timing_calibrate(timed, effort->sample_seconds, &passes, &summary.median, error)) {
        return false;
    }
    if (!timing_sample(timed, passes,
                       summary.median > 2 * effort->sample_seconds ? &effort_quick : effort,
                       &summary, error)) {
        return false;
    }
    tuned->rate = updates_of(contest->field, tuned) * passes / summary.median;
    *spread = summary.spread;
    return true;
}

bool contest_time(const Contest *contest, Tuned *tuned, double *spread, GError **error)
{
    return time_with(contest, tuned, contest->aim->scheme.precision.settings->effort, spread,
                     error);
}

/*
 * Short chunks read their first planes again from the cache, and keep all the blocks in one part of
 * memory. Overlapping tiles compute those planes again too, so there the chunks are long, and as
 * many as fill the device a whole number of times.
 */
static void list_chunks(const Contest *contest, const Layout *layout, int resident,
                        int chunks[CHUNK_CHOICES])
{
    const Field *field = contest->field;
    const Extent tiles = layout_blocks(layout, field->scheme, &field->grid, 1);
    const double waves = (double)tiles.x * tiles.y / (resident * field->device->info.units);
    for (int i = 0; i < CHUNK_CHOICES; i++) {
        static const int wave_counts[CHUNK_CHOICES] = {1, 2, 3, 4, 6, 10};
        const int pieces = MAX((int)(wave_counts[i] / waves), i + 1);
        chunks[i] = layout->loads == LOADS_SHARED ? (field->grid.nz + pieces - 1) / pieces
                                                  : MIN(i < 5 ? 1 << i : 64, field->grid.nz);
    }
}

static bool find_residency(const Contest *contest, const Tuned *tuned, int *resident,
                           GError **error)
{
    Device *device = contest->field->device;
    const Layout *layout = &tuned->layout;
    const int shared = layout_shared_bytes(layout, contest->field->scheme);
    void *kernel = device_kernel(device, tuned->program, "tuned", error);
    *resident = 1;
    if (kernel && !catalog_is_cpu(&device->info)) {
        if (!device->backend->residency(kernel, layout->block_x * layout->block_y, resident,
                                        error)) {
            return false;
        }
        *resident = shared > 0 ? MIN(*resident, device->info.shared_bytes / shared) : *resident;
    }
    return kernel != NULL;
}

/* Onto all ones, so that a cell that it leaves out shows. */
static bool verify(const Contest *contest, const Tuned *tuned, GError **error)
{
    const Field *field = contest->field;
    const int nz = field->grid.nz;
    uint64_t sum = 0;
    g_autofree char *text = layout_text(&tuned->layout);
    return field->device->backend->fill(field->next, 0xff, (size_t)nz * field_plane_bytes(field),
                                        error) &&
           field_enqueue(field, tuned, 0, nz, error) &&
           field_checksum(field, field->next, 0, nz, &sum, error) &&
           (sum == contest->sums[tuned->layout.steps] ||
            FAIL(error, FAULT_CHECK, "the layout %s does not give the plain kernel's bits", text));
}

static bool try_out(const Contest *contest, Tuned *tuned, bool keep_chunk, GError **error)
{
    int chunks[CHUNK_CHOICES] = {tuned->layout.chunk};
    int resident = 1;
    if (tuned->program && !find_residency(contest, tuned, &resident, error)) {
        return false;
    }
    if (resident == 0) {
        return true;
    }
    if (tuned->program && !keep_chunk) {
        list_chunks(contest, &tuned->layout, resident, chunks);
    }
    for (int i = 0; i < CHUNK_CHOICES && chunks[i] > 0; i++) {
        Tuned trial = *tuned;
        double seconds[2] = {0};
        trial.layout.chunk = chunks[i];
        if (!run_passes(&(Heat){contest->field, &trial}, 1, &seconds[0], error) ||
            !run_passes(&(Heat){contest->field, &trial}, 1, &seconds[1], error)) {
            return false;
        }
        trial.rate = updates_of(contest->field, &trial) / fmin(seconds[0], seconds[1]);
        *tuned = trial.rate > tuned->rate ? trial : *tuned;
    }
    return verify(contest, tuned, error);
}

static gboolean has_source(const void *program, const void *source)
{
    return g_string_equal(((const Program *)program)->source, source);
}

static const Program *program_of(const Contest *contest, const Layout *layout, GPtrArray *unbuilt)
{
    g_autoptr(Program) program =
        generate_tuned(&contest->aim->scheme, layout, contest->aim->device);
    guint index = 0;
    if (g_ptr_array_find_with_equal_func((GPtrArray *)contest->spares, program->source, has_source,
                                         &index)) {
        return contest->spares->pdata[index];
    }
    g_ptr_array_add(contest->programs, program);
    g_ptr_array_add(unbuilt, program);
    return g_steal_pointer(&program);
}

static int compare_fastest_first(const void *left, const void *right)
{
    const double a = ((const Tuned *)left)->rate;
    const double b = ((const Tuned *)right)->rate;
    return (a < b) - (a > b);
}

static bool run_round(Contest *contest, const GArray *layouts, bool keep_chunks, GError **error)
{
    const DeviceInfo *device = contest->aim->device;
    const guint first = contest->entries->len;
    g_autoptr(GPtrArray) unbuilt = g_ptr_array_new();
    for (guint i = 0; i < layouts->len; i++) {
        const Layout *layout = &g_array_index(layouts, Layout, i);
        const Tuned entry = {
            *layout, layout->loads == LOADS_PLAIN ? NULL : program_of(contest, layout, unbuilt), 0};
        g_array_append_val(contest->entries, entry);
    }
    g_autoptr(Toolchain) toolchain =
        unbuilt->len > 0 ? toolchain_open(device->backend, device->architecture, error) : NULL;
    bool ran = unbuilt->len == 0 || (toolchain && build_programs(toolchain, unbuilt, error));
    for (guint i = first; ran && i < contest->entries->len; i++) {
        const Program *program = entry_at(contest, i)->program;
        ran = program && program->fault
                  ? FAIL(error, FAULT_RUN, "%s", program->fault->message)
                  : try_out(contest, entry_at(contest, i), keep_chunks, error);
    }
    g_array_sort(contest->entries, compare_fastest_first);
    return ran;
}

/* Notes a layout, whatever its chunk, and says whether it is new. */
static bool is_new(GHashTable *seen, Layout layout)
{
    layout.chunk = 1;
    return g_hash_table_add(seen, layout_text(&layout));
}

/* The untried neighbours of the fastest, then of the next, and so on. */
static GArray *next_round(const Contest *contest, guint wanted)
{
    GArray *round = g_array_new(FALSE, FALSE, sizeof(Layout));
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < contest->entries->len; i++) {
        is_new(seen, entry_at(contest, i)->layout);
    }
    for (guint i = 0; i < contest->entries->len && round->len < wanted; i++) {
        g_autoptr(GArray) near = candidates_near(contest->aim, &entry_at(contest, i)->layout);
        for (guint k = 0; k < near->len && round->len < wanted; k++) {
            const Layout *layout = &g_array_index(near, Layout, k);
            if (is_new(seen, *layout)) {
                g_array_append_vals(round, layout, 1);
            }
        }
    }
    return round;
}

/* A round has a layout or two for each core, as far as the time allows at the last one's pace. */
static bool search(Contest *contest, GError **error)
{
    const double share = contest->aim->fused ? 0.6 : 0.4;
    const double deadline = omp_get_wtime() + share * contest->aim->problem->budget;
    int waves = share * contest->aim->problem->budget > 0;
    for (int idle = 0; contest->entries->len > 0 && idle < IDLE_ROUND_LIMIT && waves > 0;) {
        const double start = omp_get_wtime();
        const double best = entry_at(contest, 0)->rate;
        g_autoptr(GArray) round = next_round(contest, (guint)(waves * omp_get_num_procs()));
        if (!run_round(contest, round, false, error)) {
            return false;
        }
        idle = entry_at(contest, 0)->rate > GAIN_THAT_COUNTS * best ? 0 : idle + 1;
        const double now = omp_get_wtime();
        waves = (int)fmin(waves * (deadline - now) / (now - start), ROUND_PER_CORE);
    }
    return true;
}

/* A trial is two launches, which flatters the lucky, and those that a busy card would throttle. */
static bool time_finalists(Contest *contest, GError **error)
{
    g_autoptr(GArray) winners = g_array_new(FALSE, FALSE, sizeof(Layout));
    const guint finalists = MIN(contest->entries->len, FINALISTS);
    for (guint i = 0; finalists > 1 && i < finalists && entry_at(contest, i)->rate > 0; i++) {
        double spread = 0;
        if (!time_with(contest, entry_at(contest, i), &effort_quick, &spread, error)) {
            return false;
        }
    }
    if (finalists > 1) {
        qsort(contest->entries->data, finalists, sizeof(Tuned), compare_fastest_first);
    }
    for (guint i = 0; i < contest->entries->len; i++) {
        if (contest_best(contest, entry_at(contest, i)->layout.steps) == entry_at(contest, i)) {
            g_array_append_val(winners, entry_at(contest, i)->layout);
        }
    }
    if (contest->searched) {
        candidates_remember(contest->aim, winners);
    }
    return true;
}

static bool find_plain_sums(Contest *contest, GError **error)
{
    Field *field = contest->field;
    bool found = true;
    for (int step = 1; found && step <= (contest->aim->fused ? LAYOUT_STEP_LIMIT : 1); step++) {
        found =
            field_advance(field, TUNED_PLAIN, 1, error) &&
            field_checksum(field, field->current, 0, field->grid.nz, &contest->sums[step], error);
    }
    return found && field_fill(field, 1, error);
}

bool contest_hold(Contest *contest, const GArray *first, bool settled, GError **error)
{
    contest->entries = g_array_new(FALSE, FALSE, sizeof(Tuned));
    contest->programs = g_ptr_array_new_with_free_func((GDestroyNotify)program_free);
    contest->searched = !settled;
    return find_plain_sums(contest, error) && run_round(contest, first, settled, error) &&
           (settled || search(contest, error)) && time_finalists(contest, error);
}

const Tuned *contest_best(const Contest *contest, int steps)
{
    for (guint i = 0; i < contest->entries->len; i++) {
        const Tuned *entry = entry_at(contest, i);
        if (entry->rate > 0 && (steps == 0 || entry->layout.steps == steps)) {
            return entry;
        }
    }
    return NULL;
}
