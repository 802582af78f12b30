#include "study/choice.h"

#include <math.h>

#include "formats/format.h"
#include "study/front.h"

double candidate_speed(const json_t *row)
{
    return fmax(fmax(record_number(row, "gops"), 1 / record_number(row, "seconds")), 0);
}

double candidate_bits(const json_t *row)
{
    return record_flag(row, "error_free") ? HUGE_VAL : fmax(record_number(row, "bits"), -1);
}

/* Of all its types together. */
static double width_of(const json_t *row)
{
    json_t *types = json_object_get(row, "types");
    double width = types ? 0 : format_width(record_text(row, "format"));
    const char *type = NULL;
    json_t *format = NULL;
    json_object_foreach (types, type, format) {
        width += format_width(record_text(types, type));
    }
    return width;
}

const json_t *candidates_choose(const GPtrArray *own)
{
    g_autoptr(GArray) candidates = verdict_candidates();
    FOR_EACH (const json_t, row, own) {
        const Candidate candidate = {row, verdict_of(row), candidate_speed(row),
                                     candidate_bits(row), width_of(row)};
        g_array_append_val(candidates, candidate);
    }
    return verdict_choose(candidates);
}

Verdict candidates_verdict(const GPtrArray *own)
{
    Verdict verdict = own->len > 0 ? VERDICT_NOT_MET : VERDICT_NOT_SHOWN;
    FOR_EACH (const json_t, record, own) {
        const bool cannot_run = record_has(record, "status", "unsupported");
        verdict = verdict_of_either(verdict, cannot_run ? VERDICT_NOT_MET : verdict_of(record));
    }
    return verdict;
}

const json_t *candidates_most_accurate(const GPtrArray *own)
{
    const json_t *best = NULL;
    FOR_EACH (const json_t, record, own) {
        best = candidate_bits(record) > candidate_bits(best) ? record : best;
    }
    return best;
}

GPtrArray *candidates_front(const GPtrArray *own)
{
    return front_of(own,
                    (Merit){candidate_speed, candidate_bits, VERDICT_TIE_BITS, VERDICT_TIE_BITS});
}
