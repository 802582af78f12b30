#include "replay/coverage.h"

#include <math.h>
#include <string.h>

#include "core/command.h"
#include "core/text.h"
#include "replay/launch.h"
#include "replay/readback.h"
#include "replay/recording/names.h"
#include "replay/recording/recording.h"
#include "replay/recording/tally.h"
#include "replay/recording/writer.h"

#define GIBIBYTE 0x1p30 /* which is the default --limit of a recording */

/* As the recording lists it. All the instances of a template have the same. */
static char *listed_name(const RecordedLaunch *launch)
{
    g_autofree char *plain = names_plain(launch->capture->kernel);
    g_autofree char *cut = g_strndup(plain, sizeof((TalliedKernel){0}).name - 1);
    return g_utf8_make_valid(cut, -1);
}

/* Of the kernels of that name, or for NULL of the kernel that was launched most. */
static long count_made(const json_t *manifest, const char *name)
{
    const json_t *kernels = json_object_get(manifest, "kernels");
    long count = 0;
    for (size_t i = 0; i < json_array_size(kernels); i++) {
        const json_t *kernel = json_array_get(kernels, i);
        const long launches = (long)CLAMP(json_integer_value(json_object_get(kernel, "launches")),
                                          0, G_MAXLONG / TALLY_KERNELS);
        count = !name ? MAX(count, launches)
                      : count + (record_has(kernel, "name", name) ? launches : 0);
    }
    return count;
}

static GHashTable *count_replayed(const GPtrArray *launches)
{
    GHashTable *counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < launches->len; i++) {
        char *name = listed_name(launches->pdata[i]);
        const guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, name));
        g_hash_table_replace(counts, name, GUINT_TO_POINTER(count + 1));
    }
    return counts;
}

static char *describe_gap(const RecordedLaunch *launch, const RecordedLaunch *previous,
                          long replayed)
{
    const long made = launch->coverage.of_kernel;
    if (made == 0) {
        return g_strdup_printf("the capture does not say how often the program launched %s",
                               launch->name);
    }
    if (replayed < made) {
        return g_strdup_printf(
            "only %s of the %s launches of %s %s replayed, and errors can add up "
            "from one launch to the next",
            text_count((double)replayed).text, text_count((double)made).text, launch->name,
            replayed == 1 ? "was" : "were");
    }
    if (previous && launch->capture->number > previous->capture->number + 1) {
        return g_strdup_printf("launch %ld was not replayed, and may pass the errors of earlier "
                               "launches on to later ones",
                               previous->capture->number + 1);
    }
    return NULL;
}

/* Room for every launch of the program, if each is as large as the largest that was saved. */
static double estimate_bytes(const GPtrArray *launches, const json_t *manifest)
{
    size_t largest = 0;
    for (guint i = 0; i < launches->len; i++) {
        largest = MAX(largest, writer_size(((const RecordedLaunch *)launches->pdata[i])->capture));
    }
    return (double)largest * (record_number(manifest, "seen") + 2);
}

static char *describe_remedy(const RecordedLaunch *launch, const json_t *manifest, double bytes)
{
    const json_t *words = json_object_get(manifest, "command");
    g_autofree char *own = command_quote(launch->folder);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "To ask about one launch alone, replay %s. To settle it, replay all of ",
                    own);
    if (json_array_size(words) == 0) {
        g_string_append(text, "`fpmap record --out all --count 1000000 -- PROGRAM`");
        return g_string_free(text, FALSE);
    }
    g_string_append_printf(text, "`fpmap record --out all --count %ld", count_made(manifest, NULL));
    if (bytes > GIBIBYTE) {
        g_string_append_printf(text, " --limit %.0fG", ceil(bytes / GIBIBYTE));
    }
    g_string_append(text, " --");
    for (size_t i = 0; i < json_array_size(words); i++) {
        const char *word = json_string_value(json_array_get(words, i));
        g_autofree char *quoted = command_quote(word ? word : "");
        g_string_append_printf(text, " %s", quoted);
    }
    return g_string_free(g_string_append_c(text, '`'), FALSE);
}

static void doubt_input(RecordedLaunch *launch, const char *input)
{
    g_autofree char *own = command_quote(launch->folder);
    launch->coverage.gap = g_strdup_printf(
        "the host may have made %s from the results of earlier launches, and a replay cannot pass "
        "errors on through the host",
        input);
    launch->coverage.remedy = g_strdup_printf(
        "To ask about one launch alone, replay %s. To settle it, compare the program's results "
        "with those of a real build in that format",
        own);
}

void coverage_assess(const GPtrArray *launches, const char *folder)
{
    g_autoptr(json_t) manifest = recording_manifest(folder);
    g_autoptr(GHashTable) replayed = count_replayed(launches);
    g_autoptr(Readback) readback = readback_new();
    const double bytes = estimate_bytes(launches, manifest);
    for (guint i = 0; i < launches->len; i++) {
        RecordedLaunch *launch = launches->pdata[i];
        Coverage *coverage = &launch->coverage;
        g_autofree char *name = listed_name(launch);
        coverage->of_kernel = count_made(manifest, name);
        coverage->of_program = (long)json_integer_value(json_object_get(manifest, "seen"));
        coverage->alone = strcmp(launch->folder, folder) == 0;
        if (!coverage->alone) {
            coverage->gap = describe_gap(launch, i > 0 ? launches->pdata[i - 1] : NULL,
                                         GPOINTER_TO_UINT(g_hash_table_lookup(replayed, name)));
            coverage->remedy = coverage->gap ? describe_remedy(launch, manifest, bytes) : NULL;
        }
        g_autofree char *input = launches->len > 1 ? readback_add(readback, launch) : NULL;
        if (input && !coverage->gap) {
            doubt_input(launch, input);
        }
    }
}

void coverage_record(const Coverage *coverage, json_t *record)
{
    if (coverage->of_kernel > 0) {
        record_set_integer(record, "kernel_launches", coverage->of_kernel);
        record_set_integer(record, "program_launches", coverage->of_program);
    }
    record_set_flag(record, "launch_alone", coverage->alone);
}

void coverage_clear(Coverage *coverage)
{
    g_free(coverage->gap);
    g_free(coverage->remedy);
}
