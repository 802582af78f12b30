#include "cli/patch_float.h"

#include <stdio.h>

#include "cli/output.h"
#include "core/command.h"
#include "core/progress.h"
#include "core/text.h"
#include "report/draw/table.h"
#include "tune/program/build/census.h"

enum {
    MOST_ROWS = 10 /* of each list, without --verbose */
};

static G_GNUC_PRINTF(1, 2) void print_line(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *line = text_one_line(text);
    puts(line);
}

static void print_changes(const Project *project, const bool *chosen)
{
    static const char *const reaches[] = {"host only", "host", "device"};
    FOR_EACH (const Part, part, project->parts) {
        bool is_headed = false;
        FOR_EACH (const Change, change, part->changes) {
            const SourceLine *place = change->places->pdata[0];
            if (chosen[change->index] && !is_headed) {
                print_line("%s:", part->function ? part->function : "In no function");
                is_headed = true;
            }
            if (chosen[change->index]) {
                print_line("  %s:%u: %s (%s)", place->file, place->line, change->name,
                           reaches[change->reach]);
            }
        }
    }
}

static int compare_reach(const void *a, const void *b)
{
    return (int)((const Remark *)b)->reach - (int)((const Remark *)a)->reach;
}

static void print_remarks(const char *heading, GArray *remarks, bool verbose)
{
    g_array_sort(remarks, compare_reach);
    if (remarks->len > 0) {
        printf("\n%s\n", heading);
    }
    FOR_EACH (const Remark, remark, remarks) {
        if (remark_index == MOST_ROWS && !verbose) {
            printf("  and %u more, which --verbose lists\n", remarks->len - MOST_ROWS);
            return;
        }
        const SourceLine cause = remark->cause;
        const bool is_elsewhere =
            cause.file && (cause.file != remark->at.file || cause.line != remark->at.line);
        g_autofree char *where =
            is_elsewhere ? g_strdup_printf(" (%s:%u)", cause.file, cause.line) : NULL;
        print_line("  %s:%u: %s%s%s%s", remark->at.file, remark->at.line, remark->name,
                   remark->reason ? ": " : "", remark->reason ? remark->reason : "",
                   where ? where : "");
    }
}

static guint doubles_in(const FunctionCensus *function)
{
    return function ? function->operations + function->conversions : 0;
}

/* A function may be in only one of the builds. */
static void add_row(Table *table, const char *name, const FunctionCensus *before,
                    const FunctionCensus *after)
{
    table_begin_line(table, "", false);
    table_text(table, name);
    table_text(table, text_count(before ? before->operations : 0).text);
    table_text(table, text_count(after ? after->operations : 0).text);
    table_text(table, text_count(before ? before->conversions : 0).text);
    table_text(table, text_count(after ? after->conversions : 0).text);
}

/* Those that still have doubles are all shown. */
static void add_rows(Table *table, const Census *before, const Census *after, bool verbose)
{
    FOR_EACH (const FunctionCensus, function, after->functions) {
        if (doubles_in(function) > 0) {
            add_row(table, function->name, census_find(before, function->name), function);
        }
    }
    FOR_EACH (const FunctionCensus, function, before->functions) {
        const FunctionCensus *patched = census_find(after, function->name);
        if (doubles_in(function) > 0 && doubles_in(patched) == 0 &&
            (verbose || table->lines->len < MOST_ROWS)) {
            add_row(table, function->name, function, patched);
        }
    }
    add_row(table, "all", &(FunctionCensus){NULL, before->operations, before->conversions},
            &(FunctionCensus){NULL, after->operations, after->conversions});
}

