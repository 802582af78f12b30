/* The latency and throughput of a row, on arguments spread over its timed ranges. */
#ifndef MICRO_MATH_TIMED_H
#define MICRO_MATH_TIMED_H

#include "micro/loop.h"
#include "micro/math/scanner.h"

#define TIMED_FUNCTION_NAME "chain"

static inline bool timed_is_hurried(const MathRow *row)
{
    return row->depth <= DEPTH_STANDARD;
}

bool timed_function(Scanner *scanner, json_t *record, GError **error);

#endif
