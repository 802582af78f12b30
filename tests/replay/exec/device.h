/* What the cases of exec-opencl share. Any failed call ends the program. */
#ifndef TESTS_REPLAY_EXEC_DEVICE_H
#define TESTS_REPLAY_EXEC_DEVICE_H

#include <stdio.h>
#include <stdlib.h>

#include "replay/opencl/status.h"

enum {
    COUNT = 64, /* work-items */
    GROUP = 8,
};

extern cl_device_id device;
extern cl_context context;
extern cl_command_queue queue;
extern _Thread_local cl_int status;

#define CHECK(call) check((call) == CL_SUCCESS, #call)
#define MADE(call) made(call, #call)

static inline void check(bool holds, const char *what)
{
    if (!holds) {
        g_printerr("failed: %s\n", what);
        exit(9);
    }
}

static inline void *made(void *object, const char *call)
{
    check(object && status == CL_SUCCESS, call);
    return object;
}

/* Goes through OpenCL's ways to build, launch and read. It prints a line for each. */
void use_everything(void);

#endif
