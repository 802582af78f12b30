#include "report/advise/choice.h"

#include <float.h>
#include <math.h>
#include <string.h>

static bool has_variant(const Rows *ops, const char *format, const char *variant)
{
    FOR_EACH (const json_t, row, ops->rows) {
        if (record_has(row, "format", format) && record_has(row, "variant", variant)) {
            return true;
        }
    }
    return false;
}

static const Prediction *fastest(const Choice *choice, const char *but)
{
    g_autoptr(GArray) candidates = verdict_candidates();
    FOR_EACH (const Prediction, each, choice->predictions) {
        const Candidate candidate = {each, choice_judge(choice, each), 1 / each->nanoseconds,
                                     each->bits, format_width(each->format)};
        if (strcmp(each->format, but) != 0) {
            g_array_append_val(candidates, candidate);
        }
    }
    return verdict_choose(candidates);
}

static const Prediction *most_accurate(const Choice *choice)
{
    const Prediction *best = NULL;
    FOR_EACH (const Prediction, each, choice->predictions) {
        best = each->bits > (best ? best->bits : -1) ? each : best;
    }
    return best;
}

bool choice_could_win(const Choice *choice, const char *format)
{
    const int width = format_width(format);
    const int best = choice->best ? format_width(choice->best->format) : G_MAXINT;
    /* Wider is slower, except that a native f32 or f64 may beat a narrower format that is not. */
    const bool may_be_native = (width == FLT_MANT_DIG && best < FLT_MANT_DIG) ||
                               (width == DBL_MANT_DIG && best > FLT_MANT_DIG);
    return width >= choice->need.bits && (width <= best || may_be_native);
}

const json_t *choice_missing_row(const Rows *ops, const Prediction *prediction)
{
    FOR_EACH (const json_t, row, ops->rows) {
        if (rows_match(row, prediction->missing, prediction->format, prediction->variant)) {
            return row;
        }
    }
    return NULL;
}

/* A packed form is a candidate only where the device has it. */
static const Prediction *find_unknown(const Choice *choice, const Rows *ops)
{
    FOR_EACH (const Prediction, each, choice->predictions) {
        const json_t *row = each->missing ? choice_missing_row(ops, each) : NULL;
        const bool lacking = row ? !record_has(row, "status", "unsupported")
                                 : each->missing && g_str_equal(each->variant, "default");
        if (lacking && choice_could_win(choice, each->format)) {
            return each;
        }
    }
    return NULL;
}

void choice_init(Choice *choice, const Rows *ops, Need need)
{
    /* The `fast` variants are no candidates: most have no error bound. */
    static const char *const variants[] = {"default", "packed"};
    *choice = (Choice){need, .predictions = g_array_new(FALSE, FALSE, sizeof(Prediction))};
    FOR_EACH (const char, format, ops->formats) {
        for (size_t j = 0; j < G_N_ELEMENTS(variants); j++) {
            if (has_variant(ops, format, variants[j])) {
                const Prediction prediction =
                    prediction_make(ops, format, variants[j], need.mix, need.threads);
                g_array_append_val(choice->predictions, prediction);
            }
        }
    }
    choice->f32_nanoseconds =
        prediction_make(ops, "f32", "default", need.mix, need.threads).nanoseconds;
    choice->best = fastest(choice, "");
    choice->unknown = find_unknown(choice, ops);
    choice->best = choice->unknown ? NULL : choice->best;
    choice->runner_up = choice->best ? fastest(choice, choice->best->format) : NULL;
    choice->most_accurate = most_accurate(choice);
}

void choice_clear(Choice *choice)
{
    g_array_unref(choice->predictions);
}

Verdict choice_verdict(const Choice *choice)
{
    if (choice->unknown) {
        return VERDICT_NOT_SHOWN;
    }
    const Prediction *nearest = choice->best ? choice->best : choice->most_accurate;
    return nearest ? choice_judge(choice, nearest) : VERDICT_NOT_MET;
}

Verdict choice_judge(const Choice *choice, const Prediction *prediction)
{
    if (!(prediction->bits >= choice->need.bits)) {
        return VERDICT_NOT_MET;
    }
    return prediction->sure_bits >= choice->need.bits ? VERDICT_MET : VERDICT_NOT_SHOWN;
}

double choice_slowdown(const Choice *choice, const Prediction *prediction)
{
    return prediction->nanoseconds / choice->f32_nanoseconds;
}

double choice_bits_of_digits(double digits)
{
    return digits * log2(10);
}

char *choice_label(const Prediction *prediction)
{
    const bool plain = strcmp(prediction->variant, "default") == 0;
    return g_strjoin(" ", prediction->format, plain ? NULL : prediction->variant, NULL);
}
