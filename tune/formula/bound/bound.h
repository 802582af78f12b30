/*
 * A bound on a formula's error over a whole box of inputs, as one format computes it.
 *
 * It is rigorous if each operation is as accurate as bound/rules.c says. It is also pessimistic,
 * the more so the larger the box, so a box that it cannot clear is divided and tried again.
 */
#ifndef TUNE_FORMULA_BOUND_BOUND_H
#define TUNE_FORMULA_BOUND_BOUND_H

#include "tune/formula/bound/walk.h"
#include "tune/formula/point.h"

/*
 * With one variable, a first-order Taylor model: the exact value is value + slope (x - centre), to
 * within slack + spread |x - centre|.
 */
typedef struct {
    bool is_known;
    double centre;
    long double value;
    long double slope;
    Size spread;
    Size slack;
} Line;

typedef struct {
    bool is_empty; /* no point of the box is allowed and has a real value */
    Size absolute; /* each of these two bounds holds; either may be infinite */
    Size relative;
    Size least; /* the sizes of the exact value */
    Size greatest;
    Size width;      /* of its enclosure */
    long double low; /* that enclosure's ends */
    long double high;
    Line line;
} Bound;

/* What one thread needs. */
typedef struct {
    Walk walk;
    Evaluator evaluator;
} Bounder;

void bounder_init(Bounder *bounder, const Model *model);
void bounder_clear(Bounder *bounder);

/* So far, in the prover's units. */
double bounder_work(const Bounder *bounder);

/* `box` has a range for each input. */
Bound bound_box(Bounder *bounder, const Range *box, Random *random);

/* Takes in that no result in the box is further off than this. */
void bound_take_error(Bound *bound, Size absolute);

/* Takes in that the device gives this one result all over the box. */
void bound_take_result(Bound *bound, long double result);

#endif
