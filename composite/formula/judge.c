#include "composite/formula/judge.h"

#include <math.h>
#include <stdlib.h>

#include "composite/formula/blame.h"
#include "composite/formula/sample.h"
#include "core/parallel.h"
#include "input/formula/print.h"
#include "study/workload.h"

enum {
    SHARES = 16,
    SPARE_BITS = 24,
};

/* Each is log2 of an error: -inf for none, inf for no finite one, and NaN where it is unknown. */
typedef struct {
    double total;
    double ulps;
    double of_inputs;
    double of_arithmetic;
    bool finite; /* the result, or else the truth is not either */
    guint point;
} Errors;

typedef struct {
    const Evaluation *evaluation;
    Errors *errors;
} Hearing;

/* Against the end of the truth that makes it largest. */
static double log_error(mpfr_srcptr value, mpfi_srcptr truth)
{
    MPFR_DECL_INIT(error, 64);
    double largest = -HUGE_VAL;
    for (int end = 0; end < 2; end++) {
        mpfr_srcptr exact = end ? &truth->right : &truth->left;
        if (!mpfr_equal_p(value, exact)) {
            mpfr_sub(error, value, exact, MPFR_RNDA);
            mpfr_div(error, error, exact, MPFR_RNDA);
            long exponent = 0;
            const double size = fabs(mpfr_get_d_2exp(&exponent, error, MPFR_RNDN));
            largest =
                fmax(largest, mpfr_regular_p(error) ? log2(size) + (double)exponent : HUGE_VAL);
        }
    }
    return largest;
}

static double in_ulps(const Format *format, double error, mpfr_srcptr truth)
{
    if (!mpfr_regular_p(truth)) {
        return error;
    }
    long exponent = 0;
    const double size = fabs(mpfr_get_d_2exp(&exponent, truth, MPFR_RNDN));
    const long last_place = MAX(exponent - format->bits, format_least_exponent(format));
    return error + log2(size) + (double)(exponent - last_place);
}

static bool is_held(mpfr_srcptr rounded, const Variable *variable, const double *point, guint input)
{
    if (!variable->value) {
        return mpfr_cmp_d(rounded, point[input]) == 0;
    }
    const bool negated = primitive_is(variable->value->primitive, "neg");
    const Node *literal = negated ? node_last(variable->value) : variable->value;
    mpq_t number;
    mpq_init(number);
    (negated ? mpq_neg : mpq_set)(number, literal->number);
    const bool held = literal->kind == NODE_NUMBER && mpfr_cmp_q(rounded, number) == 0;
    mpq_clear(number);
    return held;
}

/* Sets a place to the inputs as the format holds them. Returns whether that changed any. */
static bool load_inputs(const Evaluation *evaluation, guint point, Place *place)
{
    const Query *query = evaluation->query;
    bool changed = false;
    for (guint i = 0; i < place->count; i++) {
        const size_t index = (size_t)i * query_count_points(query) + point;
        encoding_load(evaluation->format, place->numbers[i],
                      evaluation->inputs + index * evaluation->format->size);
        place->given[i] = (Given){NULL, place->numbers[i]};
        changed = changed ||
                  !is_held(place->numbers[i], &query->variables[i], query_point(query, point), i);
    }
    return changed;
}

static mpfi_srcptr truth_at(const Query *query, guint point)
{
    return g_array_index(query->truths, mpfi_t, point);
}

static void load_result(const Evaluation *evaluation, guint point, mpfr_ptr result)
{
    encoding_load(evaluation->format, result,
                  evaluation->results + point * evaluation->format->size);
    if (evaluation->endless[point]) {
        mpfr_set_nan(result);
    }
}

static Errors judge_point(const Evaluation *evaluation, guint point, Prover *prover, Place *place,
                          mpfr_ptr result)
{
    const Format *format = evaluation->format;
    mpfi_srcptr truth = truth_at(evaluation->query, point);
    load_result(evaluation, point, result);
    const double total = log_error(result, truth);
    Errors errors = {total, in_ulps(format, total, &truth->left),        -HUGE_VAL,
                     total, mpfr_number_p(result) || total == -HUGE_VAL, point};
    if (load_inputs(evaluation, point, place)) {
        const long bits =
            query_is_sampled(evaluation->query) ? format->bits + SPARE_BITS : mpfi_get_prec(truth);
        const Quantity *moved = prover_ask(prover, prover->formula->body, place->given, bits);
        const bool exists = moved && mpfi_bounded_p(moved->interval);
        const bool unknown = prover->answer == ANSWER_UNDETERMINED;
        errors.of_inputs = exists    ? log_error(&moved->interval->left, truth)
                           : unknown ? (double)NAN
                                     : HUGE_VAL;
        errors.of_arithmetic = exists ? log_error(result, moved->interval) : (double)NAN;
    }
    return errors;
}

static void judge_share(void *data, guint share)
{
    const Hearing *hearing = data;
    const Evaluation *evaluation = hearing->evaluation;
    g_auto(Prover) prover;
    g_auto(Place) place;
    mpfr_t result;
    sample_init_prover(&prover, evaluation->query);
    place_init(&place, evaluation->query, encoding_precision(evaluation->format));
    mpfr_init2(result, encoding_precision(evaluation->format));
    for (guint i = share; i < evaluation->query->truths->len; i += SHARES) {
        hearing->errors[i] = judge_point(evaluation, i, &prover, &place, result);
    }
    mpfr_clear(result);
    prover_free_caches();
}

