/* Reading numbers as programs print them, and pairing the lines of two runs. */
#include "core/random.h"
#include "study/program/printed/align.h"
#include "study/program/printed/label.h"
#include "tests/support/check.h"

static Transcript *read_text(const char *text)
{
    return transcript_new("stdout", (Span){text, text + strlen(text)}, NULL);
}

static char *values_in(const char *text)
{
    g_autoptr(Transcript) transcript = read_text(text);
    GString *values = g_string_new(NULL);
    FOR_EACH (const Numeral, numeral, transcript->numerals) {
        g_string_append_printf(values, "%s%.10Lg", numeral_index > 0 ? " " : "",
                               isnan(numeral->value) ? fabsl(numeral->value) : numeral->value);
    }
    return g_string_free(values, FALSE);
}

TEST(numbers_are_read_as_programs_print_them)
{
    static const char *const cases[][2] = {
        {"e = -1.5e-03, n=42, x = .5; +7.", "-0.0015 42 0.5 7"},
        {" 1.0D+00  0.25-100 -1.234-5.678 2.5d0", "1 2.5e-101 -1.234 -5.678 2.5"},
        {" 12.5******** 0x1.8p-1 -0X1P+4", "12.5 nan 0.75 -16"},
        {"nan -nan NaN -inf +Infinity nan(ind) info nano", "nan nan nan -inf inf nan"},
        {"L-inf norm: 3, no NaN found, inf error 2", "3 2"},
        {"(1.5-2.5j) (3,-4) 1.5 - 2.5i [1.+0.j nan+infj]", "1.5 -2.5 3 -4 1.5 -2.5 1 0 nan inf"},
        {"1,234,567\n7,250.5,300", "1 234 567 7 250.5 300"},
        {"sum = 1,234,567.25, in 12,000 steps at (1,200)", "1234567.25 12000 1 200"},
        {"{\"loss\": 2.5e-1, \"k2\": [1,200]}", "0.25 1 200"},
        {"tensor([1., 2.5000e-01], device='cuda:0', dtype=torch.float32)", "1 0.25"},
        {"f64 sm_90 H100 A100-SXM4-80GB gfx90a v1.2 12.4.1 version 12.4 64x64 3fa85f64", ""},
        {"0x7ffd5e8c1a40 2026-12-31T06:49:17.123Z 12/31/2026 06:49:17,123 10.0.0.1", ""},
        {"Thu Dec 31 06:49:17 UTC 2026, 31 Dec 2026, May 5, 2026", ""},
        {"W0000 00:00:1798699757.123456   4001 no such op", ""},
        {"123e4567-e89b-12d3-a456-426614174000", ""},
        {"1250.0003666.667-100.1251000.500", "1250 3666.667 -100.125 1000.5"},
        {"1;0,25;-1,5e-03\ne = 0,36667\n7,25\nat 64,32", "1 0.25 -0.0015 0.36667 7 25 64 32"},
        {"loss: nan error: 1, r = inf norm = 2, NaN count: 0", "nan 1 inf 2 0"},
        {"1,\"1,234.5\",7", "1 1234.5 7"},
        {"took 12ms, 3.5x, residual1.234e-05, ENERGY-1.5E+00", "12 3.5 1.234e-05 -1.5"},
        {" 10%|#| 1/10\r100%|#| 10/10 [00:01<00:00]\r\n", "100 10 10"},
        {"\033[1;32m0.5\033[0m \033]0;title 7\a1\b2", "0.5 2"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *values = values_in(cases[i][0]);
        require(strcmp(values, cases[i][1]) == 0, "%s gives %s", cases[i][0], values);
    }
}

TEST(a_printed_number_is_within_half_its_unit_of_the_truth)
{
    Random random = {1};
    for (int i = 0; i < 3000; i++) {
        const double value = ldexp((double)random_between(&random, -(1L << 52), 1L << 52),
                                   (int)random_between(&random, -90, -20));
        const int digits = (int)random_between(&random, 1, 16);
        g_autofree char *text =
            g_strdup_printf("%.*f %.*e %.*g", digits, value, digits, value, digits, value);
        g_autoptr(Transcript) transcript = read_text(text);
        require(transcript->numerals->len == 3, "%s", text);
        FOR_EACH (const Numeral, numeral, transcript->numerals) {
            const long double error = fabsl(numeral->value - (long double)value);
            require(error <= (numeral->digits < 19 ? 0.501L : 2) * powl(10, numeral->place), "%s",
                    text);
        }
        require(transcript_numeral(transcript, 1)->digits == digits + 1, "%s", text);
    }
}

TEST(a_repr_has_one_shape_however_it_is_padded_and_wrapped)
{
    g_autoptr(Transcript) first = read_text("x = [[ 1.   2.5  3. ]\n [ 4.  -5.   6. ]]\n7\n");
    g_autoptr(Transcript) second =
        read_text("x = [[ 1.00000012e+00  2.50000000e+00\n   3.00000000e+00]\n\n [ 4.0e+00 "
                  "-5.0e+00  6.0e+00]]\n7\n");
    assert_int_equal(first->lines->len, 2);
    assert_int_equal(second->lines->len, 2);
    assert_true(transcript_line(first, 0)->shape == transcript_line(second, 0)->shape);
    g_autofree char *place = transcript_place(first, 4);
    assert_string_equal(place, "line 2, column 8 of stdout");
}

TEST(labels_come_from_the_line_or_the_heading)
{
    g_autoptr(Transcript) transcript =
        read_text("   Final Origin Energy =  4.2e+05\ntook 3 ms, err: 0.5\n"
                  "Function  MBytes/sec  Min (sec)  Max\nCopy  9000.5  0.03  0.04\n");
    static const char *const labels[] = {"Final Origin Energy", "took",           "err",
                                         "Copy MBytes/sec",     "Copy Min (sec)", "Copy Max"};
    for (guint i = 0; i < G_N_ELEMENTS(labels); i++) {
        g_autofree char *label = label_text(transcript, i);
        assert_string_equal(label, labels[i]);
    }
}

static void require_pairs(const char *first_text, const char *second_text, const char *expected)
{
    g_autoptr(Transcript) first = read_text(first_text);
    g_autoptr(Transcript) second = read_text(second_text);
    g_auto(Alignment) alignment = alignment_new(first, second, false);
    g_autoptr(GString) pairs = g_string_new(NULL);
    for (guint i = 0; i < first->lines->len; i++) {
        g_string_append_c(
            pairs, alignment.forward[i] == UNPAIRED ? '-' : (char)('0' + alignment.forward[i]));
    }
    assert_string_equal(pairs->str, expected);
}

TEST(final_lines_meet_whatever_came_before)
{
    require_pairs("it 1\nit 2\nit 3\nsum 1.5\n", "it 1\nit 2\nit 3\nit 4\nit 5\nsum   1.25\n",
                  "0145");
    require_pairs("it 1\nit 2\nit 3\nstep\nit 1\nit 2\nPASS\n",
                  "it 1\nit 2\nstep\nit 1\nit 2\nFAIL\n", "0-12345");
    require_pairs("t 0: 1.5\nt 1: 2.5\nt 2: 3.5\n", "t 2: 3.5\nt 0: 1.5\nt 1: 2.5\n", "120");
    require_pairs("a 1\na 2\na 3\na 4\n", "a 1\na 3\na 4\n", "0-12");
}

TEST(any_bytes_can_be_read)
{
    static const char *const parts[] = {"1",    "0",    ".",  "-", "e", "[",   "]",   "(", "\n",
                                        "\r",   "\033", " ",  ",", "x", "nan", "***", ":", "\xc2",
                                        "\xb5", "s",    "\b", "|", "p", "j",   "/"};
    Random random = {2};
    for (int i = 0; i < 1500; i++) {
        g_autoptr(GString) text = g_string_new(NULL);
        for (int k = 0; k < 24; k++) {
            g_string_append(text, parts[random_next(&random) % G_N_ELEMENTS(parts)]);
        }
        g_autoptr(Transcript) transcript = read_text(text->str);
        FOR_EACH (const Numeral, numeral, transcript->numerals) {
            g_autofree char *label = label_text(transcript, numeral_index);
            const TextLine *line = transcript_line_of(transcript, numeral_index);
            label_wording(transcript, numeral_index);
            assert_true(g_utf8_validate(label, -1, NULL));
            assert_true(numeral->start + numeral->length <= line->start + line->length);
        }
    }
}

RUN_TESTS(cmocka_unit_test(numbers_are_read_as_programs_print_them),
          cmocka_unit_test(a_printed_number_is_within_half_its_unit_of_the_truth),
          cmocka_unit_test(a_repr_has_one_shape_however_it_is_padded_and_wrapped),
          cmocka_unit_test(labels_come_from_the_line_or_the_heading),
          cmocka_unit_test(final_lines_meet_whatever_came_before),
          cmocka_unit_test(any_bytes_can_be_read))
