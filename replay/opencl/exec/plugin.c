/*
 * opencl-exec.so: the layer of `fpmap exec`.
 *
 * Method. The program builds its own cl_programs and cl_kernels, and whatever it asks about them
 * goes to the driver, so it sees nothing new. At a kernel's first launch the layer builds a twin of
 * its cl_program from rewritten SPIR-V. Each launch then gives the twin's kernel the arguments that
 * the program gave its own, and enqueues that in its place. An unmodified run makes no twins: it
 * only stores the SPIR-V, for exec to rewrite, and times the launches.
 */
#include "replay/live/agent.h"
#include "replay/opencl/exec/copies.h"
#include "replay/opencl/exec/launch.h"
#include "replay/opencl/exec/queues.h"
#include "replay/opencl/layer/profiling.h"

const char plugin_name[] = "fpmap exec";

void plugin_install(cl_icd_dispatch *table)
{
    if (agent_order()) {
        profiling_install(table);
        queues_install(table);
        copies_install(table);
        launch_install(table);
    }
}
