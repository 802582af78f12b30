/*
 * Exact values into a format's bytes. A value whose core and power of five each fit in 64 bits,
 * which is nearly every one that people have, is rounded in integer arithmetic. The rest, and any
 * case that 127 bits do not decide, go through MPFR and encoding_store.
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/parallel.h"
#include "formats/encoding.h"
#include "input/store.h"

enum {
    BATCH = 1 << 15
};

__extension__ typedef unsigned __int128 Wide;

/* bits * 2^exponent. If it is not exact it is rounded to odd. */
typedef struct {
    Wide bits;
    long exponent;
    bool negative;
    bool exact;
} Leading;

typedef struct {
    const Numbers *numbers;
    const Format *format;
    const Format *word; /* of a pair, or else the format itself */
    unsigned char *bytes;
} Job;

static Leading leading_bits(const Exact *value)
{
    const uint64_t power = store_powers_of_five[abs(value->fives)];
    if (value->fives >= 0) {
        return (Leading){(Wide)value->core * power, value->twos, value->negative, true};
    }
    const int core_shift = __builtin_clzll(value->core);
    const int power_shift = __builtin_clzll(power);
    const uint64_t divisor = power << power_shift;
    const Wide dividend = (Wide)(value->core << core_shift) << 63;
    const Wide high = dividend / divisor;
    const Wide low = ((dividend - high * divisor) << 64) / divisor;
    /* Five does not divide the core, so there is always a remainder. */
    return (Leading){high << 64 | low | 1, value->twos + power_shift - core_shift - 127,
                     value->negative, false};
}

static long bit_length(Wide bits)
{
    return bits >> 64 ? 128 - __builtin_clzll((uint64_t)(bits >> 64))
                      : 64 - __builtin_clzll((uint64_t)bits);
}

/* Rounds to an IEEE word, and leaves in `value` what the word lacks. False if it cannot tell. */
static bool take_word(const Job *job, Leading *value, uint64_t *word)
{
    const Format *format = job->word;
    if (value->bits == 0) {
        *word = word_encode(format, value->negative ? -0.0 : 0.0);
        value->negative = false;
        return true;
    }
    const long top = value->exponent + bit_length(value->bits);
    const long last_place = word_last_place(format, top - 1);
    const long dropped = last_place - value->exponent;
    if (dropped > 127 || (dropped < 2 && !value->exact)) {
        return false;
    }
    const Wide unit = (Wide)1 << MAX(dropped, 0);
    const Wide rest = value->bits & (unit - 1);
    const uint64_t kept =
        (uint64_t)(dropped > 0 ? value->bits >> dropped : value->bits << -dropped);
    const bool up = 2 * rest > unit || (2 * rest == unit && kept % 2 == 1);
    *word = word_pack(format, (Unpacked){value->negative, kept + up, last_place});
    const bool overflows = top > format->exponent && !isfinite(word_decode(format, *word));
    value->bits = overflows ? 0 : up ? unit - rest : rest;
    value->negative = value->bits != 0 && value->negative != up;
    return true;
}

static bool encode_in_integers(const Job *job, const Exact *exact, unsigned char *bytes)
{
    if (exact->limbs > 1 || abs(exact->fives) > STORE_LIMB_FIVES) {
        return false;
    }
    Leading value = leading_bits(exact);
    uint64_t word = 0;
    if (!take_word(job, &value, &word)) {
        return false;
    }
    memcpy(bytes, &word, job->word->size);
    if (format_is_word(job->format)) {
        return true;
    }
    if (!take_word(job, &value, &word)) {
        return false;
    }
    memcpy(bytes + job->word->size, &word, job->word->size);
    /* A low word rounded to a power of two may make a tie, which encoding_store settles. */
    const uint64_t fraction = word & (((uint64_t)1 << (job->word->bits - 1)) - 1);
    return value.bits == 0 || (fraction & (fraction - 1)) != 0;
}

/*
 * Enough bits, when rounded to odd, for a word or a pair. A pair's low word can lie far below its
 * high one, but a fraction comes no closer to a word than its own terms' lengths allow.
 */
static mpfr_prec_t deciding_precision(const Job *job, const Exact *value)
{
    if (format_is_word(job->format)) {
        return job->format->bits + 2;
    }
    const long terms = (long)value->limbs * GMP_NUMB_BITS + 3L * abs(value->fives);
    return MIN(terms + job->format->bits, job->word->exponent - format_least_exponent(job->word)) +
           8;
}

static void encode_batch(void *data, guint batch)
{
    const Job *job = data;
    const Format *format = job->format;
    const size_t first = (size_t)batch * BATCH;
    mpfr_t rounded;
    mpfr_init2(rounded, format->bits);
    for (size_t i = first; i < MIN(first + BATCH, job->numbers->count); i++) {
        const Exact *value = &job->numbers->values[i];
        unsigned char *bytes = job->bytes + i * format->size;
        if (format->limbs) {
            store_round(job->numbers, value, rounded, MPFR_RNDN);
            encoding_store(format, bytes, rounded);
        } else if (!encode_in_integers(job, value, bytes)) {
            mpfr_set_prec(rounded, deciding_precision(job, value));
            numbers_get(job->numbers, i, rounded);
            encoding_store(format, bytes, rounded);
        }
    }
    mpfr_clear(rounded);
    /* MPFR keeps memory for each thread, and this one may be about to end. */
    mpfr_free_pool();
}

void numbers_encode(const Numbers *numbers, const Format *format, void *bytes)
{
    Job job = {numbers, format, format_word(format), bytes};
    parallel_for((guint)((numbers->count + BATCH - 1) / BATCH), encode_batch, &job);
}
