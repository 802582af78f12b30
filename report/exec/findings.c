#include <math.h>

#include "core/text.h"
#include "report/exec/exec.h"
#include "report/exec/nan.h"
#include "study/verdict.h"

/* A share that is not quite all or none must not read as if it were. */
static void add_share(GString *text, double share)
{
    const double percent =
        share > 0 && share < 1 ? fmin(fmax(100 * share, 0.1), 99.9) : 100 * share;
    g_string_append_printf(text, "%.*f%%", share > 0 && share < 1 ? 1 : 0, percent);
}

static void find_set_aside(GString *text, const Rows *rows)
{
    const json_t *program = exec_record(rows, "program");
    static const char *const fields[] = {"set_aside", "settings"};
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        if (*record_text(program, fields[i])) {
            g_string_append_printf(text, "\n%s.", record_text(program, fields[i]));
        }
    }
}

static void find_coverage(GString *text, const Rows *rows)
{
    g_autoptr(GPtrArray) summaries = exec_records(rows, "summary");
    g_autoptr(GString) costs = g_string_new(NULL);
    double covered = (double)NAN;
    FOR_EACH (const json_t, summary, summaries) {
        covered = fmin(covered, record_number(summary, "covered"));
        if (!record_flag(summary, "idle") && record_number(summary, "slowdown") > 0) {
            text_list_printf(costs, "%s: %.1fx", record_param(summary, "mode"),
                             record_number(summary, "slowdown"));
        }
    }
    if (!isnan(covered)) {
        g_string_append(text, "\n");
        add_share(text, covered);
        g_string_append(text, " of the kernel time ran rewritten");
        if (costs->len > 0) {
            g_string_append_printf(text, " (slowdown, %s)", costs->str);
        }
        g_string_append(text, ". The host's arithmetic is left as it is.");
    }
}

static const json_t *find_worst(const GPtrArray *outputs, const char *field, double sign)
{
    const json_t *worst = NULL;
    FOR_EACH (const json_t, output, outputs) {
        const double value = sign * record_number(output, field);
        worst = !isnan(value) && (!worst || value > sign * record_number(worst, field)) ? output
                                                                                        : worst;
    }
    return worst;
}

static void add_digits(GString *text, const json_t *summary, const GPtrArray *outputs)
{
    g_autoptr(GPtrArray) noisy = g_ptr_array_new();
    FOR_EACH (json_t, output, outputs) {
        if (!record_flag(output, "all_digits_hold")) {
            g_ptr_array_add(noisy, output);
        }
    }
    const json_t *least = find_worst(noisy, "significant_digits", -1);
    const double fewest = record_number(least, "significant_digits");
    const double most =
        record_number(find_worst(noisy, "significant_digits", 1), "significant_digits");
    const guint whole = outputs->len - noisy->len;
    g_string_append_printf(text, "\nIn %.0f sample%s of %s, ", record_number(summary, "samples"),
                           record_number(summary, "samples") > 1 ? "s" : "",
                           record_param(summary, "mode"));
    if (!least) {
        g_string_append(text, "every digit that is printed is significant.");
        return;
    }
    if (whole > 0) {
        g_string_append_printf(text, "%u output%s significant in every digit that is printed, and ",
                               whole, whole > 1 ? "s are" : " is");
    }
    if (noisy->len > 1) {
        g_string_append_printf(text, "%u %s have ", noisy->len, whole > 0 ? "others" : "outputs");
    } else {
        g_string_append_printf(text, "%s has ", record_param(least, "output"));
    }
    if (most > fewest) {
        g_string_append_printf(text, "%.0f to %.0f significant digits; %s has the fewest.", fewest,
                               most, record_param(least, "output"));
    } else {
        g_string_append_printf(text, "%.0f significant digit%s.", fewest, fewest == 1 ? "" : "s");
    }
}

