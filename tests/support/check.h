/* cmocka, and the assertions and scratch files that the tests share. */
#ifndef TESTS_SUPPORT_CHECK_H
#define TESTS_SUPPORT_CHECK_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "core/fault.h"
#include "core/record.h"

#define TEST(name) static void name(void **state G_GNUC_UNUSED)

#define RUN_TESTS(...)                                                                             \
    int main(void)                                                                                 \
    {                                                                                              \
        const struct CMUnitTest tests[] = {__VA_ARGS__};                                           \
        record_setup();                                                                            \
        return cmocka_run_group_tests(tests, NULL, NULL) != 0;                                     \
    }

/* Fails with a message. cmocka does not say that it never returns, so this does. */
#define require(condition, ...)                                                                    \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fail_msg(__VA_ARGS__);                                                                 \
            abort();                                                                               \
        }                                                                                          \
    } while (0)

/* For a call that takes &error. */
#define require_ok(call)                                                                           \
    do {                                                                                           \
        GError *error = NULL;                                                                      \
        require(call, "%s: %s", #call, error ? error->message : "no error was set");               \
    } while (0)

#define require_fault(call, fault, words)                                                          \
    do {                                                                                           \
        GError *error = NULL;                                                                      \
        require(!(call) && error, "%s did not fail", #call);                                       \
        require_contains(error->message, words);                                                   \
        assert_int_equal(fault_of(error), fault);                                                  \
        g_error_free(error);                                                                       \
    } while (0)

#define require_contains(text, part) require(strstr(text, part), "\"%s\" is not in: %s", part, text)
#define require_lacks(text, part) require(!strstr(text, part), "\"%s\" is in: %s", part, text)

#define require_near(value, expected, tolerance)                                                   \
    require(fabs((value) - (expected)) <= (tolerance), "%s is %.9g, not %.9g", #value, value,      \
            (double)(expected))

/* A new, empty folder, with a name that a shell or gnuplot would trip over. tests/run.sh removes
 * it. */
char *scratch_folder(void);

char *scratch_read(const char *folder, const char *name);
void scratch_write(const char *folder, const char *name, const char *text);
bool scratch_has(const char *folder, const char *name);

size_t count_occurrences(const char *text, const char *part);

/*
 * For sweeps of hundreds of compiles, which take turns: with $FPMAP_TEST_SHARE set to K/N, this is
 * true for the Kth of every N places, counting from 0. Without it, for all.
 */
bool is_in_share(size_t place);

#endif
