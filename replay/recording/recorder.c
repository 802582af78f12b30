#include "replay/recording/recorder.h"

#include <string.h>

#include "core/files.h"
#include "core/progress.h"
#include "replay/recording/format.h"
#include "replay/recording/names.h"
#include "replay/recording/tally.h"
#include "replay/recording/writer.h"

static Selection selection;
static Tally *tally;

static void *start(void *data G_GNUC_UNUSED)
{
    g_autoptr(GError) error = NULL;
    tally = selection_import(&selection) ? tally_open(selection.folder, false, &error) : NULL;
    if (error) {
        progress_warn("this process is not recorded: %s", error->message);
    }
    return tally ? &selection : NULL;
}

const Selection *recorder_selection(void)
{
    static GOnce once = G_ONCE_INIT;
    return g_once(&once, start, NULL);
}

bool recorder_wants(const char *kernel, long *number)
{
    *number = 0;
    if (!recorder_selection()) {
        return false;
    }
    *number = tally->launches++;
    const long earlier = tally_count(tally, kernel);
    return earlier >= (long)selection.skip && (guint64)earlier - selection.skip < selection.count &&
           names_match(selection.kernels, kernel);
}

void recorder_count_readback(void)
{
    if (recorder_selection()) {
        tally->readbacks++;
    }
}

long recorder_readbacks(void)
{
    return recorder_selection() ? tally->readbacks : READBACKS_UNKNOWN;
}

static bool check_room(size_t used, size_t wanted, GError **error)
{
    if (wanted <= selection.limit && used <= selection.limit - wanted) {
        return true;
    }
    g_autofree char *need = g_format_size_full(wanted, G_FORMAT_SIZE_IEC_UNITS);
    g_autofree char *taken = g_format_size_full(used, G_FORMAT_SIZE_IEC_UNITS);
    g_autofree char *limit = g_format_size_full(selection.limit, G_FORMAT_SIZE_IEC_UNITS);
    return FAIL(error, FAULT_RUN,
                "it needs %s or more, and the size limit is %s, with %s used: raise --limit, "
                "choose fewer launches with --kernel, or run a smaller problem",
                need, limit, taken);
}

bool recorder_has_room(size_t bytes, GError **error)
{
    return !recorder_selection() || check_room(tally->bytes, 2 * MIN(bytes, G_MAXSSIZE), error);
}

void recorder_save(const Capture *capture)
{
    if (!recorder_selection()) {
        return;
    }
    g_autoptr(GError) error = NULL;
    const size_t size = writer_size(capture);
    if (!check_room(atomic_fetch_add(&tally->bytes, size), size, &error) ||
        !writer_save(selection.folder, capture, &error)) {
        tally->bytes -= size;
        tally->unwritten += fault_is(error, FAULT_NO_DISK);
        recorder_refuse(capture->kernel, capture->number, error);
    }
}

void recorder_refuse(const char *kernel, long number, const GError *reason)
{
    if (!recorder_selection()) {
        return;
    }
    g_autoptr(json_t) refusal = json_object();
    record_set_integer(refusal, "number", number);
    record_set_text(refusal, "kernel", kernel);
    record_set_text(refusal, "reason", reason->message);
    g_autofree char *line = record_line(refusal);
    g_autofree char *path = g_build_filename(selection.folder, REFUSALS_FILE, NULL);
    if (!files_append(path, line, strlen(line), NULL)) {
        progress_warn("launch %ld, of %s, was not saved: %s", number, kernel, reason->message);
    }
}
