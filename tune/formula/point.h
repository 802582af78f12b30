/* A point of a query's inputs, and the exact value there. */
#ifndef TUNE_FORMULA_POINT_H
#define TUNE_FORMULA_POINT_H

#include "tune/formula/query.h"

enum {
    POINT_TRIP_LIMIT = 2000, /* of the loops at one point of a range */
    CHUNKS = 16, /* that threads divide a batch of points into, however many cores there are */
};

typedef struct {
    double x[LIMIT_VARIABLES]; /* only those of the inputs that have a range count */
    bool is_allowed;           /* by the precondition */
    Answer answer;
    mpfi_t truth; /* if point_has_truth */
} Point;

static inline bool point_has_truth(const Point *point)
{
    return point->is_allowed && point->answer == ANSWER_FOUND;
}

/* Whether the question does not cover it: it is not allowed, or has no real value. */
static inline bool point_is_outside(const Point *point)
{
    return !point->is_allowed || point->answer == ANSWER_UNDEFINED;
}

void point_clear(Point *point);

/* An empty array of them, which clears them when it is freed. */
GArray *point_array(void);

/* Finds exact values, for one thread. */
typedef struct {
    const Query *query;
    Prover prover;
    Given given[LIMIT_VARIABLES];
    mpfr_t numbers[LIMIT_VARIABLES];
} Evaluator;

void evaluator_init(Evaluator *evaluator, const Query *query);
void evaluator_clear(Evaluator *evaluator);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Evaluator, evaluator_clear)

/* Sets `given` to the inputs at a point: as they were asked for, or as a format holds them. */
void evaluator_place(Evaluator *evaluator, const double *x);
void evaluator_place_rounded(Evaluator *evaluator, const double *x, const Format *format);

/* Fills in a point from its x. A rival's truth is the exact value of the formula that it rivals. */
void evaluator_solve(Evaluator *evaluator, Point *point);

/* Whether a rival's own exact value is that one too, to the last bit that is known. */
bool evaluator_finds_rival_equal(Evaluator *evaluator, const double *x);

#endif
