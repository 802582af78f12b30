#include <math.h>

#include "report/replay/code.h"
#include "report/replay/replay.h"
#include "report/replay/summary.h"

enum {
    BARS = 33, /* the most in a histogram of text */
    WORST_SHOWN = 3,
    MANY_RECORDS = 8, /* above which only the very worst element of each is shown */
};

/* A shorter kernel's time is mostly that of launching it. */
#define LEAST_COMPARED_SECONDS 20e-6

static double slowdown_of(const json_t *record)
{
    const double slowdown = record_number(record, "slowdown");
    const double untouched = record_number(record, "seconds") / slowdown;
    return untouched >= LEAST_COMPARED_SECONDS ? slowdown : (double)NAN;
}

static const char *tolerance_word(const json_t *record)
{
    return json_object_get(record, "tolerance_met") ? verdict_name(verdict_of(record)) : "";
}

static void begin_line(Table *table, const ModeResult *result, const json_t *record)
{
    table_begin_line(table, "", record_has(record, "status", "failed"));
    table_cell(table, "%s%s", result->mode, *result->search ? " (fewest)" : "");
    table_text(table, launches_output(record));
}

static void add_error(Table *table, const ModeResult *result, const json_t *record)
{
    begin_line(table, result, record);
    table_text(table, record_text(record, "format"));
    table_text(table, record_flag(record, "identical") ? "identical" : launches_error(record).text);
    const double bits = record_number(record, "bits");
    table_tenths(table, bits < 0 ? 0 : bits, "");
    table_tenths(table, record_number(record, "significant_bits"), "");
    table_tenths(table, record_number(record, "significant_bits_bound"), "");
    table_figure(table, 1e3 * record_number(record, "seconds"));
    table_tenths(table, slowdown_of(record), "x");
    table_text(table, record_number(record, "misses") > 0
                          ? text_count(record_number(record, "misses")).text
                          : "");
    table_text(table, tolerance_word(record));
    table_remarks(table, record);
}

static double count_between(const json_t *histogram, size_t first, size_t end)
{
    double count = 0;
    for (size_t bits = first; bits < end; bits++) {
        count += fmax(json_number_value(json_array_get(histogram, bits)), 0);
    }
    return count;
}

/* The fewest bits that more than that many elements have at most. */
static double bits_past(const json_t *histogram, double count)
{
    size_t bits = 0;
    for (; bits + 1 < json_array_size(histogram); bits++) {
        count -= count_between(histogram, bits, bits + 1);
        if (count < 0) {
            break;
        }
    }
    return (double)bits;
}

static char *draw_bars(const json_t *histogram)
{
    static const char *const bars[] = {"\u00b7", "\u2581", "\u2582", "\u2583", "\u2584",
                                       "\u2585", "\u2586", "\u2587", "\u2588"};
    const size_t size = json_array_size(histogram);
    const size_t step = (size + BARS - 1) / BARS;
    double tallest = 1;
    for (size_t bits = 0; bits < size; bits += step) {
        tallest = fmax(tallest, count_between(histogram, bits, bits + step));
    }
    GString *text = g_string_new("0 ");
    for (size_t bits = 0; bits < size; bits += step) {
        const double height = count_between(histogram, bits, bits + step) / tallest;
        g_string_append(text, bars[(size_t)ceil(fmin(height, 1) * 8)]);
    }
    g_string_append_printf(text, " %zu", size - 1);
    return g_string_free(text, FALSE);
}

static void add_histogram(Table *table, const ModeResult *result, const json_t *record)
{
    const json_t *histogram = json_object_get(record, "histogram");
    const double count = record_number(record, "elements");
    if (json_array_size(histogram) == 0 || record_flag(record, "error_free")) {
        return;
    }
    g_autofree char *bars = draw_bars(histogram);
    begin_line(table, result, record);
    table_text(table, text_count(count).text);
    table_text(table, text_count(bits_past(histogram, 0)).text);
    table_text(table, text_count(bits_past(histogram, count / 2)).text);
    table_text(table, bars);
}

static void add_worst_of(Table *table, const ModeResult *result, const json_t *record, size_t most)
{
    const json_t *worst = json_object_get(record, "worst");
    for (size_t i = 0; i < MIN(json_array_size(worst), most); i++) {
        const json_t *element = json_array_get(worst, i);
        begin_line(table, result, record);
        table_cell(table, "%.0f", record_number(element, "index"));
        table_text(table, record_text(element, "reference"));
        table_text(table, record_text(element, "value"));
        table_tenths(table, record_number(element, "bits"), "");
    }
}

