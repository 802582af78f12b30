/* Verdicts on what a program prints. */
#include <time.h>

#include "core/random.h"
#include "study/program/marks.h"
#include "tests/support/answers.h"

static const AnswerSpec everything;

/* What each run prints. A NULL `slowed` is the same as `plain`. */
typedef struct {
    const char *plain;
    const char *sample;
    double tolerance;
    Verdict verdict;
    const char *words;
    const char *slowed;
    const char *again;
    const char *probe;
    const char *match;
} Case;

static void check(Case c)
{
    g_auto(AnswerSpec) spec = {0};
    require_ok(!c.match || answer_spec_set_match(&spec, c.match, &error));
    g_autoptr(Baseline) baseline = fake_baseline(
        &spec, (FakeRun){.printed = c.plain}, (FakeRun){.printed = c.slowed ? c.slowed : c.plain},
        c.again ? &(FakeRun){.printed = c.again} : NULL);
    if (c.probe) {
        g_autoptr(Answer) probe = fake_answer(&spec, (FakeRun){.printed = c.probe});
        baseline_take_probe(baseline, probe);
    }
    g_autoptr(Judgement) judgement = fake_judgement(baseline, &spec, (FakeRun){.printed = c.sample},
                                                    (Criteria){.tolerance.relative = c.tolerance});
    require_verdict(judgement, c.verdict, c.words);
}

#define CHECK(plain, sample, tolerance_, verdict_, ...)                                            \
    check((Case){plain, sample, .tolerance = tolerance_, .verdict = VERDICT_##verdict_,            \
                 __VA_ARGS__})

/* An answer that is within 1e-5, before and after. */
#define WAS "e = 1.2345678\n"
#define IS "e = 1.2345679\n"

TEST(rounding_in_print_counts_both_ways)
{
    CHECK(WAS, IS, 1e-5, MET, NULL);
    CHECK(WAS, "e = 1.2346678\n", 1e-5, NOT_MET,
          "e (line 1 of stdout) is 1.2346678 and was 1.2345678, an error of 8.1e-05");
    CHECK("e = 1.234\n", "e = 1.235\n", 1e-5, NOT_SHOWN, "too few digits are printed");
    CHECK("e = 1.234\n", "e = 1.236\n", 1e-5, NOT_MET, "--atol");
    CHECK("e = 1.234\n", "e = 1.234\n", 1e-5, NOT_SHOWN, "--output device", .probe = "e = 1.240\n");
    CHECK("e = 1.234\n", "e = 1.234\n", 1e-3, MET, NULL, .probe = "e = 1.240\n");
    CHECK("d = 0.000\n", "d = 0.000\n", 1e-3, NOT_SHOWN, "--atol", .probe = "d = 0.240\n");
    CHECK("d = 0\n", "d = 0\n", 1e-3, MET, NULL, .probe = "d = 0.24\n");
}

TEST(dropped_zeros_are_found_in_other_runs)
{
    CHECK("x 0.5\n", "x 0.499999\n", 1e-5, MET, NULL);
    CHECK("x 0.5\n", "x 0.49\n", 1e-5, NOT_SHOWN, "too few");
    CHECK("x 0.5\n", "x 0.500977\n", 1e-5, NOT_MET, "0.002");
    CHECK("x 0.5\n", "x 0.5\n", 1e-5, MET, NULL, .probe = "x 0.500977\n");
    CHECK("x 0.5\n", "x 0.5\n", 1e-7, NOT_SHOWN, "too few", .probe = "x 0.500977\n");
    CHECK("x 3\n", "x 3.00001\n", 1e-5, MET, NULL);
    CHECK("x 123457\n", "x 123456\n", 1e-3, NOT_SHOWN, "rounded real");
    CHECK("x 123457\n", "x 123457\n", 1e-9, NOT_SHOWN, "too few", .probe = "x 123392\n");
    CHECK("[0.5        0.33333333]\n", "[0.5        0.33333334]\n", 1e-6, MET, NULL);
}

