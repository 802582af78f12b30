#include "tests/support/host_functions.h"

#include "tests/support/check.h"
#include "tests/support/rig.h"
#include "tests/support/trial.h"

int host_functions_run(const HostFunction *functions, size_t count, bool fast_math)
{
    GArray *tests = g_array_new(FALSE, FALSE, sizeof(struct CMUnitTest));
    for (const HostFunction *function = functions; function < functions + count; function++) {
        Trial trial = {properties, format_named(function->format), .finite_only = fast_math,
                       .effort = 8, .evaluate = function->evaluate};
        while (strcmp(trial.property->name, function->name) != 0) {
            trial.property++;
        }
        trial_add_test(tests, &trial, "");
    }
    return trial_run_tests(tests);
}
