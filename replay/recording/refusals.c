#include "replay/recording/refusals.h"

#include <string.h>

#include "core/files.h"
#include "core/progress.h"
#include "replay/recording/format.h"

const char *const refusal_causes[] = {
    [CAUSE_UNSUPPORTED] = "unsupported", [CAUSE_LIMIT] = "limit",
    [CAUSE_NO_PTX] = "no-ptx",           [CAUSE_DISK] = "disk",
    [CAUSE_CUT_OFF] = "cut-off",
};

static RefusalCause cause_of(const GError *reason)
{
    if (reason->domain == REFUSAL_DOMAIN) {
        return (RefusalCause)reason->code;
    }
    return fault_is(reason, FAULT_NO_DISK) ? CAUSE_DISK : CAUSE_UNSUPPORTED;
}

json_t *refusal_new(const char *kernel, long number, const GError *reason)
{
    json_t *refusal = json_object();
    record_set_integer(refusal, "number", number);
    record_set_text(refusal, "kernel", kernel);
    record_set_text(refusal, "cause", refusal_causes[cause_of(reason)]);
    record_set_text(refusal, "reason", reason->message);
    return refusal;
}

void refusals_add(const char *folder, const char *kernel, long number, const GError *reason)
{
    g_autoptr(json_t) refusal = refusal_new(kernel, number, reason);
    g_autofree char *line = record_line(refusal);
    g_autofree char *path = g_build_filename(folder, REFUSALS_FILE, NULL);
    if (!files_append(path, line, strlen(line), NULL)) {
        progress_warn("launch %ld, of %s, was not saved: %s", number, kernel, reason->message);
    }
}

json_t *refusals_read(const char *folder)
{
    json_t *refusals = json_array();
    g_autofree char *path = g_build_filename(folder, REFUSALS_FILE, NULL);
    g_autofree char *text = NULL;
    char *place = NULL;
    if (g_file_get_contents(path, &text, NULL, NULL)) {
        for (char *line = strtok_r(text, "\n", &place); line; line = strtok_r(NULL, "\n", &place)) {
            json_array_append_new(refusals, json_loads(line, 0, NULL));
        }
    }
    return refusals;
}
