#include "tune/kernel/judge.h"

#include <float.h>
#include <math.h>

#include "study/verdict.h"

/* The share of the tolerance within which the two runs of the reference must agree. */
#define AGREEMENT 1e-6

/* Records its errors, and returns its index. */
static guint record_worst(const Tuning *tuning, const Assignment *assignment,
                          const Deviation *arrays, json_t *record)
{
    guint worst = 0;
    for (guint i = 0; i < tuning->arguments->len; i++) {
        if (arrays[i].count > 0 &&
            (arrays[worst].count == 0 || deviation_is_worse(&arrays[i], &arrays[worst]))) {
            worst = i;
        }
    }
    const Argument *argument = tuning_argument(tuning, worst);
    const Format *format = argument_format(argument, assignment);
    deviation_record(&arrays[worst],
                     (format_is_integer(format) ? assignment->formats : format)->bits, record);
    record_set_text(record, "worst_array", argument->parameter->name);
    return worst;
}

static double atol_for_all(const Tuning *tuning, const Deviation *arrays)
{
    double atol = 0;
    for (guint i = 0; i < tuning->arguments->len; i++) {
        atol = fmax(atol, deviation_atol_needed(&arrays[i]));
    }
    return atol;
}

static void record_unresolved_zeros(const Tuning *tuning, json_t *record)
{
    g_autofree char *remedy =
        g_strdup_printf("Add --atol %g, or more, to settle it", tuning->atol_to_settle);
    verdict_record(record, &tuning->settings->tolerance, VERDICT_NOT_SHOWN,
                   "some true values are 0, or too near it for the reference to tell", remedy);
}

static void record_hidden_rounding(const Tuning *tuning, json_t *record)
{
    g_autofree char *reason =
        g_strdup_printf("the reference cannot be built with the kernel's own floats and doubles "
                        "widened, so their rounding is not measured: %s",
                        tuning->kernel.doubt);
    verdict_record(record, &tuning->settings->tolerance, VERDICT_NOT_SHOWN, reason,
                   "Put a plainer form of that line under #ifdef FPMAP_TUNING");
}

void tune_judge_candidate(const Tuning *tuning, const Assignment *assignment,
                          const Deviation *arrays, json_t *record)
{
    const guint worst = record_worst(tuning, assignment, arrays, record);
    const double atol = atol_for_all(tuning, arrays);
    if (!tolerance_is_given(&tuning->settings->tolerance)) {
        return;
    }
    if (atol > tuning->atol_to_settle) {
        g_autofree char *reason =
            deviation_explain(&arrays[worst], tuning_argument(tuning, worst)->parameter->name);
        verdict_record_miss(record, &tuning->settings->tolerance, reason, atol);
    } else if (tuning->atol_to_settle > 0) {
        record_unresolved_zeros(tuning, record);
    } else if (!tuning->reference.widened) {
        record_hidden_rounding(tuning, record);
    } else {
        verdict_record(record, &tuning->settings->tolerance, VERDICT_MET, NULL, NULL);
    }
}

Tolerance tune_agreement(const Tuning *tuning)
{
    const Tolerance *own = &tuning->settings->tolerance;
    return (Tolerance){AGREEMENT * (tolerance_is_given(own) ? own->relative : DBL_EPSILON),
                       AGREEMENT * own->absolute, own->normwise};
}

void tune_judge_reference(const Tuning *tuning, const Assignment *noisy, const Deviation *arrays,
                          json_t *record)
{
    const guint count = tuning->arguments->len;
    g_autofree Deviation *normwise = g_memdup2(arrays, count * sizeof *arrays);
    for (guint i = 0; i < count; i++) {
        normwise[i].tolerance.normwise = true;
    }
    record_worst(tuning, noisy, normwise, record);
    record_set_flag(record, "settled", atol_for_all(tuning, normwise) == 0);
    json_object_del(record, "atol_needed");
    if (atol_for_all(tuning, arrays) > 0) {
        record_set_number(record, "atol_needed",
                          pow(10, ceil(log10(atol_for_all(tuning, arrays) / AGREEMENT)) + 1));
    }
}
