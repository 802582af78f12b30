/*
 * The settings under which Triton, torch.compile, JAX, CuPy and Numba show their PTX, and run the
 * same kernels each time. A variable or an XLA flag that the user has set is left as it is.
 */
#ifndef REPLAY_RECORDING_PYTHON_H
#define REPLAY_RECORDING_PYTHON_H

#include "core/fault.h"

/* The folder in which sitecustomize.py saves a cubin's PTX, as SHA256.ptx. */
#define PYTHON_PTX_VARIABLE "FPMAP_PYTHON_PTX"

/* These take an environment and give a new one, as g_environ_setenv does. */
char **python_show_ptx(char **environment);

/* For `record` alone: each array becomes an allocation whose size the driver knows. */
char **python_separate_arrays(char **environment);

/* Whether python_show_ptx turns these off, which it does unless the user has chosen. */
bool python_stops_cub(void);
bool python_stops_xla_autotuning(void);

#endif
