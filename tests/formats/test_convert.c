/* Conversion from every format to every other, against MPFR. */
#include "tests/support/check.h"
#include "tests/support/hard.h"
#include "tests/support/rig.h"

#include "formats/fpmap/bf16.h"
#include "formats/fpmap/dd.h"
#include "formats/fpmap/f16.h"
#include "formats/fpmap/ff.h"
#define MP_BITS 64
#include "formats/fpmap/mp.h"
#define MP_BITS 96
#include "formats/fpmap/mp.h"
#define MP_BITS 256
#include "formats/fpmap/mp.h"

#define EACH_TO(EACH, from)                                                                        \
    EACH(f16, from)                                                                                \
    EACH(bf16, from)                                                                               \
    EACH(f32, from)                                                                                \
    EACH(f64, from)                                                                                \
    EACH(ff, from) EACH(dd, from) EACH(mp64, from) EACH(mp96, from) EACH(mp256, from)
#define EACH_CONVERSION(EACH)                                                                      \
    EACH_TO(EACH, f16)                                                                             \
    EACH_TO(EACH, bf16)                                                                            \
    EACH_TO(EACH, f32)                                                                             \
    EACH_TO(EACH, f64)                                                                             \
    EACH_TO(EACH, ff) EACH_TO(EACH, dd) EACH_TO(EACH, mp64) EACH_TO(EACH, mp96) EACH_TO(EACH, mp256)

#define DEFINE_CONVERSION(to, from)                                                                \
    static void convert_##from##_##to(void *result, const void *source)                            \
    {                                                                                              \
        from##_t x;                                                                                \
        memcpy(&x, source, sizeof x);                                                              \
        const to##_t y = FPMAP_CONVERT(to, from, x);                                               \
        memcpy(result, &y, sizeof y);                                                              \
    }

EACH_CONVERSION(DEFINE_CONVERSION)

#define LIST_CONVERSION(to, from) {#to, #from, convert_##from##_##to},

typedef struct {
    const char *to;
    const char *from;
    void (*convert)(void *result, const void *source);
} Conversion;

static const Conversion conversions[] = {EACH_CONVERSION(LIST_CONVERSION)};

enum {
    SPECIALS = 13,
    SAMPLES = 6000
};

/* Anywhere in the destination's range and just outside it; half of them at or next to its ties. */
static void draw(Operands *numbers, const Format *to, const Format *from, size_t index)
{
    const Operation unary = {.arity = 1};
    Random random = random_stream(3, index);
    mpfr_ptr x = numbers->value[0];
    if (index < SPECIALS) {
        operands_draw(numbers, from, &unary, OPERANDS_SPECIAL, 0, index);
        return;
    }
    const long low = MAX(MAX(format_least_exponent(to) - 3, format_least_exponent(from)), -1100);
    const long high = MIN(MIN(to->exponent + 1, from->exponent), 1100);
    hard_number(x, from, &random, index % 8 == 0 ? high - 2 : low, high);
    if (random_coin(&random)) {
        mpfr_t tie;
        mpfr_init2(tie, random_between(&random, MAX(to->bits / 2 - 1, 2), to->bits + 1));
        mpfr_set(tie, x, MPFR_RNDZ);
        mpfr_set(x, tie, MPFR_RNDN);
        hard_disturb(x, from, &random);
        mpfr_clear(tie);
    }
}

/* ff's low word comes by way of a double, so where that lost bits it may be the other neighbour. */
static bool is_other_neighbour(const Format *to, const Format *from, mpfr_srcptr got,
                               mpfr_srcptr expected)
{
    MPFR_DECL_INIT(difference, 16);
    mpfr_sub(difference, got, expected, MPFR_RNDN);
    return strcmp(to->name, "ff") == 0 && from->bits > 53 && mpfr_regular_p(difference) &&
           mpfr_regular_p(expected) &&
           mpfr_get_exp(difference) <= MAX(mpfr_get_exp(expected) - 48, -148);
}

static void check_conversion(const Conversion *conversion)
{
    const Format to = format_named(conversion->to);
    const Format from = format_named(conversion->from);
    const Format widest = format_named("mp256");
    Operands numbers;
    operands_init(&numbers, &widest);
    mpfr_ptr got = numbers.value[1];
    mpfr_ptr expected = numbers.value[2];
    for (size_t i = 0; i < SAMPLES; i++) {
        Encoded source;
        Encoded result;
        draw(&numbers, &to, &from, i);
        encoding_store(&from, source.bytes, numbers.view[0]);
        conversion->convert(result.bytes, source.bytes);
        encoding_load(&to, got, result.bytes);
        mpfr_set(expected, numbers.view[0], MPFR_RNDN);
        encoding_round(&to, expected);

        g_autofree char *got_text = encoding_hex(got);
        g_autofree char *expected_text = encoding_hex(expected);
        const bool exact = mpfr_equal_p(expected, numbers.view[0]);
        require(strcmp(got_text, expected_text) == 0 ||
                    (!exact && is_other_neighbour(&to, &from, got, expected)),
                "%s to %s: %s gave %s, not %s", from.name, to.name, encoding_hex(numbers.view[0]),
                got_text, expected_text);
    }
    operands_clear(&numbers);
}

TEST(every_conversion_rounds_once)
{
    for (size_t i = 0; i < G_N_ELEMENTS(conversions); i++) {
        check_conversion(&conversions[i]);
    }
}

RUN_TESTS(cmocka_unit_test(every_conversion_rounds_once))