/* The truth is the pair of doubles, which the verdict sees only through printf. */
TEST(no_format_gives_a_false_verdict)
{
    Random random = {3};
    size_t seen[3] = {0};
    for (int i = 0; i < 1500; i++) {
        const double value = pow(10, (double)random_between(&random, -4000, 4000) / 1000);
        const double error = pow(10, (double)random_between(&random, -9000, -2000) / 1000);
        const double values[] = {value, value * (1 + error), value * 1.01234567};
        const int digits = (int)random_between(&random, 2, 10);
        char texts[3][64];
        for (int k = 0; k < 3; k++) {
            g_snprintf(texts[k], sizeof texts[k],
                       i % 3 == 0   ? "x %.*f\n"
                       : i % 3 == 1 ? "x %.*e\n"
                                    : "x %.*g\n",
                       i % 3 == 2 ? MAX(digits, 6) : digits, values[k]);
        }
        const FakeRun plain = {.printed = texts[0]};
        g_autoptr(Baseline) baseline = fake_baseline(&everything, plain, plain, NULL);
        g_autoptr(Answer) probe = fake_answer(&everything, (FakeRun){.printed = texts[2]});
        baseline_take_probe(baseline, probe);
        g_autoptr(Judgement) judgement =
            fake_judgement(baseline, &everything, (FakeRun){.printed = texts[1]},
                           (Criteria){.tolerance.relative = 1e-5});
        require(judgement->verdict != (error > 1e-5 ? VERDICT_MET : VERDICT_NOT_MET), "%s%s",
                texts[0], texts[1]);
        seen[judgement->verdict]++;
    }
    assert_true(seen[VERDICT_MET] > 300 && seen[VERDICT_NOT_MET] > 300);
}

TEST(echoed_inputs_neither_pass_nor_block)
{
    const FakeRun plain = {.printed = "dt = 0.01\n" WAS};
    const Tolerance tolerance = {.relative = 1e-5};
    g_autoptr(Baseline) baseline = fake_baseline(&everything, plain, plain, NULL);
    g_autoptr(Answer) sample = fake_answer(&everything, (FakeRun){.printed = "dt = 0.01\n" IS});
    g_autoptr(Answer) crashed = fake_answer(&everything, (FakeRun){.signal = 11});
    g_autoptr(Answer) probe =
        fake_answer(&everything, (FakeRun){.printed = "dt = 0.01\ne = nan\n"});
    assert_true(baseline_needs_copies(baseline));
    baseline_observe(baseline, sample);
    assert_false(baseline_needs_copies(baseline));
    assert_false(baseline_wants_probe(baseline, &(Tolerance){.absolute = 1}));
    baseline_take_probe(baseline, crashed);
    assert_true(baseline_wants_probe(baseline, &tolerance));
    baseline_take_probe(baseline, probe);
    assert_false(baseline_wants_probe(baseline, &tolerance));
    g_autoptr(Judgement) judgement =
        judgement_new(baseline, &sample, 1, &(Criteria){.tolerance = tolerance});
    require_verdict(judgement, VERDICT_MET, NULL);
    assert_int_equal(judgement->outputs->len, 1);

    const char *echo = "n = 100, nu = 0.0123456789\nPASS\n";
    CHECK(echo, echo, 1e-5, NOT_SHOWN, "nothing to judge", .probe = echo);
    CHECK("", "", 1e-5, NOT_SHOWN, "nothing to judge");
}

TEST(a_probe_that_is_cut_short_does_not_make_progress_an_answer)
{
    const FakeRun plain = {.printed = "at 0.100000\nat 0.200000\nat 0.300000\n"};
    g_autoptr(Baseline) baseline = fake_baseline(&everything, plain, plain, NULL);
    g_autoptr(Answer) probe =
        fake_answer(&everything, (FakeRun){"at 0.100000\nat 0.200000\n", .stopped = "hung"});
    baseline_take_probe(baseline, probe);
    assert_true(baseline_needs_copies(baseline));
}

