#include "micro/instructions/correctness.h"

#include <inttypes.h>
#include <math.h>

#include "micro/instructions/follow.h"
#include "micro/instructions/samples.h"

size_t correctness_count(const InstructionRow *row)
{
    return MAX(row->settings->effort->operands / 16, 512);
}

/* Words next to all zeros or all ones take the longest carries. A predicate needs y not to be 0. */
static uint64_t draw_word(const Format *type, Random *random)
{
    const uint64_t bits = type_draw(type, random, 0, type_top(type), 0);
    return random_coin(random) ? bits : -bits & UINT64_MAX >> (63 - type_top(type));
}

static bool check_integers(Device *device, const InstructionRow *row, GError **error)
{
    static const Place places[] = {PLACE_X, PLACE_Y, PLACE_Z};
    const Format *type = row->instruction.x.type;
    const size_t count = correctness_count(row);
    g_autoptr(GByteArray) sets = follow_new_sets(count);
    g_autoptr(GArray) truths = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    for (size_t i = 0; i < count; i++) {
        Random random = random_stream(row->settings->seed, i);
        uint64_t words[G_N_ELEMENTS(places)];
        for (size_t k = 0; k < G_N_ELEMENTS(places); k++) {
            words[k] = draw_word(type, &random);
            word_set(type, follow_operand(sets, i, places[k]), 0, words[k]);
        }
        const uint64_t truth =
            row->instruction.meaning->integer(words[0], words[1], words[2], 8 * (int)type->size);
        g_array_append_val(truths, truth);
    }
    g_autofree guint8 *results = follow_run(device, row, sets, count, 1, error);
    for (size_t i = 0; results && i < count; i++) {
        const uint64_t result = word_get(type, results, i);
        const uint64_t truth = word_get(type, &g_array_index(truths, uint64_t, i), 0);
        if (result != truth) {
            return FAIL(error, FAULT_CHECK, "it gave %#" PRIx64 " where the truth is %#" PRIx64,
                        result, truth);
        }
    }
    return results != NULL;
}

/* Half the operands are short, which makes exact results and ties. */
static void draw_ordinary(const Instruction *instruction, Random *random, uint64_t *bits)
{
    const Format *type = instruction->x.type;
    const Format *result = instruction->result.type;
    const OperandRange range = instruction->meaning->judged;
    const bool positive = instruction->meaning->positive || result->kind == NUMBER_UNSIGNED;
    const long width = format_is_integer(type) ? type_top(type) : type->bits;
    for (int k = 0; k < OPERATION_MAX_ARITY; k++) {
        const long trimmed = random_coin(random) ? random_between(random, 0, width) : 0;
        bits[k] =
            type_draw(type, random, range.low, MIN(range.high, type_top(result) - 1), (int)trimmed);
        bits[k] = !positive && random_coin(random) ? type_negate(type, bits[k]) : bits[k];
    }
}

static bool check_sample(const Instruction *instruction, const Sample *sample, GError **error)
{
    if (instruction->approximate ? sample->judgement.bits >= CORRECTNESS_LEAST_BITS
                                 : sample->result == sample->expected) {
        return true;
    }
    g_autoptr(json_t) operands = samples_operands(instruction, sample);
    g_autofree char *listed = g_strchomp(record_line(operands));
    return FAIL(error, FAULT_CHECK, "on %s it gave %a, and MPFR %a", listed, sample->result,
                sample->expected);
}

bool correctness_measure(Device *device, const InstructionRow *row, json_t *record, GError **error)
{
    const Instruction *instruction = &row->instruction;
    if (instruction->meaning->integer) {
        return check_integers(device, row, error);
    }
    g_autoptr(GArray) samples =
        samples_take(device, row, draw_ordinary, correctness_count(row), error);
    Tally tally = tally_empty();
    for (guint i = 0; samples && i < samples->len; i++) {
        const Sample *sample = &g_array_index(samples, Sample, i);
        if (!sample->judgement.in_range || !isfinite(sample->expected)) {
            continue;
        }
        if (!check_sample(instruction, sample, error)) {
            return false;
        }
        tally_add(&tally, &sample->judgement, i);
    }
    if (samples && !instruction->entry->untimed && !format_is_integer(instruction->result.type)) {
        tally_record(&tally, instruction->result.type->bits, record);
        json_object_set_new(
            record, "worst_input",
            samples_operands(instruction, &g_array_index(samples, Sample, tally.worst)));
    }
    return samples != NULL;
}
