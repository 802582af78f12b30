/*
 * The forward error of a solution x of a user's system, whose true solution nobody knows.
 *
 * A small residual does not make x right: its error can be larger by the condition number. That
 * error is the inverse of A times the residual Ax - b. MPFR finds the residual, where all the
 * cancellation is, and a solver on the host then needs only a digit or two of the product. Each
 * solver must first pass a test on this very matrix: to find a known random vector from A times it.
 */
#ifndef APPS_INVERSE_H
#define APPS_INVERSE_H

#include "apps/system.h"
#include "core/record.h"

/* It does its work at its first use, which must be in a worker. */
Inverse *inverse_new(void);
void inverse_free(Inverse *inverse);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Inverse, inverse_free)

/*
 * For a finite x, sets `bits`, `rel_error` and `error_free`. If no solver passes, as for a singular
 * matrix, it sets a `note` instead.
 */
void inverse_record_error(const System *system, Vector x, json_t *record);

/* The same from the errors, x minus the true solution. They are normwise, as for any array. */
void inverse_record_errors(Vector x, const long double *errors, int rows, json_t *record);

/* Divides by the largest size, so that doubles hold them all, and returns that. */
long double inverse_normalize(double *scaled, const long double *values, int rows);

#endif
