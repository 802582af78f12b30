#include "tune/kernel/truth.h"

#include <sys/mman.h>

#include "formats/encoding.h"

enum {
    PARALLEL_FROM = 4096,
    WHOLE_BITS = 64,
};

/* One element of an array, loaded. */
typedef struct {
    size_t index;
    mpfr_t reference;
    mpfr_t result;
    mpfr_t spare;
} Element;

typedef struct {
    const ArrayTruth *truth;
    const ArrayResult *result;
    const guint8 *reference_before;
} Comparison;

typedef void Visit(const Comparison *comparison, Element *element, Deviation *deviation);

static void load(const Format *format, mpfr_ptr value, const guint8 *bytes, size_t index)
{
    encoding_load(format, value, bytes + index * format->size);
}

static size_t mapped_size(const ArrayTruth *truth)
{
    return truth->count * (sizeof *truth->updates + truth->format.size);
}

ArrayTruth *array_truth_new(const Format *format, size_t count, GError **error)
{
    ArrayTruth truth = {*format, count, NULL, NULL};
    truth.updates =
        mmap(NULL, mapped_size(&truth), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (truth.updates == MAP_FAILED) {
        (void)FAIL_SYSTEM(error, "hold", "the reference's results");
        return NULL;
    }
    truth.values = (guint8 *)(truth.updates + count);
    return g_memdup2(&truth, sizeof truth);
}

void array_truth_free(ArrayTruth *truth)
{
    if (truth) {
        munmap(truth->updates, mapped_size(truth));
        g_free(truth);
    }
}

static void add_value(const Format *format, const Element *element, Deviation *deviation)
{
    if (format_is_integer(format)) {
        deviation_add_integer(deviation, element->index, mpfr_get_ld(element->result, MPFR_RNDN),
                              mpfr_get_ld(element->reference, MPFR_RNDN));
    } else {
        deviation_add_mpfr(deviation, element->index, element->result, element->reference);
    }
}

static Deviation visit_all(const Comparison *comparison, Tolerance tolerance, Visit *visit)
{
    const ArrayTruth *truth = comparison->truth;
    const Format *format = &comparison->result->format;
    const mpfr_prec_t precision =
        MAX(MAX(encoding_precision(format), truth->format.bits), WHOLE_BITS);
    Deviation all = {.tolerance = tolerance};
#pragma omp parallel if (truth->count >= PARALLEL_FROM)
    {
        Deviation own = {.tolerance = tolerance};
        Element element;
        mpfr_inits2(precision, element.reference, element.result, element.spare, NULL);
#pragma omp for nowait
        for (size_t i = 0; i < truth->count; i++) {
            element.index = i;
            load(&truth->format, element.reference, truth->values, i);
            load(format, element.result, comparison->result->after, i);
            add_value(format, &element, &own);
            if (!format_is_integer(format)) {
                visit(comparison, &element, &own);
            }
        }
#pragma omp critical
        deviation_merge(&all, &own);
        mpfr_clears(element.reference, element.result, element.spare, NULL);
    }
    return all;
}

/* What is no larger than the noise, be it a value or an update, is none. */
static void take_out_noise(const Comparison *comparison, Element *element,
                           Deviation *deviation G_GNUC_UNUSED)
{
    const ArrayTruth *truth = comparison->truth;
    const Format *format = &truth->format;
    MPFR_DECL_INIT(noise, WHOLE_BITS);
    MPFR_DECL_INIT(update, WHOLE_BITS);
    mpfr_sub(noise, element->result, element->reference, MPFR_RNDA);
    load(&truth->format, element->spare, comparison->reference_before, element->index);
    mpfr_sub(update, element->reference, element->spare, MPFR_RNDZ);
    if (mpfr_regular_p(element->spare) && mpfr_cmpabs(update, noise) > 0) {
        truth->updates[element->index] = mpfr_get_d(update, MPFR_RNDN);
    }
    if (mpfr_regular_p(noise) && mpfr_cmpabs(element->reference, noise) <= 0) {
        mpfr_set_zero(element->spare, 1);
        encoding_store(format, truth->values + element->index * format->size, element->spare);
    }
}

Deviation array_truth_check(const ArrayTruth *truth, const guint8 *before, const ArrayResult *noisy,
                            Tolerance agreement)
{
    return visit_all(&(Comparison){truth, noisy, before}, agreement, take_out_noise);
}

static void add_update(const Comparison *comparison, Element *element, Deviation *deviation)
{
    const double update = comparison->truth->updates[element->index];
    if (update != 0) {
        const ArrayResult *result = comparison->result;
        load(&result->format, element->spare, result->before, element->index);
        deviation_add_update(deviation, (long double)update,
                             mpfr_equal_p(element->result, element->spare));
    }
}

Deviation array_truth_compare(const ArrayTruth *truth, const ArrayResult *result,
                              Tolerance tolerance)
{
    return visit_all(&(Comparison){truth, result, NULL}, tolerance, add_update);
}
