#include "report/draw/fields.h"

void cell_text(Table *table, const json_t *record, const char *field)
{
    table_text(table, record_text(record, field));
}

void cell_list(Table *table, const json_t *record, const char *field)
{
    g_autofree char *list = record_join(record, field);
    table_text(table, list);
}

void cell_figure(Table *table, const json_t *record, const char *field)
{
    table_figure(table, record_number(record, field));
}

void cell_count(Table *table, const json_t *record, const char *field)
{
    table_cell(table, json_object_get(record, field) ? "%g" : "-", record_number(record, field));
}

void cell_tenths(Table *table, const json_t *record, const char *field)
{
    table_tenths(table, record_number(record, field), "");
}

void cell_percent(Table *table, const json_t *record, const char *field)
{
    table_tenths(table, 100 * record_number(record, field), "%");
}

void cell_remarks(Table *table, const json_t *record, const char *field G_GNUC_UNUSED)
{
    table_remarks(table, record);
}

Table *fields_table(const char *title, const char *about, const FieldColumn *columns,
                    const GPtrArray *records, const char *group)
{
    g_autoptr(GArray) headings = g_array_new(TRUE, TRUE, sizeof(Column));
    for (const FieldColumn *column = columns; column->heading; column++) {
        g_array_append_vals(headings, &(Column){column->heading, column->kind}, 1);
    }
    Table *table = table_new(title, about, &g_array_index(headings, Column, 0));
    FOR_EACH (const json_t, record, records) {
        table_begin_line(table, record_text(record, group), record_has(record, "status", "failed"));
        for (const FieldColumn *column = columns; column->heading; column++) {
            column->write(table, record, column->field);
        }
    }
    return table;
}
