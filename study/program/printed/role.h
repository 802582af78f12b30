/* Tells a timer from an answer, by its label and by what sleeping between launches did to it. */
#ifndef STUDY_PROGRAM_PRINTED_ROLE_H
#define STUDY_PROGRAM_PRINTED_ROLE_H

#include "study/program/printed/label.h"

typedef enum {
    ROLE_ANSWER,
    ROLE_SET_ASIDE,
    ROLE_MAYBE_TIMER, /* it looks like one, but has not moved: it cannot pass a run, nor fail one */
} NumberRole;

/* One number, in the unmodified runs. */
typedef struct {
    const Numeral *first;
    double slowed;     /* NaN if there was no such run, or it lacked the number */
    double again;      /* in another plain run; likewise */
    bool column_moved; /* another number of its column differs between them */
    int column_digits; /* the most that one of its column has, without zeros at their end */
} Readings;

typedef struct {
    double seconds; /* of the first run */
    double seconds_added;
    bool rebuilt; /* as AnswerSpec has it */
} RunTimes;

NumberRole role_of(Wording wording, const Readings *readings, const RunTimes *times);

/* Whether a NaN or an infinity is only that of a timer or a rate. */
bool role_excuses(Wording wording, long double value);

/*
 * Whether an answer that jitters, and that a mode takes to `value`, could be a timer after all. One
 * that is read from the device's events does not follow the sleeps, and may have any label.
 */
bool role_may_be_clock(Wording wording, double first, double jitter, double value);

#endif
