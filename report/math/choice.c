#include "report/math/choice.h"

#include <math.h>
#include <string.h>

#include "core/files.h"
#include "core/progress.h"
#include "report/math/reading.h"
#include "report/rows.h"
#include "study/settings.h"

static const char *architecture_of(const Run *run)
{
    return record_text(run_device(run), "architecture");
}

char *picks_library_text(const json_t *row)
{
    const json_t *implementation = json_object_get(row, "implementation");
    const char *library = record_text(implementation, "library");
    g_autofree char *name = g_build_filename("llvm-math", library, NULL);
    g_autofree char *path = g_regex_match_simple("^[\\w-]+/\\w+\\.cuh$", library, 0, 0)
                                ? files_find_library(name, NULL)
                                : NULL;
    g_autofree char *text = NULL;
    g_autofree char *digest = path && g_file_get_contents(path, &text, NULL, NULL)
                                  ? g_compute_checksum_for_string(G_CHECKSUM_SHA1, text, -1)
                                  : NULL;
    return digest && record_has(implementation, "sha1", digest) ? g_steal_pointer(&text) : NULL;
}

static bool can_be_written(const json_t *row)
{
    const json_t *implementation = json_object_get(row, "implementation");
    g_autofree char *text = picks_library_text(row);
    if (implementation && !text && !record_has(implementation, "library", "")) {
        progress_warn("%s is passed over: this fpmap lacks the code that was measured "
                      "(`make llvm-math` with the same LLVM)",
                      record_text(row, "id"));
        return false;
    }
    return implementation != NULL;
}

static Verdict judge(const json_t *row, double bound, const MathNeed *need)
{
    return bound <= need->max_ulp                                   ? VERDICT_MET
           : reading_fails_within(row, need->ranges, need->max_ulp) ? VERDICT_NOT_MET
                                                                    : VERDICT_NOT_SHOWN;
}

static Pooled pool(const GArray *all, const Pick *pick, const json_t *row, const MathNeed *need)
{
    Pooled pooled = {row, row, .verdict = VERDICT_MET};
    double log_speed = 0;
    double count = 0;
    FOR_EACH (const Rows, rows, all) {
        const json_t *twin = rows_find(rows, pick->name, pick->format, record_text(row, "variant"));
        const bool counts = strcmp(architecture_of(rows->run), pick->architecture) == 0 && twin &&
                            reading_is_whole(twin);
        const double error = counts ? reading_error_within(twin, need->ranges) : (double)NAN;
        if (!isnan(error)) {
            const double bound = reading_with_margin(twin, error);
            pooled.worst = error > pooled.error ? twin : pooled.worst;
            pooled.error = fmax(pooled.error, error);
            pooled.bound = fmax(pooled.bound, bound);
            pooled.verdict = verdict_of_both(pooled.verdict, judge(twin, bound, need));
            log_speed += log(record_number(twin, "gops"));
            count++;
        }
    }
    pooled.speed = exp(log_speed / count);
    return pooled;
}

/* An array of Pooled: the implementations that were asked for, and measured over the ranges. */
static GArray *pool_variants(const Pick *pick, const GArray *all, const Rows *rows,
                             const MathNeed *need)
{
    GArray *variants = g_array_new(FALSE, FALSE, sizeof(Pooled));
    FOR_EACH (const char, variant, rows->variants) {
        const json_t *row = rows_find(rows, pick->name, pick->format, variant);
        if (row && reading_is_whole(row) && settings_select(need->variants, variant) &&
            !isnan(reading_error_within(row, need->ranges))) {
            const Pooled pooled = pool(all, pick, row, need);
            g_array_append_val(variants, pooled);
        }
    }
    return variants;
}

static bool is_nearer(const Pooled *pooled, const Pooled *other)
{
    return !other->row || pooled->verdict > other->verdict ||
           (pooled->verdict == other->verdict && pooled->bound < other->bound);
}

