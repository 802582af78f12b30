#include <math.h>
#include <string.h>

#include "core/text.h"
#include "report/workloads/results.h"
#include "report/workloads/workloads.h"

enum {
    DIGITS_SHOWN = 24,
    COLUMN_LIMIT = 20,
};

/* A column that a table has only if one of its rows has the field. */
typedef struct {
    const char *field;
    Column column;
    void (*add)(Table *table, const json_t *row, const char *field);
} Extra;

static void add_figure(Table *table, const json_t *row, const char *field)
{
    table_figure(table, record_number(row, field));
}

static void add_tenths(Table *table, const json_t *row, const char *field)
{
    table_tenths(table, record_number(row, field), "");
}

static void add_percent(Table *table, const json_t *row, const char *field)
{
    table_tenths(table, 100 * record_number(row, field), "%");
}

static void add_count(Table *table, const json_t *row, const char *field)
{
    const double count = result_number(row, field);
    table_text(table, isnan(count) ? "" : text_count(count).text);
}

static void add_residual(Table *table, const json_t *row, const char *field)
{
    const double residual = record_number(row, field);
    g_autofree char *text = g_strdup_printf("%.1e", residual);
    table_text(table, isnan(residual) ? "" : text);
}

static void add_text(Table *table, const json_t *row, const char *field)
{
    table_text(table, record_text(row, field));
}

static void add_distinct(Table *table, const json_t *row, const char *field)
{
    if (record_number(row, "repeats") > 1) {
        table_cell(table, "%.0f of %.0f%s", record_number(row, field),
                   record_number(row, "repeats"),
                   json_is_false(json_object_get(row, "repeatable")) ? ", by chance" : "");
    } else {
        table_text(table, "");
    }
}

/* A long number keeps its first digits and its exponent. */
static void add_value(Table *table, const json_t *row, const char *field)
{
    g_autofree char *values = record_join(row, "values");
    const char *value = *values ? values : record_text(row, field);
    const size_t digits = strcspn(value, "e");
    if (digits > DIGITS_SHOWN + 2 && !*values) {
        table_cell(table, "%.*s...%s", DIGITS_SHOWN, value, value + digits);
    } else {
        table_text(table, strcmp(value, "nan") == 0 ? "" : value);
    }
}

static const Extra extras[] = {
    {"gbytes", {"GB/s", CELL_NUMBER}, add_figure},
    {"peak_fraction", {"of bound", CELL_NUMBER}, add_percent},
    {"bits", {"bits", CELL_NUMBER}, add_tenths},
    {"input_bits", {"inputs allow", CELL_NUMBER}, add_tenths},
    {"iterations", {"iterations", CELL_NUMBER}, add_count},
    {"claimed_residual", {"claims", CELL_NUMBER}, add_residual},
    {"residual", {"true residual", CELL_NUMBER}, add_residual},
    {"order", {"order", CELL_TEXT}, add_text},
    {"distinct", {"distinct", CELL_TEXT}, add_distinct},
    {"value", {"value", CELL_TEXT}, add_value},
    {"outcome", {"outcome", CELL_TEXT}, add_text},
};

static const json_t *first_with(const GPtrArray *own, const char *field)
{
    for (guint i = 0; i < own->len; i++) {
        if (json_object_get(own->pdata[i], field)) {
            return own->pdata[i];
        }
    }
    return NULL;
}

static void add_line(Table *table, const json_t *row, const GPtrArray *own)
{
    g_autofree char *method = result_method(row);
    table_begin_line(table, "", record_has(row, "status", "failed"));
    table_text(table, record_text(row, "format"));
    table_text(table, method);
    add_count(table, row, isnan(result_number(row, "size")) ? "threads" : "size");
    table_figure(table, 1e3 * record_number(row, "seconds"));
    table_figure(table, record_number(row, "gops"));
    for (size_t k = 0; k < G_N_ELEMENTS(extras); k++) {
        if (first_with(own, extras[k].field)) {
            extras[k].add(table, row, extras[k].field);
        }
    }
    table_remarks(table, row);
}

static Table *tabulate_one(const GPtrArray *own)
{
    Column columns[COLUMN_LIMIT + 1] = {{"format", CELL_FORMAT},
                                        {"method", CELL_TEXT},
                                        {"size", CELL_NUMBER},
                                        {"ms", CELL_NUMBER},
                                        {"G/s", CELL_NUMBER}};
    size_t count = 5;
    for (size_t k = 0; k < G_N_ELEMENTS(extras); k++) {
        if (first_with(own, extras[k].field)) {
            columns[count++] = extras[k].column;
        }
    }
    columns[count] = (Column){"notes", CELL_TEXT};

    const json_t *first = own->pdata[0];
    const json_t *exact = first_with(own, "exact");
    const bool one_truth = exact && json_object_get(json_object_get(exact, "params"), "input");
    g_autofree char *title = g_strdup_printf("%s%s%s", record_text(first, "name"),
                                             one_truth ? ", which is exactly " : "",
                                             one_truth ? record_text(exact, "exact") : "");
    g_autofree char *about = g_strdup_printf(
        "G/s is 10^9 of its units of work a second; the unit is one %s. Bits are -log2 of the "
        "relative error.",
        record_text(first_with(own, "work_unit"), "work_unit"));
    Table *table = table_new(title, about, columns);
    for (guint i = 0; i < own->len; i++) {
        add_line(table, own->pdata[i], own);
    }
    return table;
}

static GPtrArray *tabulate(const Rows *rows)
{
    GPtrArray *tables = table_new_list();
    for (guint k = 0; k < rows->names->len; k++) {
        g_autoptr(GPtrArray) own = g_ptr_array_new();
        for (guint i = 0; i < rows->rows->len; i++) {
            if (record_has(rows->rows->pdata[i], "name", rows->names->pdata[k])) {
                g_ptr_array_add(own, rows->rows->pdata[i]);
            }
        }
        g_ptr_array_add(tables, tabulate_one(own));
    }
    return tables;
}

static const Term terms[] = {
    {"sum", "adding up numbers, most of which cancel unless they are your own"},
    {"dot", "the same with products"},
    {"variance", "a sample variance, in one pass, in two, and by Welford's method"},
    {"undo", "multiplying by many factors, and dividing by each again"},
    {"series", "exp by its Taylor series and by the library"},
    {"horner", "(x - 1)^6 multiplied out, which cancels"},
    {"mix", "a stream through memory, with more and more FMAs on each number"},
    {"lu", "a dense solve with pivoting"},
    {"cg", "conjugate gradients on a sparse matrix, up to a tolerance"},
    {"nbody", "a short-range gravitational force between particles"},
    {"md", "a molecular potential, with an exp for each pair of particles"},
    {"overflow", "a number left the format's range"},
    {"stagnation", "further terms or steps no longer moved the result"},
    {"singular", "the matrix, rounded to the format, has no inverse"},
    {"diverged", "the steps led away from the answer"},
    {0},
};

const Chapter workloads_chapter = {
    .suite = "composite apps sum variance app",
    .heading = "Workloads",
    .about = "Each is one kernel source, built in every format and judged by an exact result or by "
             "MPFR. \"f16 in f32\" is stored in the first and added up in the second. Sizes differ "
             "between formats, so times are for one unit of work.",
    .terms = terms,
    .findings = workloads_findings,
    .headlines = 2,
    .conclusion = workloads_choose,
    .figures = workloads_figures,
    .tables = tabulate,
};