static void add_error(GString *text, const char *mode, const GPtrArray *outputs)
{
    const json_t *worst = find_worst(outputs, "rel_error", 1);
    FOR_EACH (const json_t, output, outputs) {
        worst = isnan(record_number(output, "rel_error")) ? output : worst;
    }
    const double error = record_number(worst, "rel_error");
    if (error > 0) {
        g_string_append_printf(text, "\nUnder %s the %srelative error is %.1e, in %s.", mode,
                               outputs->len > 1 ? "largest " : "", error,
                               record_param(worst, "output"));
    } else if (error == 0) {
        g_string_append_printf(text, "\nUnder %s no digit of the answer changes.", mode);
    } else if (worst) {
        g_string_append_printf(text, "\nUnder %s, %s has %s where it had %s.", mode,
                               record_param(worst, "output"), record_text(worst, "value"),
                               record_text(worst, "reference"));
    }
}

/* An output that unmodified runs do not repeat says nothing of the arithmetic. */
static GPtrArray *set_unsteady_apart(GString *text, const GPtrArray *outputs, bool says_so)
{
    GPtrArray *steady = g_ptr_array_new();
    const json_t *first = NULL;
    FOR_EACH (json_t, output, outputs) {
        if (!record_flag(output, "unsteady")) {
            g_ptr_array_add(steady, output);
        } else if (!first) {
            first = output;
        }
    }
    if (first && says_so) {
        g_string_append_printf(text, "\nUnmodified runs already differ by over 0.1%% in %s",
                               record_param(first, "output"));
        if (outputs->len - steady->len > 1) {
            g_string_append_printf(text, " and %u more", outputs->len - steady->len - 1);
        }
        g_string_append(
            text,
            ", as after a random seed or for a timer. The figures below leave such outputs out.");
    }
    return steady;
}

/* With no tolerance: what was measured, and then whatever keeps that from being the whole truth. */
static void add_measurement(GString *text, const json_t *summary, const GPtrArray *outputs)
{
    const char *mode = record_param(summary, "mode");
    const bool failed = *record_text(summary, "outcome") != '\0';
    if (!failed && outputs->len > 0 && record_flag(summary, "noisy")) {
        add_digits(text, summary, outputs);
    } else if (!failed) {
        add_error(text, mode, outputs);
    }
    if (*record_text(summary, "verdict_reason")) {
        g_string_append_printf(text,
                               failed             ? "\n%s changes how the program behaves"
                               : outputs->len > 0 ? "\nFor %s that is not the whole answer"
                                                  : "\nNothing is shown for %s",
                               mode);
        verdict_append_reason(text, summary);
    }
}

static void add_verdict(GString *text, const json_t *summary)
{
    const Tolerance tolerance = tolerance_of(summary);
    const Verdict verdict = verdict_of(summary);
    g_string_append_printf(text, "\nA tolerance of %s is %s %s %s", tolerance_text(&tolerance).text,
                           verdict_name(verdict), verdict == VERDICT_NOT_SHOWN ? "for" : "by",
                           record_param(summary, "mode"));
    if (verdict == VERDICT_MET && record_number(summary, "worst_error") > 0) {
        g_string_append_printf(text, " in the kernels, on this input: the worst error is %.1e.",
                               record_number(summary, "worst_error"));
    } else if (verdict == VERDICT_MET) {
        g_string_append(text, " in the kernels, on this input: no digit of the answer changes.");
    } else {
        verdict_append_reason(text, summary);
    }
}

static void find_answers(GString *text, const Rows *rows)
{
    g_autoptr(GPtrArray) summaries = exec_records(rows, "summary");
    FOR_EACH (const json_t, summary, summaries) {
        g_autoptr(GPtrArray) outputs = exec_outputs(rows, record_param(summary, "mode"));
        if (*record_text(summary, "verdict")) {
            add_verdict(text, summary);
        } else {
            g_autoptr(GPtrArray) steady =
                set_unsteady_apart(text, outputs, summary == summaries->pdata[0]);
            add_measurement(text, summary, steady);
        }
    }
}

