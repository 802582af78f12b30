/* Choosing among the records of `eval` or `tune`: the fastest that is accurate enough. */
#ifndef REPORT_VERDICT_CHOICE_H
#define REPORT_VERDICT_CHOICE_H

#include "core/text.h"
#include "report/rows.h"

/* A name's rows, or for NULL those of all names. A reference is not among them. */
GPtrArray *verdict_rows(const Rows *rows, const char *name);

/* In any unit, the same for all of a name's rows; 0 if it was not timed. */
double verdict_speed(const json_t *row);

/* Infinite if it has no error; and -1 if it has no finite result, or none at all. */
double verdict_bits(const json_t *row);

/* Whether a kernel's types have different formats. */
bool verdict_is_mixed(const json_t *row);

/* Of those that meet the tolerance, the narrowest within 2% of the fastest; or NULL. */
const json_t *verdict_choose(const GPtrArray *own);

const json_t *verdict_most_accurate(const GPtrArray *own);

/* Those that no other beats in both speed and accuracy, from the fastest on. */
GPtrArray *verdict_front(const GPtrArray *own);

/* An error to two digits, from its field or else from that of its bits. */
Figure verdict_error(const json_t *row, const char *error_field, const char *bits_field);

/* A sentence on the choice, or nothing if no tolerance was given. */
void verdict_state(GString *text, const GPtrArray *own);

#endif
