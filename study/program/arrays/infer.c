#include "study/program/arrays/infer.h"

#include <stdlib.h>
#include <string.h>

enum {
    WINDOWS = 16,       /* an array is sampled in this many stretches... */
    WINDOW_VOTES = 128, /* ...each until it has cast this many */
    ENOUGH_VOTES = 30000,
    LIKE_SIZE = 24, /* binades between two floats */
    ABSURD = 63,    /* the exponent of a float, at which half of all bit patterns are beyond it */
    NEAR_ULPS = 1 << 18,
};

static int exponent_of(uint32_t half)
{
    return (int)(half >> 23 & 0xff) - 127;
}

static bool is_float_special(uint32_t half)
{
    return half << 1 == 0xff000000 || half << 1 == 0xff800000;
}

/* Zero too. */
static bool is_small_integer(uint32_t half)
{
    return (half < 1U << 26 || half >= -(1U << 26)) && !is_float_special(half);
}

static bool is_zero(uint32_t half)
{
    return half << 1 == 0;
}

/* VOTE_COUNT is no vote. */
static Vote vote_of_value(uint32_t low, uint32_t high)
{
    if (low == 0 && (high << 1 == 0xffe00000 || high << 1 == 0xfff00000)) {
        return VOTE_DOUBLE;
    }
    if (is_zero(low) && (is_zero(high) || !is_small_integer(high))) {
        return VOTE_COUNT;
    }
    if (is_small_integer(high) || is_zero(high)) {
        return is_small_integer(low) ? VOTE_INTEGERS
               : is_zero(high)       ? VOTE_LIKELY_FLOATS
                                     : VOTE_OTHER;
    }
    if (is_float_special(low) || is_float_special(high) ||
        abs(exponent_of(low) - exponent_of(high)) <= LIKE_SIZE) {
        return VOTE_LIKELY_FLOATS;
    }
    if (is_small_integer(low)) {
        /* 1 + 2^-50 and 1 - 2^-50 end like integers. */
        return (uint8_t)(high + 1) <= 1 ? VOTE_DOUBLE : VOTE_OTHER;
    }
    return exponent_of(high) > ABSURD   ? VOTE_OTHER
           : exponent_of(low) > ABSURD  ? VOTE_DOUBLE
           : exponent_of(low) < -ABSURD ? VOTE_LIKELY_DOUBLE
                                        : VOTE_EITHER;
}

static Vote vote_of_half(uint32_t half, uint32_t other)
{
    return is_small_integer(half) && is_small_integer(other) ? VOTE_INTEGERS : VOTE_FLOATS;
}

static Vote vote_of_change(uint64_t word, uint64_t other)
{
    const uint32_t low = (uint32_t)word;
    const uint32_t high = (uint32_t)(word >> 32);
    const uint32_t other_low = (uint32_t)other;
    const uint32_t other_high = (uint32_t)(other >> 32);
    /* A double's high half cannot change and leave the low near, unless it has a float's 29 zeros.
     */
    if (high != other_high && low << 3 != 0 && other_low << 3 != 0 &&
        low - other_low + NEAR_ULPS < 2 * NEAR_ULPS) {
        const Vote vote = vote_of_half(high, other_high);
        const bool is_round =
            is_small_integer(low) && (uint8_t)(high + 1) <= 1 && vote == VOTE_FLOATS;
        return low == other_low || vote == vote_of_half(low, other_low) ? vote
               : is_round                                               ? VOTE_DOUBLE
                                                                        : VOTE_OTHER;
    }
    if (high == other_high && is_small_integer(high)) {
        return vote_of_half(low, other_low);
    }
    if (other_low << 3 == 0 && other_low >> 29 & 1 && !is_small_integer(other_high)) {
        return VOTE_DOUBLE;
    }
    const Vote vote = vote_of_value(low, high);
    return vote == VOTE_COUNT ? vote_of_value(other_low, other_high) : vote;
}

/* In two 16-bit floats of like size, the five bits after each sign are close. */
static void vote_on_halves(TypeVotes *votes, uint32_t half)
{
    if ((uint16_t)half != 0 && !is_small_integer(half)) {
        const bool is_close = abs((int)(half >> 26 & 31) - (int)(half >> 10 & 31)) <= 3;
        votes->halves += is_close;
        votes->not_halves += !is_close;
    }
}

static bool is_absurd(uint32_t half)
{
    return abs(exponent_of(half)) > ABSURD && !is_float_special(half);
}

/* Large integers make absurd floats, and one of 64 bits makes a float that stands beside a zero. */
static void vote_on_large_integers(TypeVotes *votes, uint64_t word, uint64_t other, bool is_whole)
{
    const uint32_t high = (uint32_t)(word >> 32);
    const bool high_changes = high != (uint32_t)(other >> 32);
    const bool low_changes = (uint32_t)word != (uint32_t)other;
    const bool is_large_integer =
        (is_whole && !high_changes && high + 1 <= 1) ||
        ((!low_changes || is_absurd((uint32_t)word)) && (!high_changes || is_absurd(high)));
    votes->changes++;
    votes->large_integers += is_large_integer;
}

static guint count_of(const guint16 *votes)
{
    guint count = 0;
    for (int vote = 0; vote < VOTE_COUNT; vote++) {
        count += votes[vote];
    }
    return count;
}

