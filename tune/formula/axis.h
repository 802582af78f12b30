/*
 * The values that one input takes while one format is tried: the doubles of its range, or the
 * whole numbers, or those of the type that an FPCore gives it.
 *
 * Between 0 and any number lie doubles that f32 stores as 0, so `x` alone would fail on 0:1. A
 * range that holds 0 therefore goes down to the format's smallest numbers and no further: below
 * 2^-126, where f32's normal numbers end, it has only the values that the format holds.
 */
#ifndef TUNE_FORMULA_AXIS_H
#define TUNE_FORMULA_AXIS_H

#include "core/random.h"
#include "formats/format.h"
#include "formats/range.h"

typedef struct {
    Range range; /* whose ends are among its values; it is empty if they are out of order */
    Format type;
    bool is_whole;
    const Format *format;
    double own_below; /* the size below which it has only the format's numbers, or 0 */
} Axis;

/* With a `format` of NULL, it has only the values that it would have in every format. */
Axis axis_new(Range range, const Format *type, bool is_whole, const Format *format);

/* The next value above x, which need not be one itself. */
double axis_above(const Axis *axis, double x);

/* One of the values of a part of the axis, beside x. */
double axis_nearest(const Axis *axis, Range part, double x);

/* Divides a part that has two values or more. */
void axis_split(const Axis *axis, Range part, Range halves[2]);

/* Whether the format holds each of a part's values exactly. */
bool axis_is_held(const Axis *axis, Range part);

/* Whether all of a part's values round to the same number of the format. */
bool axis_is_one_number(const Axis *axis, Range part);

/* At random: evenly over a part's values, or evenly over their bit patterns. */
double axis_draw_evenly(const Axis *axis, Range part, Random *random);
double axis_draw_pattern(const Axis *axis, Range part, Random *random);

/* At random near x, at any scale from its last place to its own size. */
double axis_draw_near(const Axis *axis, double x, Random *random);

#endif
