/* Other programs, run with no shell between. */
#ifndef CORE_COMMAND_H
#define CORE_COMMAND_H

#include "core/fault.h"

/*
 * Runs a program from the PATH in a folder (NULL for this one), and gives its standard output if
 * asked. If it ends badly, the error quotes the most telling line that it printed.
 */
bool command_run(const char *const *arguments, const char *folder, char **output, GError **error);

/* The same, and keeps all that it wrote to standard error. */
bool command_run_logged(const char *const *arguments, const char *folder, char **output, char **log,
                        GError **error);

/* Sets the error for a user's program that GLib could not spawn, and is false. */
bool command_fail_to_start(const char *program, const GError *cause, GError **error);

/* Adds words, which end with NULL, to a command that is being built. */
void command_add(GStrvBuilder *command, const char *const *words);

/* A word as a shell needs it typed: in quotes only if it has to be. */
char *command_quote(const char *word);

#endif