TEST(timers_are_told_from_answers)
{
    CHECK(WAS "Elapsed 0.51\n", IS "Elapsed 9.20\n", 1e-5, MET, NULL,
          .slowed = WAS "Elapsed 1.52\n");
    CHECK(WAS "init 0.00 s\n", IS "init 3.10 s\n", 1e-5, MET, NULL);
    CHECK(WAS "time 3.14 ms\n", IS "time 3.92 ms\n", 1e-5, MET, NULL,
          .slowed = WAS "time 3.21 ms\n");
    CHECK(WAS "took 900 ms\n", IS "took 1 min 2 s\n", 1e-5, MET, NULL,
          .slowed = WAS "took 1.9 s\n");
    CHECK(WAS "0.512\n", IS "7.250\n", 1e-5, MET, NULL, .slowed = WAS "1.530\n",
          .again = WAS "0.498\n");
    CHECK(WAS "q 812.5\n", IS "q 20.1\n", 1e-5, MET, NULL, .slowed = WAS "q 270.3\n",
          .again = WAS "q 820.0\n");
    CHECK("Gravity run\n" WAS "Performance: 1.2 +- 0.29\n",
          "Gravity run\n" IS "Performance: 0.1 +- 0.02\n", 1e-5, MET, NULL,
          .slowed = "Gravity run\n" WAS "Performance: 0.9 +- 0.54\n");
    CHECK(WAS "1.2 Gmoves/s\n", IS "0.1 Gmoves/s\n", 1e-5, MET, NULL,
          .slowed = WAS "1.1 Gmoves/s\n");
    CHECK("time 0.123456\ntime 0.500000\n", "time 0.123456\ntime 0.600000\n", 1e-5, NOT_MET,
          "0.600000");
    CHECK(WAS "== 2 passed in 1.05s ==\n", IS "== 2 passed in 9.82s ==\n", 1e-5, MET, NULL,
          .slowed = WAS "== 2 passed in 1.30s ==\n");
    CHECK(WAS "pid 4001\n", IS "pid 4050\n", 1e-5, MET, NULL, .slowed = WAS "pid 4007\n");
    CHECK(WAS "free memory: 900 MB\n", IS "free memory: 880 MB\n", 1e-5, MET, NULL);
    CHECK(WAS "simulation time = 0.5\n", IS "simulation time = 0.500977\n", 1e-5, NOT_MET,
          "simulation time");
    CHECK(WAS "time = 0.123456\n", IS "time = 0.124456\n", 1e-5, NOT_MET, "time");
    CHECK(WAS "time = 86400.0 s\n", IS "time = 86500.0 s\n", 1e-5, NOT_MET, "time");
    CHECK(WAS "time = 0.25\n", IS "time = 0.75\n", 1e-5, NOT_SHOWN, "may be a timer");
    CHECK("1.52 s, v = 2.500000 m/s\n", "9.10 s, v = 2.600000 m/s\n", 1e-5, NOT_MET, "v (",
          .slowed = "2.52 s, v = 2.500000 m/s\n");

    g_autoptr(Baseline) baseline =
        fake_baseline(&everything, (FakeRun){.printed = WAS "Elapsed 0.5, FOM = 20 (z/s)\n"},
                      (FakeRun){.printed = WAS "Elapsed 1.5, FOM = 7 (z/s)\n"}, NULL);
    g_autofree char *listed = baseline_describe_set_aside(baseline);
    require_contains(listed, ": Elapsed; FOM");
    assert_false(baseline_wants_run(baseline));
}

