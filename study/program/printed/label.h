/* What the words around a printed number call it, and whether they suggest a timer. */
#ifndef STUDY_PROGRAM_PRINTED_LABEL_H
#define STUDY_PROGRAM_PRINTED_LABEL_H

#include "study/program/printed/transcript.h"

/* Words only suggest. study/program/printed/role.h weighs them against what the runs show. */
typedef enum {
    HINT_NONE,
    HINT_RESULT,     /* "residual", "energy" */
    HINT_COUNT,      /* "iterations", "steps" */
    HINT_MODEL_TIME, /* "simulation time", "dt" */
    HINT_TIME,       /* "time", "eta" or a unit of time, and no more */
    HINT_RATE,       /* "neutrons/s" */
    HINT_TIMER,      /* "elapsed", "kernel time", "GB/s" */
    HINT_BY_TIMER,   /* "max" or "total", on a line or under a heading that speaks of timers */
    HINT_SIZE,       /* in bytes */
    HINT_MEMORY,     /* in bytes, of memory that is free or used */
    HINT_IDENTIFIER, /* "pid", "seed" */
} LabelHint;

typedef struct {
    LabelHint hint;
    double seconds; /* in its unit, or 0 if it has no unit of time */
} Wording;

Wording label_wording(const Transcript *transcript, guint numeral);

/* The words before it, or its column's title, or else where it is. */
char *label_text(const Transcript *transcript, guint numeral);

/* Whether a line names a thread, a rank or the like, which may print in any order. */
bool label_names_thread(Span line);

#endif