static void print_census(const Build *original, const Build *patched, bool verbose)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Census) before = census_take(original, &error);
    g_autoptr(Census) after = before ? census_take(patched, &error) : NULL;
    if (!after) {
        progress_warn("the f64 instructions are not counted: %s", error->message);
        return;
    }
    if (before->functions->len == 0) {
        return;
    }
    static const Column columns[] = {
        {"function", CELL_TEXT},      {"f64 instructions", CELL_NUMBER}, {"patched", CELL_NUMBER},
        {"conversions", CELL_NUMBER}, {"patched", CELL_NUMBER},          {0},
    };
    g_autoptr(Table) table = table_new("Double precision in the GPU's code", "", columns);
    add_rows(table, before, after, verbose);
    table_print(stdout, table, true);
}

static void print_summary(const Project *project, const bool *chosen, const Patch *patch)
{
    guint counts[CHANGE_FAST_MATH + 1] = {0};
    FOR_EACH (const Change, change, project->changes) {
        counts[change->kind] += !chosen[change->index]         ? 0
                                : change->kind == CHANGE_GROUP ? 1
                                                               : change->places->len;
    }
    g_autoptr(GString) list = g_string_new(NULL);
    if (project->unswitched) {
        text_list_printf(list, "the program's own switch %s", project->unswitched->switch_name);
    }
    static const char *const nouns[][2] = {{"group of declarations", "groups of declarations"},
                                           {"line with stray doubles", "lines with stray doubles"},
                                           {"line with pow", "lines with pow"}};
    for (size_t i = 0; i < G_N_ELEMENTS(nouns); i++) {
        if (counts[i] > 0) {
            text_list_printf(list, "%u %s", counts[i], nouns[i][counts[i] > 1]);
        }
    }
    const guint files = g_hash_table_size(patch->edited);
    printf("\nThe patch changes %u file%s: %s.\n", files, files > 1 ? "s" : "", list->str);
}

static bool write_patch(const char *emit, const Patch *patch, GError **error)
{
    g_autofree char *text = g_strconcat(
        "// Written by fpmap patch --as f32. It builds; its results have not been checked.\n",
        patch->diff, NULL);
    g_autofree char *file = command_quote(emit);
    if (!output_emit(emit, text, error)) {
        return false;
    }
    print_line(
        "It builds, and has not been run. Apply it with `patch -p1 < %s`, and check the results.",
        file);
    return true;
}

static void clear_refusal(void *remark)
{
    g_free((char *)((Remark *)remark)->reason);
}

bool patch_as_float(const Project *project, const char *emit, bool verbose, GError **error)
{
    g_autofree bool *chosen = project_choose(
        project, KIND(CHANGE_GROUP) | KIND(CHANGE_STRAYS) | KIND(CHANGE_POWER), REACH_HOST_ONLY);
    g_autoptr(GArray) refused = g_array_new(FALSE, FALSE, sizeof(Remark));
    g_array_set_clear_func(refused, clear_refusal);
    g_autoptr(Patch) whole = project_patch(project, chosen);
    g_autoptr(Build) build = NULL;
    if (*whole->diff) {
        progress_say("building the patched copy");
        if (!(build = project_build_what_builds(project, chosen, refused, error))) {
            return false;
        }
    }
    g_autoptr(Patch) patch = project_patch(project, chosen);
    if (verbose) {
        print_changes(project, chosen);
    }
    if (*patch->diff) {
        print_census((project->unswitched ? project->unswitched : project)->build, build, verbose);
    }
    g_autoptr(GArray) left = g_array_new(FALSE, FALSE, sizeof(Remark));
    g_array_append_vals(left, refused->data, refused->len);
    FOR_EACH (const Remark, remark, project->left) {
        g_array_append_vals(left, remark, 1);
    }
    print_remarks("Left as double:", left, verbose);
    print_remarks("Now float, and named in code that this build does not compile, so check these:",
                  patch->unchecked, verbose);
    if (!*patch->diff) {
        return FAIL(error, FAULT_CHECK,
                    "wrote no patch: the program has no double that can be changed");
    }
    print_summary(project, chosen, patch);
    return write_patch(emit, patch, error);
}