/* Each is steady in the unmodified runs, and has few digits, as a timer may. */
TEST(a_result_with_a_timers_word_is_not_set_aside)
{
    static const char *const labels[][2] = {{"wall shear =", ""},
                                            {"eta =", ""},
                                            {"bandwidth =", ""},
                                            {"flux =", " neutrons/s"},
                                            {"free energy =", " kB"},
                                            {"performance:", ""},
                                            {"mean escape time", " s"},
                                            {"Running until t =", ""},
                                            {"GPU/CPU ratio", ""},
                                            {"Writing at time", ""},
                                            {" 0%|  | 0/5 [00:00<?, ?it/s]mean", ""}};
    for (size_t i = 0; i < G_N_ELEMENTS(labels); i++) {
        g_autofree char *was = g_strdup_printf(WAS "%s 0.125%s\n", labels[i][0], labels[i][1]);
        g_autofree char *is = g_strdup_printf(IS "%s 0.119%s\n", labels[i][0], labels[i][1]);
        g_autofree char *nan = g_strdup_printf(IS "%s nan%s\n", labels[i][0], labels[i][1]);
        const FakeRun plain = {.printed = was};
        g_autoptr(Baseline) baseline = fake_baseline(&everything, plain, plain, NULL);
        g_autoptr(Judgement) judgement =
            fake_judgement(baseline, &everything, (FakeRun){.printed = is},
                           (Criteria){.tolerance.relative = 1e-5});
        g_autoptr(Answer) broken = fake_answer(&everything, (FakeRun){.printed = nan});
        g_autofree char *found = baseline_find_not_finite(baseline, broken, NOT_FINITE_NAN);
        require(judgement->verdict != VERDICT_MET && found, "%s", labels[i][0]);
    }
    CHECK(WAS "steps taken: 53\n", IS "steps taken: 24\n", 1e-5, NOT_MET, "an integer");
    CHECK(WAS "slp 1013.25 mb\n", IS "slp 1019.25 mb\n", 1e-5, NOT_MET, "slp",
          .slowed = WAS "slp 1013.26 mb\n");
    CHECK(WAS "Total time: 0.01 s\nwall time 0.2\n812 GB/s\n",
          IS "Total time: 0.45 s\nwall time 0.9\n20 GB/s\n", 1e-5, MET, NULL);
}

TEST(an_unlabelled_timer_is_no_miss)
{
    CHECK(WAS "gemm 0.01230\n", IS "gemm 0.51000\n", 1e-5, NOT_SHOWN, "may be a timer",
          .slowed = WAS "gemm 0.01234\n", .again = WAS "gemm 0.01227\n");
    CHECK(WAS "error 0.01230\n", IS "error 0.51000\n", 1e-5, NOT_MET, "error",
          .slowed = WAS "error 0.01234\n", .again = WAS "error 0.01227\n");
#define THERMO "Step Temp CPU S/CPU CPULeft\n"
    CHECK(THERMO "50 1.2345678 0.11 454.5 0.12\n99.1% CPU use, 3.1 Matom-step/s, 81.2 ns/day\n",
          THERMO "50 1.2345679 4.10 12.19 4.20\n91.4% CPU use, 0.1 Matom-step/s, 2.2 ns/day\n",
          1e-5, MET, NULL,
          .slowed = THERMO
          "50 1.2345678 0.13 384.6 0.14\n97.0% CPU use, 2.9 Matom-step/s, 71.0 ns/day\n");
    CHECK(WAS " 0%|  | 0/5 [00:00<?, ?it/s]saved\n", IS "60%|# | 3/5 [00:02<00:01, 1.5it/s]saved\n",
          1e-5, MET, NULL);

    g_autoptr(Baseline) baseline =
        fake_baseline(&everything, (FakeRun){.printed = WAS "0.5 s\n0.4 s, took 0.1\n"},
                      (FakeRun){.printed = WAS "1.5 s\n1.4 s, took 0.2\n"}, NULL);
    g_autofree char *listed = baseline_describe_set_aside(baseline);
    require_contains(listed, ": took; 2 with no label, the first at line 2 of stdout");
}

TEST(jitter_is_not_held_against_a_mode_and_does_not_pass_one)
{
    CHECK("s 1.00000001\n", "s 1.00000020\n", 1e-5, MET, NULL, .slowed = "s 1.00000002\n");
    CHECK("d 3.0e-9\n", "d 4.0e-9\n", 1e-5, NOT_SHOWN, "--match", .slowed = "d 3.5e-9\n");
    CHECK("d 3.0e-9\n", "d 2.9e+0\n", 1e-5, NOT_MET, "2.9e+0", .slowed = "d 3.5e-9\n");
    CHECK(WAS "pi 3.1410\n", IS "pi 3.1410\n", 1e-5, NOT_SHOWN, "fixed seed",
          .slowed = WAS "pi 3.1502\n", .again = WAS "pi 3.1333\n");
    CHECK(WAS "pi 3.1410\n", IS "pi 3.1900\n", 1e-5, MET, NULL, .slowed = WAS "pi 3.1502\n",
          .match = "^e");
    g_autoptr(Baseline) baseline = fake_baseline(&everything, (FakeRun){.printed = "pi 3.14\n"},
                                                 (FakeRun){.printed = "pi 3.15\n"}, NULL);
    assert_true(baseline_wants_run(baseline));
}

