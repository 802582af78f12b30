/* Rounding and summing, against exact fractions that are built without the code under test. */
#include "core/random.h"
#include "formats/encoding.h"
#include "input/bounds.h"
#include "input/store.h"
#include "tests/support/check.h"

enum {
    /* Far more than any sample's terms, so that rounding to odd here hides nothing. */
    ORACLE_BITS = 12000,
    SAMPLES = 6000,
};

static const char *const format_names[] = {"f16", "bf16", "f32",  "ff",    "f64",
                                           "dd",  "mp64", "mp96", "mp256", "mp4096"};

typedef struct {
    Numbers *numbers;
    GPtrArray *texts;
    mpq_t values[SAMPLES];
} Samples;

static void add_text(Numbers *numbers, const char *text)
{
    const Source source = {.path = "sample"};
    const Span span = {text, strchr(text, 0)};
    require_ok(store_add_text(numbers, &source, 1, span, NOTATION_PLAIN, &error));
}

/* whole * 10^exponent, or whole * 2^exponent in hexadecimal. */
static void add_sample(Samples *samples, mpz_srcptr whole, long exponent, bool hex)
{
    mpq_ptr value = samples->values[samples->texts->len];
    char digits[LIMIT_DIGITS + 2];
    mpz_get_str(digits, hex ? 16 : 10, whole);
    const int sign = digits[0] == '-';
    char *text = g_strdup_printf("%s%s%s%c%ld", sign ? "-" : "", hex ? "0x" : "", digits + sign,
                                 hex ? 'p' : 'e', exponent);
    g_ptr_array_add(samples->texts, text);
    add_text(samples->numbers, text);
    mpq_init(value);
    mpq_set_ui(value, 1, 1);
    mpz_ui_pow_ui(mpq_denref(value), hex ? 2 : 10, (unsigned long)labs(exponent));
    if (exponent > 0) {
        mpq_inv(value, value);
    }
    mpz_mul(mpq_numref(value), mpq_numref(value), whole);
    mpq_canonicalize(value);
}

/* An odd number one bit too long for a word, with maybe another far below it for the low word. */
static long draw_tie(Random *random, mpz_ptr whole)
{
    static const struct {
        int bits;
        long edges[3];
    } words[] = {{11, {-25, -8, 4}},      {8, {-134, -8, 119}}, {24, {-150, -20, 103}},
                 {53, {-1075, -20, 970}}, {24, {-100, -10, 0}}, {53, {-960, -10, 0}}};
    const long choice = random_between(random, 0, 5);
    const int bits = words[choice].bits;
    const uint64_t pattern = random_between(random, 0, 3) ? random_next(random) : UINT64_MAX;
    const long shorter = random_between(random, 0, 3) ? 0 : random_between(random, 0, bits);
    mpz_set_ui(whole, (pattern | 1ULL << 63) >> (63 - bits + shorter) | 1);
    long twos = words[choice].edges[random_between(random, 0, 2)] + random_between(random, -1, 1);
    if (choice >= 4) {
        const long gap = bits + random_between(random, 0, random_coin(random) ? 3 : 200);
        mpz_mul_2exp(whole, whole, (mp_bitcnt_t)gap);
        mpz_add_ui(whole, whole, random_next(random) >> (63 - bits) | 1);
        twos -= gap;
    }
    return twos;
}

/* A tie in decimal: exact, or off by a last digit that rounding twice would lose. */
static long spell_in_decimal(Random *random, mpz_ptr whole, long twos)
{
    mpz_t power;
    mpz_init(power);
    mpz_ui_pow_ui(power, twos < 0 ? 5 : 2, (unsigned long)labs(twos));
    mpz_mul(whole, whole, power);
    const long length = random_between(random, 15, random_coin(random) ? 19 : 150);
    const long cut = (long)mpz_sizeinbase(whole, 10) - length;
    const long tens = cut > 0 && random_coin(random) ? 0 : cut;
    mpz_ui_pow_ui(power, 10, (unsigned long)labs(tens));
    (tens > 0 ? mpz_tdiv_q : mpz_mul)(whole, whole, power);
    (random_coin(random) ? mpz_add_ui : mpz_sub_ui)(whole, whole, random_coin(random));
    mpz_clear(power);
    return MIN(twos, 0) + tens;
}

