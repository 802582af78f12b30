/* The table of a run's rows, for a terminal or a page. */
#ifndef REPORT_TABLE_H
#define REPORT_TABLE_H

#include <stdio.h>

#include "report/rows.h"

enum {
    TABLE_COLUMNS = 10,
    TABLE_FORMAT_COLUMN = 1,
};

typedef struct {
    const char *heading;
    bool numeric;
} Column;

extern const Column table_columns[TABLE_COLUMNS];

typedef struct {
    GPtrArray *lines; /* a GStrv of cells for each of the rows, in their order */
    GPtrArray *notes; /* which the last cell refers to by number, from 1 */
} Table;

void table_init(Table *table, const Rows *rows);
void table_clear(Table *table);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Table, table_clear)

/* Under the device's name, with the columns lined up. */
void table_print(FILE *output, const Run *run);

#endif
