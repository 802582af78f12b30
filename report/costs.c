#include "report/costs.h"

#include <math.h>

#include "formats/word.h"
#include "report/rows.h"
#include "report/workloads/results.h"

typedef struct {
    const char *name;
    const char *suites;
    const char *variant;
    const char *rate;
} Work;

static const Work works[] = {
    {"add", "ops", "default", "gops"},        {"mul", "ops", "default", "gops"},
    {"div", "ops", "default", "gops"},        {"exp", "ops", "default", "gops"},
    {"sum", "composite sum", "tree", "gops"}, {"lu", "apps app", "default", "gops"},
    {"cg", "apps app", "default", "gops"},    {"nbody", "apps app", "default", "gops"},
    {"md", "apps app", "default", "gops"},    {"7pt", "stencil", "default", "gcells"},
};

enum {
    WORKS = G_N_ELEMENTS(works)
};

static char *describe(const Format *format, bool packed)
{
    if (packed) {
        return g_strdup("two at once");
    }
    if (format->limbs) {
        return g_strdup("integer limbs");
    }
    if (format_is_pair(format)) {
        return g_strdup_printf("a pair of %s", format->word->name);
    }
    return g_strdup_printf("%zu bytes, up to %.2g", format->size, word_largest(format));
}

static void add_line(Table *table, const Rows *rows, const Format *format, bool packed)
{
    double costs[WORKS];
    bool spoilt[WORKS];
    bool brief[WORKS];
    bool any = false;
    bool emulated = false;
    for (size_t i = 0; i < WORKS; i++) {
        const json_t *row =
            rows_find(&rows[i], works[i].name, format->name, packed ? "packed" : works[i].variant);
        const json_t *single = result_nearest(
            &rows[i], rows_find(&rows[i], works[i].name, "f32", works[i].variant), row);
        costs[i] = record_number(single, works[i].rate) / record_number(row, works[i].rate);
        spoilt[i] = !record_has(row, "outcome", "");
        brief[i] = record_flag(row, "launch_bound") || record_flag(single, "launch_bound");
        emulated = emulated || record_flag(row, "emulated");
        any = any || costs[i] > 0;
    }
    if (!any) {
        return;
    }
    table_begin_line(table, "", false);
    table_cell(table, "%s%s", format->name, packed ? " packed" : "");
    table_cell(table, "%d", format->bits);
    for (size_t i = 0; i < WORKS; i++) {
        table_figure(table, costs[i]);
        if (costs[i] > 0 && spoilt[i]) {
            table_note(table,
                       "the format did not reach the answer there; the workload's table says how");
        } else if (costs[i] > 0 && brief[i]) {
            table_note(
                table,
                "launching takes much of its time or of f32's, so a larger problem would differ");
        }
    }
    g_autofree char *description = describe(format, packed);
    table_cell(table, "%s%s", description, emulated ? "; emulated" : "");
}

Table *costs_table(const Run *run)
{
    Column columns[WORKS + 4] = {{"format", CELL_FORMAT}, {"bits", CELL_NUMBER}};
    Rows rows[WORKS];
    for (size_t i = 0; i < WORKS; i++) {
        columns[2 + i] = (Column){works[i].name, CELL_NUMBER};
        rows_init(&rows[i], run, works[i].suites);
    }
    columns[2 + WORKS] = (Column){"what it is", CELL_TEXT};
    Table *table =
        table_new("What each format costs: time relative to f32",
                  "Measured, for one unit of the same work on the whole device, against f32 on the "
                  "problem nearest in size; below 1 is faster than f32. Bits are the "
                  "significand's: 10 bits are 3 digits.",
                  columns);

    g_auto(Rows) all;
    rows_init(&all, run, "ops composite sum apps app stencil");
    for (guint i = 0; i < all.formats->len; i++) {
        Format format;
        if (format_find(all.formats->pdata[i], &format, NULL)) {
            add_line(table, rows, &format, false);
            add_line(table, rows, &format, true);
        }
    }
    for (size_t i = 0; i < WORKS; i++) {
        rows_clear(&rows[i]);
    }
    if (table->lines->len == 1) {
        g_ptr_array_set_size(table->lines, 0);
        g_ptr_array_set_size(table->notes, 0);
    }
    table_drop_empty_columns(table);
    return table;
}
