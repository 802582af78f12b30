/* Records, and the file that they are kept in. */
#include "core/journal.h"
#include "core/text.h"
#include "tests/support/check.h"

#define HEADER                                                                                     \
    "{\"kind\":\"run\",\"schema\":1,\"device\":{\"name\":\"A\"},\"options\":{\"seed\":1}}"
#define RESULT(id, status)                                                                         \
    "{\"kind\":\"result\",\"id\":\"" id "\",\"suite\":\"s\",\"name\":\"n\",\"format\":\"f\","      \
    "\"variant\":\"v\",\"status\":\"" status "\"}"

TEST(an_id_does_not_depend_on_the_order_of_its_params)
{
    g_autoptr(json_t) none = json_object();
    g_autoptr(json_t) params = json_pack("{sisssb}", "threads", 32, "ftz", "on", "fast_math", 1);
    g_autoptr(json_t) plain = record_new("ops", "add", "dd", "default", none);
    g_autoptr(json_t) point = record_new("ops", "add", "dd", "fast", params);
    assert_string_equal(record_text(plain, "id"), "ops/add/dd/default");
    assert_string_equal(record_text(point, "id"),
                        "ops/add/dd/fast/fast_math=true,ftz=on,threads=32");
}

TEST(a_figure_that_is_not_finite_is_left_out)
{
    g_autoptr(json_t) record = json_object();
    record_set_number(record, "a", (double)NAN);
    record_set_number(record, "b", HUGE_VAL);
    record_set_text(record, "c", "two\nlines \xff");
    g_autofree char *line = record_line(record);
    assert_string_equal(line, "{\"c\":\"two\\nlines \uFFFD\"}\n");
}

TEST(figures_are_written_for_people)
{
    assert_string_equal(text_figure(32985.4).text, "32,985");
    assert_string_equal(text_figure(99.99).text, "100");
    assert_string_equal(text_figure(4.0176).text, "4.02");
    assert_string_equal(text_figure(0.031234).text, "0.0312");
    assert_string_equal(text_figure(1.8e16).text, "1.80e+16");
    assert_string_equal(text_figure((double)NAN).text, "-");
}

static Run *read_text(const char *text, GError **error)
{
    g_autofree char *folder = scratch_folder();
    scratch_write(folder, RUN_FILE, text);
    return run_read(folder, error);
}

TEST(a_file_as_an_editor_saves_it_reads_the_same)
{
    static const char *const texts[] = {
        HEADER "\n" RESULT("a", "failed") "\n" RESULT("b", "ok") "\n" RESULT("a", "ok") "\n",
        "\xef\xbb\xbf" HEADER "\r\n\r\n" RESULT("a", "ok") "\r\n  " RESULT("b", "ok"),
        HEADER
        "\n{\"kind\":\"later\"}\n" RESULT("a", "ok") "\n" RESULT("b", "ok") "\n{\"kind\":\"res",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autoptr(Run) run = NULL;
        require_ok(run = read_text(texts[i], &error));
        g_autoptr(GPtrArray) results = run_results(run);
        assert_int_equal(results->len, 2);
        assert_int_equal(run_count(run, "ok"), 2);
        assert_string_equal(record_text(results->pdata[0], "id"), "a");
    }
}

