/* Every encoding and every tie of the small types, against their published definitions. */
#include "tests/support/check.h"

#include "formats/encoding.h"

enum {
    NONE = -1
};

/* From IEEE 754, OCP's 8-bit and microscaling specifications, and AMD's fnuz types. */
typedef struct {
    const char *name;
    int exponent_bits;
    int fraction_bits;
    int bias;
    double largest;
    double least;
    int infinity; /* the bits of +inf */
    int nan;      /* the bits of the NaN that a store makes */
    int padding;
} Definition;

static const Definition definitions[] = {
    {"f16", 5, 10, 15, 65504, 0x1p-24, 0x7c00, 0x7e00, 0},
    {"bf16", 8, 7, 127, 0x1.fep127, 0x1p-133, 0x7f80, 0x7fc0, 0},
    {"tf32", 8, 10, 127, 0x1.ffcp127, 0x1p-136, 0x3fc00, 0x3fe00, 13},
    {"e5m2", 5, 2, 15, 57344, 0x1p-16, 0x7c, 0x7e, 0},
    {"e4m3", 4, 3, 7, 448, 0x1p-9, NONE, 0x7f, 0},
    {"e5m2fnuz", 5, 2, 16, 57344, 0x1p-17, NONE, 0x80, 0},
    {"e4m3fnuz", 4, 3, 8, 240, 0x1p-10, NONE, 0x80, 0},
    {"e3m2", 3, 2, 3, 28, 0.0625, NONE, NONE, 0},
    {"e2m3", 2, 3, 1, 7.5, 0.125, NONE, NONE, 0},
    {"e2m1", 2, 1, 1, 6, 0.5, NONE, NONE, 0},
};

static const Definition *const end = definitions + G_N_ELEMENTS(definitions);

static int sign_of(const Definition *type)
{
    return 1 << (type->exponent_bits + type->fraction_bits);
}

/* The textbook formula, which goes on past the largest number. */
static double size_of(const Definition *type, int code)
{
    const int field = code >> type->fraction_bits;
    const double fraction = ldexp(code % (1 << type->fraction_bits), -type->fraction_bits);
    return field == 0 ? ldexp(fraction, 1 - type->bias) : ldexp(1 + fraction, field - type->bias);
}

static double value_of(const Definition *type, int code)
{
    const int magnitude = code % sign_of(type);
    const double size = magnitude == type->infinity ? HUGE_VAL : size_of(type, magnitude);
    if (code == type->nan || (isfinite(size) && size > type->largest)) {
        return (double)NAN;
    }
    return code == magnitude ? size : -size;
}

static bool is_same(double a, double b)
{
    return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b);
}

TEST(every_encoding_loads_as_defined)
{
    MPFR_DECL_INIT(value, 53);
    for (const Definition *type = definitions; type < end; type++) {
        const Format *format = format_lookup(type->name);
        assert_true(word_largest(format) == type->largest && size_of(type, 1) == type->least);
        assert_true(ldexp(1, (int)format_least_exponent(format)) == type->least);
        assert_int_equal(format->exponent, ilogb(type->largest));
        for (int code = 0; code < 2 * sign_of(type); code++) {
            const uint64_t bits = (uint64_t)code << type->padding;
            encoding_load(format, value, &bits);
            require(is_same(word_decode(format, bits), value_of(type, code)) &&
                        is_same(mpfr_get_d(value, MPFR_RNDN), value_of(type, code)),
                    "%s %#x", type->name, code);
        }
    }
}

/* What a store must give for a number that rounds to that magnitude, were there no overflow. */
static int expected_code(const Definition *type, bool saturates, int magnitude, bool negative)
{
    while (saturates && size_of(type, magnitude) > type->largest) {
        magnitude--;
    }
    if (size_of(type, magnitude) > type->largest && type->infinity == NONE) {
        return type->nan;
    }
    const int code = magnitude + (negative ? sign_of(type) : 0);
    return code == type->nan ? 0 : code;
}

/* Stores `size` moved by a nudge of -1, 0 or 1, of both signs, from a double and from MPFR. */
static void check_store(const Definition *type, const Format *format, double size, int nudge,
                        int magnitude)
{
    MPFR_DECL_INIT(value, 128);
    mpfr_set_d(value, size, MPFR_RNDN);
    if (nudge != 0) {
        (nudge > 0 ? mpfr_nextabove : mpfr_nextbelow)(value);
        size = nextafter(size, nudge * HUGE_VAL);
    }
    for (int negative = 0; negative < 2; negative++) {
        const uint64_t expected =
            (uint64_t)expected_code(type, format->saturates, magnitude, negative) << type->padding;
        uint64_t stored = 0;
        mpfr_setsign(value, value, negative, MPFR_RNDN);
        encoding_store(format, &stored, value);
        require(stored == expected && word_encode(format, negative ? -size : size) == expected,
                "%s: %a nudged by %d", type->name, size, nudge);
    }
}

static void check_stores(const Definition *type, const Format *format, int first)
{
    int code = first;
    for (; size_of(type, code) <= type->largest; code++) {
        const double tie = (size_of(type, code) + size_of(type, code + 1)) / 2;
        check_store(type, format, size_of(type, code), 0, code);
        check_store(type, format, tie, -1, code);
        check_store(type, format, tie, 0, code + code % 2);
        check_store(type, format, tie, 1, code + 1);
    }
    check_store(type, format, DBL_MAX, 0, code);
    check_store(type, format, HUGE_VAL, 0, code);
    check_store(type, format, DBL_TRUE_MIN, 0, 0);
}