/* Words that are nearly the same say the same, so only one of them is heard. */
static bool cast(TypeVotes *votes, Vote vote, uint64_t word, size_t index)
{
    const uint64_t coarse = vote == VOTE_INTEGERS ? word : word & 0xfffff000fffff000;
    const uint64_t hash = (coarse + vote + 1) * 0x9e3779b97f4a7c15;
    guint16 *seen = &votes->seen[hash >> 56];
    if (vote == VOTE_COUNT || *seen == (guint16)(hash >> 40)) {
        return false;
    }
    *seen = (guint16)(hash >> 40);
    votes->total[vote]++;
    for (size_t period = 2; period <= INFER_MOST_PERIOD; period++) {
        votes->by_field[period - 2][index % period][vote]++;
    }
    vote_on_halves(votes, (uint32_t)(word >> 32));
    return true;
}

/* The last word of an odd number of floats is filled up with zeros. */
static uint64_t word_at(const NumberArray *array, size_t index)
{
    uint64_t word = 0;
    if (array->size - 8 * index >= sizeof word) {
        memcpy(&word, array->bytes + 8 * index, sizeof word);
    } else {
        memcpy(&word, array->bytes + 8 * index, array->size - 8 * index);
    }
    return word;
}

void type_votes_add(TypeVotes *votes, const NumberArray *array, const NumberArray *other)
{
    const size_t words = (array->size + 7) / 8;
    const size_t window = MAX(words / WINDOWS + 1, WINDOW_VOTES);
    for (size_t start = 0; start < words && count_of(votes->total) < ENOUGH_VOTES;
         start += window) {
        guint heard = 0;
        for (size_t i = start; i < MIN(start + window, words) && heard < WINDOW_VOTES; i++) {
            const uint64_t word = word_at(array, i);
            const uint64_t changed = other ? word_at(other, i) : 0;
            if (word != changed) {
                const Vote vote = other ? vote_of_change(word, changed)
                                        : vote_of_value((uint32_t)word, (uint32_t)(word >> 32));
                heard += cast(votes, vote, word ? word : changed, i);
                if (other) {
                    vote_on_large_integers(votes, word ? word : changed, word ? changed : word,
                                           8 * (i + 1) <= array->size);
                }
            }
        }
    }
}

static bool is_odd_field(const guint16 *field, bool are_doubles, bool others_are_many)
{
    const guint count = count_of(field);
    const guint strange = (guint)field[VOTE_INTEGERS] + field[VOTE_OTHER];
    const guint like_doubles = (guint)field[VOTE_DOUBLE] + field[VOTE_LIKELY_DOUBLE];
    return (count > 0 && field[VOTE_INTEGERS] == count && others_are_many) ||
           (count >= 8 && strange == count) ||
           (count >= 32 && (are_doubles ? like_doubles == 0 : 8U * field[VOTE_DOUBLE] > count));
}

/* That type, unless one field of a struct of any length up to the limit is of another. */
static TypeCandidates if_uniform(const TypeVotes *votes, FormatId type)
{
    for (size_t period = 2; period <= INFER_MOST_PERIOD; period++) {
        for (size_t field = 0; field < period; field++) {
            if (is_odd_field(votes->by_field[period - 2][field], type == FORMAT_F64,
                             count_of(votes->total) >= 8 * period)) {
                return (TypeCandidates){0};
            }
        }
    }
    return (TypeCandidates){{&format_table[type]}, 1};
}

/* Of doubles, about a quarter vote as such, a quarter as likely, and a fifth as likely floats. */
static TypeCandidates decide_among_floats(const TypeVotes *votes, bool may_be_doubles)
{
    const Format *f64 = &format_table[FORMAT_F64];
    const Format *f32 = &format_table[FORMAT_F32];
    const guint16 *total = votes->total;
    const guint count = count_of(total);
    const bool has_doubles = 50U * total[VOTE_DOUBLE] > count;
    const bool has_floats = 50U * total[VOTE_FLOATS] > count;
    if (has_doubles) {
        return has_floats || !may_be_doubles ? (TypeCandidates){0} : if_uniform(votes, FORMAT_F64);
    }
    if (votes->halves >= 5 && votes->halves >= 3 * votes->not_halves) {
        return (TypeCandidates){0};
    }
    const bool none_are_tiny = 32U * total[VOTE_LIKELY_DOUBLE] < count;
    if (has_floats || !may_be_doubles || (count >= 16 && none_are_tiny) ||
        (count >= 5 && total[VOTE_LIKELY_FLOATS] == count)) {
        return if_uniform(votes, FORMAT_F32);
    }
    if (count < 16 && 3U * total[VOTE_LIKELY_DOUBLE] > count) {
        return if_uniform(votes, FORMAT_F64);
    }
    return 2U * total[VOTE_LIKELY_FLOATS] > count + 1 ? (TypeCandidates){{f32, f64}, 2}
                                                      : (TypeCandidates){{f64, f32}, 2};
}

TypeCandidates type_votes_decide(const TypeVotes *votes, size_t size)
{
    const guint16 *total = votes->total;
    const guint count = count_of(total);
    const guint strange = (guint)total[VOTE_INTEGERS] + total[VOTE_OTHER];
    const bool is_mixed = 4 * strange > count && (strange > 1 || total[VOTE_INTEGERS] > 0);
    if (size % sizeof(float) == 0 && count > 0 && 10U * total[VOTE_INTEGERS] >= 9 * count) {
        return (TypeCandidates){{&format_table[FORMAT_I32]}, 1};
    }
    if (size % sizeof(float) != 0 || is_mixed) {
        return (TypeCandidates){0};
    }
    const TypeCandidates floats = decide_among_floats(votes, size % sizeof(double) == 0);
    const bool may_be_integers = floats.count > 0 && votes->changes > 0 &&
                                 10U * votes->large_integers >= 9U * votes->changes &&
                                 (floats.count == 2 || floats.types[0]->size == sizeof(float));
    return may_be_integers ? (TypeCandidates){{floats.types[0], &format_table[FORMAT_I32]}, 2}
                           : floats;
}