static void choose(Pick *pick, const GArray *all, const Rows *rows, const MathNeed *need)
{
    g_autoptr(GArray) variants = pool_variants(pick, all, rows, need);
    g_autoptr(GArray) candidates = verdict_candidates();
    const Pooled *fast_math = NULL;
    pick->standard = rows_find(rows, pick->name, pick->format, "default");
    pick->nearest.verdict = VERDICT_NOT_SHOWN;
    FOR_EACH (const Pooled, each, variants) {
        if (record_has(each->row, "variant", "fast-math")) {
            fast_math = each->verdict == VERDICT_MET ? each : NULL;
        } else if (each->verdict == VERDICT_MET
                       ? can_be_written(each->row)
                       : json_object_get(each->row, "implementation") != NULL) {
            const Candidate candidate = {each, each->verdict, each->speed, -log2(each->bound),
                                         each->row != pick->standard};
            g_array_append_val(candidates, candidate);
            pick->nearest = is_nearer(each, &pick->nearest) ? *each : pick->nearest;
        }
    }
    const Pooled *chosen = verdict_choose(candidates);
    if (chosen) {
        pick->chosen = chosen->row;
        pick->nearest = *chosen;
        pick->flagged =
            fast_math && verdict_is_faster(fast_math->speed, chosen->speed) ? fast_math->row : NULL;
    }
}

static Pick *find_pick(GArray *picks, const char *architecture, const char *name,
                       const char *format)
{
    FOR_EACH (Pick, pick, picks) {
        if (strcmp(pick->architecture, architecture) == 0 && strcmp(pick->name, name) == 0 &&
            (!format || strcmp(pick->format, format) == 0)) {
            return pick;
        }
    }
    return NULL;
}

static void add_picks(GArray *picks, const GArray *all, const Rows *rows, const MathNeed *need)
{
    FOR_EACH (const json_t, row, rows->rows) {
        Pick pick = {rows->run, architecture_of(rows->run), record_text(row, "name"),
                     .format = record_text(row, "format")};
        const bool asked = need->formats->len > 0 || reading_is_whole(row);
        if (asked && settings_select(need->names, pick.name) &&
            settings_select(need->formats, pick.format) &&
            !find_pick(picks, pick.architecture, pick.name, pick.format)) {
            choose(&pick, all, rows, need);
            g_array_append_val(picks, pick);
        }
    }
}

static bool check_coverage(GArray *picks, const Run *run, const MathNeed *need, GError **error)
{
    for (guint i = 0; i < need->names->len; i++) {
        for (guint k = 0; k < MAX(need->formats->len, 1); k++) {
            const char *format = need->formats->len > 0 ? need->formats->pdata[k] : NULL;
            if (!find_pick(picks, architecture_of(run), need->names->pdata[i], format)) {
                return FAIL(error, FAULT_INPUT, "%s%s%s was not measured on %s",
                            (char *)need->names->pdata[i], format ? " in " : "",
                            format ? format : "", architecture_of(run));
            }
        }
    }
    return true;
}

const char *picks_differing_mode(const json_t *options, const json_t *other)
{
    static const char *const modes[] = {"fma", "ftz", "fast_math"};
    for (size_t i = 0; i < G_N_ELEMENTS(modes); i++) {
        if (!json_object_get(options, modes[i]) != !json_object_get(other, modes[i])) {
            return modes[i];
        }
    }
    return NULL;
}

static bool check_modes(const Run *first, const Run *run, GError **error)
{
    const char *mode = picks_differing_mode(json_object_get(first->header, "options"),
                                            json_object_get(run->header, "options"));
    return !mode || FAIL(error, FAULT_INPUT, "%s and %s were compiled in different modes (%s)",
                         first->path, run->path, mode);
}

static int compare_architectures(const void *left, const void *right)
{
    return strverscmp(((const Pick *)right)->architecture, ((const Pick *)left)->architecture);
}

GArray *picks_make(const GPtrArray *runs, const MathNeed *need, GError **error)
{
    g_autoptr(GArray) all = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Rows)), runs->len);
    g_autoptr(GArray) picks = g_array_new(FALSE, FALSE, sizeof(Pick));
    g_array_set_clear_func(all, (GDestroyNotify)rows_clear);
    for (guint i = 0; i < runs->len; i++) {
        rows_init(&g_array_index(all, Rows, i), runs->pdata[i], "math");
    }
    for (guint i = 0; i < runs->len; i++) {
        add_picks(picks, all, &g_array_index(all, Rows, i), need);
    }
    for (guint i = 0; i < runs->len; i++) {
        const Run *run = runs->pdata[i];
        if (g_array_index(all, Rows, i).rows->len == 0 || picks->len == 0) {
            FAULT_SET(error, FAULT_INPUT, "%s has no math functions to choose from", run->path);
            return NULL;
        }
        if (!run_check_whole(run, error) || !check_modes(runs->pdata[0], run, error) ||
            !check_coverage(picks, run, need, error)) {
            return NULL;
        }
    }
    g_array_sort(picks, compare_architectures);
    return g_steal_pointer(&picks);
}
