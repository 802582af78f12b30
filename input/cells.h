/* What a table's cell seems to be, when it is not a plain number. */
#ifndef INPUT_CELLS_H
#define INPUT_CELLS_H

#include "input/source_file.h"

/* Whether the start of the cell matches a regular expression. Too slow for every row of a file. */
bool cell_matches(Span cell, const char *pattern);

/* N/A, a dash, #DIV/0!, or the asterisks that Fortran prints for a value too wide for its field. */
bool cell_is_missing(Span cell);

/* A value that is spelt in a way that is not read, such as $5.25, 12% or [1.5; not a date or label.
 */
bool cell_is_quantity(Span cell);

/* A date or a time of day. */
bool cell_is_date(Span cell);

/* A whole row of dashes or the like. */
bool cell_is_rule(Span text);

/* Min or Max. */
bool cell_is_extreme(Span cell);

/* kg, m/s, or anything in brackets. */
bool cell_is_unit(Span cell);

/* The label of a row that sums up the others. Some words count only in the `last` row. */
bool cell_is_summary(Span cell, bool last);

#endif
