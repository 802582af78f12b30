#include "micro/instructions/behaviour.h"

#include <math.h>

#include "device/claim.h"
#include "micro/instructions/correctness.h"
#include "micro/instructions/samples.h"

enum {
    FUSION_SAMPLES = 256
};

typedef struct {
    size_t kept;
    size_t flushed;
} Votes;

/* Operands of the sizes that are subnormal, or that make a result so. */
static void draw_near_underflow(const Instruction *instruction, Random *random, uint64_t *bits)
{
    const Format *type = instruction->x.type;
    const int top = type_top(type);
    const int result_top = type_top(instruction->result.type);
    const int log_top = (int)g_bit_storage((gulong)top) - 1;
    const OperandRange ranges[] = {
        {-top - 1, -top},
        {1 - top, 2 - top},
        {-3, 3},
        {-result_top, -result_top},
        {log_top, log_top + 1}, /* for an exponential */
        {top, top},             /* for a reciprocal */
    };
    /* An approximate quotient is 0 for such a divisor, whatever becomes of subnormals. */
    const long choices = G_N_ELEMENTS(ranges) - (meaning_arity(instruction->meaning) > 1);
    for (int k = 0; k < OPERATION_MAX_ARITY; k++) {
        const OperandRange range = ranges[random_between(random, 0, choices - 1)];
        bits[k] = type_draw(type, random, range.low, range.high, 0);
        bits[k] = random_coin(random) ? type_negate(type, bits[k]) : bits[k];
    }
}

/* Whether two outcomes are further apart than any approximation's error. */
static bool are_distinct(double a, double b)
{
    return !isnan(a) && !isnan(b) && a != b && !(fabs(a - b) < 0.25 * fmax(fabs(a), fabs(b)));
}

static void vote(Votes *votes, double result, double if_kept, double if_flushed)
{
    if (are_distinct(if_kept, if_flushed)) {
        votes->kept += result == if_kept || fabs(result - if_kept) < 0.1 * fabs(if_kept);
        votes->flushed +=
            result == if_flushed || fabs(result - if_flushed) < 0.1 * fabs(if_flushed);
    }
}

static void record_votes(json_t *record, const char *field, Votes votes, Votes otherwise)
{
    votes = votes.kept + votes.flushed > 0 ? votes : otherwise;
    if (votes.kept > 0 && votes.flushed > 0) {
        record_set_text(record, field, "mixed");
    } else if (votes.kept + votes.flushed > 0) {
        record_set_text(record, field, votes.kept > 0 ? "kept" : "flushed");
    }
}

/* An approximation may give 0 for the last few numbers, and a normal one for the first few. */
static bool is_plainly_subnormal(const Instruction *instruction, double value)
{
    const Format *type = instruction->result.type;
    return !instruction->approximate ||
           (type_is_subnormal(type, 1.25 * value) && !type_is_subnormal(type, 16 * value));
}

/*
 * A sample shows what became of its operands only if its result is not subnormal, and the reverse.
 * Some instructions, such as abs, have no such samples, and then the others speak for both.
 */
static bool find_subnormals(Device *device, const InstructionRow *row, json_t *record,
                            GError **error)
{
    const Format *type = row->instruction.result.type;
    g_autoptr(GArray) samples =
        samples_take(device, row, draw_near_underflow, correctness_count(row), error);
    Votes operands = {0};
    Votes results = {0};
    Votes both = {0};
    for (guint i = 0; samples && i < samples->len; i++) {
        const Sample *sample = &g_array_index(samples, Sample, i);
        const bool tiny = type_is_subnormal(type, sample->expected);
        if (sample->has_subnormal && !tiny && !type_is_subnormal(type, sample->if_flushed)) {
            vote(&operands, sample->result, sample->expected, sample->if_flushed);
        } else if (tiny && is_plainly_subnormal(&row->instruction, sample->expected)) {
            vote(sample->has_subnormal ? &both : &results, sample->result, sample->expected, 0);
        }
    }
    record_votes(record, "subnormal_operands", operands, both);
    record_votes(record, "subnormal_results", results, both);
    return samples != NULL;
}

/* x y + z is then the error of rounding the product, which only a fused operation can see. */
static void draw_product_and_its_negative(const Instruction *instruction, Random *random,
                                          uint64_t *bits)
{
    const Format *type = instruction->x.type;
    bits[0] = type_draw(type, random, 5, 5, 0);
    bits[1] = type_draw(type, random, 5, 5, 0);
    bits[2] = 0;
    type_set(type, &bits[2], 0, -type_get(type, &bits[0], 0) * type_get(type, &bits[1], 0));
}

static bool find_fusion(Device *device, const InstructionRow *row, json_t *record, GError **error)
{
    g_autoptr(GArray) samples =
        samples_take(device, row, draw_product_and_its_negative, FUSION_SAMPLES, error);
    bool fused = true;
    for (guint i = 0; samples && i < samples->len; i++) {
        const Sample *sample = &g_array_index(samples, Sample, i);
        fused = fused && sample->result == sample->expected;
    }
    json_object_set_new(record, "fused", json_boolean(fused));
    return samples != NULL;
}

/* Rounding twice by way of f32 gives the same results, so only the machine code can tell. */
static void find_widening(const InstructionRow *row, json_t *record)
{
    const json_t *listing = row->program->listing;
    const Target target = row->instruction.target;
    g_autoptr(json_t) mix = listing_called(listing, row->kernel);
    listing_add(mix, json_object_get(json_object_get(listing, row->kernel), "mix"), 1);
    const long wider =
        listing_count(mix, claim_f32_work[target]) + listing_count(mix, claim_f64_work[target]);
    json_object_set_new(record, "through_f32", json_boolean(wider > 0));
}

bool behaviour_measure(Device *device, const InstructionRow *row, json_t *record, GError **error)
{
    const Instruction *instruction = &row->instruction;
    if (format_is_integer(instruction->x.type)) {
        return true;
    }
    if (instruction->x.type->packs && instruction->result.type->packs && row->program->listing) {
        find_widening(row, record);
    }
    return (instruction->meaning->selects || find_subnormals(device, row, record, error)) &&
           (!instruction->meaning->ternary || find_fusion(device, row, record, error));
}
