/* The main job from end to end, and what a mistaken command line gets. */
#include "tests/support/check.h"
#include "tests/support/invoke.h"

static const json_t *row_of(const Run *run, const char *id)
{
    const json_t *row = json_object_get(run->results, id);
    require(record_has(row, "status", "ok"), "%s is not ok: %s", id, record_text(row, "reason"));
    return row;
}

static double class_figure(const json_t *row, const char *kind, const char *field)
{
    return record_number(json_object_get(json_object_get(row, "classes"), kind), field);
}

static void check_row(const json_t *row)
{
    assert_true(record_number(row, "gops") > 0);
    if (record_has(row, "sweep", "threads")) {
        assert_true(record_number(json_object_get(row, "params"), "threads") >= 1);
        return;
    }
    assert_true(record_number(row, "latency_ns") > 0 && record_number(row, "max_ulp") > 0);
    assert_true(json_array_size(json_object_get(row, "worst_input")) >= 1);
    assert_true(class_figure(row, "random", "count") > 400 &&
                class_figure(row, "cancelling", "count") > 400);
}

TEST(the_whole_suite_runs_and_its_errors_are_the_known_ones)
{
    g_autofree char *folder = scratch_folder();
    g_auto(Outcome) outcome =
        invoke((Invocation){WORDS("run", "ops", "--quick", "--out", "."), .folder = folder}, 0);
    require_complete_run(folder);
    require_contains(outcome.output, "Report: ./report.html");
    require_contains(outcome.output, "mp1024");
    assert_true(scratch_has(folder, "results.csv") &&
                scratch_has(folder, "figures/threads-exp.pdf"));

    g_autoptr(Run) run = run_read(folder, NULL);
    g_autoptr(GPtrArray) results = run_results(run);
    for (guint i = 0; i < results->len; i++) {
        if (record_has(results->pdata[i], "status", "ok")) {
            check_row(results->pdata[i]);
        }
    }
    require_near(record_number(row_of(run, "ops/add/f32/default"), "bits"), 24.02, 0.02);
    require_near(record_number(row_of(run, "ops/mul/f16/packed"), "bits"), 11.02, 0.02);
    require_near(record_number(row_of(run, "ops/div/mp256/default"), "max_ulp"), 0.495, 0.005);
    require_near(record_number(row_of(run, "ops/add/dd/default"), "bits"), 105.5, 0.5);
    assert_true(record_number(row_of(run, "ops/add/dd/fast"), "bits") < 60);
    assert_true(record_number(row_of(run, "ops/exp/f32/fast"), "max_ulp") > 10);
    assert_true(class_figure(row_of(run, "ops/add/dd/finite"), "special", "wrong") > 0);
    assert_true(class_figure(row_of(run, "ops/mul/dd/default"), "special", "wrong") == 0);
    assert_true(record_number(row_of(run, "ops/mul/mp256/host-gmp"), "bits") > 256);
    assert_true(json_equal(json_object_get(row_of(run, "ops/sqrt/mp128/host-mpfr"), "classes"),
                           json_object_get(row_of(run, "ops/sqrt/mp128/default"), "classes")));
    assert_int_equal(run_count(run, "unsupported"), 2 * 3);
}

TEST(the_ieee_variant_runs_when_named_and_synthetic_workloads_say_that_they_are_finite)
{
    g_autofree char *folder = scratch_folder();
    g_auto(Outcome) outcome =
        invoke((Invocation){WORDS("run", "ops", "composite", "--quick", "--formats", "f32,ff",
                                  "--only", "mul,undo", "--variants", "default,ieee", "--out", "."),
                            .folder = folder},
               0);
    g_autoptr(Run) run = run_read(folder, NULL);
    assert_true(class_figure(row_of(run, "ops/mul/ff/ieee"), "special", "wrong") == 0);
    assert_true(record_flag(row_of(run, "composite/undo/ff/default/length=256"), "finite_pairs"));
    assert_false(record_flag(row_of(run, "composite/undo/f32/default/length=256"), "finite_pairs"));
}

