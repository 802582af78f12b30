#include "study/verdict.h"

#include <math.h>

/* Measured speeds differ this much from run to run. */
#define TIE_SPEED 1.02

const char *verdict_name(Verdict verdict)
{
    static const char *const names[] = {"not met", "not shown", "met"};
    return names[verdict];
}

Verdict verdict_of_both(Verdict first, Verdict second)
{
    return MIN(first, second);
}

Verdict verdict_of_either(Verdict first, Verdict second)
{
    return MAX(first, second);
}

bool verdict_conclude(Verdict verdict, GError **error)
{
    return verdict == VERDICT_MET ||
           FAIL(error, FAULT_CHECK, "the verdict is '%s'", verdict_name(verdict));
}

void verdict_record(json_t *record, const Tolerance *tolerance, Verdict verdict, const char *reason,
                    const char *remedy)
{
    tolerance_record(tolerance, record);
    json_object_set_new(record, "tolerance_met", json_boolean(verdict == VERDICT_MET));
    record_set_text(record, "verdict", verdict_name(verdict));
    record_set_text(record, "verdict_reason", reason);
    record_set_text(record, "verdict_remedy", remedy);
}

void verdict_record_miss(json_t *record, const Tolerance *tolerance, const char *reason,
                         double atol)
{
    g_autofree char *remedy =
        isfinite(atol) ? g_strdup_printf("It would pass with --atol %g", atol) : NULL;
    json_object_del(record, "atol_needed");
    record_set_number(record, "atol_needed", atol);
    verdict_record(record, tolerance, VERDICT_NOT_MET, reason, remedy);
}

void verdict_record_deviation(json_t *record, const Deviation *deviation, const char *name)
{
    if (deviation_is_within(deviation)) {
        verdict_record(record, &deviation->tolerance, VERDICT_MET, NULL, NULL);
    } else {
        g_autofree char *reason = deviation_explain(deviation, name);
        verdict_record_miss(record, &deviation->tolerance, reason,
                            deviation_atol_needed(deviation));
    }
}

Verdict verdict_of(const json_t *record)
{
    const json_t *met = json_object_get(record, "tolerance_met");
    if (!met || !record_has(record, "status", "ok") ||
        record_has(record, "verdict", verdict_name(VERDICT_NOT_SHOWN))) {
        return VERDICT_NOT_SHOWN;
    }
    return json_is_true(met) ? VERDICT_MET : VERDICT_NOT_MET;
}

void verdict_append_reason(GString *sentence, const json_t *record)
{
    const bool ran = record_has(record, "status", "ok");
    const char *reason = record_text(record, ran ? "verdict_reason" : "reason");
    const char *remedy = ran ? record_text(record, "verdict_remedy") : "";
    g_string_append_printf(sentence, "%s%s.", *reason ? ": " : "", reason);
    if (*remedy) {
        g_string_append_printf(sentence, " %s.", remedy);
    }
}

GArray *verdict_candidates(void)
{
    return g_array_new(FALSE, FALSE, sizeof(Candidate));
}

bool verdict_is_faster(double speed, double other)
{
    return speed > TIE_SPEED * other;
}

/* Whether it is met, and ties with the best speed and accuracy that have been found so far. */
static bool is_in_tie(const Candidate *candidate, double speed, double bits)
{
    return candidate->verdict == VERDICT_MET && !verdict_is_faster(speed, candidate->speed) &&
           !(candidate->bits + VERDICT_TIE_BITS < bits);
}

static bool is_cheaper(const Candidate *candidate, const Candidate *other)
{
    return candidate->cost != other->cost ? candidate->cost < other->cost
                                          : candidate->speed > other->speed;
}

const void *verdict_choose(const GArray *candidates)
{
    const Candidate *all = (const Candidate *)candidates->data;
    double speed = 0;
    for (guint i = 0; i < candidates->len; i++) {
        speed = all[i].verdict == VERDICT_MET ? fmax(speed, all[i].speed) : speed;
    }
    double bits = -HUGE_VAL;
    for (guint i = 0; i < candidates->len; i++) {
        bits = is_in_tie(&all[i], speed, bits) ? fmax(bits, all[i].bits) : bits;
    }
    const Candidate *chosen = NULL;
    for (guint i = 0; i < candidates->len; i++) {
        if (is_in_tie(&all[i], speed, bits) && (!chosen || is_cheaper(&all[i], chosen))) {
            chosen = &all[i];
        }
    }
    return chosen ? chosen->subject : NULL;
}
