/* A query: one formula with a value or a range for each input, and then the points to try it at. */
#ifndef COMPOSITE_FORMULA_QUERY_H
#define COMPOSITE_FORMULA_QUERY_H

#include "formats/range.h"
#include "input/bounds.h"
#include "input/formula/prover.h"

typedef struct {
    const Node *value; /* or NULL, and then it is drawn from the range */
    Range range;
} Variable;

typedef struct {
    const Formula *formula;
    char *name;
    Variable variables[LIMIT_VARIABLES];
    char *refusal; /* why it cannot be run, or NULL */

    /* What sampling leaves. */
    GArray *points; /* doubles: for each point, one for each input */
    GArray *truths; /* an mpfi_t for each point */
    char *doubt;    /* why the only point has no truth, or NULL */
    guint left_out[ANSWER_COUNT];
} Query;

void query_free(Query *query);

/*
 * Adds a formula's queries: one, or for a core with both an example and a precondition, two.
 * `bindings` maps names to what the user typed for them: "0.1", or "0:2*pi". An input without one
 * is an error, unless the formula `is_core`.
 */
bool query_add(GPtrArray *queries, Formula *formula, bool is_core, GHashTable *bindings,
               GError **error);

/* Whether any input has a range. */
bool query_is_sampled(const Query *query);

/* "a=77617, x=0:1" */
char *query_describe_inputs(const Query *query);

guint query_count_points(const Query *query);

/* The inputs at one point, as the prover takes them. */
typedef struct {
    Given given[LIMIT_VARIABLES];
    mpfr_t numbers[LIMIT_VARIABLES];
    guint count;
} Place;

void place_init(Place *place, const Query *query, mpfr_prec_t precision);
void place_clear(Place *place);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Place, place_clear)

void place_set(Place *place, const Query *query, const double *point);

const double *query_point(const Query *query, guint index);

#endif
