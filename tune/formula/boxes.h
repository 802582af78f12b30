/* Boxes of inputs, and the queue of those whose error is still in doubt. */
#ifndef TUNE_FORMULA_BOXES_H
#define TUNE_FORMULA_BOXES_H

#include "reference/tolerance.h"
#include "tune/formula/bound/bound.h"

/* No one order finds every kind of trouble soon, so the search takes from each in turn. */
typedef enum {
    ORDER_WIDEST,  /* the largest bound, and of those with none the least divided */
    ORDER_DEEPEST, /* the same, but the most divided: this homes in on a zero or a pole */
    ORDER_SEEN,    /* the largest error at the point that was tried in it */
    ORDER_COUNT,
} Order;

typedef struct {
    Bound bound;
    Size share; /* of the tolerance, that its bound takes */
    Size seen;  /* the same, at its point */
    guint depth;
    guint serial;
    GSequenceIter *places[ORDER_COUNT];
    guint8 cuts[LIMIT_VARIABLES]; /* how often each range has been divided */
    Range ranges[];               /* one for each input */
} Box;

/* The whole of a model's axes, with no bound yet. Free it with g_free. */
Box *box_new(const Model *model);

/* The share of a tolerance that a bound takes. At most 1 means that all of its box is within. */
Size box_share(const Bound *bound, const Tolerance *tolerance);

/* The least absolute tolerance with which that is so. */
Size box_excess(const Bound *bound, const Tolerance *tolerance);

bool box_is_point(const Model *model, const Box *box);

/* Whether all of its points are the same inputs to the device. */
bool box_is_one_input(const Model *model, const Box *box);

/* Divides the range that does the bound most harm, and bounds the halves. */
void box_split(Bounder *bounder, const Box *box, const Tolerance *tolerance, Random *random,
               Box *halves[2]);

typedef struct {
    GSequence *orders[ORDER_COUNT];
} BoxQueue;

void box_queue_init(BoxQueue *queue);
void box_queue_clear(BoxQueue *queue);

/* The queue owns a box until it is popped. NULL if it is empty. */
void box_queue_push(BoxQueue *queue, Box *box);
Box *box_queue_pop(BoxQueue *queue, Order order);

#endif
