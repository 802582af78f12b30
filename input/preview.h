/* The first rows of a table, and what they show: its width, its numeric columns, where data start.
 */
#ifndef INPUT_PREVIEW_H
#define INPUT_PREVIEW_H

#include "input/dialect.h"

/* Large: keep it off the stack. */
typedef struct {
    const Source *source;
    Row *row; /* scratch space */
    Cursor top;
    Cursor rows[DIALECT_SAMPLE_ROWS];
    size_t count;
    size_t width; /* the usual one */
    size_t padded_width;
    bool numeric[LIMIT_COLUMNS];
    size_t numeric_count;
    size_t first; /* the first row of data */

    /* input/heading.h fills these in. */
    size_t header; /* the row of names; `first` if that is a comment or there is none */
    bool settled;  /* whether that row is known to be the header, and not only placed like one */
    Row names;     /* of width 0 if there are none */
} Preview;

/* The preview comes zeroed but for its source, row and top. Fails if there are no numbers. */
bool preview_take(Preview *preview, GError **error);

/* One of the rows, which lasts until the next is read. */
const Row *preview_row(const Preview *preview, size_t index);

#endif