static void add_output_tables(GPtrArray *tables, const LaunchResults *launch)
{
    static const Column error_columns[] = {{"mode", CELL_TEXT},
                                           {"output", CELL_TEXT},
                                           {"type", CELL_FORMAT},
                                           {"error", CELL_NUMBER},
                                           {"bits", CELL_NUMBER},
                                           {"significant", CELL_NUMBER},
                                           {"at least", CELL_NUMBER},
                                           {"ms", CELL_NUMBER},
                                           {"slowdown", CELL_NUMBER},
                                           {"misses", CELL_NUMBER},
                                           {"tolerance", CELL_TEXT},
                                           {"notes", CELL_TEXT},
                                           {0}};
    static const Column histogram_columns[] = {{"mode", CELL_TEXT},
                                               {"output", CELL_TEXT},
                                               {"elements", CELL_NUMBER},
                                               {"fewest", CELL_NUMBER},
                                               {"median", CELL_NUMBER},
                                               {"histogram", CELL_BARS},
                                               {0}};
    static const Column worst_columns[] = {{"mode", CELL_TEXT},
                                           {"output", CELL_TEXT},
                                           {"index", CELL_NUMBER},
                                           {"reference", CELL_NUMBER},
                                           {"value", CELL_NUMBER},
                                           {"bits", CELL_NUMBER},
                                           {0}};
    g_autofree char *about = g_strconcat(
        launches_about_errors(launch),
        " Under noise it is that of the worst sample. Bits are relative to the output's largest "
        "value, and significant bits are -log2|sigma/mu|. A kernel of under 20 microseconds is too "
        "short to have a slowdown.",
        NULL);
    Table *errors = code_new_table(
        launch, "ieee against the recording, and the others against ieee", about, error_columns);
    Table *histograms = code_new_table(
        launch, "the bits of each element",
        "Correct bits, or under noise significant ones, relative to the element's own size. "
        "Elements that the kernel does not change are left out.",
        histogram_columns);
    Table *worst = code_new_table(launch, "the worst elements",
                                  "Those that are farthest from the reference.", worst_columns);
    FOR_EACH (const ModeResult, result, launch->results) {
        const bool many = (launch->results->len - 1) * result->records->len > MANY_RECORDS;
        for (guint k = 0; k < result->records->len; k++) {
            add_error(errors, result, result->records->pdata[k]);
            add_histogram(histograms, result, result->records->pdata[k]);
            add_worst_of(worst, result, result->records->pdata[k], many ? 1 : WORST_SHOWN);
        }
    }
    g_ptr_array_add(tables, errors);
    g_ptr_array_add(tables, histograms);
    g_ptr_array_add(tables, worst);
}

static int compare_formats(const void *left, const void *right)
{
    const json_t *a = (*(const ModeResult *const *)left)->worst;
    const json_t *b = (*(const ModeResult *const *)right)->worst;
    const double order =
        100 * (record_number(b, "exponent_bits") - record_number(a, "exponent_bits")) +
        record_number(b, "fraction_bits") - record_number(a, "fraction_bits");
    return (order > 0) - (order < 0);
}

static Table *tabulate_search(const LaunchResults *launch)
{
    static const Column columns[] = {{"format", CELL_TEXT},  {"worst output", CELL_TEXT},
                                     {"error", CELL_NUMBER}, {"tolerance", CELL_TEXT},
                                     {"notes", CELL_TEXT},   {0}};
    Table *table =
        code_new_table(launch, "the formats that the search tried",
                       "First the fraction's bits are narrowed, and then the exponent's.", columns);
    g_ptr_array_sort(launch->tried, compare_formats);
    for (guint i = 0; i < launch->tried->len; i++) {
        const ModeResult *result = launch->tried->pdata[i];
        if (i > 0 && compare_formats(&result, &launch->tried->pdata[i - 1]) == 0) {
            continue;
        }
        table_begin_line(table, "", record_has(result->worst, "status", "failed"));
        table_text(table, result->mode);
        table_text(table, launches_output(result->worst));
        table_text(table, launches_error(result->worst).text);
        table_text(table, tolerance_word(result_deciding(result)));
        table_remarks(table, result->worst);
    }
    return table;
}

GPtrArray *replay_tables(const Rows *rows)
{
    GPtrArray *tables = table_new_list();
    g_autoptr(GPtrArray) launches = launches_of(rows);
    const bool many = launches->len > LAUNCHES_FEW;
    if (many) {
        g_ptr_array_add(tables, summary_table(launches));
    }
    for (guint i = 0; i < launches->len; i++) {
        const guint first = tables->len;
        add_output_tables(tables, launches->pdata[i]);
        g_ptr_array_add(tables, tabulate_search(launches->pdata[i]));
        for (guint k = first; k < tables->len; k++) {
            ((Table *)tables->pdata[k])->page_only = many;
        }
        code_add_tables(tables, launches->pdata[i], many);
    }
    for (guint i = 0; i < tables->len; i++) {
        table_drop_empty_columns(tables->pdata[i]);
    }
    return tables;
}