TEST(the_instructions_run_and_are_reported)
{
    g_autofree char *folder = scratch_folder();
    g_auto(Outcome) outcome = invoke((Invocation){WORDS("run", "instructions", "energy", "--device",
                                                        "cpu", "--quick", "--out", "."),
                                                  .folder = folder},
                                     0);
    require_complete_run(folder);
    g_autoptr(Run) run = run_read(folder, NULL);
    assert_true(record_flag(row_of(run, "instructions/source.fma.f16/f16/default"), "fused"));
    assert_true(
        record_flag(row_of(run, "instructions/source.exp.bf16/bf16/default"), "through_f32"));
    assert_true(record_has(json_object_get(run->results, "energy/fma/f32/default"), "status",
                           "unsupported"));
    g_autofree char *page = scratch_read(folder, "report.html");
    require_contains(page, "In f16, these go through f32: add, mul, fma, div, sqrt, exp.");
    require_contains(page, "Energy was not measured");
    if (!json_object_get(run->results, "instructions/vrcpss/f32/default")) {
        return;
    }
    /* Intel's manual: within 1.5 * 2^-12, and subnormals are zeros to it. */
    const json_t *reciprocal = row_of(run, "instructions/vrcpss/f32/default");
    assert_true(record_number(reciprocal, "bits") >= 11.41 &&
                record_number(reciprocal, "bits") < 13);
    assert_true(record_has(reciprocal, "subnormal_operands", "flushed"));
    assert_true(record_flag(reciprocal, "verified"));
    assert_true(record_number(json_object_get(reciprocal, "code"), "vrcpss") == 1);
    assert_true(record_number(row_of(run, "instructions/vdivsd/f64/default/operands=subnormal"),
                              "gops") > 0);
    require_contains(outcome.output, "vfmadd213ps.ymm");
    require_contains(page, "though their names do not say so: vrcpss");
    assert_true(scratch_has(folder, "figures/instruction-rates.pdf") &&
                scratch_has(folder, "figures/slow-paths.svg"));
}

TEST(json_output_is_the_records_alone)
{
    g_autofree char *folder = scratch_folder();
    g_auto(Outcome) outcome =
        invoke((Invocation){WORDS("run", "ops", "--quick", "--json", "--formats", "Single, float,",
                                  "--only=MUL", "--fast-math", "--fma", "off"),
                            .folder = folder},
               0);
    g_autofree char *runs = g_build_filename(folder, "runs", NULL);
    g_autoptr(GDir) listing = g_dir_open(runs, 0, NULL);
    g_autofree char *run = g_build_filename(runs, g_dir_read_name(listing), NULL);
    g_autofree char *text = scratch_read(run, RUN_FILE);
    assert_string_equal(outcome.output, text);
    require_contains(text, "\"ops/mul/f32/default/fast_math=true,fma=off,ftz=on\"");
    require_complete_run(run);
}

static char *errors_with_seed(const char *seed)
{
    g_autofree char *folder = scratch_folder();
    g_auto(Outcome) outcome =
        invoke((Invocation){.arguments = WORDS("run", "--quick", "--formats", "dd", "--only", "div",
                                               "--seed", seed, "--out", folder)},
               0);
    g_autoptr(Run) run = run_read(folder, NULL);
    return record_line(json_object_get(row_of(run, "ops/div/dd/default"), "classes"));
}

TEST(a_seed_decides_the_operands)
{
    g_autofree char *first = errors_with_seed("5");
    g_autofree char *again = errors_with_seed("5");
    g_autofree char *other = errors_with_seed("6");
    assert_string_equal(first, again);
    assert_string_not_equal(first, other);
}

