#include "apps/lu/judge.h"

#include <math.h>

#include "apps/inverse.h"

/* A sum of squares. */
typedef struct {
    mpfr_t sum;
    mpfr_t square;
} Squares;

static void squares_init(Squares *squares)
{
    mpfr_inits2(64, squares->sum, squares->square, NULL);
    mpfr_set_zero(squares->sum, 1);
}

static void squares_add(Squares *squares, mpfr_srcptr value)
{
    mpfr_sqr(squares->square, value, MPFR_RNDN);
    mpfr_add(squares->sum, squares->sum, squares->square, MPFR_RNDN);
}

/* Clears it, and returns log2 of its root. */
static double squares_finish(Squares *squares)
{
    mpfr_log2(squares->sum, squares->sum, MPFR_RNDN);
    const double size = mpfr_get_d(squares->sum, MPFR_RNDN) / 2;
    mpfr_clears(squares->sum, squares->square, NULL);
    return size;
}

double lu_log_norm(const Format *format, const void *vector, int count)
{
    MPFR_DECL_INIT(value, 64);
    Squares squares;
    squares_init(&squares);
    for (int i = 0; i < count; i++) {
        vector_get((Vector){format, vector}, i, value);
        squares_add(&squares, value);
    }
    return squares_finish(&squares);
}

static double log_norm_of_right(const LuProblem *problem)
{
    MPFR_DECL_INIT(value, 64);
    Squares squares;
    squares_init(&squares);
    for (int row = 0; row < problem->order; row++) {
        lu_problem_get_right(problem, row, value);
        squares_add(&squares, value);
    }
    return squares_finish(&squares);
}

/* Of A times a vector whose largest entry is near 1. */
static double log_norm_of_product(const LuProblem *problem, const double *vector)
{
    const size_t order = (size_t)problem->order;
    double squares = 0;
    for (size_t row = 0; row < order; row++) {
        double sum = 0;
#pragma omp simd reduction(+ : sum)
        for (size_t j = 0; j < order; j++) {
            sum += problem->entries[row * order + j] * vector[j];
        }
        squares += sum * sum;
    }
    return log2(sqrt(squares) / LU_ENTRY_SCALE);
}

/*
 * The residual is A times the solution's error. All the cancellation is in that error, which MPFR
 * finds; A is well conditioned, so doubles then give the product's norm to ten digits or more.
 */
static void judge_synthetic(const LuProblem *problem, const Format *format, const void *solution,
                            LuSizes *sizes, json_t *record)
{
    g_autofree double *errors = g_new(double, (size_t)problem->order);
    g_autofree long *exponents = g_new(long, (size_t)problem->order);
    g_auto(Norms) norms;
    norms_init(&norms);
    mpfr_t value;
    mpfr_t truth;
    mpfr_inits2(encoding_precision(format), value, truth, NULL);
    for (int j = 0; j < problem->order; j++) {
        vector_get((Vector){format, solution}, j, value);
        mpfr_set_si(truth, problem->solution[j], MPFR_RNDN);
        mpfr_div_ui(truth, truth, LU_SOLUTION_SCALE, MPFR_RNDN);
        norms_add(&norms, value, truth);
        mpfr_sub(value, value, truth, MPFR_RNDN);
        errors[j] = mpfr_get_d_2exp(&exponents[j], value, MPFR_RNDN);
    }
    mpfr_clears(value, truth, NULL);

    const long largest = mpfr_regular_p(norms.difference) ? mpfr_get_exp(norms.difference) : 0;
    for (int j = 0; j < problem->order; j++) {
        errors[j] = scalbln(errors[j], exponents[j] - largest);
    }
    sizes->residual = log_norm_of_product(problem, errors) + (double)largest;
    mpfr_t relative;
    mpfr_init2(relative, 64);
    mpfr_div(relative, norms.difference, norms.size, MPFR_RNDN);
    mpfr_log2(relative, relative, MPFR_RNDN);
    sizes->error = mpfr_get_d(relative, MPFR_RNDN);
    mpfr_clear(relative);
    norms_record(&norms, format, record);
}

/* Twice the solution's bits and more, so that what cancels in a row leaves plenty. */
static void judge_given(const LuProblem *problem, const Format *format, const void *solution,
                        LuSizes *sizes)
{
    const Sparse *matrix = problem->system->matrix;
    Squares residual;
    Squares entries;
    squares_init(&residual);
    squares_init(&entries);
    mpfr_t value;
    mpfr_init2(value, 2 * encoding_precision(format));
    for (int row = 0; row < problem->order; row++) {
        system_residual_row(problem->system, (Vector){format, solution}, row, value);
        squares_add(&residual, value);
    }
    for (size_t k = 0; k < matrix->count; k++) {
        numbers_get(matrix->values, k, value);
        squares_add(&entries, value);
    }
    mpfr_clear(value);
    sizes->residual = squares_finish(&residual);
    sizes->matrix = squares_finish(&entries);
}

double lu_log_relative_residual(const LuSizes *sizes)
{
    return sizes->residual == -HUGE_VAL ? -HUGE_VAL : sizes->residual - sizes->right;
}

LuSizes lu_judge(const LuProblem *problem, const Format *format, const void *solution,
                 json_t *record)
{
    LuSizes sizes = {
        .right = log_norm_of_right(problem),
        .solution = lu_log_norm(format, solution, problem->order),
    };
    if (problem->system) {
        judge_given(problem, format, solution, &sizes);
        inverse_record_error(problem->system, (Vector){format, solution}, record);
    } else {
        judge_synthetic(problem, format, solution, &sizes, record);
    }
    const double relative = lu_log_relative_residual(&sizes);
    const bool exact = relative == -HUGE_VAL;
    const double held = exact || isnormal(exp2(relative)) ? exp2(relative) : (double)NAN;
    record_set_number(record, "residual", held);
    return sizes;
}
