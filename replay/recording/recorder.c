#include "replay/recording/recorder.h"

#include "core/progress.h"
#include "replay/recording/names.h"
#include "replay/recording/refusals.h"
#include "replay/recording/tally.h"
#include "replay/recording/typical.h"
#include "replay/recording/writer.h"

static Selection selection;
static Tally *tally;
static atomic_int trials;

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

bool recorder_wants(const char *kernel, uint64_t threads, long *number)
{
    *number = 0;
    if (!recorder_selection()) {
        return false;
    }
    *number = tally->launches++;
    TalliedKernel *place = tally_find(tally, kernel);
    if (!place) {
        return false;
    }
    const guint64 earlier = (guint64)place->launches++;
    const bool due = selection.count > 0
                         ? earlier >= selection.skip && earlier - selection.skip < selection.count
                         : trials == 0 && typical_is_due(place, threads);
    return due && names_match(selection.kernels, kernel);
}

void recorder_begin_trials(void)
{
    trials++;
}

void recorder_end_trials(void)
{
    trials--;
}

bool recorder_is_in_trials(void)
{
    return trials > 0;
}

void recorder_add_time(const char *kernel, uint64_t nanoseconds)
{
    TalliedKernel *place = recorder_selection() ? tally_find(tally, kernel) : NULL;
    if (place) {
        place->nanoseconds += nanoseconds;
    }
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
    return REFUSE(error, CAUSE_LIMIT,
                  "it needs %s or more, and the size limit is %s, with %s used: raise --limit, "
                  "choose fewer launches with --kernel, or run a smaller problem",
                  need, limit, taken);
}

/* A typical launch may displace the others. */
bool recorder_has_room(size_t bytes, GError **error)
{
    return !recorder_selection() ||
           check_room(selection.count > 0 ? tally->bytes : 0, 2 * MIN(bytes, G_MAXSSIZE), error);
}

static bool save_counted(const Capture *capture, GError **error)
{
    const size_t size = writer_size(capture);
    const bool saved = check_room(atomic_fetch_add(&tally->bytes, size), size, error) &&
                       writer_save(selection.folder, capture, error);
    tally->bytes -= saved ? 0 : size;
    return saved;
}

static bool save_typical(const Capture *capture, GError **error)
{
    return check_room(0, writer_size(capture), error) &&
           typical_keep(tally, &selection, capture, error);
}

void recorder_save(const Capture *capture)
{
    g_autoptr(GError) error = NULL;
    if (recorder_selection() &&
        !(selection.count > 0 ? save_counted(capture, &error) : save_typical(capture, &error))) {
        tally->unwritten += fault_is(error, FAULT_NO_DISK);
        recorder_refuse(capture->kernel, capture->number, error);
    }
}

void recorder_refuse(const char *kernel, long number, const GError *reason)
{
    if (recorder_selection()) {
        refusals_add(selection.folder, kernel, number, reason);
    }
}
