/* Advice, from synthetic cards whose right choice is plain to see. */
#include "report/advise/advice.h"
#include "tests/support/check.h"
#include "tests/support/invoke.h"

#define HEADER "{\"kind\":\"run\",\"schema\":1,\"device\":{\"name\":\"Card\"}}\n"

typedef struct {
    const char *format;
    const char *variant;
    double gops[4]; /* add, mul, fma, exp; 0 for no row */
    double bits;
    double latency_ns;
} Made;

static const char *const names[] = {"add", "mul", "fma", "exp"};

/* f64 at 1/64 of f32's rate. */
static const Made gaming_card[] = {
    {"f16", "default", {6400, 6400, 6400, 1600}, 11, 2},
    {"f16", "packed", {25600, 25600, 25600, 1600}, 11, 2},
    {"f32", "default", {12800, 12800, 12800, 1600}, 24, 2},
    {"ff", "default", {640, 1600, 200, 100}, 46.3, 30},
    {"ff", "finite", {800, 3200, 0, 0}, 46.3, 20}, /* faster, and never to be advised */
    {"f64", "default", {200, 200, 200, 10}, 53, 20},
    {"dd", "default", {10, 25, 4, 0}, 104.3, 300},
    {0},
};

static void append(GString *text, json_t *record)
{
    record_set_text(record, "status", "ok");
    g_autofree char *line = record_line(record);
    g_string_append(text, line);
    json_decref(record);
}

static void append_row(GString *text, const Made *made, size_t operation)
{
    g_autoptr(json_t) params = json_object();
    json_t *row = record_new("ops", names[operation], made->format, made->variant, params);
    record_set_number(row, "gops", made->gops[operation]);
    record_set_number(row, "bits", made->bits - (operation == 3 ? 0.5 : 0));
    record_set_number(row, "max_ulp", made->bits == floor(made->bits) ? 0.5 : 3);
    append(text, row);
    for (int threads = 32; threads <= 1 << 19; threads *= 4) {
        record_set_integer(params, "threads", threads);
        json_t *point = record_new("ops", names[operation], made->format, made->variant, params);
        record_set_text(point, "sweep", "threads");
        record_set_number(point, "gops", fmin(made->gops[operation], threads / made->latency_ns));
        append(text, point);
    }
}

static void append_workload(GString *text, const char *format, const char *accum, double seconds)
{
    g_autoptr(json_t) params = accum ? json_pack("{ss}", "accum", accum) : json_object();
    json_t *record = record_new("composite", "horner", format, "default", params);
    json_object_set_new(record, "mix", json_pack("{si}", "fma", 9));
    record_set_number(record, "work", 1e9);
    record_set_number(record, "seconds", seconds);
    record_set_integer(record, "threads", 1 << 20);
    append(text, record);
}

static char *write_card(const Made *card)
{
    g_autoptr(GString) text = g_string_new(HEADER);
    for (const Made *made = card; made->format; made++) {
        for (size_t i = 0; i < G_N_ELEMENTS(names) && made->gops[i] > 0; i++) {
            append_row(text, made, i);
        }
    }
    append_workload(text, "f32", NULL, 1);
    append_workload(text, "f32", "f64", 7);
    append_workload(text, "f16", NULL, 2);
    append_workload(text, "f64", NULL, 80);
    char *folder = scratch_folder();
    scratch_write(folder, RUN_FILE, text->str);
    return folder;
}

static Outcome advise(const Made *card, const char *arguments, int status)
{
    g_autofree char *folder = write_card(card);
    g_autofree char *line = g_strconcat("advise ", arguments, NULL);
    g_auto(GStrv) words = g_strsplit(line, " ", -1);
    return invoke((Invocation){(const char *const *)words, .folder = folder}, status);
}