static void add_blamed_lines(GString *text, const json_t *blame)
{
    const json_t *lines = json_object_get(blame, "lines");
    const double needed = record_number(lines, "needed");
    if (record_flag(blame, "no_lines")) {
        g_string_append(text,
                        "\nFor source lines, build with nvcc -lineinfo, or with -g for SYCL.");
    } else if (needed > 0 && record_number(lines, "undecided") == 0) {
        g_autofree char *first =
            exec_describe_line(json_array_get(json_object_get(lines, "culprits"), 0));
        g_string_append_printf(
            text,
            "\nOf the %.0f source line%s there, it is enough to keep %.0f%s %s. The error is then "
            "%.2g.",
            record_number(lines, "of"), record_number(lines, "of") > 1 ? "s" : "", needed,
            needed > 1 ? ", above all" : ":", first, record_number(lines, "rel_error"));
    } else if (lines) {
        g_string_append_printf(text,
                               "\nOf the %.0f source lines there, %.0f need it so far, and %.0f "
                               "were not tried: raise --budget.",
                               record_number(lines, "of"), needed,
                               record_number(lines, "undecided"));
    }
}

static void find_blame(GString *text, const Rows *rows)
{
    const json_t *blame = exec_record(rows, "blame");
    const json_t *kernels = json_object_get(blame, "kernels");
    const json_t *culprits = json_object_get(kernels, "culprits");
    const Tolerance tolerance = tolerance_of(blame);
    if (*record_text(blame, "blame_failure")) {
        g_string_append_printf(text, "\nNothing is blamed: %s.",
                               record_text(blame, "blame_failure"));
    }
    if (!kernels) {
        return;
    }
    g_string_append_printf(
        text, "\nFor %s to stay within %s%s, keep the precision of %zu of %.0f kernel%s",
        record_param(blame, "mode"), tolerance_text(&tolerance).text,
        record_flag(blame, "has_margin") ? ", which leaves a margin for a real build" : "",
        json_array_size(culprits), record_number(kernels, "of"),
        record_number(kernels, "of") > 1 ? "s and functions" : "");
    if (json_array_size(culprits) > 0) {
        const json_t *first = json_array_get(culprits, 0);
        g_string_append_printf(text, "%s %.100s (",
                               json_array_size(culprits) > 1 ? ", above all" : ":",
                               record_text(first, "name"));
        add_share(text, record_number(first, "time_share"));
        g_string_append(text, " of the kernel time)");
    }
    g_string_append(text, ".");
    if (record_number(kernels, "undecided") > 0) {
        g_string_append_printf(text, " Another %.0f were not tried: raise --budget.",
                               record_number(kernels, "undecided"));
    }
    add_blamed_lines(text, blame);
    if (*record_text(blame, "doubt")) {
        g_string_append_printf(
            text, "\nThat removes every miss that can be seen, but is not shown to be enough: %s.",
            record_text(blame, "doubt"));
    }
}

static void find_nan(GString *text, const Rows *rows)
{
    const json_t *record = exec_record(rows, "nan");
    g_autofree char *words = record ? nan_describe(record) : NULL;
    if (words) {
        g_string_append_printf(text, "\n%s", g_strchomp(words));
    }
}

static Finding *const findings[] = {find_nan,      find_answers,   find_blame,
                                    find_coverage, find_set_aside, NULL};

char *exec_findings(const Rows *rows)
{
    GString *text = g_string_new(NULL);
    find_set_aside(text, rows);
    find_coverage(text, rows);
    find_blame(text, rows);
    find_answers(text, rows);
    find_nan(text, rows);
    return g_string_free(text, FALSE);
}

const Chapter exec_chapter = {
    .suite = "exec",
    .heading = "A whole program",
    .about =
        "The program, run with its kernels in other arithmetic. That arithmetic is emulated, and "
        "errors are against the unmodified run's answer, not against an exact one.",
    .findings = findings,
    .headlines = 3,
    .figures = exec_figures,
    .tables = exec_tables,
};
