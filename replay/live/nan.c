#include "replay/live/nan.h"

bool nan_find(Runs *runs G_GNUC_UNUSED, const Mode *mode G_GNUC_UNUSED,
              json_t *record G_GNUC_UNUSED, GError **error)
{
    return FAIL(error, FAULT_RUN, "--nan has no search yet");
}
