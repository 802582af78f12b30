/*
 * The arguments of a launch from the Intercept Layer. Argument I is ArgumentI.bin or LocalI.txt. If
 * it is memory, Pre/ and Post/ each hold its whole allocation, and SVM_Arg_Offset_I.txt says where
 * in that it points. A handle cannot be told from an address, so no allocation is given one.
 */
#ifndef REPLAY_RECORDING_INTERCEPT_ARGUMENTS_H
#define REPLAY_RECORDING_INTERCEPT_ARGUMENTS_H

#include "replay/recording/capture.h"

/* Fills in a capture's arguments and allocations. */
bool intercept_arguments(const char *folder, Capture *capture, GError **error);

#endif
