#include "cli/recorded.h"

#include "cli/arguments.h"
#include "core/interrupt.h"
#include "replay/recording/names.h"
#include "replay/recording/recording.h"
#include "replay/views.h"
#include "replay/worker.h"
#include "study/settings.h"

bool recorded_read(GPtrArray *launches, const char *folder, const char *pattern, GError **error)
{
    g_autoptr(GPtrArray) folders = recording_list(folder, error);
    g_autoptr(GPtrArray) others = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; folders && i < folders->len; i++) {
        g_autoptr(Capture) capture =
            interrupt_check(error) ? recording_read(folders->pdata[i], error) : NULL;
        if (!capture) {
            return false;
        }
        if (!names_match(pattern, capture->kernel)) {
            g_autofree char *name = launch_name(capture->kernel);
            settings_add(others, name);
            continue;
        }
        RecordedLaunch *launch = launch_new(g_steal_pointer(&capture), error);
        if (!launch) {
            return false;
        }
        launch->folder = g_strdup(folders->pdata[i]);
        g_ptr_array_add(launches, launch);
    }
    coverage_assess(launches, folder);
    g_autofree char *list = arguments_list(others);
    return folders && (launches->len > 0 ||
                       FAIL(error, FAULT_INPUT,
                            "no kernel matches '%.80s'; the recording has %.400s", pattern, list));
}

bool recorded_set_type(const GPtrArray *launches, const char *name, const Fields *fields,
                       GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    bool found = false;
    for (guint i = 0; i < launches->len; i++) {
        GArray *views = ((RecordedLaunch *)launches->pdata[i])->views;
        found |= views_set_fields(views, name, fields);
        for (guint k = 0; k < views->len; k++) {
            settings_add(names, g_array_index(views, View, k).name);
        }
    }
    g_autofree char *list = arguments_list(names);
    return found || FAIL(error, FAULT_INPUT, "--type: no array is called '%.80s'; there are %.400s",
                         name, list);
}

bool recorded_choose_device(const GPtrArray *launches, char name[RECORDED_DEVICE_SIZE],
                            DeviceInfo *device, GError **error)
{
    const RecordedLaunch *first = launches->pdata[0];
    bool opened = false;
    for (guint i = 0; i < launches->len; i++) {
        RecordedLaunch *launch = launches->pdata[i];
        const char *backend = launch_backend(launch->capture);
        if (!launch->refusal && *name && !g_str_has_prefix(name, backend)) {
            launch->refusal = g_strdup_printf("it needs --device %s:N", backend);
        }
        if (launch->refusal || opened) {
            continue;
        }
        g_autoptr(Worker) worker = worker_open(launch->capture, *name ? name : NULL, 0, error);
        if (!worker) {
            return false;
        }
        *device = *worker_device(worker);
        g_snprintf(name, RECORDED_DEVICE_SIZE, "%s:%d", backend, device->index);
        opened = true;
    }
    return opened || FAIL(error, FAULT_INPUT, "launch %ld, of %.80s, cannot be replayed: %s",
                          first->capture->number, first->name, first->refusal);
}