/* The worst comes last, and among equals the first point. */
static int compare_errors(const void *left, const void *right)
{
    const Errors *a = left;
    const Errors *b = right;
    if (a->finite != b->finite) {
        return a->finite ? -1 : 1;
    }
    return a->total != b->total ? (a->total > b->total) - (a->total < b->total)
                                : (int)b->point - (int)a->point;
}

static void set_error(json_t *record, const char *field, double error)
{
    if (error == -HUGE_VAL || isnormal(exp2(error))) {
        record_set_number(record, field, exp2(error));
    }
}

/* Leaves the bits out where there is no error, or none is known. */
static void set_bits(json_t *record, const char *field, double error)
{
    record_set_number(record, field, error > 0 ? 0 : 0 - error);
}

static void set_decimal(json_t *record, const char *field, mpfr_srcptr value, long bits)
{
    g_autofree char *text = workload_decimal(value, bits);
    record_set_text(record, field, mpfr_zero_p(value) && *field == 'e' ? "0" : text);
}

static void record_result(const Evaluation *evaluation, guint point, json_t *record)
{
    const Format *format = evaluation->format;
    mpfr_t result;
    mpfr_init2(result, encoding_precision(format));
    load_result(evaluation, point, result);
    set_decimal(record, "value", result, format->bits);
    mpfr_clear(result);
    if (evaluation->endless[point]) {
        record_set_text(record, "outcome", "stagnation");
    }
}

static void record_input(const Query *query, guint point, json_t *record)
{
    MPFR_DECL_INIT(number, 64);
    json_t *inputs = json_array();
    for (guint i = 0; i < query->formula->inputs->len; i++) {
        const Node *value = query->variables[i].value;
        mpfr_set_d(number, query_point(query, point)[i], MPFR_RNDN);
        g_autofree char *text = value ? formula_print(query->formula, value) : encoding_hex(number);
        json_array_append_new(inputs, json_string(text));
    }
    json_object_set_new(record, "worst_input", inputs);
}

static void record_worst(const Evaluation *evaluation, const Errors *worst, json_t *record)
{
    const Query *query = evaluation->query;
    const Format *format = evaluation->format;
    mpfi_srcptr truth = truth_at(query, worst->point);
    record_result(evaluation, worst->point, record);
    set_decimal(record, "exact", &truth->left, mpfi_get_prec(truth) - SPARE_BITS);
    record_set_integer(record, "exact_bits", mpfi_get_prec(truth));
    if (query_is_sampled(query)) {
        record_input(query, worst->point, record);
    }
    if (worst->finite) {
        set_error(record, "rel_error", worst->total);
        set_bits(record, "bits", worst->total == -HUGE_VAL ? -format->bits : worst->total);
        record_set_flag(record, "error_free", worst->total == -HUGE_VAL);
    }
    if (record_has(record, "outcome", "")) {
        blame_point(query, query_point(query, worst->point), format,
                    fmin(worst->total, 0) + format->bits, record);
    }
    if (!worst->finite && record_has(record, "outcome", "")) {
        record_set_text(record, "outcome",
                        record_has(record, "cause", "overflow") ? "overflow" : "not-finite");
    }
}

/* The errors are in order. */
static void record_errors(const Errors *errors, guint count, const Format *format, json_t *record)
{
    Errors largest = {.ulps = -HUGE_VAL, .of_inputs = (double)NAN, .of_arithmetic = (double)NAN};
    guint not_finite = 0;
    for (guint i = 0; i < count; i++) {
        largest.ulps = fmax(largest.ulps, errors[i].ulps);
        largest.of_inputs = fmax(largest.of_inputs, errors[i].of_inputs);
        largest.of_arithmetic = fmax(largest.of_arithmetic, errors[i].of_arithmetic);
        not_finite += !errors[i].finite;
    }
    set_error(record, "max_ulp", largest.ulps);
    set_error(record, "input_error", largest.of_inputs);
    set_bits(record, "input_bits", largest.of_inputs);
    set_error(record, "arithmetic_error", largest.of_arithmetic);
    set_bits(record, "arithmetic_bits", largest.of_arithmetic);
    if (count > 1) {
        const double median = errors[count / 2].total;
        set_error(record, "median_error", median);
        set_bits(record, "median_bits", median == -HUGE_VAL ? -format->bits : median);
        record_set_integer(record, "not_finite", not_finite);
    }
}

void evaluation_judge(const Evaluation *evaluation, double tolerance, json_t *record)
{
    const guint count = evaluation->query->truths->len;
    bool met = false;
    if (count == 0) {
        record_result(evaluation, 0, record);
        record_set_text(record, "exact", "undetermined");
    } else {
        g_autofree Errors *errors = g_new0(Errors, count);
        parallel_for(MIN(count, SHARES), judge_share, &(Hearing){evaluation, errors});
        qsort(errors, count, sizeof *errors, compare_errors);
        record_worst(evaluation, &errors[count - 1], record);
        record_errors(errors, count, evaluation->format, record);
        /* Nothing is known of a point that has a value, but one that could not be found. */
        const guint *left_out = evaluation->query->left_out;
        met =
            errors[count - 1].total <= log2(tolerance) &&
            left_out[ANSWER_UNDETERMINED] + left_out[ANSWER_BEYOND] + left_out[ANSWER_ENDLESS] == 0;
    }
    if (tolerance > 0) {
        record_set_number(record, "tolerance", tolerance);
        json_object_set_new(record, "tolerance_met", json_boolean(met));
    }
}
