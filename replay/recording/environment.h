/* The environment in which a user's program loads the plug-ins of `record` or of `exec`. */
#ifndef REPLAY_RECORDING_ENVIRONMENT_H
#define REPLAY_RECORDING_ENVIRONMENT_H

#include "core/fault.h"
#include "replay/recording/library.h" /* library_ptx_remedy, for a kernel that has no PTX in it */

/* The names of two files in fpmap's library folder. A build may lack either. */
typedef struct {
    const char *cuda;
    const char *opencl;
} PluginNames;

/* Ours, with those plug-ins in it, and the settings of python.h. Those use fpmap's cache folder. */
char **environment_with_plugins(const PluginNames *plugins);

/*
 * Given the names of the kernels that a program launched in it: a line for the user on which of
 * those settings made it run other kernels than it would have; or NULL if none did.
 */
char *environment_describe_changes(const GPtrArray *kernels);

/* For a program that ran in it and launched nothing: sets an error that says what to check. */
void environment_explain_no_launch(const PluginNames *plugins, GError **error);

/* Adds to an error, for a program that failed before its first launch. */
void environment_point_to_pocl(GError **error);

#endif