TEST(float_float_beats_slow_doubles_and_its_range_is_told)
{
    /* (1/200 + 1/200) / (1/640 + 1/1600) = 4.57 */
    g_auto(Outcome) twelve = advise(gaming_card, ". --mix add=1,mul=1 --digits 12", 0);
    require_contains(twelve.output, "Use ff");
    require_contains(twelve.output, "14.0 times f32's time");
    require_contains(twelve.output, "46.3 bits");
    require_contains(twelve.output, "ff has a narrow range");
    require_contains(twelve.output, "3.4e+38");
    require_contains(twelve.output, "throughput-bound, and add is 71%");
    require_contains(twelve.output, "Runner-up: f64, which takes 4.57 times as long");
    g_auto(Outcome) fifteen = advise(gaming_card, ". --mix sub=1,neg=1,MUL=2 --digits 15", 0);
    require_contains(fifteen.output, "Use f64");
    require_contains(fifteen.output, "64.0 times f32's time");
}

/* ff's mul is proved to have 45.68 bits, and operands are known that leave it 46.1. */
TEST(a_sampled_error_needs_a_margin_and_correct_rounding_does_not)
{
    g_auto(Outcome) close = advise(gaming_card, ". --mix mul=1 --bits 46.2", 0);
    require_contains(close.output, "too close");
    require_contains(close.output, "Use f64");
    g_auto(Outcome) rounded = advise(gaming_card, ". --mix mul=1 --bits 53", 0);
    require_contains(rounded.output, "Use f64");
    g_auto(Outcome) widest = advise(gaming_card, ". --mix mul=1 --bits 104", 1);
    require_contains(widest.errors, "not shown");
}

/* Advises 12 digits from the card's run, after an edit of its text. */
static Outcome advise_edited(const char *pattern, const char *replacement, int status)
{
    g_autofree char *folder = write_card(gaming_card);
    g_autofree char *text = scratch_read(folder, RUN_FILE);
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
    g_autofree char *edited = g_regex_replace(regex, text, -1, 0, replacement, 0, NULL);
    assert_string_not_equal(text, edited);
    scratch_write(folder, RUN_FILE, edited);
    return invoke(
        (Invocation){WORDS("advise", ".", "--mix", "add=1", "--digits", "12"), .folder = folder},
        status);
}

TEST(no_format_is_advised_while_a_rival_is_unknown)
{
    g_auto(Outcome) unfinished = advise_edited("\"schema\":1", "\\0,\"planned\":9999", 2);
    require_contains(unfinished.errors, "is unfinished");
    require_contains(unfinished.errors, "--resume");
    g_auto(Outcome) failed = advise_edited("(\"f64\".*)\"ok\"", "\\1\"failed\"", 1);
    require_contains(failed.errors, "not shown: f64 could be the best format");
    assert_null(strstr(failed.output, "Use "));
    g_auto(Outcome) lacking = advise_edited(".*ops/add/f64.*\n", "", 1);
    require_contains(lacking.errors, "its add was not measured");
    g_auto(Outcome) no_rival = advise_edited("(\"dd\".*)\"ok\"", "\\1\"failed\"", 0);
    g_auto(Outcome) left_out = advise_edited(".*\"f64\".*\n", "", 0);
    require_contains(left_out.output, "it did not measure f64.");
}

TEST(few_threads_wait_on_latency_which_changes_the_choice)
{
    g_auto(Outcome) few = advise(gaming_card, ". --mix add=1,mul=1 --bits 40 --threads 100", 0);
    require_contains(few.output, "Use f64");
    require_contains(few.output, "10.0 times f32's time");
    require_contains(few.output, "latency-bound");
    g_auto(Outcome) tie = advise(gaming_card, ". --mix add=1 --bits 8 --threads 1", 0);
    require_contains(tie.output, "Use f32");
}

TEST(the_weakest_operation_decides_and_packing_is_flagged)
{
    g_auto(Outcome) plain = advise(gaming_card, ". --mix fma=1 --bits 11", 0);
    require_contains(plain.output, "Use f16 packed");
    require_contains(plain.output, "two numbers in each thread");
    require_contains(plain.output, "Runner-up: f32");
    g_auto(Outcome) heavy = advise(gaming_card, ". --mix fma=1,exp=1 --bits 11", 0);
    require_contains(heavy.output, "Use f32");
    require_contains(heavy.output, "weakest operation, exp, has 23.5");
    require_contains(heavy.output, "no exp was measured");
}

