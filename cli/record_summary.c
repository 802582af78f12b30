#include "cli/record_summary.h"

#include "core/command.h"
#include "core/progress.h"
#include "replay/recording/environment.h"
#include "replay/recording/names.h"
#include "replay/recording/refusals.h"

enum {
    MOST_LISTED = 20
};

/* 0 if the kernels were not timed. */
static double share_of(const json_t *launch)
{
    return json_number_value(json_object_get(launch, "time_share"));
}

static int compare_shares(const void *first, const void *second)
{
    const double a = share_of(*(json_t *const *)first);
    const double b = share_of(*(json_t *const *)second);
    return (a < b) - (a > b);
}

/* The sort is stable, so a kernel's launches stay in order. */
static GPtrArray *costliest_first(const json_t *launches)
{
    GPtrArray *sorted = g_ptr_array_new();
    for (size_t i = 0; i < json_array_size(launches); i++) {
        g_ptr_array_add(sorted, json_array_get(launches, i));
    }
    g_ptr_array_sort(sorted, compare_shares);
    return sorted;
}

static char *describe_share(double share)
{
    return share < 0.01 ? g_strdup("under 1% of the kernel time")
                        : g_strdup_printf("%.0f%% of the kernel time", 100 * share);
}

static void say_saved(const json_t *launches)
{
    g_autoptr(GPtrArray) sorted = costliest_first(launches);
    for (guint i = 0; i < MIN(sorted->len, MOST_LISTED); i++) {
        const json_t *launch = sorted->pdata[i];
        g_autofree char *name = names_plain(record_text(launch, "kernel"));
        g_autofree char *share = share_of(launch) > 0 ? describe_share(share_of(launch)) : NULL;
        progress_say("saved launch %.0f, of %s%s%s", record_number(launch, "number"), name,
                     share ? ", which took " : "", share ? share : "");
    }
    if (sorted->len > MOST_LISTED) {
        progress_say("saved %u more, which recording.json lists", sorted->len - MOST_LISTED);
    }
}

/* Refusals for want of room differ in the sizes that they give, and are still of one kind. */
static const char *kind_of(const json_t *refusal)
{
    const bool sized = record_has(refusal, "cause", refusal_causes[CAUSE_LIMIT]);
    return record_text(refusal, sized ? "cause" : "reason");
}

static void say_refusal(const json_t *refusal, guint others)
{
    g_autofree char *name = names_plain(record_text(refusal, "kernel"));
    progress_say("refused launch %.0f, of %s: %s", record_number(refusal, "number"), name,
                 record_text(refusal, "reason"));
    if (others > 0) {
        progress_say("refused %u more for the same reason, which recording.json lists", others);
    }
}

/* Each reason once, with the costliest kernel that it is of. */
static void say_refused(const json_t *refusals)
{
    g_autoptr(GPtrArray) sorted = costliest_first(refusals);
    g_autoptr(GHashTable) said = g_hash_table_new(g_str_hash, g_str_equal);
    guint left = sorted->len;
    for (guint i = 0; left > 0 && g_hash_table_size(said) < MOST_LISTED; i++) {
        const char *kind = kind_of(sorted->pdata[i]);
        if (g_hash_table_add(said, (char *)kind)) {
            guint others = 0;
            for (guint k = i + 1; k < sorted->len; k++) {
                others += g_str_equal(kind_of(sorted->pdata[k]), kind);
            }
            say_refusal(sorted->pdata[i], others);
            left -= others + 1;
        }
    }
    if (left > 0) {
        progress_say("refused %u more for other reasons, which recording.json lists", left);
    }
}

static void say_changes(const json_t *kernels)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < json_array_size(kernels); i++) {
        g_ptr_array_add(names, (char *)record_text(json_array_get(kernels, i), "name"));
    }
    g_autofree char *changes = environment_describe_changes(names);
    if (changes) {
        progress_say("%s", changes);
    }
}

/* Of the kernels that have a launch saved. */
static double total_share(const json_t *launches)
{
    g_autoptr(GHashTable) counted = g_hash_table_new(g_str_hash, g_str_equal);
    double total = 0;
    for (size_t i = 0; i < json_array_size(launches); i++) {
        const json_t *launch = json_array_get(launches, i);
        if (g_hash_table_add(counted, (char *)record_text(launch, "kernel"))) {
            total += share_of(launch);
        }
    }
    return total;
}

static void say_total(const json_t *manifest, const json_t *launches, const char *folder)
{
    const double total = total_share(launches);
    g_autofree char *share = total > 0 ? describe_share(total) : NULL;
    g_autofree char *quoted = command_quote(folder);
    g_autofree char *size =
        g_format_size_full((guint64)record_number(manifest, "bytes"), G_FORMAT_SIZE_IEC_UNITS);
    progress_say("recorded %zu of %.0f launches (%s)%s%s; next: fpmap replay %s --as sr",
                 json_array_size(launches), record_number(manifest, "seen"), size,
                 share ? ", of kernels that took " : "", share ? share : "", quoted);
}

void record_summary_say(const json_t *manifest, const char *folder)
{
    const json_t *launches = json_object_get(manifest, "launches");
    say_changes(json_object_get(manifest, "kernels"));
    say_saved(launches);
    say_refused(json_object_get(manifest, "refusals"));
    if (json_array_size(launches) > 0) {
        say_total(manifest, launches, folder);
    }
}
