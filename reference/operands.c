#include "reference/operands.h"

enum {
    MODERATE_EXPONENT = 20,
    SPECIAL_MAGNITUDES = 6,
    SPECIAL_VALUES = 2 * SPECIAL_MAGNITUDES + 1, /* each with both signs, and NaN */
};

const char *const operand_class_names[OPERANDS_CLASS_COUNT] = {"random", "cancelling", "wide",
                                                               "special"};

void operands_init(Operands *operands, const Format *format)
{
    for (int i = 0; i < OPERATION_MAX_ARITY; i++) {
        mpfr_init2(operands->storage[i], encoding_precision(format));
        operands->value[i] = operands->storage[i];
        operands->view[i] = operands->storage[i];
    }
}

void operands_clear(Operands *operands)
{
    for (int i = 0; i < OPERATION_MAX_ARITY; i++) {
        mpfr_clear(operands->storage[i]);
    }
}

void operands_draw_positive(mpfr_ptr value, const Format *format, Random *random, long low,
                            long high)
{
    /* A pair's low word is full only if there are bits to spare below the format's. */
    const int count = (format->bits + (format_is_pair(format) ? 16 : 0) + 63) / 64;
    mp_limb_t limbs[FORMAT_MP_MAX_BITS / 64];
    for (int i = 0; i < count; i++) {
        limbs[i] = random_next(random) | (mp_limb_t)(i == count - 1) << 63;
    }
    mpz_t significand;
    const long scale = random_between(random, low, high) + 1 - 64L * count;
    mpfr_set_z_2exp(value, mpz_roinit_n(significand, limbs, count), scale, MPFR_RNDN);
    encoding_round(format, value);
}

void operands_draw_signed(mpfr_ptr value, const Format *format, Random *random, long low, long high)
{
    operands_draw_positive(value, format, random, low, high);
    mpfr_setsign(value, value, random_coin(random), MPFR_RNDN);
}

static void draw_random(Operands *operands, const Format *format, const Operation *operation,
                        bool wide, Random *random)
{
    long high = wide ? format->exponent : MIN(MODERATE_EXPONENT, format->exponent / 4);
    long low = wide ? format_least_exponent(format) : -high;
    if (operation->domain == DOMAIN_LOGARITHM) {
        /* The last binade of the wide class overflows; the last of the others does not. */
        const long overflowing = (long)g_bit_storage((gulong)format->exponent) - 1;
        high = wide ? overflowing : MIN(overflowing - 1, MODERATE_EXPONENT);
        low = wide ? MAX(low, -format->bits - 8) : low / 2;
    }
    for (int i = 0; i < operation->arity; i++) {
        operands_draw_signed(operands->value[i], format, random, low, high);
        if (operation->domain == DOMAIN_POSITIVE) {
            mpfr_abs(operands->value[i], operands->value[i], MPFR_RNDN);
        }
    }
}

/* Anything from two bits to all of them cancel. */
static void move_to_cancel(Operands *operands, const Format *format, const Operation *operation,
                           Random *random)
{
    mpfr_ptr last = operands->value[operation->arity - 1];
    SCOPED_MPFR(offset, encoding_precision(format));
    operation->cancel(operands->value);
    operands_draw_signed(offset, format, random, -1, -1);
    mpfr_div_2si(offset, offset, random_between(random, 2, format->bits + 4), MPFR_RNDN);
    mpfr_fma(last, last, offset, last, MPFR_RNDN);
    encoding_round(format, last);
}

static void set_largest(mpfr_ptr value, const Format *format)
{
    mpfr_set_si_2exp(value, -1, -format_word(format)->bits, MPFR_RNDN);
    mpfr_add_ui(value, value, 1, MPFR_RNDN);
    mpfr_mul_2si(value, value, format->exponent + 1, MPFR_RNDN);
}

static void set_special(mpfr_ptr value, const Format *format, size_t which)
{
    switch (which / 2) {
    case 0:
        mpfr_set_zero(value, 1);
        break;
    case 1:
        mpfr_set_si_2exp(value, 1, format_least_exponent(format), MPFR_RNDN);
        break;
    case 2:
        mpfr_set_si_2exp(value, 1, format_least_full_exponent(format, false), MPFR_RNDN);
        break;
    case 3:
        mpfr_set_si(value, 1, MPFR_RNDN);
        break;
    case 4:
        set_largest(value, format);
        break;
    case 5:
        mpfr_set_inf(value, 1);
        break;
    default:
        mpfr_set_nan(value);
    }
    mpfr_setsign(value, value, which % 2, MPFR_RNDN);
}

size_t operands_count(const Operation *operation, OperandClass kind, size_t wanted)
{
    size_t combinations = 1;
    for (int i = 0; i < operation->arity; i++) {
        combinations *= SPECIAL_VALUES;
    }
    return kind == OPERANDS_SPECIAL ? combinations : wanted;
}

void operands_draw(Operands *operands, const Format *format, const Operation *operation,
                   OperandClass kind, uint64_t seed, size_t index)
{
    if (kind == OPERANDS_SPECIAL) {
        for (int i = 0; i < operation->arity; i++, index /= SPECIAL_VALUES) {
            set_special(operands->value[i], format, index % SPECIAL_VALUES);
        }
        return;
    }
    Random random = random_stream(seed, index * OPERANDS_CLASS_COUNT + kind);
    draw_random(operands, format, operation, kind == OPERANDS_WIDE, &random);
    if (kind == OPERANDS_CANCELLING) {
        move_to_cancel(operands, format, operation, &random);
    }
}
