/* A table of text, for a terminal or a page. */
#ifndef REPORT_DRAW_TABLE_H
#define REPORT_DRAW_TABLE_H

#include <stdio.h>

#include "core/record.h"

typedef enum {
    CELL_TEXT,
    CELL_NUMBER,
    CELL_FORMAT, /* which a page shows with its colour */
    CELL_GROUP,  /* which a page shows as a heading */
    CELL_LONG,   /* which a page may wrap */
    CELL_BARS,   /* whose characters a page gives one width */
    CELL_MARKED, /* for a page alone: a program's output, with parts between the marks below */
} CellKind;

/* Two characters of Unicode's private use. */
#define TABLE_MARK_START "\xee\x80\x80"
#define TABLE_MARK_END "\xee\x80\x81"

typedef struct {
    const char *heading; /* NULL ends a list */
    CellKind kind;
} Column;

typedef struct {
    char *group; /* the headings are repeated where this changes, unless groups are tiny */
    GPtrArray *cells;
    bool failed;
} Line;

typedef struct {
    char *title;
    char *about; /* how to read it, on a page */
    Column *columns;
    GPtrArray *lines;
    GPtrArray *notes; /* which cells refer to by number, from 1 */
    bool page_only;   /* a detail that would swamp a terminal */
} Table;

Table *table_new(const char *title, const char *about, const Column *columns);
void table_free(Table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)

/* An array of Tables, which it owns. */
GPtrArray *table_new_list(void);

/* Starts a line. Each call below then adds a cell to it. */
void table_begin_line(Table *table, const char *group, bool failed);

void table_cell(Table *table, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The text, or a dash for none. */
void table_text(Table *table, const char *text);

/* As text_figure writes it. */
void table_figure(Table *table, double value);

/* To one decimal place, or a dash for NaN. */
void table_tenths(Table *table, double value, const char *unit);

/* Puts a note's number before the last cell, which keeps a column of figures in line. */
void table_note(Table *table, const char *text);

/* A record's status if that is not ok, and the numbers of the notes that go with its figures. */
void table_remarks(Table *table, const json_t *record);

/* Takes out the columns that are blank or a dash in every line. */
void table_drop_empty_columns(Table *table);

/* With the columns lined up, under its title if `titled`. An empty table prints nothing. */
void table_print(FILE *output, const Table *table, bool titled);

#endif
