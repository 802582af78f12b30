#include "composite/values.h"

#include <string.h>

#include "reference/operands.h"

enum {
    SYNTHETIC_FLOOR = 255, /* under numbers from 1 to 2, and then one more or not */
    SYNTHETIC_DISTINCT = 1 << 14,
};

/* The sum grows as wide as it needs to be. */
static void add_exactly(mpfr_ptr sum, mpfr_ptr scratch, mpfr_srcptr term)
{
    while (mpfr_add(scratch, sum, term, MPFR_RNDN) != 0) {
        mpfr_set_prec(scratch, 2 * mpfr_get_prec(scratch));
    }
    mpfr_swap(sum, scratch);
}

static void add_to(mpq_ptr total, mpfr_srcptr part)
{
    SCOPED_MPQ(exact);
    mpfr_get_q(exact, part);
    mpq_add(total, total, exact);
}

static void find_sums(Values *values, const Format *format, size_t count)
{
    /* A pair's words may lie as far apart as their range allows. */
    const mpfr_prec_t precision =
        format_is_pair(format) ? 2 * format->exponent + format->bits : format->bits;
    bool finite = true;
#pragma omp parallel reduction(&& : finite)
    {
        mpfr_t wide, x, square, sum, squares, scratch;
        mpfr_init2(wide, precision);
        mpfr_inits2(encoding_precision(format), x, square, sum, squares, scratch, NULL);
        mpfr_set_zero(sum, 1);
        mpfr_set_zero(squares, 1);
#pragma omp for schedule(static)
        for (size_t i = 0; i < count; i++) {
            encoding_load(format, wide, values->bytes + i * format->size);
            finite = finite && mpfr_number_p(wide);
            if (mpfr_regular_p(wide)) {
                mpfr_set_prec(x, MAX(mpfr_min_prec(wide), 2));
                mpfr_set_prec(square, 2 * mpfr_get_prec(x));
                mpfr_set(x, wide, MPFR_RNDN);
                mpfr_sqr(square, x, MPFR_RNDN);
                add_exactly(sum, scratch, x);
                add_exactly(squares, scratch, square);
            }
        }
#pragma omp critical
        {
            add_to(values->sum, sum);
            add_to(values->squares, squares);
        }
        mpfr_clears(wide, x, square, sum, squares, scratch, NULL);
    }
    values->finite = finite;
}

/* A few thousand numbers, each drawn many times. */
static void generate(guint8 *bytes, const ReductionJob *job)
{
    const Format *format = &job->precision.real;
    const size_t distinct = MIN(job->count, SYNTHETIC_DISTINCT);
    Random random = random_stream(job->precision.settings->seed, 0);
    SCOPED_MPFR(x, encoding_precision(format));
    for (size_t i = 0; i < distinct; i++) {
        operands_draw_positive(x, format, &random, 0, 0);
        mpfr_add_ui(x, x, SYNTHETIC_FLOOR + (unsigned long)random_coin(&random), MPFR_RNDN);
        encoding_store(format, bytes + i * format->size, x);
    }
    for (size_t i = distinct; i < job->count; i++) {
        const size_t from = (size_t)random_between(&random, 0, (long)distinct - 1);
        memcpy(bytes + i * format->size, bytes + from * format->size, format->size);
    }
}

const Values *values_of(const ReductionJob *job, GError **error)
{
    static Values values;
    static ReductionJob held;
    const Format *format = &job->precision.real;
    if (values.bytes && held.series == job->series && held.count == job->count &&
        strcmp(held.precision.real.name, format->name) == 0) {
        return &values;
    }
    if (held.count > 0) {
        g_free(values.bytes);
        mpq_clears(values.sum, values.squares, NULL);
    }
    held = *job;
    mpq_inits(values.sum, values.squares, NULL);
    values.bytes = fault_allocate(job->count, format->size, error);
    if (!values.bytes) {
        return NULL;
    }
    if (job->series) {
        numbers_encode(job->series->numbers, format, values.bytes);
    } else {
        generate(values.bytes, job);
    }
    find_sums(&values, format, job->count);
    return &values;
}

void values_variance(mpq_ptr variance, mpq_srcptr sum, mpq_srcptr squares, size_t count)
{
    SCOPED_MPQ(divisor);
    mpq_mul(variance, sum, sum);
    mpq_set_ui(divisor, count, 1);
    mpq_div(variance, variance, divisor);
    mpq_sub(variance, squares, variance);
    mpq_set_ui(divisor, count - 1, 1);
    mpq_div(variance, variance, divisor);
}
