/* The math suite: the error and speed of every implementation of every function. */
#ifndef MICRO_MATH_MATH_H
#define MICRO_MATH_MATH_H

#include "micro/math/own.h"
#include "study/suite.h"

#define MATH_FORMATS "f16,bf16,f32,f64"

extern const Suite math_suite;

/* What `fpmap math` adds to the settings. It must outlive the plan. */
typedef struct {
    const Range *ranges; /* one for each argument; NULL for all inputs */
    const char *at[2];   /* or one input, as typed */
    double max_ulp;      /* 0 unless it was chosen */
    const Own *own;      /* or NULL */
} MathQuestion;

/* Whether a format has a finite number in each of two ranges. */
bool math_has_numbers(const Format *format, const Range ranges[2]);

/* The functions in `settings->only`, searched for longer than the suite does. */
void math_plan_question(Plan *plan, const Settings *settings, const MathQuestion *question,
                        const DeviceInfo *device);

#endif