TEST(the_second_run_gets_another_seed_from_the_clock)
{
    const time_t seed = time(NULL);
    g_autoptr(Baseline) baseline = baseline_new(fake_answer(&everything, (FakeRun){0}), NULL);
    baseline_await_next_second(baseline);
    assert_true(time(NULL) > seed);
}

TEST(text_and_integers_are_named_results)
{
    CHECK(WAS "PASS\n", IS "FAIL\n", 1e-5, NOT_MET,
          "line 2 of stdout is \"FAIL\" and was \"PASS\"");
    CHECK(WAS, IS "diverged\n", 1e-5, NOT_MET, "gains the line \"diverged\"");
    CHECK(WAS "done\n", IS, 1e-5, NOT_MET, "lacks the line \"done\"");
    CHECK(WAS, "e = -nan\n", 1e-5, NOT_MET, "is -nan");
    CHECK(WAS, "e = *********\n", 1e-5, NOT_MET, "is ***");
    CHECK(WAS "iterations: 57\n", IS "iterations: 58\n", 0.1, NOT_MET,
          "is 58 and was 57: an integer has changed");
    CHECK("it 1\nit 2\n" WAS, "it 1\nit 2\nit 3\n" IS, 1e-5, NOT_MET, "--match");
    CHECK("it 1\nit 2\n" WAS, "it 1\nit 2\nit 3\n" IS, 1e-5, MET, NULL, .match = "e =");
    CHECK(WAS "x\nx\n", IS "x\n", 1e-5, NOT_MET, "1 lines like \"x\", and had 2");
    CHECK(WAS "in /tmp/abc: PASS\n", IS "in /tmp/ghi: PASS\n", 1e-5, MET, NULL,
          .slowed = WAS "in /tmp/def: PASS\n");
    CHECK(WAS "in /tmp/abc: PASS\n", IS "in /tmp/ghi: FAIL\n", 1e-5, NOT_MET, "FAIL",
          .slowed = WAS "in /tmp/def: PASS\n");
    CHECK(WAS "PASS in 0.5 s\n", IS "FAIL in 0.6 s\n", 1e-5, NOT_MET, "FAIL",
          .slowed = WAS "PASS in 1.5 s\n");
    CHECK(WAS, "waiting\nwaiting\n" IS, 1e-5, MET, NULL, .slowed = "waiting\n" WAS);
}

TEST(threads_may_print_in_any_order_but_a_ranking_may_not_change)
{
    CHECK("thread 0: 1.000000\nthread 1: 2.000000\n", "thread 1: 2.000001\nthread 0: 1.000000\n",
          1e-5, MET, NULL);
    CHECK("s 1.000000\ns 2.000000\n", "s 2.000001\ns 1.000000\n", 1e-5, MET, NULL,
          .slowed = "s 2.000000\ns 1.000000\n");
    CHECK("s 1.000000\ns 2.000000\n", "s 2.000001\ns 1.000000\n", 1e-5, NOT_SHOWN, "another order");
    CHECK("s 1.000000\ns 2.000000\n", "s 2.000000\ns 1.100000\n", 1e-5, NOT_MET, "2.000000");
    CHECK(WAS "best 7\nbest 3\n", IS "best 3\nbest 7\n", 1e-5, NOT_SHOWN, "another order");
}

