/* How a table is written, judged from its first rows: what separates cells, and the decimal mark.
 */
#ifndef INPUT_DIALECT_H
#define INPUT_DIALECT_H

#include "input/literal.h"
#include "input/rows.h"

enum {
    DIALECT_SAMPLE_ROWS = 2000
};

/* Whether a cell is a number in any notation. */
bool dialect_is_numeric(Span cell);

/* `row` is scratch space in both. With `several`, the user has said that it has several columns. */
char dialect_separator(Cursor cursor, bool several, Row *row);
Notation dialect_notation(Cursor cursor, Row *row);

#endif
