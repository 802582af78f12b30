#include "rewrite/usage.h"

#include <string.h>

static void clear_parameter(void *data)
{
    g_free(((UsedParameter *)data)->name);
}

static void clear_origin(void *data)
{
    g_free(((Origin *)data)->variable);
}

void origin_count_store(Origin *origin, const Format *type)
{
    (*(type ? &origin->stores[type_id(type)] : &origin->untyped_stores))++;
}

bool origin_has_stores(const Origin *origin)
{
    static const guint none[FORMAT_COUNT];
    return origin->untyped_stores > 0 || memcmp(origin->stores, none, sizeof none) != 0;
}

void usage_init(Usage *usage)
{
    *usage = (Usage){.parameters = g_array_new(FALSE, TRUE, sizeof(UsedParameter)),
                     .origins = g_array_new(FALSE, TRUE, sizeof(Origin))};
    g_array_set_clear_func(usage->parameters, clear_parameter);
    g_array_set_clear_func(usage->origins, clear_origin);
    usage_origin(usage, -1, 0, NULL);
}

void usage_clear(Usage *usage)
{
    g_array_unref(usage->parameters);
    g_array_unref(usage->origins);
    g_free(usage->obstacle);
}

const Origin *usage_find_origin(const Usage *usage, int argument, size_t offset,
                                const char *variable)
{
    FOR_EACH (const Origin, origin, usage->origins) {
        if (origin->argument == argument && origin->offset == offset &&
            g_strcmp0(origin->variable, variable) == 0) {
            return origin;
        }
    }
    return NULL;
}

guint usage_origin(Usage *usage, int argument, size_t offset, const char *variable)
{
    const Origin *known = usage_find_origin(usage, argument, offset, variable);
    if (known) {
        return (guint)(known - &g_array_index(usage->origins, Origin, 0));
    }
    const Origin origin = {.argument = argument, .offset = offset, .variable = g_strdup(variable)};
    g_array_append_val(usage->origins, origin);
    return usage->origins->len - 1;
}
