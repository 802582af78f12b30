/* What is above a table's data: its header, and that no value is passed over as part of one. */
#ifndef INPUT_HEADING_H
#define INPUT_HEADING_H

#include "input/preview.h"
#include "input/series.h"

/*
 * Sets the preview's header and names, and may move its first row of data. `name` is a column that
 * the user has named, or NULL. Fails if the first row could be either the header or data.
 */
bool heading_find(Preview *preview, const char *name, const SeriesOptions *options, GError **error);

/* Fails if what would be passed over, above the data, may be one of the column's values. */
bool heading_check(const Preview *preview, size_t column, GError **error);

/* How many cells have a name, and one of them. An exact match beats one in another letter case. */
size_t heading_find_name(const Row *row, const char *name, size_t *column);

#endif
