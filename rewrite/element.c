#include "rewrite/element.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

#include "core/text.h"
#include "formats/alias.h"

const Element elements[ELEMENT_COUNT] = {
    [ELEMENT_UNKNOWN] = {"unknown", 1, 8}, [ELEMENT_F64] = {"f64", 8, 53},
    [ELEMENT_F32] = {"f32", 4, 24},        [ELEMENT_F16] = {"f16", 2, 11},
    [ELEMENT_BF16] = {"bf16", 2, 8},       [ELEMENT_I64] = {"i64", 8, 64},
    [ELEMENT_I32] = {"i32", 4, 32},        [ELEMENT_I16] = {"i16", 2, 16},
    [ELEMENT_I8] = {"i8", 1, 8},           [ELEMENT_U64] = {"u64", 8, 64},
    [ELEMENT_U32] = {"u32", 4, 32},        [ELEMENT_U16] = {"u16", 2, 16},
    [ELEMENT_U8] = {"u8", 1, 8},
};

bool element_find(const char *name, ElementType *type, GError **error)
{
    const char *usual = g_ascii_strcasecmp(name, "int") == 0 ? "i32" : alias_resolve(name);
    g_autoptr(GString) choices = g_string_new(NULL);
    for (*type = ELEMENT_F64; *type < ELEMENT_COUNT; (*type)++) {
        if (g_ascii_strcasecmp(usual, elements[*type].name) == 0) {
            return true;
        }
        text_list_add(choices, elements[*type].name);
    }
    return FAIL(error, FAULT_INPUT, "unknown element type '%.40s'; the types are %s", name,
                choices->str);
}

Binary element_binary(ElementType type)
{
    const Element *element = &elements[type];
    return element_is_float(type)
               ? (Binary){(int)element->size * 8 - element->bits, element->bits - 1}
               : (Binary){0};
}

ElementType element_of_integer(unsigned bits)
{
    for (ElementType type = ELEMENT_I64; type <= ELEMENT_I8; type++) {
        if (elements[type].size * 8 == bits) {
            return type;
        }
    }
    return ELEMENT_UNKNOWN;
}

static double half_value(unsigned bits)
{
    const int exponent = (int)(bits >> 10 & 0x1f);
    const double fraction = bits & 0x3ff;
    const double special = fraction == 0 ? HUGE_VAL : (double)NAN;
    const double size = exponent == 0x1f ? special
                        : exponent == 0  ? ldexp(fraction, -24)
                                         : ldexp(1024 + fraction, exponent - 25);
    return bits >> 15 ? -size : size;
}

double element_value(ElementType type, const void *bytes)
{
    union {
        uint64_t word;
        double f64;
        float f32;
    } value = {0};
    memcpy(&value, bytes, elements[type].size);
    if (type == ELEMENT_BF16) {
        value.word <<= 16;
    }
    if (element_is_float(type)) {
        return type == ELEMENT_F64   ? value.f64
               : type == ELEMENT_F16 ? half_value((unsigned)value.word)
                                     : (double)value.f32;
    }
    const uint64_t sign = (uint64_t)1 << (elements[type].bits - 1);
    const bool is_signed = type >= ELEMENT_I64 && type <= ELEMENT_I8;
    return is_signed ? (double)(int64_t)((value.word ^ sign) - sign) : (double)value.word;
}

/* Scaled so, a half's exponent and fraction are the leading bits of a float's, subnormals too. */
static uint32_t half_bits(double value)
{
    const uint32_t sign = signbit(value) ? 0x8000 : 0;
    const uint32_t size = (uint32_t)steps_encode(STEP_F32, ldexp(fabs(value), -112)) >> 13;
    return sign | (size & 0x7fff);
}

void element_store(ElementType type, void *bytes, double value)
{
    uint64_t word = steps_encode(type == ELEMENT_F64 ? STEP_F64 : STEP_F32, value);
    word = type == ELEMENT_BF16 ? word >> 16 : type == ELEMENT_F16 ? half_bits(value) : word;
    memcpy(bytes, &word, elements[type].size);
}
