/* Text as rows of cells, whatever its line ends, padding, quotes, comments and blank rows. */
#ifndef INPUT_ROWS_H
#define INPUT_ROWS_H

#include "input/bounds.h"
#include "input/source_file.h"

typedef struct {
    Span rest;
    size_t line;    /* where the rest starts, from 1 */
    char separator; /* a space stands for any run of blanks */
    char comment;   /* what starts one, besides #; with 0 there are none */
} Cursor;

/* Large: keep it off the stack. */
typedef struct {
    Cursor start; /* which reads this row again */
    Span text;
    size_t width;              /* up to the last cell that is not empty */
    size_t padded_width;       /* with the empty ones after it */
    Span cells[LIMIT_COLUMNS]; /* any more are only counted */
} Row;

/* The next line as it stands, less its line end and the blanks around it. False at the end. */
bool rows_next_line(Cursor *cursor, Span *line);

/* Whether a comment starts here. */
bool rows_is_comment(const Cursor *cursor);

/* The next row that holds anything. False at the end. */
bool rows_next(Cursor *cursor, Row *row);

/* An empty span past the row's end. */
static inline Span row_cell(const Row *row, size_t column)
{
    return column < MIN(row->width, LIMIT_COLUMNS) ? row->cells[column]
                                                   : (Span){row->text.end, row->text.end};
}

#endif