TEST(how_a_run_ends_and_the_margins_are_heeded)
{
    const FakeRun plain = {.printed = WAS};
    const Tolerance tolerance = {.relative = 1e-5};
    const Criteria emulated = {tolerance, .met_margin = 2, .miss_margin = 2};
    const struct {
        FakeRun run;
        Criteria criteria;
        Verdict verdict;
        Failure failure;
        const char *words;
    } cases[] = {
        {{IS, .exit_status = 3},
         {.tolerance = tolerance},
         VERDICT_NOT_MET,
         FAILURE_EXIT_STATUS,
         "status 3"},
        {{"", .signal = 11}, {.tolerance = {0}}, VERDICT_NOT_MET, FAILURE_SIGNAL, "signal 11"},
        {{IS, .stopped = "out of time"}, emulated, VERDICT_NOT_SHOWN, FAILURE_NONE, "out of time"},
        {{IS, .stopped = "no end"},
         {tolerance, .stop_is_miss = true},
         VERDICT_NOT_MET,
         FAILURE_STOPPED,
         "no end"},
        {{.printed = "e = 1.2345718\n"}, emulated, VERDICT_MET, FAILURE_NONE, NULL},
        {{.printed = "e = 1.2345778\n"}, emulated, VERDICT_NOT_SHOWN, FAILURE_NONE, "real build"},
        {{.printed = "e = 1.2345878\n"}, emulated, VERDICT_NOT_SHOWN, FAILURE_NONE, "real build"},
        {{.printed = "e = 1.2345978\n"}, emulated, VERDICT_NOT_MET, FAILURE_NONE, "2.4e-05"},
        {{.printed = IS}, {.tolerance = {0}}, VERDICT_NOT_SHOWN, FAILURE_NONE, NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Baseline) baseline = fake_baseline(&everything, plain, plain, NULL);
        g_autoptr(Judgement) judgement =
            fake_judgement(baseline, &everything, cases[i].run, cases[i].criteria);
        require_verdict(judgement, cases[i].verdict, cases[i].words);
        assert_int_equal(judgement->failure, cases[i].failure);
        assert_int_equal(isinf(judgement->error) != 0, i < 4);
    }
}

TEST(digits_that_mean_nothing_are_marked)
{
    const char *const printed[] = {
        "\xce\xb5\t= -0.00123456789e+02, n = 1.50 \xc2\x9b\xff\ntook 0.5 s\n",
        "\xce\xb5\t= -0.00123456789e+02, n = 1.50 \xc2\x9b\xff\ntook 1.5 s\n",
        "\xce\xb5\t= -0.00123456889e+02, n = 1.50 \xc2\x9b\xff\ntook 2.5 s\n",
        "\xce\xb5\t= -0.00123453789e+02, n = 1.50 \xc2\x9b\xff\ntook 2.5 s\n"};
    g_autoptr(Baseline) baseline = fake_baseline(&everything, (FakeRun){.printed = printed[0]},
                                                 (FakeRun){.printed = printed[1]}, NULL);
    g_autoptr(Answer) first = fake_answer(&everything, (FakeRun){.printed = printed[2]});
    g_autoptr(Answer) second = fake_answer(&everything, (FakeRun){.printed = printed[3]});
    g_autoptr(Judgement) judgement =
        judgement_new(baseline, (Answer *[]){first, second}, 2, &(Criteria){0});
    require_near(output_at(judgement, 0)->significant_bits, log2(0.123456789 / 6e-6), 1e-6);
    require_near(output_at(judgement, 0)->significant_digits, 5, 0);
    assert_false(output_at(judgement, 0)->all_digits_hold);
    g_autofree char *plain = marks_render(baseline, judgement, 30, false);
    g_autofree char *coloured = marks_render(baseline, judgement, 30, true);
    assert_string_equal(plain, "\xce\xb5       = -0.00123456789e+02, n = 1.50 ??\n"
                               "                    ^^^^\ntook 0.5 s\n");
    require_contains(coloured, "12345\033[31m6789\033[0me+02");
    require_contains(coloured, "took \033[2m0.5\033[0m s");

    g_autoptr(json_t) record = json_object();
    judgement_record_output(judgement, output_at(judgement, 0), record);
    assert_string_equal(record_text(record, "value"), "-0.123453789");
    require_near(record_number(record, "rel_error"), 3e-6 / 0.123456789, 1e-12);
}

static char *long_table(double error)
{
    GString *text = g_string_new("step  energy\n");
    for (int i = 1; i <= 20000; i++) {
        g_string_append_printf(text, "%d %.9e\n", i, sqrt(i) * (1 + (i == 777 ? 100 : 1) * error));
    }
    g_string_append_printf(text, "total = %.4f\n", 2 + error);
    return g_string_free(text, FALSE);
}

