/* What a replay's tables and sentences say, given its records. */
#include "report/replay/replay.h"
#include "tests/support/check.h"

static Run *new_run(void)
{
    Run *run = g_new0(Run, 1);
    run->header = json_object();
    run->results = json_object();
    return run;
}

/* `fields` are JSON, with ' for ". */
static void add(Run *run, int launch, const char *mode, const char *fields)
{
    g_autoptr(json_t) params = json_pack("{siss}", "launch", launch, "output", "out");
    g_autofree char *text = g_strdelimit(g_strdup(fields), "'", '"');
    json_t *record = record_new("replay", "step", "f32", mode, params);
    record_set_text(record, "status", "ok");
    assert_int_equal(json_object_update_new(record, json_loads(text, 0, NULL)), 0);
    json_object_set_new(run->results, record_text(record, "id"), record);
}

/* What a terminal gets. */
static char *print(const Run *run)
{
    char *tables = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&tables, &size);
    assert_non_null(stream);
    chapters_print(stream, run);
    assert_int_equal(fclose(stream), 0);
    g_auto(Rows) rows;
    rows_init(&rows, run, "replay");
    g_autofree char *findings = replay_findings(&rows);
    char *both = g_strconcat(tables, findings, "\n", NULL);
    free(tables);
    return both;
}

TEST(the_last_of_many_launches_is_not_lost)
{
    g_autoptr(Run) run = new_run();
    for (int launch = 0; launch < 6; launch++) {
        add(run, launch, "ieee", "{'identical': true, 'rel_error': 0}");
        add(run, launch, "f16", "{'rel_error': 0.001, 'bits': 10}");
    }
    add(run, 6, "ieee", "{'identical': false, 'rel_error': 0.5, 'note': 'a race'}");
    add(run, 6, "f16", "{'rel_error': 0.25, 'bits': 2}");
    g_autofree char *text = print(run);
    require_contains(text, "launch  kernel       ieee      f16  notes\n");
    require_contains(text, "     6  step      5.0e-01  2.5e-01  [1]\n");
    require_contains(text, "Of 7 launches, ieee replays 6 identically.\n");
    require_contains(text, "step, launch 6: Not identical: a race.\n");
    require_contains(text, "launch 6: Under f16, out keeps 2.0 bits.\n");
    require_lacks(text, "launch 0");

    g_auto(Rows) rows;
    rows_init(&rows, run, "replay");
    g_autoptr(GPtrArray) tables = replay_tables(&rows);
    require_contains(((Table *)tables->pdata[1])->title, "launch 0");
}

TEST(only_a_long_kernel_has_a_slowdown)
{
    g_autoptr(Run) run = new_run();
    add(run, 0, "f16", "{'rel_error': 4, 'bits': -2, 'seconds': 3.5e-6, 'slowdown': 0.7}");
    add(run, 1, "f16", "{'rel_error': 0.25, 'bits': 2, 'seconds': 0.003, 'slowdown': 3}");
    g_autofree char *text = print(run);
    require_contains(text, "mode  output  type    error  bits       ms\n");
    require_contains(text, "3.0x");
    require_lacks(text, "0.7x");
    require_lacks(text, "-2.0");
}

TEST(code_that_was_not_rewritten_does_not_pass_for_exact)
{
    g_autoptr(Run) run = new_run();
    add(run, 0, "bf16",
        "{'rel_error': 0, 'error_free': true, 'instructions': 0, 'rewritten': 0,"
        " 'uninstrumented': [{'instruction': 'OpFAdd', 'count': 2, 'reason': 'half precision'}]}");
    add(run, 0, "f16", "{'rel_error': 0.5}");
    add(run, 0, "sr",
        "{'uninstrumented': [{'instruction': 'OpFAdd', 'count': 2, 'reason': 'half precision'}]}");
    g_autofree char *text = print(run);
    require_contains(text, "OpFAdd           2  bf16, sr  half precision\n");
    require_contains(text, "since no instruction was rewritten.\n");
    require_contains(text, "The error under bf16 says nothing");
}

/* DPC++ passes no lines on to the SPIR-V under -gline-tables-only. */
TEST(a_place_without_a_line_comes_with_the_options_that_give_one)
{
    g_autoptr(Run) run = new_run();
    add(run, 0, "f16", "{'first_nonfinite': {'instruction': 'OpFMul', 'makes': 'inf'}}");
    g_autofree char *text = print(run);
    require_contains(text, "with nvcc -lineinfo, or for SYCL with -g.\n");
}

RUN_TESTS(cmocka_unit_test(the_last_of_many_launches_is_not_lost),
          cmocka_unit_test(only_a_long_kernel_has_a_slowdown),
          cmocka_unit_test(code_that_was_not_rewritten_does_not_pass_for_exact),
          cmocka_unit_test(a_place_without_a_line_comes_with_the_options_that_give_one))
