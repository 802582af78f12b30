/*
 * Stands in for the CUDA back end: a node of three cards, which can run the host's rows and no
 * kernel. The card that $DEAD_CARD numbers does not open.
 */
#include <stdlib.h>

#include "device/backend.h"

static bool mock_count(int *count, GError **error G_GNUC_UNUSED)
{
    *count = 3;
    return true;
}

static bool mock_describe(int index, DeviceInfo *info, GError **error G_GNUC_UNUSED)
{
    g_strlcpy(info->name, "Mock card", sizeof info->name);
    g_strlcpy(info->architecture, "sm_80", sizeof info->architecture);
    g_snprintf(info->uuid, sizeof info->uuid, "card-%d", index);
    info->units = 108;
    info->warp_size = 32;
    info->threads_per_unit = 32;
    info->clock_hz = 1.41e9;
    return true;
}

static bool mock_open(int index, GError **error)
{
    const char *dead = g_getenv("DEAD_CARD");
    return !dead || strtol(dead, NULL, 10) != index ||
           FAIL(error, FAULT_RUN, "it has fallen off the bus");
}

static bool mock_close(GError **error G_GNUC_UNUSED)
{
    return true;
}

const Backend fpmap_backend = {
    .count = mock_count, .describe = mock_describe, .open = mock_open, .close = mock_close};
