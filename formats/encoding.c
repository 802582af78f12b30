#include "formats/encoding.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

#include "formats/fpmap/mp_mpfr.h"

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);

enum {
    SPARE_BITS = 128
};

mpfr_prec_t encoding_precision(const Format *format)
{
    return format->bits + SPARE_BITS;
}

/* Rounds into `rounded`, which has the format's precision, as if MPFR had the format's range. */
static void round_into_range(const Format *format, mpfr_ptr rounded, mpfr_srcptr value,
                             mpfr_rnd_t rounding)
{
    const mpfr_exp_t least = mpfr_get_emin();
    const mpfr_exp_t greatest = mpfr_get_emax();
    int ternary = mpfr_set(rounded, value, rounding);
    mpfr_set_emin(format_least_exponent(format) + 1);
    mpfr_set_emax(format->exponent + 1);
    ternary = mpfr_check_range(rounded, ternary, rounding);
    if (format->encoding == ENCODING_IEEE) {
        mpfr_subnormalize(rounded, ternary, rounding);
    }
    mpfr_set_emin(least);
    mpfr_set_emax(greatest);
}

static uint64_t infinity_bits(const Format *format)
{
    return (uint64_t)(2 * format->exponent + 1) << (format->bits - 1);
}

static uint64_t sign_bit(const Format *format)
{
    return (uint64_t)1 << (8 * format->size - 1);
}

/* `word` is a number of the format, which a double therefore holds. */
static uint64_t magnitude_bits(const Format *format, double word)
{
    if (!isfinite(word)) {
        return infinity_bits(format) | (uint64_t)(isnan(word) != 0) << (format->bits - 2);
    }
    const long least = format_least_exponent(format);
    const long last_place = word == 0 ? least : MAX(ilogb(word) - (format->bits - 1), least);
    /* The hidden bit carries into the exponent field, which makes subnormals no special case. */
    return ((uint64_t)(last_place - least) << (format->bits - 1)) +
           (uint64_t)ldexp(fabs(word), (int)-last_place);
}

uint64_t encoding_bits(const Format *format, double word)
{
    return magnitude_bits(format, word) | (!isnan(word) && signbit(word) ? sign_bit(format) : 0);
}

/* Returns the word that it stored. */
static double store_word(const Format *format, void *bytes, mpfr_srcptr value)
{
    mpfr_t rounded;
    mpfr_init2(rounded, format->bits);
    round_into_range(format, rounded, value, MPFR_RNDN);
    const double word = mpfr_get_d(rounded, MPFR_RNDN);
    mpfr_clear(rounded);

    const uint64_t bits = encoding_bits(format, word);
    memcpy(bytes, &bits, format->size);
    return word;
}

double encoding_value(const Format *format, uint64_t bits)
{
    const double sign = bits & sign_bit(format) ? -1 : 1;
    bits &= ~sign_bit(format);
    if (bits >= infinity_bits(format)) {
        return bits == infinity_bits(format) ? sign * HUGE_VAL : (double)NAN;
    }
    const uint64_t binade = MAX(bits >> (format->bits - 1), 1) - 1;
    const uint64_t significand = bits - (binade << (format->bits - 1));
    return sign * ldexp((double)significand, (int)(format_least_exponent(format) + (long)binade));
}

static double load_word(const Format *format, const void *bytes)
{
    uint64_t bits = 0;
    memcpy(&bits, bytes, format->size);
    return encoding_value(format, bits);
}

static void store_pair(const Format *format, unsigned char *bytes, mpfr_srcptr value)
{
    const Format word = format_word(format);
    const double high = store_word(&word, bytes, value);
    mpfr_t rest;
    mpfr_init2(rest, mpfr_get_prec(value));
    mpfr_set_zero(rest, 1);
    if (isfinite(high)) {
        mpfr_sub_d(rest, value, high, MPFR_RNDN);
    }
    const double low = store_word(&word, bytes + word.size, rest);
    /* Rounding the low word up to a power of two may have made a tie, which has to go to even. */
    if (low != 0 && fabs(low) == ldexp(1, ilogb(low)) && mpfr_cmp_d(rest, low) != 0) {
        mpfr_set_d(rest, high, MPFR_RNDN);
        mpfr_add_d(rest, rest, low, MPFR_RNDN);
        store_pair(format, bytes, rest);
    }
    mpfr_clear(rest);
}

