#include "micro/instructions/type.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* e4m3 gives its top binade to numbers, not infinities. No operand here comes from that binade. */
const Type types[] = {
    {"e5m2", 1, 3, .exponent = 15},
    {"e4m3", 1, 4, .exponent = 7},
    {"bf16", 2, 8, .exponent = 127},
    {"f16", 2, 11, .exponent = 15},
    {"tf32", 4, 11, .exponent = 127, .stored = 24},
    {"f32", 4, 24, .exponent = 127},
    {"f64", 8, 53, .exponent = 1023},
    {"u32", 4, .exponent = 31},
    {"s32", 4, .exponent = 30, .is_signed = true},
    {"u64", 8, .exponent = 63},
    {"s64", 8, .exponent = 62, .is_signed = true},
    {0},
};

bool type_parse(const char *word, Register *parsed)
{
    const size_t length = strcspn(word, "x");
    for (const Type *type = types; type->name; type++) {
        if (strlen(type->name) == length && strncmp(type->name, word, length) == 0) {
            const int lanes = word[length] ? (int)strtol(word + length + 1, NULL, 10) : 1;
            *parsed = (Register){type, lanes, type->size * (size_t)lanes};
            return true;
        }
    }
    return false;
}

Format type_format(const Type *type)
{
    if (type_is_integer(type)) {
        return format_mp(FORMAT_MP_MIN_BITS);
    }
    return (Format){.encoding = ENCODING_IEEE,
                    .bits = type->bits,
                    .size = type->size,
                    .exponent = type->exponent};
}

static Format stored_format(const Type *type)
{
    Format format = type_format(type);
    format.bits = MAX(type->bits, type->stored);
    return format;
}

uint64_t type_get_bits(const Type *type, const void *lanes, int lane)
{
    uint64_t bits = 0;
    memcpy(&bits, (const guint8 *)lanes + (size_t)lane * type->size, type->size);
    return bits;
}

void type_set_bits(const Type *type, void *lanes, int lane, uint64_t bits)
{
    memcpy((guint8 *)lanes + (size_t)lane * type->size, &bits, type->size);
}

void type_load(const Type *type, mpfr_ptr value, const void *lanes, int lane)
{
    const uint64_t bits = type_get_bits(type, lanes, lane);
    if (!type_is_integer(type)) {
        const Format format = stored_format(type);
        encoding_load(&format, value, &bits);
    } else if (type->is_signed) {
        mpfr_set_si(value, type->size == 4 ? (int32_t)bits : (int64_t)bits, MPFR_RNDN);
    } else {
        mpfr_set_ui(value, bits, MPFR_RNDN);
    }
}

double type_get(const Type *type, const void *lanes, int lane)
{
    MPFR_DECL_INIT(value, 64);
    type_load(type, value, lanes, lane);
    return mpfr_get_d(value, MPFR_RNDN);
}

void type_set(const Type *type, void *lanes, int lane, double value)
{
    const Format format = stored_format(type);
    MPFR_DECL_INIT(exact, 64);
    mpfr_set_d(exact, value, MPFR_RNDN);
    encoding_store(&format, (guint8 *)lanes + (size_t)lane * type->size, exact);
}

bool type_is_subnormal(const Type *type, double value)
{
    return !type_is_integer(type) && value != 0 && fabs(value) < ldexp(1, 1 - (int)type->exponent);
}

/* A leading one at bit `top`, random bits below it, and a last one at bit `trimmed`. */
static uint64_t draw_significand(Random *random, int top, int trimmed)
{
    const int last = MIN(trimmed, top);
    const uint64_t bits = (random_next(random) | (uint64_t)1 << 63) >> (63 - top);
    return (bits >> last | 1) << last;
}

uint64_t type_draw(const Type *type, Random *random, long low, long high, int trimmed)
{
    const long least = type_is_integer(type) ? 0 : 2 - type->exponent - type->bits;
    const long exponent = random_between(random, CLAMP(low, least, type->exponent),
                                         CLAMP(high, least, type->exponent));
    if (type_is_integer(type)) {
        return draw_significand(random, (int)exponent, trimmed);
    }
    /* The hidden bit carries into the exponent field, which makes subnormals no special case. */
    const long last_place = MAX(exponent - (type->bits - 1), least);
    const uint64_t bits = ((uint64_t)(last_place - least) << (type->bits - 1)) +
                          draw_significand(random, (int)(exponent - last_place), trimmed);
    return bits << MAX(type->stored - type->bits, 0);
}

uint64_t type_negate(const Type *type, uint64_t bits)
{
    if (type_is_integer(type)) {
        return type->is_signed ? -bits : bits;
    }
    return bits ^ (uint64_t)1 << (8 * type->size - 1);
}
