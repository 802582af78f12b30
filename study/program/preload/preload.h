/*
 * sandbox.so, which is preloaded into a user's program and all its children. It wraps the C
 * library's calls that change files, so that the guardian can save each file first.
 *
 * These calls may come from a signal handler, from a child of vfork, or before our constructors. So
 * nothing here allocates, locks or keeps a descriptor open.
 */
#ifndef STUDY_PROGRAM_PRELOAD_PRELOAD_H
#define STUDY_PROGRAM_PRELOAD_PRELOAD_H

#include <dlfcn.h>
#include <stdbool.h>

#include "study/program/preload/notice.h"

#define EXPORTED __attribute__((visibility("default")))
#define AT_LOAD __attribute__((constructor))

/*
 * Starts the definition of a wrapper, in which NEXT(name) is the function that it wraps. The name
 * is given to the assembler alone, since the headers redefine many of these. The pointer is
 * volatile so that dlsym is never a tail call: it must see this library as its caller.
 */
#define WRAPPER(Result, name, parameters)                                                          \
    static Result(*volatile next_##name) parameters;                                               \
    AT_LOAD static void find_##name(void)                                                          \
    {                                                                                              \
        next_##name = __extension__(Result(*) parameters) dlsym(RTLD_NEXT, #name);                 \
    }                                                                                              \
    EXPORTED Result wrap_##name parameters __asm__(#name);                                         \
    Result wrap_##name parameters

#define NEXT(name) (next_##name ? next_##name : (find_##name(), next_##name))

/* "FPMAP_SANDBOX=NAME" as it was when the program started, or "". */
const char *notify_setting(void);

/*
 * `path` is relative to the descriptor `folder`, as for openat; NULL means that descriptor itself.
 * False, with errno set, if the call must not be made.
 */
bool notify(NoticeKind kind, int folder, const char *path, bool follows_link);

/* Returns the guardian's answer. */
int notify_rename(int from_folder, const char *from, int to_folder, const char *to, unsigned flags);

#endif