TEST(every_number_and_tie_is_stored_to_nearest_even)
{
    for (const Definition *type = definitions; type < end; type++) {
        Format format = *format_lookup(type->name);
        assert_int_equal(format.saturates, type->nan == NONE);
        check_stores(type, &format, 0);
        const int nan = type->nan == NONE ? sign_of(type) - 1 : type->nan;
        assert_int_equal(word_encode(&format, -(double)NAN), (uint64_t)nan << type->padding);
        format.saturates = true;
        check_stores(type, &format, MAX(sign_of(type) - (4 << type->fraction_bits), 0));
    }
}

TEST(directed_rounding_overflows_only_away_from_zero)
{
    const Format *e4m3 = &format_table[FORMAT_E4M3];
    MPFR_DECL_INIT(value, 53);
    for (int size = 449; size < 600; size++) {
        mpfr_set_si(value, size, MPFR_RNDN);
        assert_true(encoding_round_word(e4m3, value, MPFR_RNDZ) == 448);
        assert_true(isnan(encoding_round_word(e4m3, value, MPFR_RNDU)));
        mpfr_set_si(value, -size, MPFR_RNDN);
        assert_true(encoding_round_word(e4m3, value, MPFR_RNDU) == -448);
    }
}

TEST(elements_narrower_than_a_byte_are_packed_from_the_low_end)
{
    const Format *e2m1 = &format_table[FORMAT_E2M1];
    const Format *e2m3 = &format_table[FORMAT_E2M3];
    guint8 bytes[4] = {0xff, 0xff, 0xff, 0xff};
    word_store(e2m1, bytes, 1, -6);
    word_store(e2m1, bytes, 0, 2.5);
    word_store(e2m1, bytes, 2, 0.5);
    assert_memory_equal(bytes, "\xf4\xf1\xff\xff", 4);
    assert_true(word_load(e2m1, bytes, 0) == 2 && word_load(e2m1, bytes, 1) == -6);
    const uint64_t codes[] = {0x01, 0x2a, 0x15, 0x30};
    for (size_t i = 0; i < 4; i++) {
        word_set(e2m3, bytes, i, codes[i]);
    }
    assert_memory_equal(bytes, "\x81\x5a\xc1\xff", 4);
    for (size_t i = 0; i < 4; i++) {
        assert_int_equal(word_get(e2m3, bytes, i), codes[i]);
    }
    assert_true(format_bytes(e2m1, 3) == 2 && format_bytes(e2m3, 4) == 3 &&
                format_bytes(&format_table[FORMAT_DD], 3) == 48);
}

/* A long double holds every integer of 64 bits. */
static void check_integer(const Format *format, long double number, long double expected)
{
    const uint64_t whole = expected < 0 ? (uint64_t)(int64_t)expected : (uint64_t)expected;
    uint64_t bits = 0;
    memcpy(&bits, &whole, format->size);
    MPFR_DECL_INIT(value, 80);
    mpfr_set_ld(value, number, MPFR_RNDN);
    uint64_t stored = 0;
    encoding_store(format, &stored, value);
    encoding_load(format, value, &bits);
    require(stored == bits && mpfr_get_ld(value, MPFR_RNDN) == expected &&
                word_decode_exact(format, bits) == expected &&
                word_decode(format, bits) == (double)expected &&
                (fabsl((long double)(double)number - number) > 0 ||
                 word_encode(format, (double)number) == bits),
            "%s: %Lg", format->name, number);
}

TEST(integers_round_to_even_and_saturate)
{
    for (size_t row = 0; row < 8; row++) {
        const bool is_signed = row % 2;
        const size_t size = (size_t)1 << row / 2;
        const Format *format = format_sized(is_signed ? NUMBER_SIGNED : NUMBER_UNSIGNED, size);
        const long double high = ldexpl(1, 8 * (int)size - is_signed) - 1;
        const long double low = is_signed ? -high - 1 : 0;
        const int reach = size <= 2 ? 1 << 8 * size : 5000;
        for (int k = -reach; k <= reach; k++) {
            const long double near[] = {k / 2.0L, low + k, high + k};
            for (size_t i = 0; i < (size <= 2 ? 2 : 3); i++) {
                check_integer(format, near[i], CLAMP(rintl(near[i]), low, high));
            }
        }
        check_integer(format, HUGE_VALL, high);
        check_integer(format, -HUGE_VALL, low);
        check_integer(format, (long double)NAN, 0);
    }
}

TEST(only_formats_that_kernels_compute_in_are_offered)
{
    Format format;
    require_fault(format_find("e4m3", &format, &error), FAULT_INPUT, "ff, f64, dd and mpN");
    require_fault(format_find("int", &format, &error), FAULT_INPUT, "'int'");
    assert_ptr_equal(format_lookup("INT"), &format_table[FORMAT_I32]);
    assert_ptr_equal(format_lookup("float32"), &format_table[FORMAT_F32]);
    assert_ptr_equal(format_sized(NUMBER_FLOAT, 2), &format_table[FORMAT_F16]);
    assert_null(format_sized(NUMBER_FLOAT, 1));
    format = format_ieee(8, 10);
    assert_int_equal(word_encode(&format, 1 + 0x3p-11), 0x3f804000);
}

RUN_TESTS(cmocka_unit_test(every_encoding_loads_as_defined),
          cmocka_unit_test(every_number_and_tie_is_stored_to_nearest_even),
          cmocka_unit_test(directed_rounding_overflows_only_away_from_zero),
          cmocka_unit_test(elements_narrower_than_a_byte_are_packed_from_the_low_end),
          cmocka_unit_test(integers_round_to_even_and_saturate),
          cmocka_unit_test(only_formats_that_kernels_compute_in_are_offered))