static void load_pair(const Format *format, mpfr_ptr value, const unsigned char *bytes)
{
    const Format word = format_word(format);
    const double low = load_word(&word, bytes + word.size);
    mpfr_set_d(value, load_word(&word, bytes), MPFR_RNDN);
    if (low != 0) {
        mpfr_add_d(value, value, low, MPFR_RNDN);
    }
}

static void store_limbs(const Format *format, void *bytes, mpfr_srcptr value)
{
    mpfr_t rounded;
    mpfr_init2(rounded, format->bits);
    round_into_range(format, rounded, value, MPFR_RNDN);
    mp_words_from_mpfr(bytes, (size_t)format->bits / 32, rounded);
    mpfr_clear(rounded);
}

void encoding_store(const Format *format, void *bytes, mpfr_srcptr value)
{
    switch (format->encoding) {
    case ENCODING_IEEE:
        store_word(format, bytes, value);
        break;
    case ENCODING_PAIR:
        store_pair(format, bytes, value);
        break;
    case ENCODING_LIMBS:
        store_limbs(format, bytes, value);
        break;
    }
}

void encoding_load(const Format *format, mpfr_ptr value, const void *bytes)
{
    switch (format->encoding) {
    case ENCODING_IEEE:
        mpfr_set_d(value, load_word(format, bytes), MPFR_RNDN);
        break;
    case ENCODING_PAIR:
        load_pair(format, value, bytes);
        break;
    case ENCODING_LIMBS:
        mp_words_to_mpfr(value, bytes, (size_t)format->bits / 32);
        break;
    }
}

void encoding_round(const Format *format, mpfr_ptr value)
{
    Encoded encoded;
    encoding_store(format, encoded.bytes, value);
    encoding_load(format, value, encoded.bytes);
}

double encoding_round_word(const Format *format, mpfr_srcptr value, mpfr_rnd_t rounding)
{
    mpfr_t nudged;
    mpfr_t rounded;
    mpfr_init2(nudged, mpfr_get_prec(value) + format->bits + 2);
    mpfr_init2(rounded, format->bits);
    mpfr_set(nudged, value, MPFR_RNDN);
    /* MPFR's functions do not take its own name for this mode. A nudge breaks a tie outward. */
    if (rounding == MPFR_RNDNA && mpfr_regular_p(nudged)) {
        (mpfr_sgn(nudged) > 0 ? mpfr_nextabove : mpfr_nextbelow)(nudged);
    }
    round_into_range(format, rounded, nudged, rounding == MPFR_RNDNA ? MPFR_RNDN : rounding);
    const double word = mpfr_get_d(rounded, MPFR_RNDN);
    mpfr_clears(nudged, rounded, NULL);
    return word;
}

char *encoding_hex(mpfr_srcptr value)
{
    const char *sign = mpfr_signbit(value) ? "-" : "";
    if (!mpfr_regular_p(value)) {
        return mpfr_nan_p(value) ? g_strdup("nan")
                                 : g_strconcat(sign, mpfr_zero_p(value) ? "0x0p+0" : "inf", NULL);
    }
    /* MPFR's own %a lets the first digit be anything from 1 to f, which hides the binade. */
    const long exponent = mpfr_get_exp(value) - 1;
    const size_t count = (size_t)(mpfr_min_prec(value) + 2) / 4;
    mpfr_t significand;
    mpfr_init2(significand, mpfr_get_prec(value));
    mpfr_div_2si(significand, value, exponent, MPFR_RNDN);
    mpfr_abs(significand, significand, MPFR_RNDN);
    mpfr_exp_t point = 0;
    char *digits = mpfr_get_str(NULL, &point, 16, count + 2, significand, MPFR_RNDN);
    char *text = g_strdup_printf("%s0x1%s%.*sp%+ld", sign, count > 0 ? "." : "", (int)count,
                                 digits + 1, exponent);
    mpfr_free_str(digits);
    mpfr_clear(significand);
    return text;
}
