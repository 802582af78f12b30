/* Holds a function to its promise: on every combination of special values, then on hard operands.
 */
#ifndef TESTS_SUPPORT_TRIAL_H
#define TESTS_SUPPORT_TRIAL_H

#include "tests/support/property.h"

/* Adds a cmocka test, named after the format, the function and `label`, to an array of them. */
void trial_add_test(GArray *tests, const Trial *trial, const char *label);

/* Runs the tests whose names match $FPMAP_TEST_FILTER, a glob, and returns an exit status. */
int trial_run_tests(GArray *tests);

#endif
