#include "report/math/answer.h"

#include <math.h>

#include "formats/function.h"
#include "report/math/reading.h"

static char *explain_miss(const Pooled *nearest)
{
    const char *variant = record_text(nearest->row, "variant");
    if (isinf(nearest->error)) {
        const char *kind = reading_faults(nearest->worst, "nan") > 0        ? "nan"
                           : reading_faults(nearest->worst, "infinity") > 0 ? "infinity"
                                                                            : "flushed";
        g_autofree char *input =
            record_join(json_object_get(json_object_get(nearest->worst, "faults"), kind), "input");
        return g_strdup_printf(
            "each gives a wrong NaN or infinity, or flushes a subnormal, as %s does for %s",
            variant, input);
    }
    g_autofree char *input = record_join(nearest->worst, "worst_input");
    return g_strdup_printf("the closest is %s, at %s ulp for %s", variant,
                           reading_ulps(record_number(nearest->worst, "max_ulp")).text, input);
}

static char *explain_margin(const Pick *pick)
{
    const Pooled *nearest = &pick->nearest;
    const Function *function = function_find(pick->name);
    const bool can_try_all = !record_flag(nearest->worst, "exhaustive") && function &&
                             !g_str_equal(pick->format, "f64") &&
                             (function->arity == 1 || !g_str_equal(pick->format, "f32"));
    return g_strdup_printf("a search of %s found %s ulp, and may have missed up to %s. Accept that "
                           "with --max-ulp, or measure with --full, which %s",
                           record_text(nearest->row, "variant"), reading_ulps(nearest->error).text,
                           reading_ulps(nearest->bound).text,
                           can_try_all ? "tries every input" : "may find an input that fails");
}

static char *explain_range(const Pick *pick, const MathNeed *need)
{
    const Function *function = function_find(pick->name);
    g_autofree char *range =
        need->ranges ? range_text(need->ranges, function ? function->arity : 2) : NULL;
    return g_strdup_printf(
        "%s. This settles it: fpmap math %s --formats %s%s%s --max-ulp %g",
        pick->nearest.row ? "the inputs that are known to fail lie outside that range"
                          : "none was measured over that range",
        pick->name, pick->format, range ? " --range " : "", range ? range : "", need->max_ulp);
}

static char *explain(const Pick *pick, const MathNeed *need)
{
    if (pick->nearest.verdict == VERDICT_NOT_MET) {
        return explain_miss(&pick->nearest);
    }
    return pick->nearest.row && pick->nearest.error <= need->max_ulp ? explain_margin(pick)
                                                                     : explain_range(pick, need);
}

bool picks_check(const GArray *picks, const MathNeed *need, GError **error)
{
    const Pick *worst = &g_array_index(picks, Pick, 0);
    for (guint i = 1; i < picks->len; i++) {
        const Pick *pick = &g_array_index(picks, Pick, i);
        worst = pick->nearest.verdict < worst->nearest.verdict ? pick : worst;
    }
    const Verdict verdict = worst->nearest.verdict;
    g_autofree char *why = verdict == VERDICT_MET ? NULL : explain(worst, need);
    return !why || FAIL(error, FAULT_CHECK, "%s: no %s in %s is %swithin %g ulp on %s: %s",
                        verdict_name(verdict), worst->name, worst->format,
                        verdict == VERDICT_NOT_SHOWN ? "known to be " : "", need->max_ulp,
                        worst->architecture, why);
}

static char *note_of(const Pick *pick, const MathNeed *need)
{
    if (!pick->chosen) {
        return explain(pick, need);
    }
    GString *note = g_string_new(NULL);
    if (pick->nearest.bound > pick->nearest.error) {
        g_string_printf(note, "searched: %s with its margin",
                        reading_ulps(pick->nearest.bound).text);
    }
    if (pick->flagged) {
        g_string_append_printf(note, "%swith --fast-math, %s Gop/s", note->len > 0 ? "; " : "",
                               text_figure(record_number(pick->flagged, "gops")).text);
    }
    return g_string_free(note, FALSE);
}

Table *picks_table(const GArray *picks, const MathNeed *need)
{
    static const Column columns[] = {
        {"for", CELL_TEXT},         {"function", CELL_TEXT}, {"format", CELL_FORMAT},
        {"variant", CELL_TEXT},     {"ulp", CELL_NUMBER},    {"Gop/s", CELL_NUMBER},
        {"x default", CELL_NUMBER}, {"notes", CELL_LONG},    {0},
    };
    g_autofree char *title = g_strdup_printf("The fastest within %g ulp", need->max_ulp);
    Table *table = table_new(title, "", columns);
    FOR_EACH (const Pick, pick, picks) {
        const double speed = record_number(pick->chosen, "gops");
        g_autofree char *note = note_of(pick, need);
        table_begin_line(table, "", !pick->chosen);
        table_text(table, pick->architecture);
        table_text(table, pick->name);
        table_text(table, pick->format);
        table_text(table, pick->chosen ? record_text(pick->chosen, "variant")
                                       : verdict_name(pick->nearest.verdict));
        table_cell(table, "%s%s", record_flag(pick->chosen, "lower_bound") ? ">= " : "",
                   reading_ulps(pick->chosen ? pick->nearest.error : (double)NAN).text);
        table_figure(table, speed);
        table_figure(table, speed / record_number(pick->standard, "gops"));
        table_cell(table, "%s", note);
    }
    return table;
}
