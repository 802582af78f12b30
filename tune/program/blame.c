/*
 * Finds the changes that keep a patch from building. The program builds with none of them, so in
 * any order there is a first one whose addition breaks it, and bisection finds that. Those whose
 * variables the compiler's errors name go last, where a few builds reach them.
 */
#include "core/progress.h"
#include "tune/program/model/model.h"
#include "tune/program/project.h"

enum {
    MOST_FAULTS = 12
};

static Build *build_subset(const Project *project, const bool *chosen, GError **error)
{
    g_autoptr(Patch) patch = project_patch(project, chosen);
    return project_build(project, patch, error);
}

/* Compilers quote the line under each error. */
static GHashTable *words_in_errors(const char *log)
{
    GHashTable *words = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_auto(GStrv) lines = g_strsplit(log, "\n", -1);
    int since_error = G_MAXINT / 2;
    for (char **line = lines; *line; line++) {
        since_error = strstr(*line, "error") || strstr(*line, "undefined") ? 0 : since_error + 1;
        g_auto(GStrv) pieces = g_strsplit(
            g_strcanon(*line, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_", ' '), " ", -1);
        for (char **piece = pieces; since_error < 3 && *piece; piece++) {
            g_hash_table_add(words, g_strdup(*piece));
        }
    }
    return words;
}

/* The chosen changes, with the suspects last. Gives how many are not suspects. */
static guint order_changes(const Project *project, const bool *chosen, const char *log,
                           GPtrArray *order)
{
    g_autoptr(GHashTable) words = words_in_errors(log);
    g_autofree bool *is_suspect = project_choose(project, 0, REACH_DEVICE);
    FOR_EACH (const Declaration, declaration, project->model->declarations) {
        const int change = slot_root(declaration->slot)->change;
        if (change != NO_CHANGE && *declaration->name &&
            g_hash_table_contains(words, declaration->name)) {
            is_suspect[change] = true;
        }
    }
    guint others = 0;
    FOR_EACH (Change, change, project->changes) {
        if (chosen[change->index]) {
            g_ptr_array_insert(order, is_suspect[change->index] ? -1 : (int)others++, change);
        }
    }
    return others;
}

static bool refuse_first_fault(const Project *project, bool *chosen, const Build *failed,
                               GArray *refused, GError **error)
{
    g_autoptr(GPtrArray) order = g_ptr_array_new();
    const guint others = order_changes(project, chosen, failed->log, order);
    if (order->len == 0 || refused->len == MOST_FAULTS) {
        return FAIL(error, FAULT_RUN,
                    "the patched copy does not build, even without %u changes: %s", refused->len,
                    failed->failure);
    }
    g_autofree char *failure = g_strdup(failed->failure);
    guint builds = 0;
    guint fails = order->len;
    for (guint tried = others; fails - builds > 1; tried = 0) {
        tried = tried > builds && tried < fails ? tried : (builds + fails) / 2;
        g_autofree bool *subset = project_choose(project, 0, REACH_DEVICE);
        for (guint i = 0; i < tried; i++) {
            subset[((const Change *)order->pdata[i])->index] = true;
        }
        g_autoptr(Build) build = build_subset(project, subset, error);
        if (!build) {
            return false;
        }
        *(build->failure ? &fails : &builds) = tried;
        if (build->failure) {
            g_free(failure);
            failure = g_strdup(build->failure);
        }
    }
    const Change *change = order->pdata[fails - 1];
    chosen[change->index] = false;
    const Remark remark = {change->name, *(const SourceLine *)change->places->pdata[0],
                           g_strdup_printf("the build fails if it changes: %s", failure),
                           .reach = change->reach};
    g_array_append_val(refused, remark);
    return true;
}

Build *project_build_what_builds(const Project *project, bool *chosen, GArray *refused,
                                 GError **error)
{
    for (;;) {
        g_autoptr(Build) build = build_subset(project, chosen, error);
        if (!build || !build->failure) {
            return g_steal_pointer(&build);
        }
        progress_say("the patched copy does not build, so looking for the change at fault: %s",
                     build->failure);
        if (!refuse_first_fault(project, chosen, build, refused, error)) {
            return NULL;
        }
    }
}
