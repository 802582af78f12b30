/* Where a table's header and data are, and which of its columns to read. */
#ifndef INPUT_LAYOUT_H
#define INPUT_LAYOUT_H

#include "input/rows.h"

typedef struct {
    Cursor data;   /* at the first row of values */
    size_t width;  /* the most cells that a row may fill */
    size_t column; /* from 0 */
    Span name;     /* of that column; may be empty */
} Layout;

/* `top` has the table's separator. `column` is as series_read takes it. `row` is scratch space. */
bool layout_find(Layout *layout, const Source *source, Cursor top, const char *column, Row *row,
                 GError **error);

#endif
