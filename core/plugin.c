#include "core/plugin.h"

#include "core/files.h"

const void *plugin_load(const char *name, const char *symbol, int scope, const char *failure,
                        GError **error)
{
    g_autofree char *path = files_find_library(name, error);
    if (!path) {
        return NULL;
    }
    void *plugin = dlopen(path, RTLD_NOW | scope);
    const void *exported = plugin ? dlsym(plugin, symbol) : NULL;
    if (!exported) {
        FAULT_SET(error, FAULT_RUN, "%s: %s", failure, dlerror());
    }
    return exported;
}
