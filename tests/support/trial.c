#include "tests/support/trial.h"

#include "tests/support/check.h"

enum {
    BATCH = 1 << 16
};

static size_t special_count(const Trial *trial)
{
    const Operation operation = {.arity = trial->property->arity};
    return operands_count(&operation, OPERANDS_SPECIAL, 0);
}

static void draw(Operands *operands, const Trial *trial, size_t index)
{
    const Operation operation = {.arity = trial->property->arity};
    Random random = random_stream(g_str_hash(trial->property->name), index);
    if (index < special_count(trial)) {
        operands_draw(operands, &trial->format, &operation, OPERANDS_SPECIAL, 0, index);
    } else {
        trial->property->draw(operands->value, &trial->format, &random);
    }
}

typedef struct {
    const Trial *trial;
    size_t first;
    size_t count;
    guint8 *operands;
    guint8 *results;
    double worst;
    char *complaint;
} Batch;

static void complain(Batch *batch, size_t index, const mpfr_srcptr *operands, mpfr_srcptr result,
                     double error)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "operands %zu are off by %g:", batch->first + index, error);
    for (int k = 0; k <= batch->trial->property->arity; k++) {
        const bool operand = k < batch->trial->property->arity;
        g_autofree char *hex = encoding_hex(operand ? operands[k] : result);
        g_string_append_printf(text, " %s%s", operand ? "" : "gave ", hex);
    }
    g_free(batch->complaint);
    batch->complaint = g_string_free(text, FALSE);
    batch->worst = error;
}

static void judge_batch(Batch *batch)
{
    const Trial *trial = batch->trial;
    const Format *format = &trial->format;
    const bool rounded = trial->property->bound[format->encoding] == CORRECTLY_ROUNDED &&
                         format->encoding != ENCODING_PAIR;
    Operands operands;
    mpfr_t result, truth;
    operands_init(&operands, format);
    mpfr_init2(result, encoding_precision(format));
    mpfr_init2(truth, rounded ? format->bits : encoding_precision(format));
#pragma omp for schedule(static)
    for (size_t i = 0; i < batch->count; i++) {
        for (int k = 0; k < trial->property->arity; k++) {
            encoding_load(format, operands.value[k],
                          batch->operands + ((size_t)k * batch->count + i) * format->size);
        }
        const double error =
            property_error(trial, operands.view, batch->results + i * format->size, result, truth);
        if (error > 0) {
#pragma omp critical
            if (error > batch->worst) {
                complain(batch, i, operands.view, result, error);
            }
        }
    }
    mpfr_clears(result, truth, NULL);
    operands_clear(&operands);
}

static void draw_batch(const Batch *batch)
{
    const Format *format = &batch->trial->format;
    Operands operands;
    operands_init(&operands, format);
#pragma omp for schedule(static)
    for (size_t i = 0; i < batch->count; i++) {
        draw(&operands, batch->trial, batch->first + i);
        for (int k = 0; k < batch->trial->property->arity; k++) {
            encoding_store(format, batch->operands + ((size_t)k * batch->count + i) * format->size,
                           operands.view[k]);
        }
    }
    operands_clear(&operands);
}

/* Fewer for wide formats, and fewer still for the functions that sum a series. */
static size_t usual_count(const Trial *trial)
{
    const int bits = MAX(trial->format.bits, 128);
    const bool series = trial->format.encoding == ENCODING_LIMBS &&
                        trial->property->bound[ENCODING_LIMBS] != CORRECTLY_ROUNDED;
    const int count = trial->effort * (series ? 20 + 8000000 / (bits * bits) : 500000 / bits);
    return (size_t)count;
}

static void run_trial(void **state)
{
    const Trial *trial = *state;
    const char *asked = g_getenv("FPMAP_TEST_OPERANDS");
    const size_t total =
        special_count(trial) + (asked ? strtoul(asked, NULL, 10) : usual_count(trial));
    Batch batch = {.trial = trial};
    batch.operands = g_malloc0_n(OPERATION_MAX_ARITY * MIN(total, BATCH), trial->format.size);
    batch.results = g_malloc0_n(MIN(total, BATCH), trial->format.size);
    for (; batch.first < total; batch.first += batch.count) {
        batch.count = MIN(total - batch.first, BATCH);
#pragma omp parallel
        draw_batch(&batch);
        trial->evaluate(trial->data, batch.results, batch.operands, batch.count);
#pragma omp parallel
        judge_batch(&batch);
    }
    /* The bounds are to first order in u. */
    const double bound = trial->property->bound[trial->format.encoding] * 1.0001;
    require(batch.worst <= bound, "%s", batch.complaint);
    print_message("# %s %s: %zu operands, worst error %.4g\n", trial->format.name,
                  trial->property->name, total, batch.worst);
    g_free(batch.operands);
    g_free(batch.results);
    g_free(batch.complaint);
}

void trial_add_test(GArray *tests, const Trial *trial, const char *label)
{
    g_autofree char *name =
        g_strdup_printf("%s %s%s", trial->format.name, trial->property->name, label);
    const char *filter = g_getenv("FPMAP_TEST_FILTER");
    if (trial->property->bound[trial->format.encoding] > 0 &&
        g_pattern_match_simple(filter ? filter : "*", name)) {
        const struct CMUnitTest test = {g_intern_string(name), run_trial, NULL, NULL,
                                        g_memdup2(trial, sizeof *trial)};
        g_array_append_val(tests, test);
    }
}

int trial_run_tests(GArray *tests)
{
    const struct CMUnitTest *list = &g_array_index(tests, struct CMUnitTest, 0);
    const int failures = _cmocka_run_group_tests("properties", list, tests->len, NULL, NULL);
    for (guint i = 0; i < tests->len; i++) {
        g_free(list[i].initial_state);
    }
    g_array_unref(tests);
    return failures != 0;
}