TEST(damage_is_named_with_its_line)
{
    static const char *const cases[][2] = {
        {"", "holds no records"},
        {"name,value", "results.jsonl:1: not a record"},
        {RESULT("a", "ok") "\n", "results.jsonl:1: not fpmap's results"},
        {"{\"kind\":\"run\",\"schema\":2}\n", "results.jsonl:1: schema 2 needs a newer fpmap"},
        {HEADER "\n{\"kind\":\"res\n" RESULT("a", "ok") "\n", "results.jsonl:2: not a record"},
        {HEADER "\n\n" RESULT("", "ok") "\n", "results.jsonl:3: the result has no \"id\""},
        {HEADER "\n" HEADER "\n", "results.jsonl:2: a second run"},
        {HEADER "\r" RESULT("a", "ok") "\r", "results.jsonl:1: not a record"},
        {HEADER "\n[1]\n", "results.jsonl:2: the record has no \"kind\""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        require_fault(read_text(cases[i][0], &error), FAULT_INPUT, cases[i][1]);
    }
}

TEST(resuming_mends_the_end_of_the_file)
{
    static const char *const cases[][2] = {
        {HEADER "\n" RESULT("a", "ok") "\n{\"kind\":", HEADER "\n" RESULT("a", "ok") "\n"},
        {HEADER "\n" RESULT("a", "ok"), HEADER "\n" RESULT("a", "ok") "\n"},
        {"{\"kind\":\"ru", HEADER "\n"},
        {"", HEADER "\n"},
    };
    g_autoptr(json_t) header = json_loads(HEADER, 0, NULL);
    g_autoptr(json_t) result = json_loads(RESULT("b", "failed"), 0, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *folder = scratch_folder();
        scratch_write(folder, RUN_FILE, cases[i][0]);
        g_autoptr(Journal) journal = NULL;
        require_ok(journal = journal_open(folder, header, true, &error));
        require_ok(journal_append(journal, result, &error));
        assert_int_equal(journal_has_finished(journal, "a"), i < 2);
        assert_false(journal_has_finished(journal, "b"));
        g_autofree char *text = scratch_read(folder, RUN_FILE);
        g_autofree char *expected = g_strconcat(cases[i][1], RESULT("b", "failed") "\n", NULL);
        assert_string_equal(text, expected);
    }
}

TEST(a_refused_resume_changes_nothing)
{
    static const char text[] = HEADER "\n" RESULT("a", "ok") "\n{\"torn";
    g_autofree char *folder = scratch_folder();
    scratch_write(folder, RUN_FILE, text);
    g_autoptr(json_t) header = json_loads(HEADER, 0, NULL);
    require_fault(journal_open(folder, header, false, &error), FAULT_INPUT, "already holds a run");
    record_set_text(json_object_get(header, "options"), "ftz", "on");
    require_fault(journal_open(folder, header, true, &error), FAULT_INPUT, "\"ftz\" differs");
    record_set_text(json_object_get(header, "device"), "uuid", "1234");
    require_fault(journal_open(folder, header, true, &error), FAULT_INPUT, "another device");
    g_autofree char *after = scratch_read(folder, RUN_FILE);
    assert_string_equal(after, text);
}

TEST(an_unfinished_run_says_what_it_lacks_and_how_to_finish)
{
    static const char start[] =
        "{\"kind\":\"run\",\"schema\":1,\"planned\":2,\"command\":\"fpmap run\","
        "\"options\":{\"suites\":[\"s\",\"t\"]}}\n" RESULT("a", "ok") "\n";
    static const char *const cases[][2] = {
        {"", "1 of 2 measurements were never made (it stops after a, and has nothing of t)"},
        {RESULT("b", "failed\",\"disturbed\":true,\"reason\":\""),
         "another process on the GPU disturbed 1 measurement (the first is b)"},
        {RESULT("b", "unsupported"), "nothing"},
    };
    g_autofree char *folder = scratch_folder();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strconcat(start, cases[i][0], NULL);
        scratch_write(folder, RUN_FILE, text);
        g_autoptr(Run) run = NULL;
        require_ok(run = run_read(folder, &error));
        g_autofree char *missing = run_describe_missing(run);
        g_autofree char *command = run_resume_command(run);
        assert_string_equal(missing ? missing : "nothing", cases[i][1]);
        assert_true(g_str_has_prefix(command, "fpmap run --out ") &&
                    g_str_has_suffix(command, " --resume"));
    }
}

RUN_TESTS(cmocka_unit_test(an_unfinished_run_says_what_it_lacks_and_how_to_finish),
          cmocka_unit_test(an_id_does_not_depend_on_the_order_of_its_params),
          cmocka_unit_test(a_figure_that_is_not_finite_is_left_out),
          cmocka_unit_test(figures_are_written_for_people),
          cmocka_unit_test(a_file_as_an_editor_saves_it_reads_the_same),
          cmocka_unit_test(damage_is_named_with_its_line),
          cmocka_unit_test(resuming_mends_the_end_of_the_file),
          cmocka_unit_test(a_refused_resume_changes_nothing))
