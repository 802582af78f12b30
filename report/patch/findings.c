#include <math.h>

#include "report/patch/patch.h"
#include "study/verdict.h"

enum {
    MOST_LISTED = 5
};

const json_t *patch_chosen(const Rows *rows)
{
    return rows_first(rows, "patch", "chosen");
}

static void add_gain(GString *text, const json_t *chosen)
{
    const Tolerance tolerance = tolerance_of(chosen);
    const double kernels = record_number(chosen, "speedup");
    const double inputs = record_number(chosen, "inputs");
    g_string_append(text, "\nWith the patch, ");
    if (!isnan(kernels)) {
        g_string_append_printf(text, "the kernels run %.2fx as fast, and ", kernels);
    }
    if (record_flag(chosen, "wall_in_noise")) {
        g_string_append(text, "the whole run gains nothing beyond its noise");
    } else {
        g_string_append_printf(text, "the whole program runs %.2fx as fast",
                               record_number(chosen, "wall_speedup"));
    }
    g_string_append_printf(text, ". The tolerance of %s is met, with an error of %.2g, ",
                           tolerance_text(&tolerance).text, record_number(chosen, "rel_error"));
    if (inputs > 1) {
        g_string_append_printf(text, "on these %.0f inputs.", inputs);
    } else {
        g_string_append(text, "on this one input: name others with --also.");
    }
}

static void find_answer(GString *text, const Rows *rows)
{
    const json_t *chosen = patch_chosen(rows);
    if (!chosen) {
        return;
    }
    const Tolerance tolerance = tolerance_of(chosen);
    g_autoptr(GPtrArray) candidates = rows_in_order(rows, "patch", "candidate");
    if (verdict_of(chosen) == VERDICT_MET) {
        add_gain(text, chosen);
    } else if (verdict_of(chosen) == VERDICT_NOT_SHOWN) {
        g_string_append_printf(text, "\nWhether a patch is faster within %s is not shown",
                               tolerance_text(&tolerance).text);
        verdict_append_reason(text, chosen);
    } else if (candidates->len == 0) {
        g_string_append(text, "\nThe program has nothing that a patch can change.");
    } else {
        g_string_append_printf(text, "\nNothing is faster within %s, of the %u patch%s tried.",
                               tolerance_text(&tolerance).text, candidates->len,
                               candidates->len > 1 ? "es" : "");
    }
}

static void find_proof(GString *text, const Rows *rows)
{
    const json_t *chosen = patch_chosen(rows);
    if (verdict_of(chosen) != VERDICT_MET) {
        return;
    }
    g_string_append_printf(
        text,
        "\nThe diff was applied to a fresh copy, built, and run %.0f times in turn with the "
        "original. %s",
        record_number(chosen, "pairs"),
        record_has(chosen, "sanitizer", "clean") ? "It is clean under compute-sanitizer."
        : record_has(chosen, "sanitizer", "not run")
            ? "It was not run under compute-sanitizer."
            : "It fails under compute-sanitizer, but so does the original.");
    if (record_flag(chosen, "budget_spent")) {
        g_string_append(text, "\nThe budget ran out, so --resume may find a faster patch.");
    }
}

static void find_method(GString *text, const Rows *rows)
{
    const json_t *chosen = patch_chosen(rows);
    if (chosen && isnan(record_number(chosen, "seconds"))) {
        g_string_append(text, "\nNo kernel was seen, as none is in a HIP program, so the search "
                              "went by rebuilding alone and by the time of the whole run.");
    } else if (record_flag(chosen, "rebuilds_only")) {
        g_string_append(text, "\nThe kernels have no PTX, so the search went by rebuilding alone.");
    }
}

static void add_list(GString *text, const char *heading, const json_t *list, bool verbose)
{
    const size_t count = json_array_size(list);
    const size_t shown = verbose ? count : MIN(count, MOST_LISTED);
    if (count > 0) {
        g_string_append_printf(text, "\n%s", heading);
    }
    for (size_t i = 0; i < shown; i++) {
        const json_t *entry = json_array_get(list, i);
        const char *reason = record_text(entry, "reason");
        g_autofree char *words = g_strdup_printf(
            "%s:%.0f: %s%s%s", record_text(entry, "file"), record_number(entry, "line"),
            record_text(entry, "name"), *reason ? ": " : "", reason);
        g_autofree char *line = text_one_line(words);
        g_string_append_printf(text, "\n  %s", line);
    }
    if (shown < count) {
        g_string_append_printf(text, "\n  and %zu more, which --verbose lists", count - shown);
    }
}

GString *patch_findings(const Rows *rows, bool verbose)
{
    const json_t *chosen = patch_chosen(rows);
    GString *text = g_string_new(NULL);
    add_list(text, "Changed:", verbose ? json_object_get(chosen, "changes") : NULL, true);
    add_list(text, "Not understood, and left as double:", json_object_get(chosen, "not_understood"),
             verbose);
    add_list(text, "These need their precision:", json_object_get(chosen, "needs"), verbose);
    add_list(text, "Now float, and named in code that this build does not compile, so check these:",
             json_object_get(chosen, "unchecked"), verbose);
    find_method(text, rows);
    find_proof(text, rows);
    find_answer(text, rows);
    return text;
}

static Finding *const findings[] = {find_answer, find_proof, find_method, NULL};

const Chapter patch_chapter = {
    .suite = "patch",
    .heading = "A faster program",
    .about = "Patches of the program's source, each built and run. Errors are against the "
             "unmodified program's answer, not against an exact one.",
    .findings = findings,
    .headlines = 2,
    .figures = patch_figures,
    .tables = patch_tables,
};
