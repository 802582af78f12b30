#include "device/transport.h"

#include "core/plugin.h"

const Transport *transport_load(GError **error)
{
    /* Open MPI's own plug-ins look for its symbols among the global ones. */
    const Transport *transport =
        plugin_load("mpi.so", "fpmap_transport", RTLD_GLOBAL, "it cannot be loaded", error);
    if (!transport) {
        g_prefix_error(error, "several ranks need MPI: ");
    }
    return transport;
}