TEST(a_written_multiply_add_fuses_in_native_formats_alone)
{
    g_auto(Outcome) outcome = advise(gaming_card, ". --mix mul-add=3 --bits 40 --json", 0);
    g_autoptr(json_t) record = json_loads(outcome.output, 0, NULL);
    assert_true(record_has(json_object_get(record, "best"), "format", "ff"));
    require_near(record_number(json_object_get(record, "best"), "slowdown"), 28, 1e-6);
    require_near(record_number(json_object_get(record, "runner_up"), "slowdown"), 64, 1e-6);
}

TEST(bad_questions_and_needs_that_nothing_meets)
{
    static const struct {
        const char *arguments;
        int status;
        const char *message;
    } cases[] = {
        {". --mix add=1 --bits 200", 1, "the most is 104.3, in dd"},
        {". --mix add=1,exp=1 --bits 60", 1, "not shown: dd could be the best format"},
        {". --mix sin=1 --bits 20", 2, "sin"},
        {". --mix add=0 --bits 20", 2, "above 0"},
        {". --mix add=-1 --bits 20", 2, "above 0"},
        {". --mix add=nan --bits 20", 2, "above 0"},
        {". --mix add --bits 20", 2, "with counts"},
        {". --mix add=1 --bits 20 --digits 3", 2, "not both"},
        {". --mix add=1", 2, "--bits or --digits"},
        {". --bits 20", 2, "--mix"},
        {". --mix add=1 --bits 20 --threads 1.5", 2, "whole"},
        {". --mix div=1 --bits 20", 2, "lacks div"},
        {"--mix add=1 --bits 20", 2, "needs a RUN"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(Outcome) outcome = advise(gaming_card, cases[i].arguments, cases[i].status);
        require_contains(outcome.errors, cases[i].message);
    }
    g_auto(Outcome) empty = advise((Made[]){{0}}, ". --mix add=1 --bits 20", 2);
    require_contains(empty.errors, "fpmap run ops");
}

static const char *cell(const Table *table, guint line, guint column)
{
    return ((const Line *)table->lines->pdata[line])->cells->pdata[column];
}

static Run *read_card(const Made *card)
{
    g_autofree char *folder = write_card(card);
    Run *run = NULL;
    require_ok(run = run_read(folder, &error));
    return run;
}

TEST(the_guide_and_the_check_follow_from_the_records)
{
    g_autoptr(Run) run = read_card(gaming_card);
    g_autoptr(Table) guide = advice_guide(run);
    assert_int_equal(guide->lines->len, 5);
    assert_string_equal(cell(guide, 2, 1), "ff");
    assert_string_equal(cell(guide, 4, 1), "dd");
    assert_string_equal(cell(guide, 4, 3), "-");
    g_autoptr(Table) check = advice_check(run);
    assert_int_equal(check->lines->len, 2);
    assert_string_equal(cell(check, 0, 4), "1.00");
    assert_string_equal(cell(check, 1, 4), "0.80");

    g_autoptr(Run) bare = read_card((Made[]){{0}});
    g_autoptr(Table) no_guide = advice_guide(bare);
    g_autoptr(Table) no_check = advice_check(bare);
    assert_int_equal(no_guide->lines->len + no_check->lines->len, 0);
}

RUN_TESTS(cmocka_unit_test(float_float_beats_slow_doubles_and_its_range_is_told),
          cmocka_unit_test(a_sampled_error_needs_a_margin_and_correct_rounding_does_not),
          cmocka_unit_test(no_format_is_advised_while_a_rival_is_unknown),
          cmocka_unit_test(few_threads_wait_on_latency_which_changes_the_choice),
          cmocka_unit_test(the_weakest_operation_decides_and_packing_is_flagged),
          cmocka_unit_test(a_written_multiply_add_fuses_in_native_formats_alone),
          cmocka_unit_test(bad_questions_and_needs_that_nothing_meets),
          cmocka_unit_test(the_guide_and_the_check_follow_from_the_records))
