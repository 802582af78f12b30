#include "micro/instructions/samples.h"

#include <math.h>

#include "micro/instructions/follow.h"
#include "reference/operands.h"

typedef struct {
    const Instruction *instruction;
    Format format; /* of the result; for an integer, a float that holds them all */
    Judge judge;
    Operands operands;
    mpfr_t result;
} Checker;

/* Leaves the truth, toward zero, with the judge, and returns MPFR's ternary value. */
static int find_truth(Checker *checker)
{
    const Instruction *instruction = checker->instruction;
    mpfr_ptr truth = checker->judge.truth;
    const int ternary = meaning_apply(instruction->meaning, truth, checker->operands.view);
    if (instruction->integral) {
        mpfr_rint(truth, truth, instruction->rounding);
    }
    if (mpfr_cmp_d(truth, instruction->least) < 0) {
        return mpfr_set_d(truth, instruction->least, MPFR_RNDN);
    }
    if (mpfr_cmp_d(truth, instruction->greatest) > 0) {
        return mpfr_set_d(truth, instruction->greatest, MPFR_RNDN);
    }
    return ternary;
}

static double rounded_truth(const Checker *checker)
{
    if (format_is_integer(checker->instruction->result.type)) {
        return mpfr_get_d(checker->judge.truth, MPFR_RNDN);
    }
    return encoding_round_word(&checker->format, checker->judge.truth,
                               checker->instruction->rounding);
}

static void judge_sample(Checker *checker, Sample *sample, const guint8 *results, int lane)
{
    const Instruction *instruction = checker->instruction;
    const Format *type = instruction->x.type;
    const int arity = meaning_arity(instruction->meaning);
    for (int k = 0; k < arity; k++) {
        type_load(type, checker->operands.value[k], &sample->bits[k], 0);
    }
    type_load(instruction->result.type, checker->result, results, lane);
    sample->result = mpfr_get_d(checker->result, MPFR_RNDN);
    sample->judgement = judge_against(&checker->judge, find_truth(checker), checker->result);
    sample->expected = sample->if_flushed = rounded_truth(checker);

    for (int k = 0; k < arity; k++) {
        if (type_is_subnormal(type, mpfr_get_d(checker->operands.view[k], MPFR_RNDN))) {
            mpfr_mul_ui(checker->operands.value[k], checker->operands.view[k], 0, MPFR_RNDN);
            sample->has_subnormal = true;
        }
    }
    if (sample->has_subnormal) {
        judge_against(&checker->judge, find_truth(checker), checker->result);
        sample->if_flushed = rounded_truth(checker);
    }
}

static void judge_samples(const Instruction *instruction, GArray *samples, const guint8 *results)
{
    const guint lanes = (guint)instruction->result.lanes;
#pragma omp parallel
    {
        const Format *type = instruction->result.type;
        Checker checker = {instruction, .format = format_is_integer(type) ? format_mp(64) : *type};
        judge_init(&checker.judge, &checker.format, false);
        operands_init(&checker.operands, &checker.format);
        mpfr_init2(checker.result, encoding_precision(&checker.format));
#pragma omp for schedule(static)
        for (guint i = 0; i < samples->len; i++) {
            judge_sample(&checker, &g_array_index(samples, Sample, i),
                         results + i / lanes * instruction->result.size, (int)(i % lanes));
        }
        mpfr_clear(checker.result);
        operands_clear(&checker.operands);
        judge_clear(&checker.judge);
    }
}

GArray *samples_take(Device *device, const InstructionRow *row, SampleDraw *draw, size_t count,
                     GError **error)
{
    static const Place in_order[] = {PLACE_X, PLACE_Y, PLACE_Z};
    static const Place second_first[] = {PLACE_Y, PLACE_X, PLACE_Z};
    const Instruction *instruction = &row->instruction;
    const Place *places = instruction->meaning->feed == FEED_SECOND ? second_first : in_order;
    const size_t threads = (count - 1) / (size_t)instruction->result.lanes + 1;
    g_autoptr(GByteArray) sets = follow_new_sets(threads);
    g_autoptr(GArray) samples = g_array_new(FALSE, FALSE, sizeof(Sample));
    for (size_t thread = 0; thread < threads; thread++) {
        Random random = random_stream(row->settings->seed, thread);
        Sample sample = {.result = 0};
        /* A result with more lanes than its operand has repeats the last. */
        for (int lane = 0; lane < instruction->result.lanes; lane++) {
            if (lane < instruction->x.lanes) {
                draw(instruction, &random, sample.bits);
            }
            for (int k = 0; k < OPERATION_MAX_ARITY && lane < instruction->x.lanes; k++) {
                word_set(instruction->x.type, follow_operand(sets, thread, places[k]), (size_t)lane,
                         sample.bits[k]);
            }
            g_array_append_val(samples, sample);
        }
    }
    g_autofree guint8 *results = follow_run(device, row, sets, threads, 1, error);
    if (!results) {
        return NULL;
    }
    judge_samples(instruction, samples, results);
    return g_steal_pointer(&samples);
}

json_t *samples_operands(const Instruction *instruction, const Sample *sample)
{
    json_t *operands = json_array();
    MPFR_DECL_INIT(value, 64);
    for (int k = 0; k < meaning_arity(instruction->meaning); k++) {
        type_load(instruction->x.type, value, &sample->bits[k], 0);
        g_autofree char *text = encoding_hex(value);
        json_array_append_new(operands, json_string(text));
    }
    return operands;
}