TEST(a_long_table_is_one_output_and_a_few_lines)
{
    g_autofree char *was = long_table(0);
    g_autofree char *is = long_table(1e-6);
    g_autoptr(Baseline) baseline =
        fake_baseline(&everything, (FakeRun){.printed = was}, (FakeRun){.printed = was}, NULL);
    g_autoptr(Judgement) judgement = fake_judgement(baseline, &everything, (FakeRun){.printed = is},
                                                    (Criteria){.tolerance.relative = 6e-5});
    require_verdict(judgement, VERDICT_NOT_MET, "energy (line 778, column 5 of stdout)");
    assert_int_equal(judgement->outputs->len, 1);
    assert_int_equal(output_at(judgement, 0)->count, 20000);
    require_near(judgement->error, 1e-4, 1e-8);
    g_autofree char *shown = marks_render(baseline, judgement, 30, false);
    assert_true(count_occurrences(shown, "\n") <= 30);
    require_contains(shown, "step  energy\n1 1.000000000e+00\n");
    require_contains(shown, "more lines]\n");
    require_contains(shown, "total = 2.0000\n");
}

TEST(the_first_nan_is_found_and_a_rate_is_passed_over)
{
    const FakeRun plain = {.printed = "inf GB/s\nloss 1.5\nloss nan\nloss inf\n"};
    g_autoptr(Baseline) baseline = fake_baseline(&everything, plain, plain, NULL);
    g_autoptr(Answer) clean =
        fake_answer(&everything, (FakeRun){.printed = "inf GB/s\n*** NaN check ***\n"});
    g_autofree char *found = baseline_find_not_finite(baseline, NULL, NOT_FINITE_ANY);
    assert_string_equal(found, "loss (line 3 of stdout) is nan");
    assert_null(baseline_find_not_finite(baseline, clean, NOT_FINITE_ANY));
}

TEST(bad_options_and_unlike_runs_are_errors)
{
    g_auto(AnswerSpec) spec = {0};
    require_fault(answer_spec_set_match(&spec, "(", &error), FAULT_INPUT, "--match");
    require_fault(answer_spec_add_output(&spec, "out.bin:f65", &error), FAULT_INPUT,
                  "unknown element type 'f65'");
    require_fault(answer_spec_add_output(&spec, "device:text", &error), FAULT_INPUT,
                  "type of number");
    require_ok(answer_spec_set_match(&spec, "energy", &error));
    require_fault(baseline_new(fake_answer(&spec, (FakeRun){.printed = WAS}), &error), FAULT_INPUT,
                  "no line");
    g_autoptr(Baseline) baseline =
        baseline_new(fake_answer(&everything, (FakeRun){.printed = WAS}), NULL);
    require_fault(
        baseline_add(baseline, fake_answer(&everything, (FakeRun){.exit_status = 1}), 1, &error),
        FAULT_RUN, "end differently");
}

RUN_TESTS(cmocka_unit_test(rounding_in_print_counts_both_ways),
          cmocka_unit_test(dropped_zeros_are_found_in_other_runs),
          cmocka_unit_test(no_format_gives_a_false_verdict),
          cmocka_unit_test(echoed_inputs_neither_pass_nor_block),
          cmocka_unit_test(a_probe_that_is_cut_short_does_not_make_progress_an_answer),
          cmocka_unit_test(timers_are_told_from_answers),
          cmocka_unit_test(a_result_with_a_timers_word_is_not_set_aside),
          cmocka_unit_test(an_unlabelled_timer_is_no_miss),
          cmocka_unit_test(jitter_is_not_held_against_a_mode_and_does_not_pass_one),
          cmocka_unit_test(the_second_run_gets_another_seed_from_the_clock),
          cmocka_unit_test(text_and_integers_are_named_results),
          cmocka_unit_test(threads_may_print_in_any_order_but_a_ranking_may_not_change),
          cmocka_unit_test(how_a_run_ends_and_the_margins_are_heeded),
          cmocka_unit_test(digits_that_mean_nothing_are_marked),
          cmocka_unit_test(a_long_table_is_one_output_and_a_few_lines),
          cmocka_unit_test(the_first_nan_is_found_and_a_rate_is_passed_over),
          cmocka_unit_test(bad_options_and_unlike_runs_are_errors))
