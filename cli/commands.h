/* The subcommands. Each gets the whole command line, and fails with the error to print. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "core/fault.h"

typedef bool Command(int argc, char **argv, GError **error);

Command app_command;
Command sum_command;
Command variance_command;
Command compare_command;
Command devices_command;
Command inspect_command;
Command advise_command;
Command math_command;
Command eval_command;
Command tune_command;
Command patch_command;
Command stencil_command;
Command exec_command;
Command record_command;
Command replay_command;
Command report_command;
Command run_command;

#endif
