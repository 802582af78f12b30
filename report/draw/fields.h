/* A table with a line for each record, in which each column says which field it shows. */
#ifndef REPORT_DRAW_FIELDS_H
#define REPORT_DRAW_FIELDS_H

#include "report/draw/table.h"

/* Adds one cell to a table's last line. */
typedef void CellWriter(Table *table, const json_t *record, const char *field);

typedef struct {
    const char *heading; /* NULL ends a list */
    CellKind kind;
    const char *field;
    CellWriter *write;
} FieldColumn;

/* Each gives a dash for a field that is missing. cell_remarks is table_remarks. */
CellWriter cell_text, cell_list, cell_figure, cell_count, cell_tenths, cell_percent, cell_remarks;

/* Lines are grouped by the field `group`, which may be "". */
Table *fields_table(const char *title, const char *about, const FieldColumn *columns,
                    const GPtrArray *records, const char *group);

#endif
