#include "replay/recording/selection.h"

#define PREFIX "FPMAP_RECORD_"

static char **export_number(char **environment, const char *name, guint64 value)
{
    g_autofree char *digits = g_strdup_printf("%" G_GUINT64_FORMAT, value);
    return g_environ_setenv(environment, name, digits, TRUE);
}

char **selection_export(const Selection *selection, char **environment)
{
    environment = g_environ_setenv(environment, PREFIX "OUT", selection->folder, TRUE);
    environment = g_environ_setenv(environment, PREFIX "KERNEL", selection->kernels, TRUE);
    environment = g_environ_setenv(environment, PREFIX "PTX", selection->ptx, TRUE);
    environment = g_environ_setenv(environment, PREFIX "CUOBJDUMP", selection->cuobjdump, TRUE);
    environment = export_number(environment, PREFIX "SKIP", selection->skip);
    environment = export_number(environment, PREFIX "COUNT", selection->count);
    return export_number(environment, PREFIX "LIMIT", selection->limit);
}

static const char *import(const char *name)
{
    const char *value = g_getenv(name);
    return g_intern_string(value ? value : "");
}

bool selection_import(Selection *selection)
{
    *selection = (Selection){
        .folder = import(PREFIX "OUT"),
        .kernels = import(PREFIX "KERNEL"),
        .skip = g_ascii_strtoull(import(PREFIX "SKIP"), NULL, 10),
        .count = g_ascii_strtoull(import(PREFIX "COUNT"), NULL, 10),
        .limit = g_ascii_strtoull(import(PREFIX "LIMIT"), NULL, 10),
        .ptx = import(PREFIX "PTX"),
        .cuobjdump = import(PREFIX "CUOBJDUMP"),
    };
    return *selection->folder != '\0';
}
