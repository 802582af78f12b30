/* Plug-ins, each of which links a library that a machine may lack. None is ever unloaded. */
#ifndef CORE_PLUGIN_H
#define CORE_PLUGIN_H

#include <dlfcn.h>

#include "core/fault.h"

/*
 * What a plug-in in fpmap's library folder exports as `symbol`. `scope` is RTLD_LOCAL or
 * RTLD_GLOBAL. If it is there and does not load, the error is `failure` and the loader's reason.
 */
const void *plugin_load(const char *name, const char *symbol, int scope, const char *failure,
                        GError **error);

#endif
