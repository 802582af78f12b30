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
        return run_unless_omitted(tests, G_N_ELEMENTS(tests));                                     \
    }

/* $FPMAP_TEST_OMIT may name tests to leave out, with spaces between. Returns the exit status. */
int run_unless_omitted(const struct CMUnitTest *tests, size_t count);

/* Every skip gives its reason, which tests/run.sh shows. A skipped test frees nothing. */
#undef skip
G_GNUC_NORETURN void skip_because(const char *reason);

/* Skips the test if a tool is missing, or with $FPMAP_TEST_TOOLKITS set, fails. */
void need_tool(bool is_present, const char *name);

/* The same for a program on the PATH, and for a plug-in or a link in lib/fpmap. */
void need_program(const char *name);
void need_plugin(const char *name);

/* A test on published data is skipped without it, and has a twin that makes its own. */
#define PUBLIC_DATA "../shared/data"
void need_public_data(void);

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

#endif
