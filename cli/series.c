/* `fpmap sum` and `fpmap variance`. */
#include "cli/commands.h"
#include "cli/question.h"
#include "composite/sum.h"
#include "composite/values.h"
#include "composite/variance.h"

enum {
    KEY_COLUMN = KEY_OWN
};

static const struct argp_option options[] = {
    {"column", KEY_COLUMN, "NAME", 0, "Of a table: its name, or its number from 1", 1},
    {0},
};

typedef struct {
    bool variance;
    const char *path;
    const char *column;
    Series series;
    mpq_t truth;
} Question;

static bool take(void *data, int key, const char *value, GError **error)
{
    Question *question = ((Request *)data)->own;
    if (key == KEY_COLUMN) {
        question->column = value;
        return true;
    }
    if (question->path) {
        return FAIL(error, FAULT_INPUT, "it takes one FILE, and '%s' is a second", value);
    }
    question->path = value;
    return true;
}

static bool plan_question(Plan *plan, const Request *request, const DeviceInfo *device,
                          GError **error G_GNUC_UNUSED)
{
    const Question *question = request->own;
    (question->variance ? variance_plan : sum_plan_series)(
        plan, &request->settings, &question->series, question->truth, device);
    return true;
}

static bool read_question(Question *question, GError **error)
{
    if (!question->path) {
        return FAIL(error, FAULT_INPUT, "it needs a FILE of numbers: text, CSV, .npy or NIST StRD");
    }
    if (!series_read(&question->series, question->path, question->column, error)) {
        return false;
    }
    const size_t count = numbers_count(question->series.numbers);
    if (question->variance && count < 2) {
        return FAIL(error, FAULT_INPUT, "%s has one value, and a sample variance needs two",
                    question->path);
    }
    mpq_t sum;
    mpq_t squares;
    mpq_inits(sum, squares, NULL);
    numbers_moments(question->series.numbers, sum, squares);
    if (question->variance) {
        values_variance(question->truth, sum, squares, count);
    } else {
        mpq_set(question->truth, sum);
    }
    mpq_clears(sum, squares, NULL);
    return true;
}

static bool answer(bool variance, const char *about, int argc, char **argv, GError **error)
{
    static const Key keys[] = {
        KEY_DEVICE, KEY_FORMATS, KEY_ACCUM, KEY_VARIANTS, KEY_QUICK, KEY_FULL,      KEY_SEED,
        KEY_OUT,    KEY_RESUME,  KEY_JSON,  KEY_FMA,      KEY_FTZ,   KEY_FAST_MATH, 0};
    const Syntax syntax = {options, "FILE", about, take};
    Question question = {.variance = variance};
    mpq_init(question.truth);
    g_auto(Request) request;
    request_init(&request, &question);
    const bool answered = request_parse(&request, keys, &syntax, argc, argv, error) &&
                          read_question(&question, error) &&
                          question_answer(&request, argv[1], plan_question, NULL, error);
    series_clear(&question.series);
    mpq_clear(question.truth);
    return answered;
}

bool sum_command(int argc, char **argv, GError **error)
{
    return answer(false,
                  "Add up the numbers of a file in every format and by every method, beside their "
                  "exact sum.\vVariants: in-order, tree, atomic, kahan, exact, and for up to 4096 "
                  "values shuffled, which tries other orders.",
                  argc, argv, error);
}

bool variance_command(int argc, char **argv, GError **error)
{
    return answer(true,
                  "Find the sample variance of a file's numbers in every format, beside the exact "
                  "one.\vVariants: one-pass, two-pass, welford.",
                  argc, argv, error);
}
