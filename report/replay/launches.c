#include "report/replay/launches.h"

#include <math.h>
#include <string.h>

static void free_result(void *data)
{
    g_ptr_array_unref(((ModeResult *)data)->records);
    g_free(data);
}

static void free_launch(void *data)
{
    LaunchResults *launch = data;
    g_free(launch->title);
    g_ptr_array_unref(launch->results);
    g_ptr_array_unref(launch->tried);
    g_free(launch);
}

static void *last_of(const GPtrArray *list)
{
    return list->len > 0 ? list->pdata[list->len - 1] : NULL;
}

static double badness(const json_t *record)
{
    return record_has(record, "status", "failed")
               ? HUGE_VAL
               : fmin(record_number(record, "rel_error"), DBL_MAX);
}

static void add_record(LaunchResults *launch, json_t *record)
{
    const char *mode = record_text(record, "variant");
    const char *search = record_text(json_object_get(record, "params"), "search");
    GPtrArray *list = record_has(record, "sweep", "") ? launch->results : launch->tried;
    ModeResult *result = last_of(list);
    if (!result || strcmp(result->mode, mode) != 0 || strcmp(result->search, search) != 0) {
        result = g_memdup2(&(ModeResult){mode, search, g_ptr_array_new(), record}, sizeof *result);
        g_ptr_array_add(list, result);
    }
    g_ptr_array_add(result->records, record);
    result->worst = badness(record) > badness(result->worst) ? record : result->worst;
}

/* Rows are sorted by format, and lack the points that failed, so this reads the run itself. */
GPtrArray *launches_of(const Rows *rows)
{
    GPtrArray *launches = g_ptr_array_new_with_free_func(free_launch);
    g_autoptr(GPtrArray) results = run_results(rows->run);
    FOR_EACH (json_t, record, results) {
        if (!record_has(record, "suite", "replay")) {
            continue;
        }
        const char *name = record_text(record, "name");
        const double number = record_number(json_object_get(record, "params"), "launch");
        g_autofree char *title = g_strdup_printf("%s, launch %.0f", name, number);
        LaunchResults *launch = last_of(launches);
        if (!launch || strcmp(launch->title, title) != 0) {
            launch = g_new(LaunchResults, 1);
            *launch = (LaunchResults){name, number, g_steal_pointer(&title),
                                      g_ptr_array_new_with_free_func(free_result),
                                      g_ptr_array_new_with_free_func(free_result)};
            g_ptr_array_add(launches, launch);
        }
        add_record(launch, record);
    }
    return launches;
}

bool result_is_ieee(const ModeResult *result)
{
    return strcmp(result->mode, "ieee") == 0;
}

const json_t *result_deciding(const ModeResult *result)
{
    const json_t *deciding = result->worst;
    FOR_EACH (const json_t, record, result->records) {
        deciding = verdict_of(record) < verdict_of(deciding) ? record : deciding;
    }
    return deciding;
}

Verdict result_verdict(const ModeResult *result)
{
    return verdict_of(result_deciding(result));
}

bool result_has_no_miss(const ModeResult *result)
{
    return record_has(result_deciding(result), "status", "ok") &&
           result_verdict(result) != VERDICT_NOT_MET;
}

double result_uninstrumented(const ModeResult *result)
{
    const json_t *left = json_object_get(result->worst, "uninstrumented");
    double count = 0;
    for (size_t i = 0; i < json_array_size(left); i++) {
        count += fmax(record_number(json_array_get(left, i), "count"), 0);
    }
    return count;
}

bool result_is_worse(const ModeResult *result, const ModeResult *other)
{
    return badness(result->worst) > badness(other->worst);
}

const ModeResult *launches_result(const LaunchResults *launch, const char *mode)
{
    FOR_EACH (const ModeResult, result, launch->results) {
        if (!*result->search && strcmp(result->mode, mode) == 0) {
            return result;
        }
    }
    return NULL;
}

const LaunchResults *launches_fullest(const GPtrArray *launches)
{
    const LaunchResults *fullest = NULL;
    FOR_EACH (const LaunchResults, launch, launches) {
        fullest = !fullest || launch->results->len > fullest->results->len ? launch : fullest;
    }
    return fullest;
}

const ModeResult *launches_fewest(const LaunchResults *launch)
{
    const ModeResult *last = last_of(launch->results);
    return last && *last->search ? last : NULL;
}

const char *launches_output(const json_t *record)
{
    return record_text(json_object_get(record, "params"), "output");
}

const char *launches_about_errors(const LaunchResults *launch)
{
    const ModeResult *first = launch->results->len > 0 ? launch->results->pdata[0] : NULL;
    return first && !record_has(first->worst, "verdict", "") && !record_flag(first->worst, "norm")
               ? "An error is the worst value's, relative to its own reference; for integers, the "
                 "share that differ."
               : "An error is the largest difference in an output over its largest value; for "
                 "integers, the share that differ.";
}

Figure launches_error(const json_t *record)
{
    const double error = record_number(record, "rel_error");
    Figure figure = {"-"};
    if (record_has(record, "outcome", "stagnation")) {
        g_strlcpy(figure.text, "stagnation", sizeof figure.text);
    } else if (!isnan(error)) {
        g_snprintf(figure.text, sizeof figure.text, error == 0 ? "%.0f" : "%.1e", error);
    } else if (record_flag(record, "breaks")) {
        g_strlcpy(figure.text, "breaks", sizeof figure.text);
    } else if (!record_has(record, "outcome", "")) {
        g_strlcpy(figure.text, record_text(record, "outcome"), sizeof figure.text);
    } else if (record_number(record, "abs_error") > 0) {
        g_strlcpy(figure.text, "inf", sizeof figure.text); /* where the reference is 0 */
    }
    return figure;
}

char *launches_where(const json_t *site)
{
    const char *file = record_text(site, "file");
    if (record_number(site, "line") > 0) {
        g_autofree char *name = g_path_get_basename(*file ? file : "line");
        return g_strdup_printf("%s:%.0f", name, record_number(site, "line"));
    }
    return record_number(site, "place") >= 0
               ? g_strdup_printf("place %.0f", record_number(site, "place"))
               : g_strdup("");
}

char *launches_fast_math(const json_t *record)
{
    GString *list = g_string_new(NULL);
    const char *part = NULL;
    json_t *count = NULL;
    json_object_foreach (json_object_get(record, "fast_math"), part, count) {
        g_autofree char *item = g_strdup_printf("%s %.0f", part, json_number_value(count));
        text_list_add(list, item);
    }
    return g_string_free(list, FALSE);
}
