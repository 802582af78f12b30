/* What each of the program's cl_programs was built from. */
#ifndef REPLAY_OPENCL_LAYER_PROGRAMS_H
#define REPLAY_OPENCL_LAYER_PROGRAMS_H

#include "replay/opencl/layer/layer.h"
#include "replay/recording/capture.h"

void programs_install(cl_icd_dispatch *table);

/* A kernel keeps its program known after the last release. False if it was not known. */
bool programs_hold(cl_program handle);
void programs_drop(cl_program handle);

/*
 * A plug-in's own data about a program, made at the first call; NULL for one that is not known. It
 * is destroyed, under no lock, when the program is freed or built again.
 */
void *programs_attachment(cl_program handle, void *(*make)(void), GDestroyNotify destroy);

/* Gives a capture that names its kernel the code, its kind and the options. */
bool programs_describe(cl_program handle, Capture *capture, GError **error);

#endif
