/* Choosing the fastest format that is accurate enough for a mix of operations. */
#ifndef REPORT_ADVISE_CHOICE_H
#define REPORT_ADVISE_CHOICE_H

#include "report/advise/prediction.h"
#include "study/verdict.h"

typedef struct {
    const json_t *mix; /* counts by operation */
    double bits;       /* that every operation must get right */
    double threads;    /* 0 for the full device */
} Need;

typedef struct {
    Need need;
    GArray *predictions;    /* of every format, packed too, from the narrowest to the widest */
    double f32_nanoseconds; /* NaN if the run lacks those rows */

    /* Each may be NULL. */
    const Prediction *unknown;   /* a format that could be the best, but lacks a row */
    const Prediction *best;      /* NULL unless the verdict is "met" */
    const Prediction *runner_up; /* of another format */
    const Prediction *most_accurate;
} Choice;

/* It borrows from the rows and the mix. */
void choice_init(Choice *choice, const Rows *ops, Need need);
void choice_clear(Choice *choice);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Choice, choice_clear)

/* Whether a format has the bits, and could be faster than the best, for all that is known of it. */
bool choice_could_win(const Choice *choice, const char *format);

/* The record of the operation that a prediction lacks, or NULL if it was never tried. */
const json_t *choice_missing_row(const Rows *ops, const Prediction *prediction);

Verdict choice_verdict(const Choice *choice);

Verdict choice_judge(const Choice *choice, const Prediction *prediction);
double choice_slowdown(const Choice *choice, const Prediction *prediction);

double choice_bits_of_digits(double digits);

/* "f16", or "f16 packed". */
char *choice_label(const Prediction *prediction);

#endif
