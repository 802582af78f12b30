/*
 * How long the rest of a plan will take. It starts from what each kind of row usually takes, and
 * learns from the rows that are done: most about their own kind, and a little about the others.
 */
#ifndef STUDY_FORECAST_H
#define STUDY_FORECAST_H

#include "core/record.h"

enum {
    FORECAST_KINDS = 9
};

typedef struct {
    double scale; /* for the run's effort */
    struct {
        int waiting;
        int done;
        double seconds;
    } kinds[FORECAST_KINDS];
} Forecast;

/* For the run that has this header. */
Forecast forecast_new(const json_t *header);

/* Each takes a task's record. One that has its status already takes no time, and is ignored. */
void forecast_add(Forecast *forecast, const json_t *record);
void forecast_learn(Forecast *forecast, const json_t *record, double seconds);

/* NaN for a run that makes its plans as it goes. */
double forecast_left(const Forecast *forecast);

#endif
