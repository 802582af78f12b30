/* What `fpmap tune` found. */
#include <math.h>

#include "report/tune/candidates.h"
#include "report/tune/tune.h"

enum {
    FAILURES_SHOWN = 12
};

static Table *new_table(const char *title, const char *about, const json_t *model)
{
    static const Column figures[] = {{"ms", CELL_NUMBER},      {"error", CELL_NUMBER},
                                     {"bits", CELL_NUMBER},    {"normwise", CELL_NUMBER},
                                     {"tolerance", CELL_TEXT}, {"notes", CELL_TEXT}};
    g_autoptr(GArray) columns = g_array_new(TRUE, TRUE, sizeof(Column));
    const char *type = NULL;
    json_t *format = NULL;
    json_object_foreach (json_object_get(model, "types"), type, format) {
        g_array_append_vals(columns, &(Column){type, CELL_FORMAT}, 1);
    }
    g_array_append_vals(columns, figures, G_N_ELEMENTS(figures));
    return table_new(title, about, &g_array_index(columns, Column, 0));
}

static void add_verdict(Table *table, const json_t *row, const json_t *chosen)
{
    if (row == chosen) {
        table_text(table, "met: chosen");
    } else if (verdict_of(row) == VERDICT_NOT_MET && record_number(row, "misses") > 0) {
        table_cell(table, "%s of %s miss", text_count(record_number(row, "misses")).text,
                   text_count(record_number(row, "values")).text);
    } else {
        table_text(table,
                   json_object_get(row, "tolerance_met") ? verdict_name(verdict_of(row)) : "");
    }
}

static void add_line(Table *table, const json_t *row, const json_t *chosen)
{
    table_begin_line(table, "", record_has(row, "status", "failed"));
    for (const Column *column = table->columns; column->kind == CELL_FORMAT; column++) {
        table_text(table, record_text(json_object_get(row, "types"), column->heading));
    }
    table_figure(table, 1e3 * record_number(row, "seconds"));
    table_text(table, record_has(row, "outcome", "")
                          ? candidate_error(row, "rel_error", "bits").text
                          : record_text(row, "outcome"));
    table_tenths(table, record_number(row, "bits"), "");
    table_text(table, candidate_error(row, "norm_error", "").text);
    add_verdict(table, row, chosen);
    table_remarks(table, row);
}

static const json_t *find_reference(const Rows *rows, const char *name)
{
    const json_t *found = NULL;
    for (guint i = 0; i < rows->rows->len; i++) {
        const json_t *row = rows->rows->pdata[i];
        if (record_has(row, "name", name) && record_flag(row, "settled")) {
            found = row;
        }
    }
    return found;
}

static void describe_reference(GString *text, const json_t *reference)
{
    g_string_append_printf(text,
                           "The reference is not exact: it is the kernel itself in %s, on %s, "
                           "which differs from %s by %s",
                           record_text(reference, "format"), record_text(reference, "ran_on"),
                           record_text(reference, "against"),
                           candidate_error(reference, "rel_error", "bits").text);
}

/* The choice may lie just behind the front, being narrower and as good as level with it. */
static Table *tabulate_front(const GPtrArray *own, const json_t *chosen, const json_t *reference)
{
    g_autoptr(GPtrArray) front = candidates_front(own);
    g_autoptr(GString) title = g_string_new(NULL);
    g_string_printf(title, "The Pareto front of %s, among %u assignment%s. ",
                    record_text(reference, "name"), own->len, own->len == 1 ? "" : "s");
    describe_reference(title, reference);
    Table *table = new_table(title->str,
                             "None is both faster and more accurate than one of these. The error "
                             "is that of the worst value, as the tolerance judges it. Normwise is "
                             "an array's largest difference over its largest value.",
                             own->pdata[0]);
    bool shown = !chosen || g_ptr_array_find(front, chosen, NULL);
    for (guint i = 0; i <= front->len; i++) {
        if (!shown &&
            (i == front->len || candidate_speed(front->pdata[i]) < candidate_speed(chosen))) {
            add_line(table, chosen, chosen);
            shown = true;
        }
        if (i < front->len) {
            add_line(table, front->pdata[i], chosen);
        }
    }
    return table;
}

static GPtrArray *tabulate(const Rows *rows)
{
    GPtrArray *tables = table_new_list();
    for (guint k = 0; k < rows->names->len; k++) {
        g_autoptr(GPtrArray) own = candidates_of(rows, rows->names->pdata[k]);
        if (own->len == 0) {
            continue;
        }
        const json_t *chosen = candidates_choose(own);
        Table *uniform = new_table("One format throughout", "", own->pdata[0]);
        g_autoptr(Table) failed = new_table("Others that did not run", "", own->pdata[0]);
        for (guint i = 0; i < own->len; i++) {
            const json_t *row = own->pdata[i];
            if (!candidate_is_mixed(row)) {
                add_line(uniform, row, chosen);
            } else if (!record_has(row, "status", "ok") && failed->lines->len < FAILURES_SHOWN) {
                add_line(failed, row, chosen);
            }
        }
        g_ptr_array_add(tables, uniform);
        if (failed->lines->len > 0) {
            g_ptr_array_add(tables, g_steal_pointer(&failed));
        }
        g_ptr_array_add(tables,
                        tabulate_front(own, chosen, find_reference(rows, rows->names->pdata[k])));
    }
    return tables;
}

static void find_choice(GString *text, const Rows *rows)
{
    g_autoptr(GPtrArray) own = candidates_of(rows, NULL);
    candidates_state(text, own);
}

static void find_basis(GString *text, const Rows *rows)
{
    const json_t *reference = find_reference(rows, rows->names->pdata[0]);
    if (reference) {
        describe_reference(text, reference);
        g_string_append_c(text, '.');
    }
}

static Finding *const findings[] = {find_choice, find_basis, NULL};

const Chapter kernels_chapter = {
    .suite = "tune",
    .heading = "Formats for a kernel",
    .about = "The kernel with other formats for its types. Errors are against the same kernel in "
             "much wider formats, and not against exact results.",
    .findings = findings,
    .headlines = 2,
    .figures = candidates_figures,
    .tables = tabulate,
};
