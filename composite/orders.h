/* What a running total gives in other orders: all of them for a few terms, else many at random. */
#ifndef COMPOSITE_ORDERS_H
#define COMPOSITE_ORDERS_H

#include "composite/reduction.h"

enum {
    ORDERS_LIMIT = 4096 /* terms */
};

/* The task's data is a ReductionJob with a series. The record's `value` is the worst order's. */
Measure orders_measure;

#endif