TEST(a_mistake_gets_one_line_with_the_choices_and_leaves_nothing)
{
    const struct {
        const char *const *arguments;
        const char *cause;
        const char *choices;
    } cases[] = {
        {WORDS("frob"), "'frob'", "devices, run, report, sum"},
        {WORDS("--frob"), "'--frob'", "devices, run, report, sum"},
        {WORDS("run", "--quick", "--frob=1"), "'--frob'", "--formats"},
        {WORDS("run", "ops", "-xy"), "'-xy'", "--formats"},
        {WORDS("run", "--formats"), "--formats needs a value", "LIST"},
        {WORDS("run", "--quick=yes"), "--quick", "takes no value"},
        {WORDS("run", "--formats", "f32,f17"), "'f17'", "bf16"},
        {WORDS("run", "--formats", "mp100"), "'mp100'", "multiple of 32"},
        {WORDS("run", "--formats", ""), "format ''", "bf16"},
        {WORDS("run", "--formats", "a\nb"), "'a b'", "bf16"},
        {WORDS("run", "--device", "tpu"), "'tpu'", "cpu"},
        {WORDS("run", "--device", "cuda:99"), "'cuda:99'", "cpu"},
        {WORDS("run", "--device", "cpu:x"), "'cpu:x'", "cpu"},
        {WORDS("run", "opps"), "suite 'opps'", "ops"},
        {WORDS("run", "--only", "sine"), "'sine'", "sqrt, exp"},
        {WORDS("run", "--variants", "quick"), "'quick'", "default, packed, fast"},
        {WORDS("run", "ops", "--formats", "f64", "--variants", "packed"), "nothing to measure", ""},
        {WORDS("run", "--seed", "-1"), "'-1'", "whole number"},
        {WORDS("run", "--fma", "maybe"), "'maybe'", "on or off"},
        {WORDS("run", "--quick", "--full"), "exclude each other", ""},
        {WORDS("run", "--resume"), "--resume needs --out", ""},
        {WORDS("run", "--out", "/dev/null"), "is a file", ""},
        {WORDS("report"), "needs a RUN", ""},
        {WORDS("report", "nowhere"), "nowhere/results.jsonl", "No such file"},
        {WORDS("run", "--only", "add.r"), "'add.r'", "mma"},
        {WORDS("compare", "base"), "a BASE and at least one RUN", ""},
        {WORDS("compare", "a", "b"), "a/results.jsonl", "No such file"},
        {WORDS("compare", "a", "b", "--band", "2,5%"), "'2,5%'", "2.5%"},
        {WORDS("compare", "a", "b", "--band", "0.5"), "0.5% or 50%", "percent sign"},
        {WORDS("inspect", "--arch", "sm_90"), "needs an operation", ""},
        {WORDS("inspect", "add", "--arch", "hopper"), "'hopper'", "sm_86"},
        {WORDS("inspect", "sine", "--arch", "sm_90"), "'sine'", "sqrt, exp"},
        {WORDS("devices", "all"), "'all'", ""},
    };
    g_autofree char *folder = scratch_folder();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(Outcome) outcome = invoke((Invocation){cases[i].arguments, .folder = folder}, 2);
        require_contains(outcome.errors, cases[i].cause);
        require_contains(outcome.errors, cases[i].choices);
        assert_int_equal(count_occurrences(outcome.errors, "\n"), 1);
        assert_string_equal(outcome.output, "");
    }
    assert_false(scratch_has(folder, "runs"));
}

TEST(help_and_devices_say_what_there_is)
{
    g_auto(Outcome) help = invoke((Invocation){.arguments = WORDS("run", "--help")}, 0);
    require_contains(help.output, "--resume");
    require_contains(help.output, "add, mul, fma, div, sqrt, exp");
    g_auto(Outcome) devices = invoke((Invocation){.arguments = WORDS("devices")}, 0);
    assert_true(g_regex_match_simple("^cuda.*^hip.*^cpu ", devices.output,
                                     G_REGEX_MULTILINE | G_REGEX_DOTALL, 0));
}

RUN_TESTS(cmocka_unit_test(the_whole_suite_runs_and_its_errors_are_the_known_ones),
          cmocka_unit_test(
              the_ieee_variant_runs_when_named_and_synthetic_workloads_say_that_they_are_finite),
          cmocka_unit_test(the_instructions_run_and_are_reported),
          cmocka_unit_test(json_output_is_the_records_alone),
          cmocka_unit_test(a_seed_decides_the_operands),
          cmocka_unit_test(a_mistake_gets_one_line_with_the_choices_and_leaves_nothing),
          cmocka_unit_test(help_and_devices_say_what_there_is))
