#include "device/transport.h"

#include <dlfcn.h>

#include "core/files.h"

const Transport *transport_load(GError **error)
{
    g_autofree char *path = files_find_library("mpi.so", error);
    if (!path) {
        g_prefix_error(error, "several ranks need a build with MPI's headers: ");
        return NULL;
    }
    /* Open MPI's own plug-ins look for its symbols among the global ones. */
    void *plugin = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
    const Transport *loaded = plugin ? dlsym(plugin, "fpmap_transport") : NULL;
    if (!loaded) {
        FAULT_SET(error, FAULT_RUN, "cannot load MPI: %s", dlerror());
    }
    return loaded;
}
