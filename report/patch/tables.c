#include <math.h>

#include "report/patch/patch.h"

enum {
    MOST_ROWS = 12 /* on a terminal */
};

static void add_error(Table *table, const json_t *record)
{
    const double error = record_number(record, "rel_error");
    if (isnan(error)) {
        table_text(table, "");
    } else {
        table_cell(table, "%.2g", error);
    }
}

static const char *outcome_of(const json_t *candidate)
{
    return record_flag(candidate, "chosen")             ? "chosen"
           : record_flag(candidate, "no_gain")          ? "no gain"
           : record_has(candidate, "fate", "predicted") ? "predicted to miss"
           : record_has(candidate, "fate", "ran")       ? record_text(candidate, "verdict")
                                                        : record_text(candidate, "fate");
}

static Table *table_of_candidates(const Rows *rows)
{
    static const Column columns[] = {{"patch", CELL_LONG},   {"speed-up", CELL_NUMBER},
                                     {"error", CELL_NUMBER}, {"outcome", CELL_TEXT},
                                     {"why", CELL_LONG},     {0}};
    Table *table = table_new(
        "What was tried",
        "The speed-up is the best of up to three runs, or the median of a proof's.", columns);
    table->page_only = true;
    g_autoptr(GPtrArray) candidates = rows_in_order(rows, "patch", "candidate");
    FOR_EACH (const json_t, candidate, candidates) {
        table_begin_line(table, "", false);
        table_text(table, record_text(candidate, "title"));
        table_figure(table, record_number(candidate, "speedup"));
        add_error(table, candidate);
        table_text(table, outcome_of(candidate));
        table_text(table, record_text(candidate, "verdict_reason"));
    }
    return table;
}

static Table *table_of_outputs(const Rows *rows)
{
    static const Column columns[] = {{"output", CELL_LONG},     {"input", CELL_NUMBER},
                                     {"original", CELL_NUMBER}, {"patched", CELL_NUMBER},
                                     {"error", CELL_NUMBER},    {0}};
    Table *table = table_new("The patched program's answer",
                             "Of an array or a column, the value that moved most.", columns);
    g_autoptr(GPtrArray) outputs = rows_in_order(rows, "patch", "output");
    table->page_only = outputs->len > MOST_ROWS;
    FOR_EACH (const json_t, output, outputs) {
        table_begin_line(table, "", false);
        table_text(table, record_param(output, "output"));
        table_cell(table, "%.0f", rows_number(output, "input"));
        table_text(table, record_text(output, "reference"));
        table_text(table, record_text(output, "value"));
        add_error(table, output);
    }
    return table;
}

static Table *table_of_list(const json_t *list, const char *title, const char *about)
{
    static const Column columns[] = {
        {"place", CELL_TEXT}, {"what", CELL_LONG}, {"why", CELL_LONG}, {0}};
    Table *table = table_new(title, about, columns);
    table->page_only = true;
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *entry = json_array_get(list, i);
        table_begin_line(table, "", false);
        table_cell(table, "%s:%.0f", record_text(entry, "file"), record_number(entry, "line"));
        table_text(table, record_text(entry, "name"));
        table_text(table, record_text(entry, "reason"));
    }
    return table;
}

GPtrArray *patch_tables(const Rows *rows)
{
    static const char *const lists[][3] = {
        {"changes", "What the patch changes", "Each is given at its first line."},
        {"needs", "What needs its precision", "Each of these changes misses the tolerance alone."},
        {"not_understood", "What was not understood", "These stay as they are."},
        {"unchecked", "What to check", "Code that this build does not compile names these floats."},
    };
    GPtrArray *tables = table_new_list();
    g_ptr_array_add(tables, table_of_outputs(rows));
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        g_ptr_array_add(tables, table_of_list(json_object_get(patch_chosen(rows), lists[i][0]),
                                              lists[i][1], lists[i][2]));
    }
    g_ptr_array_add(tables, table_of_candidates(rows));
    return tables;
}
