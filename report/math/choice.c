#include "report/math/choice.h"

#include <math.h>
#include <string.h>

#include "core/files.h"
#include "core/progress.h"
#include "report/math/reading.h"
#include "report/rows.h"
#include "study/settings.h"

/* Another must beat the default by more than timings vary, to be chosen over it. */
#define DEFAULT_PREFERRED_BY 1.02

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

/* The row's error and speed over all the runs of the architecture that measured the function. */
static double pool(const GArray *all, const Pick *pick, const json_t *row, const MathNeed *need,
                   double *error)
{
    double log_speed = 0;
    double count = 0;
    *error = 0;
    for (guint i = 0; i < all->len; i++) {
        const Rows *rows = &g_array_index(all, Rows, i);
        const json_t *twin = rows_find(rows, pick->name, pick->format, record_text(row, "variant"));
        const bool counts = strcmp(architecture_of(rows->run), pick->architecture) == 0 && twin &&
                            reading_is_whole(twin);
        const double own = counts ? reading_error_within(twin, need->ranges) : (double)NAN;
        if (!isnan(own)) {
            *error = fmax(*error, own);
            log_speed += log(record_number(twin, "gops"));
            count++;
        }
    }
    return exp(log_speed / count);
}

static void choose(Pick *pick, const GArray *all, const Rows *rows, const MathNeed *need)
{
    double best = 0;
    double least = HUGE_VAL;
    pick->standard = rows_find(rows, pick->name, pick->format, "default");
    for (guint i = 0; i < rows->variants->len; i++) {
        const char *variant = rows->variants->pdata[i];
        const json_t *row = rows_find(rows, pick->name, pick->format, variant);
        double error = 0;
        if (!row || !reading_is_whole(row) || !settings_select(need->variants, variant) ||
            isnan(reading_error_within(row, need->ranges))) {
            continue;
        }
        const double speed =
            pool(all, pick, row, need, &error) * (row == pick->standard ? DEFAULT_PREFERRED_BY : 1);
        if (error <= need->max_ulp && strcmp(variant, "fast-math") == 0) {
            pick->flagged = row;
        } else if (error <= need->max_ulp && speed > best && can_be_written(row)) {
            best = speed;
            pick->chosen = row;
            pick->error = error;
        } else if (json_object_get(row, "implementation") && (!pick->closest || error < least)) {
            least = error;
            pick->closest = row;
        }
    }
    pick->error = pick->chosen ? pick->error : least;
    if (record_number(pick->flagged, "gops") < DEFAULT_PREFERRED_BY * best) {
        pick->flagged = NULL;
    }
}

static Pick *find_pick(GArray *picks, const char *architecture, const char *name,
                       const char *format)
{
    for (guint i = 0; i < picks->len; i++) {
        Pick *pick = &g_array_index(picks, Pick, i);
        if (strcmp(pick->architecture, architecture) == 0 && strcmp(pick->name, name) == 0 &&
            (!format || strcmp(pick->format, format) == 0)) {
            return pick;
        }
    }
    return NULL;
}

static void add_picks(GArray *picks, const GArray *all, const Rows *rows, const MathNeed *need)
{
    for (guint i = 0; i < rows->rows->len; i++) {
        const json_t *row = rows->rows->pdata[i];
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

static bool check_modes(const Run *first, const Run *run, GError **error)
{
    static const char *const modes[] = {"fma", "ftz", "fast_math"};
    for (size_t i = 0; i < G_N_ELEMENTS(modes); i++) {
        const json_t *a = json_object_get(json_object_get(first->header, "options"), modes[i]);
        const json_t *b = json_object_get(json_object_get(run->header, "options"), modes[i]);
        if (!a != !b) {
            return FAIL(error, FAULT_INPUT, "%s and %s were compiled in different modes (%s)",
                        first->path, run->path, modes[i]);
        }
    }
    return true;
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
        if (!check_modes(runs->pdata[0], run, error) || !check_coverage(picks, run, need, error)) {
            return NULL;
        }
    }
    g_array_sort(picks, compare_architectures);
    return g_steal_pointer(&picks);
}

static char *explain(const Pick *pick)
{
    if (pick->chosen) {
        return pick->flagged
                   ? g_strdup_printf("with --fast-math, %s Gop/s",
                                     text_figure(record_number(pick->flagged, "gops")).text)
                   : g_strdup("");
    }
    if (!pick->closest) {
        return g_strdup("none was measured over that range");
    }
    return isinf(pick->error)
               ? g_strdup("each gives a wrong NaN or infinity, or flushes a subnormal")
               : g_strdup_printf("the closest is %s, at %s ulp",
                                 record_text(pick->closest, "variant"),
                                 reading_ulps(pick->error).text);
}

bool picks_check(const GArray *picks, const MathNeed *need, GError **error)
{
    for (guint i = 0; i < picks->len; i++) {
        const Pick *pick = &g_array_index(picks, Pick, i);
        g_autofree char *why = explain(pick);
        if (!pick->chosen) {
            return FAIL(error, FAULT_CHECK, "no %s in %s is within %g ulp on %s: %s", pick->name,
                        pick->format, need->max_ulp, pick->architecture, why);
        }
    }
    return true;
}

Table *picks_table(const GArray *picks, const MathNeed *need)
{
    static const Column columns[] = {
        {"for", CELL_TEXT},         {"function", CELL_TEXT}, {"format", CELL_FORMAT},
        {"variant", CELL_TEXT},     {"ulp", CELL_NUMBER},    {"Gop/s", CELL_NUMBER},
        {"x default", CELL_NUMBER}, {"notes", CELL_LONG},    {0},
    };
    g_autofree char *title = g_strdup_printf("The fastest within %g ulp", need->max_ulp);
    Table *table = table_new(title, "", columns);
    for (guint i = 0; i < picks->len; i++) {
        const Pick *pick = &g_array_index(picks, Pick, i);
        const double speed = record_number(pick->chosen, "gops");
        g_autofree char *note = explain(pick);
        table_begin_line(table, "", !pick->chosen);
        table_text(table, pick->architecture);
        table_text(table, pick->name);
        table_text(table, pick->format);
        table_text(table, pick->chosen ? record_text(pick->chosen, "variant") : "none");
        table_cell(table, "%s%s", record_flag(pick->chosen, "lower_bound") ? ">= " : "",
                   reading_ulps(pick->chosen ? pick->error : (double)NAN).text);
        table_figure(table, speed);
        table_figure(table, speed / record_number(pick->standard, "gops"));
        table_cell(table, "%s", note);
    }
    return table;
}