static Samples *draw_samples(uint64_t seed)
{
    Samples *samples = g_new0(Samples, 1);
    samples->numbers = store_new();
    samples->texts = g_ptr_array_new_with_free_func(g_free);
    mpz_t whole;
    mpz_init(whole);
    for (uint64_t i = 0; i < SAMPLES; i++) {
        Random random = random_stream(seed, i);
        const long kind = random_between(&random, 0, 4);
        long exponent = random_between(&random, kind == 0 ? -30 : -360, kind == 0 ? 30 : 320);
        mpz_set_ui(whole, random_next(&random) >> random_between(&random, 0, 63));
        if (kind >= 2) {
            exponent = draw_tie(&random, whole);
            exponent = kind == 2 ? exponent : spell_in_decimal(&random, whole, exponent);
        }
        mpz_mul_si(whole, whole, random_coin(&random) ? 1 : -1);
        add_sample(samples, whole, exponent, kind == 2);
    }
    mpz_clear(whole);
    return samples;
}

static void free_samples(Samples *samples)
{
    for (size_t i = 0; i < SAMPLES; i++) {
        mpq_clear(samples->values[i]);
    }
    numbers_free(samples->numbers);
    g_ptr_array_unref(samples->texts);
    g_free(samples);
}

static void round_to_odd(mpfr_ptr result, mpq_srcptr value)
{
    if (mpfr_set_q(result, value, MPFR_RNDZ) != 0 &&
        mpfr_min_prec(result) < mpfr_get_prec(result)) {
        mpfr_set_q(result, value, MPFR_RNDA);
    }
}

TEST(every_format_gets_the_exact_value_rounded_once)
{
    Samples *samples = draw_samples(1);
    mpfr_t exact;
    mpfr_init2(exact, ORACLE_BITS);
    for (size_t name = 0; name < G_N_ELEMENTS(format_names); name++) {
        Format format;
        require_ok(format_find(format_names[name], &format, &error));
        g_autofree unsigned char *bytes = g_malloc(SAMPLES * format.size);
        numbers_encode(samples->numbers, &format, bytes);
        for (size_t i = 0; i < SAMPLES; i++) {
            Encoded expected;
            round_to_odd(exact, samples->values[i]);
            encoding_store(&format, expected.bytes, exact);
            require(memcmp(bytes + i * format.size, expected.bytes, format.size) == 0, "%s in %s",
                    (char *)samples->texts->pdata[i], format.name);
        }
    }
    mpfr_clear(exact);
    free_samples(samples);
}

TEST(a_single_value_is_rounded_to_odd)
{
    Samples *samples = draw_samples(2);
    for (size_t i = 0; i < SAMPLES; i++) {
        mpfr_t value;
        mpfr_t expected;
        mpfr_inits2(2 + (mpfr_prec_t)i % 300, value, expected, NULL);
        numbers_get(samples->numbers, i, value);
        round_to_odd(expected, samples->values[i]);
        require(mpfr_equal_p(value, expected), "%s", (char *)samples->texts->pdata[i]);
        mpfr_clears(value, expected, NULL);
    }
    free_samples(samples);
}

TEST(moments_are_exact)
{
    Samples *samples = draw_samples(3);
    mpq_t sum;
    mpq_t squares;
    mpq_inits(sum, squares, NULL);
    numbers_moments(samples->numbers, sum, squares);
    for (size_t i = 0; i < SAMPLES; i++) {
        mpq_sub(sum, sum, samples->values[i]);
        mpq_mul(samples->values[i], samples->values[i], samples->values[i]);
        mpq_sub(squares, squares, samples->values[i]);
    }
    require(mpq_sgn(sum) == 0 && mpq_sgn(squares) == 0, "something is left over");
    mpq_clears(sum, squares, NULL);
    free_samples(samples);
}

TEST(zeros_keep_their_sign_and_extremes_leave_the_range_in_every_batch)
{
    static const char *const texts[] = {"-0.0", "0e99999", "1e400", "-1e-400", "65520", "65519.9"};
    static const uint16_t halves[] = {0x8000, 0, 0x7c00, 0x8000, 0x7c00, 0x7bff};
    const size_t count = 70000;
    g_autoptr(Numbers) numbers = store_new();
    for (size_t i = 0; i < count; i++) {
        add_text(numbers, texts[i % G_N_ELEMENTS(texts)]);
    }
    Format half;
    require_ok(format_find("f16", &half, &error));
    g_autofree uint16_t *words = g_new0(uint16_t, count);
    numbers_encode(numbers, &half, words);
    for (size_t i = 0; i < count; i++) {
        assert_int_equal(words[i], halves[i % G_N_ELEMENTS(texts)]);
    }
}

RUN_TESTS(cmocka_unit_test(every_format_gets_the_exact_value_rounded_once),
          cmocka_unit_test(a_single_value_is_rounded_to_odd), cmocka_unit_test(moments_are_exact),
          cmocka_unit_test(zeros_keep_their_sign_and_extremes_leave_the_range_in_every_batch))
