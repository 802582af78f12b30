/*
 * Errors. A function that can fail takes a GError ** and returns false or NULL. The error's code is
 * the exit status that it deserves; only cli/ prints it and exits.
 *
 * Small allocations go through GLib, which ends the program with a message if memory runs out.
 */
#ifndef CORE_FAULT_H
#define CORE_FAULT_H

#include <errno.h>
#include <stdbool.h>

#include <glib.h>

typedef enum {
    FAULT_CHECK = 1, /* a check did not hold */
    FAULT_INPUT = 2, /* bad usage or input */
    FAULT_RUN = 3,   /* could not run */
} Fault;

#define FAULT_DOMAIN g_quark_from_static_string("fpmap")

#define FAULT_SET(error, fault, ...) g_set_error(error, FAULT_DOMAIN, fault, __VA_ARGS__)

/* Sets the error, and is false. */
#define FAIL(error, fault, ...) (FAULT_SET(error, fault, __VA_ARGS__), false)

/* For a system call that has just failed: "cannot ACTION SUBJECT: REASON". */
#define FAIL_SYSTEM(error, action, subject)                                                        \
    FAIL(error, FAULT_RUN, "cannot %s %s: %s", action, subject, g_strerror(errno))

/* An error from a library, such as a file that cannot be written, means "could not run". */
static inline Fault fault_of(const GError *error)
{
    return error->domain == FAULT_DOMAIN ? (Fault)error->code : FAULT_RUN;
}

#endif
