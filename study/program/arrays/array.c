#include "study/program/arrays/array.h"

#include <string.h>

#include "formats/word.h"

/* Unmodified runs that differ by such a factor show memory that was never set, and no jitter. */
#define GARBAGE_RATIO 1e6L

size_t array_length(const NumberArray *array)
{
    return array->size * 8 / (size_t)array->type->width;
}

long double array_element(const NumberArray *array, size_t index)
{
    if (array->type == &format_table[FORMAT_F64]) {
        double value = 0;
        return (long double)*(double *)memcpy(&value, array->bytes + index * sizeof value,
                                              sizeof value);
    }
    if (array->type == &format_table[FORMAT_F32]) {
        float value = 0;
        return (long double)*(float *)memcpy(&value, array->bytes + index * sizeof value,
                                             sizeof value);
    }
    return word_decode_exact(array->type, word_get(array->type, array->bytes, index));
}

bool array_is_same(const NumberArray *first, const NumberArray *second)
{
    return first->size == second->size &&
           (first->size == 0 || memcmp(first->bytes, second->bytes, first->size) == 0);
}

size_t array_find_not_finite(const NumberArray *array, bool only_nan)
{
    const size_t length = format_is_integer(array->type) ? 0 : array_length(array);
    for (size_t i = 0; i < length; i++) {
        if (only_nan ? isnan(array_element(array, i)) : !isfinite(array_element(array, i))) {
            return i;
        }
    }
    return SIZE_MAX;
}

ArrayRuns array_runs_new(void)
{
    return (ArrayRuns){.unmodified = g_array_new(FALSE, FALSE, sizeof(NumberArray)),
                       .samples = g_array_new(FALSE, FALSE, sizeof(NumberArray))};
}

/* Some arrays, without those that are the same as the reference. */
typedef struct {
    NumberArray *arrays;
    size_t count;
} Differing;

static Differing differing_among(const NumberArray *reference, const GArray *arrays)
{
    Differing differing = {g_new(NumberArray, arrays->len), 0};
    FOR_EACH (const NumberArray, array, arrays) {
        if (!array_is_same(reference, array)) {
            differing.arrays[differing.count++] = *array;
        }
    }
    return differing;
}

bool array_runs_differ(const ArrayRuns *runs)
{
    const GArray *lists[] = {runs->unmodified, runs->samples};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        FOR_EACH (const NumberArray, array, lists[i]) {
            if (!array_is_same(&runs->reference, array)) {
                return true;
            }
        }
    }
    return false;
}

static long double farthest_from(long double reference, const Differing *others, size_t index)
{
    long double farthest = reference;
    for (size_t i = 0; i < others->count; i++) {
        const long double value = array_element(&others->arrays[i], index);
        if (i == 0 || distance_between(value, reference) > distance_between(farthest, reference)) {
            farthest = value;
        }
    }
    return farthest;
}

static double jitter_at(long double reference, const Differing *unmodified, size_t index)
{
    if (unmodified->count == 0) {
        return 0;
    }
    const long double other = farthest_from(reference, unmodified, index);
    const long double ratio = fabsl(other / reference);
    const bool is_garbage =
        other != 0 && reference != 0 && (ratio > GARBAGE_RATIO || ratio < 1 / GARBAGE_RATIO);
    return is_garbage ? HUGE_VAL : (double)distance_between(other, reference);
}

/* With --norm, a share of an array's integers may differ. */
static bool few_integers_differ(const ArrayRuns *runs, const Differing *samples,
                                const Criteria *criteria)
{
    if (!criteria->tolerance.normwise || !format_is_integer(runs->reference.type)) {
        return false;
    }
    const size_t length = array_length(&runs->reference);
    size_t differing = 0;
    for (size_t i = 0; i < length; i++) {
        const long double reference = array_element(&runs->reference, i);
        differing += farthest_from(reference, samples, i) != reference;
    }
    return (double)differing <=
           criteria->tolerance.relative / criteria->met_margin * (double)length;
}

void array_runs_score(const ArrayRuns *runs, Scorecard *card)
{
    const Format *type = runs->reference.type;
    const size_t length = array_length(&runs->reference);
    const Differing unmodified = differing_among(&runs->reference, runs->unmodified);
    Differing samples = differing_among(&runs->reference, runs->samples);
    samples.count = few_integers_differ(runs, &samples, card->criteria) ? 0 : samples.count;
    JitterPool pool = {0};
    for (size_t i = 0; i < length; i++) {
        const long double reference = array_element(&runs->reference, i);
        jitter_pool_add(&pool, (double)reference, jitter_at(reference, &unmodified, i));
    }
    ValuePair pair = {.kind = format_is_integer(type) ? VALUE_INTEGER : VALUE_REAL,
                      .depends = runs->depends,
                      .resolution = ldexp(1, -type->bits),
                      .scale = pool.scale,
                      .copy = runs->copy};
    for (pair.index = 0; pair.index < length; pair.index++) {
        pair.reference = array_element(&runs->reference, pair.index);
        pair.value = farthest_from(pair.reference, &samples, pair.index);
        pair.jitter = jitter_at(pair.reference, &unmodified, pair.index);
        pair.nearby_jitter = jitter_pool_at(&pool, (double)pair.reference, pair.jitter);
        scorecard_add(card, &pair);
    }
    g_free(unmodified.arrays);
    g_free(samples.arrays);
}

void array_runs_clear(ArrayRuns *runs)
{
    g_array_unref(runs->unmodified);
    g_array_unref(runs->samples);
}
