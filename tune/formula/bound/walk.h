/* Runs a formula on a box of inputs, as a trace of steps. */
#ifndef TUNE_FORMULA_BOUND_WALK_H
#define TUNE_FORMULA_BOUND_WALK_H

#include "tune/formula/bound/rounding.h"
#include "tune/formula/query.h"

/* One query in one format. Threads share it. */
typedef struct {
    const Query *query;
    Arithmetic arithmetic;
    guint inputs;
    Axis axes[LIMIT_VARIABLES];
    GPtrArray *constants;  /* the different ones */
    const void **at_nodes; /* for each node, its constant or NULL */
} Model;

void model_init(Model *model, const Query *query, Arithmetic arithmetic);
void model_clear(Model *model);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Model, model_clear)

typedef struct {
    const Model *model;
    Trace trace;
    const Range *box;
    const Arithmetic *arithmetic; /* the model's, or NULL while nothing is rounded */
    const Step **slots;
    long trips;
} Walk;

void walk_init(Walk *walk, const Model *model);
void walk_clear(Walk *walk);

/* Forgets all the steps. */
void walk_restart(Walk *walk, const Range *box, mpfr_prec_t precision);

/* The step of a node's value, `rounded` as the device does or not at all. NULL if there is none. */
const Step *walk_formula(Walk *walk, const Node *node, bool rounded);

/* The step of a - b, not rounded. */
const Step *walk_difference(Walk *walk, const Step *a, const Step *b);

#endif
