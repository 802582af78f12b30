/* opencl-recorder.so: the layer of `fpmap record`. Calls are passed on unchanged, but for timing.
 */
#include "replay/opencl/layer/profiling.h"
#include "replay/opencl/recorder/copies.h"
#include "replay/opencl/recorder/launch.h"
#include "replay/opencl/recorder/objects.h"

const char plugin_name[] = "fpmap record";

void plugin_install(cl_icd_dispatch *table)
{
    profiling_install(table);
    objects_install(table);
    copies_install(table);
    launch_install(table);
}
