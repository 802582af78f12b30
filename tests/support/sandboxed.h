/* Shell scripts run in the sandbox, in a folder of their own. */
#ifndef TESTS_SUPPORT_SANDBOXED_H
#define TESTS_SUPPORT_SANDBOXED_H

#include "study/program/sandbox.h"

/* Runs a script outside the sandbox, which must succeed, and returns what it prints. */
char *shell_in(const char *folder, const char *script);

/* A new folder, filled by a script. */
char *folder_made_by(const char *script);

/* Makes /dev/null the standard input first. */
Sandbox *sandbox_without_input(void);

/* Run `number` of a script, which is its $RUN. The first is kept. `request` may set the rest. */
bool try_script(Sandbox *sandbox, const char *folder, const char *script, int number,
                RunRequest request, RunResult *result, GError **error);

/* The same, for a run that must succeed with nothing left undone. Returns what it printed. */
char *run_script(Sandbox *sandbox, const char *folder, const char *script, int number);

char *text_of(GBytes *bytes);

#endif
