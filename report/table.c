#include "report/table.h"

#include <math.h>
#include <string.h>

#include "core/text.h"

const Column table_columns[TABLE_COLUMNS] = {
    {"op", false},    {"format", false}, {"variant", false}, {"Gop/s", true},   {"of peak", true},
    {"cycles", true}, {"ns", true},      {"bits", true},     {"max ulp", true}, {"notes", false},
};

static void refer_to_note(GString *cell, Table *table, const char *text)
{
    g_autofree char *note = text_one_line(text);
    const guint index = rows_index(table->notes, note);
    if (index == table->notes->len) {
        g_ptr_array_add(table->notes, g_steal_pointer(&note));
    }
    g_string_append_printf(cell, "%s[%u]", cell->len > 0 ? " " : "", index + 1);
}

static char *notes_cell(Table *table, const json_t *row)
{
    g_autofree char *status = text_one_line(record_text(row, "status"));
    const bool ok = strcmp(status, "ok") == 0;
    GString *cell = g_string_new(ok ? "" : status);
    const char *note = record_text(row, ok ? "note" : "reason");
    if (*note) {
        refer_to_note(cell, table, note);
    }
    if (ok && record_flag(row, "emulated")) {
        refer_to_note(cell, table, "emulated: done in a wider format and rounded");
    }
    if (record_flag(row, "throttled")) {
        refer_to_note(cell, table, "throttled: the clock was below the rated one");
    }
    return g_string_free(cell, FALSE);
}

static char *figure_cell(const json_t *row, const char *field)
{
    return g_strdup(text_figure(record_number(row, field)).text);
}

static char *tenths_cell(double value, const char *unit)
{
    return isnan(value) ? g_strdup("-") : g_strdup_printf("%.1f%s", value, unit);
}

void table_init(Table *table, const Rows *rows)
{
    table->lines = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    table->notes = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < rows->rows->len; i++) {
        const json_t *row = rows->rows->pdata[i];
        char *cells[TABLE_COLUMNS + 1] = {
            text_one_line(record_text(row, "name")),
            text_one_line(record_text(row, "format")),
            text_one_line(record_text(row, "variant")),
            figure_cell(row, "gops"),
            tenths_cell(100 * record_number(row, "peak_fraction"), "%"),
            figure_cell(row, "latency_cycles"),
            figure_cell(row, "latency_ns"),
            tenths_cell(record_number(row, "bits"), ""),
            figure_cell(row, "max_ulp"),
            notes_cell(table, row),
        };
        g_ptr_array_add(table->lines, g_memdup2(cells, sizeof cells));
    }
}

void table_clear(Table *table)
{
    g_ptr_array_unref(table->lines);
    g_ptr_array_unref(table->notes);
}

static void print_line(FILE *output, const char *const *cells, const int *widths)
{
    g_autoptr(GString) line = g_string_new(NULL);
    for (int column = 0; column < TABLE_COLUMNS; column++) {
        const int width = table_columns[column].numeric ? widths[column] : -widths[column];
        g_string_append_printf(line, "%*s  ", width, cells[column]);
    }
    fprintf(output, "%s\n", g_strchomp(line->str));
}

void table_print(FILE *output, const Run *run)
{
    g_auto(Rows) rows;
    g_auto(Table) table;
    rows_init(&rows, run);
    table_init(&table, &rows);

    const char *headings[TABLE_COLUMNS];
    int widths[TABLE_COLUMNS];
    for (int column = 0; column < TABLE_COLUMNS; column++) {
        headings[column] = table_columns[column].heading;
        widths[column] = (int)strlen(headings[column]);
        for (guint i = 0; i < table.lines->len; i++) {
            const char *const *cells = table.lines->pdata[i];
            widths[column] = MAX(widths[column], (int)strlen(cells[column]));
        }
    }
    g_autofree char *device = text_one_line(record_text(run_device(run), "name"));
    fprintf(output, "%s\n", device);
    const char *name = "";
    for (guint i = 0; i < table.lines->len; i++) {
        const char *const *cells = table.lines->pdata[i];
        if (strcmp(cells[0], name) != 0) {
            name = cells[0];
            fputc('\n', output);
            print_line(output, headings, widths);
        }
        print_line(output, cells, widths);
    }
    for (guint i = 0; i < table.notes->len; i++) {
        fprintf(output, "%s[%u] %s\n", i == 0 ? "\n" : "", i + 1, (char *)table.notes->pdata[i]);
    }
}
