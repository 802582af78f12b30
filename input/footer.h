/* Rows that are shaped like data and are not: totals, statistics, page numbers and row counts. */
#ifndef INPUT_FOOTER_H
#define INPUT_FOOTER_H

#include "input/layout.h"

enum {
    FOOTER_ROWS = 8
};

/* A table's last rows, gathered as its values are read. Large: keep it off the stack. */
typedef struct {
    const Source *source;
    const Layout *layout;
    const Numbers *numbers;   /* one for each row so far */
    Cursor tail[FOOTER_ROWS]; /* the row of value i is at i % FOOTER_ROWS */
    Row row;                  /* scratch space, as is the other */
    Row other;
} Footer;

/* Before a row's value is read. Fails if its label alone shows that it is not data. */
bool footer_check_row(Footer *footer, const Row *row, GError **error);

/* After the last. Fails if a row at either end seems to sum up or count the others. */
bool footer_check_ends(Footer *footer, GError **error);

#endif
