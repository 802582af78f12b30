/* The report, from synthetic records whose right reading is plain to see. */
#include "core/journal.h"
#include "report/csv.h"
#include "report/draw/plot.h"
#include "report/ops/pareto.h"
#include "tests/support/check.h"
#include "tests/support/invoke.h"

static Journal *begin(const char *folder, const char *device)
{
    g_autoptr(json_t) header =
        json_pack("{sssis{ss}}", "kind", "run", "schema", 1, "device", "name", device);
    Journal *journal = NULL;
    require_ok(journal = journal_open(folder, header, false, &error));
    return journal;
}

static void add_row(Journal *journal, const char *name, const char *format, const char *variant,
                    double gops, double bits)
{
    for (int threads = 0; threads <= 64; threads += 32) {
        g_autoptr(json_t) params = threads ? json_pack("{si}", "threads", threads) : json_object();
        g_autoptr(json_t) record = record_new("ops", name, format, variant, params);
        record_set_text(record, "status", "ok");
        record_set_number(record, "gops", threads == 32 ? gops / 4 : gops);
        if (threads) {
            record_set_text(record, "sweep", "threads");
        } else {
            record_set_number(record, "bits", bits);
            record_set_number(record, "latency_ns", 1000 / gops);
        }
        require_ok(journal_append(journal, record, &error));
    }
}

/* A card whose f64 runs at 1/64 of its f32. */
static Journal *weak_card(const char *folder)
{
    Journal *journal = begin(folder, "Weak card");
    add_row(journal, "mul", "dd", "default", 10, 104);
    add_row(journal, "mul", "f16", "default", 3200, 11);
    add_row(journal, "mul", "f32", "default", 6400, 24);
    add_row(journal, "mul", "ff", "default", 800, 46);
    add_row(journal, "mul", "f64", "default", 100, 53);
    add_row(journal, "mul", "mp128", "default", 20, 128);
    add_row(journal, "mul", "mp128", "host-mpfr", 40, 128);
    return journal;
}

TEST(the_front_holds_what_nothing_on_the_device_beats)
{
    g_autofree char *folder = scratch_folder();
    g_autoptr(Journal) journal = weak_card(folder);
    g_auto(Rows) rows;
    rows_init(&rows, journal->run, "ops");
    g_autoptr(GPtrArray) front = pareto_front(&rows, "mul");
    static const char *const expected[] = {"ops/mul/f32/default", "ops/mul/ff/default",
                                           "ops/mul/f64/default", "ops/mul/mp128/default"};
    assert_int_equal(front->len, G_N_ELEMENTS(expected));
    for (guint i = 0; i < front->len; i++) {
        assert_string_equal(record_text(front->pdata[i], "id"), expected[i]);
    }
}

TEST(the_page_opens_with_what_the_records_say)
{
    g_autofree char *folder = scratch_folder();
    g_autoptr(Journal) journal = weak_card(folder);
    g_auto(Outcome) outcome = invoke((Invocation){.arguments = WORDS("report", folder)}, 0);
    assert_string_equal(outcome.errors, "");
    g_autofree char *page = scratch_read(folder, "report.html");
    require_contains(page, "The fastest mul is f32, at 6,400 Gop/s with 24 correct bits.");
    require_contains(page, "f64 is 64.0 times slower than f32 at mul, for 53 bits against 24.");
    require_contains(page, "ff is 8.00 times faster than f64 at mul, for 46 bits against 53.");
    require_contains(page, "mp128 mul is 2.00 times slower.");
    require_contains(page, "The peak is unknown");
    assert_true(strstr(page, "The fastest") < strstr(page, "<img") &&
                strstr(page, "<img") < strstr(page, "max ulp"));
    assert_int_equal(count_occurrences(page, "src=\"data:image/svg+xml"), 4);
    assert_int_equal(count_occurrences(page, "src="), 4);
    assert_int_equal(count_occurrences(page, "href="),
                     count_occurrences(page, "<a href=\"#") +
                         count_occurrences(page, "<a href=\"figures/"));

    static const char *const figures[] = {"throughput", "latency", "tradeoff-mul", "threads-mul"};
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++) {
        g_autofree char *svg_name = g_strdup_printf("figures/%s.svg", figures[i]);
        g_autofree char *pdf_name = g_strdup_printf("figures/%s.pdf", figures[i]);
        g_autofree char *script_name = g_strdup_printf("figures/%s.gp", figures[i]);
        g_autofree char *svg = scratch_read(folder, svg_name);
        g_autofree char *pdf = scratch_read(folder, pdf_name);
        g_autofree char *script = scratch_read(folder, script_name);
        require_contains(svg, i == 1 ? "(ns)" : "(Gop/s)");
        assert_true(g_str_has_prefix(pdf, "%PDF"));
        require_contains(script, "'#cc6677' title 'dd'");
    }
    g_autofree char *data = scratch_read(folder, "figures/tradeoff-mul.dat");
    g_autofree char *bars = scratch_read(folder, "figures/throughput.dat");
    require_contains(bars, "\t6400\tmul\n");
    require_contains(data, "# Columns: 'accuracy (correct bits)', 'throughput (Gop/s)'\n");
    require_contains(data, "# Pareto front\n24\t6400\n46\t800\n53\t100\n128\t20\n");
}

TEST(the_precision_guide_comes_before_any_figure)
{
    g_autofree char *folder = scratch_folder();
    g_autoptr(Journal) journal = weak_card(folder);
    add_row(journal, "add", "f32", "default", 6400, 24);
    add_row(journal, "add", "ff", "default", 800, 46);
    add_row(journal, "add", "f64", "default", 100, 53);
    g_auto(Outcome) outcome = invoke((Invocation){.arguments = WORDS("report", folder)}, 0);
    g_autofree char *page = scratch_read(folder, "report.html");
    g_autofree char *opening = g_strndup(page, (gsize)(strstr(page, "<img") - page));
    require_contains(opening, ">Precision guide</h2>");
    require_contains(opening, "</span>ff</td>");
    require_contains(opening, ">8.00<");
    require_contains(opening, ">64.0<");
}

static void add_workload(Journal *journal, const char *format, const char *accum, double gops,
                         const char *outcome)
{
    g_autoptr(json_t) params = accum ? json_pack("{ss}", "accum", accum) : json_object();
    g_autoptr(json_t) record = record_new("apps", "cg", format, "default", params);
    record_set_text(record, "status", "ok");
    record_set_number(record, "gops", gops);
    if (outcome) {
        record_set_text(record, "outcome", outcome);
    }
    require_ok(journal_append(journal, record, &error));
}

TEST(a_run_of_several_suites_ends_with_what_each_format_costs)
{
    g_autofree char *folder = scratch_folder();
    g_autoptr(Journal) journal = weak_card(folder);
    add_workload(journal, "f16", "f32", 99, NULL);
    add_workload(journal, "f16", NULL, 60, "stagnation");
    add_workload(journal, "f32", NULL, 30, NULL);
    add_workload(journal, "dd", NULL, 3, NULL);
    g_auto(Outcome) outcome = invoke((Invocation){.arguments = WORDS("report", folder)}, 0);
    require_contains(outcome.output, "format  bits   mul         cg  what it is\n"
                                     "f16       11  2.00  [1] 0.500  2 bytes, up to 6.6e+04\n"
                                     "f32       24  1.00       1.00  4 bytes, up to 3.4e+38\n"
                                     "ff        48  8.00          -  a pair of f32\n"
                                     "f64       53  64.0          -  8 bytes, up to 1.8e+308\n"
                                     "dd       106   640       10.0  a pair of f64\n"
                                     "mp128    128   320          -  integer limbs\n");

    g_autofree char *page = scratch_read(folder, "report.html");
    static const char *const order[] = {"The fastest mul",   "a pair of f64",   ">Operations</h2>",
                                        "<dt>host-mpfr",     "Beside MPFR",     "<img",
                                        "Table: Operations", ">Workloads</h2>", "<dt>cg",
                                        "<dt>stagnation",    ">The run</h2>"};
    const char *place = page;
    for (size_t i = 0; i < G_N_ELEMENTS(order); i++) {
        place = strstr(place, order[i]);
        require(place, "\"%s\" is missing, or too early", order[i]);
    }
    require_lacks(page, "<dt>nbody");
}

static void add_solve(Journal *journal, const char *format, int size, double gops, bool point)
{
    g_autoptr(json_t) params = json_pack("{si}", "size", size);
    g_autoptr(json_t) record = record_new("apps", "lu", format, "default", params);
    record_set_text(record, "status", "ok");
    record_set_number(record, "gops", gops);
    record_set_number(record, "bits", 20);
    if (point) {
        record_set_text(record, "sweep", "size");
    }
    require_ok(journal_append(journal, record, &error));
}

TEST(a_format_with_a_smaller_problem_is_held_against_f32_on_the_nearest)
{
    g_autofree char *folder = scratch_folder();
    g_autoptr(Journal) journal = weak_card(folder);
    add_solve(journal, "f32", 1024, 80, false);
    add_solve(journal, "f32", 256, 5, true);
    add_solve(journal, "f32", 512, 20, true);
    add_solve(journal, "dd", 1024, 20, false);
    add_solve(journal, "mp128", 500, 10, false);
    g_auto(Outcome) outcome = invoke((Invocation){.arguments = WORDS("report", folder)}, 0);
    require_contains(outcome.output, "dd       106   640  4.00  a pair of f64\n"
                                     "mp128    128   320  2.00  integer limbs\n");

    /* The figure of time against accuracy takes its point at the others' size. */
    add_solve(journal, "mp128", 1024, 16, true);
    g_auto(Outcome) again = invoke((Invocation){.arguments = WORDS("report", folder)}, 0);
    g_autofree char *data = scratch_read(folder, "figures/workload-lu.dat");
    require_contains(data, "# mp128\n20\t62.5\n");
}

/* f32 is the fastest for each nonzero and misses; ff needs more iterations than f64. */
TEST(one_solver_ends_with_the_fastest_that_meets_the_tolerance)
{
    static const struct {
        const char *format;
        double gops;
        double seconds;
        double residual;
    } solves[] = {{"f32", 9, 1, 0.1}, {"ff", 5, 4, 8e-7}, {"f64", 4, 3, 7e-7}, {"dd", 1, 9, 6e-7}};
    g_autofree char *folder = scratch_folder();
    g_autoptr(Journal) journal = begin(folder, "Card");
    for (size_t i = 0; i < G_N_ELEMENTS(solves); i++) {
        g_autoptr(json_t) params = json_pack("{ss}", "input", "hash");
        g_autoptr(json_t) record = record_new("app", "cg", solves[i].format, "default", params);
        json_object_update_new(record,
                               json_pack("{sssfsfsfsfsb}", "status", "ok", "work", 1e6, "gops",
                                         solves[i].gops, "seconds", solves[i].seconds, "residual",
                                         solves[i].residual, "tolerance_met", i > 0));
        require_ok(journal_append(journal, record, &error));
    }
    g_auto(Outcome) outcome = invoke((Invocation){.arguments = WORDS("report", folder)}, 0);
    require_contains(
        outcome.output,
        "\nThe fastest that meets the tolerance is f64, with a true residual of 7.0e-07.\n");
}

TEST(an_axis_fits_its_points_and_writes_its_tics_one_way)
{
    static const struct {
        double least;
        double greatest;
        const char *tics;
    } cases[] = {
        {30, 130, "set ytics ('50' 50, '100' 100)"},
        {7, 7, "set ytics ('5' 5, '10' 10)"},
        {900, 2e5, "set ytics ('1,000' 1000, '10,000' 10000, '100,000' 100000)"},
        {9e4, 2e7, "set ytics ('100k' 100000, '1M' 1e+06, '10M' 1e+07)"},
        {1e-5, 0.02, "set ytics ('1e-5' 1e-05, '1e-4' 0.0001, '1e-3' 0.001, '0.01' 0.01)"},
        {1e-4, 0.02, "set ytics ('0.0001' 0.0001, '0.001' 0.001, '0.01' 0.01)"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Plot) plot = plot_new("axis", "", PLOT_WIDE, PLOT_WIDE);
        plot_point(plot, 1, cases[i].least);
        plot_point(plot, 2, cases[i].greatest);
        plot_log_axis(plot, AXIS_Y, "", 10);
        require_contains(plot->settings->str, cases[i].tics);
    }
}

TEST(a_figure_that_is_cut_short_is_not_kept)
{
    g_autofree char *folder = scratch_folder();
    g_autoptr(Plot) plot = plot_new("cut", "", PLOT_WIDE, PLOT_WIDE);
    scratch_write(folder, "cut.gp", "set print 'cut.svg'\nprint '<svg></svg>'\n");
    scratch_write(folder, "cut.pdf", "%PDF-1.5\n");
    plot_render(plot, folder);
    assert_null(plot->svg);
    require_contains(plot->fault->message, "did not finish");
    assert_false(scratch_has(folder, "cut.pdf") || scratch_has(folder, "cut.svg"));
}

TEST(names_stay_text_everywhere)
{
    static const char *const names[] = {
        "'; system('touch owned'); '",       "`touch owned` @x \"q\" \\",
        "<script>alert(1)</script> & %s %n", "=cmd|' /C calc'!A0",
        "../../up\nsystem 'touch owned'",    "a_b^{c} \u00e9\u4e2d",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *folder = scratch_folder();
        g_autoptr(Journal) journal = begin(folder, names[i]);
        add_row(journal, names[i], names[i], "default", 5, 20);
        add_row(journal, names[i], "f32", names[i], 7, 10);
        g_auto(Outcome) outcome = invoke((Invocation){.arguments = WORDS("report", folder)}, 0);
        assert_string_equal(outcome.errors, "");
        assert_false(scratch_has(folder, "figures/owned"));

        g_autofree char *page = scratch_read(folder, "report.html");
        g_autofree char *svg = scratch_read(folder, "figures/throughput.svg");
        require_lacks(page, "<script");
        require_lacks(svg, "<script>alert");
        assert_int_equal(count_occurrences(page, "<img"), 4);
        assert_true(i != 5 || count_occurrences(svg, "a_b^{c}") >= 3);
        assert_true(i != 2 || count_occurrences(svg, "%s %n") >= 3);
    }
}

TEST(csv_cells_are_quoted_and_never_formulas)
{
    g_autofree char *folder = scratch_folder();
    g_autoptr(Journal) journal = begin(folder, "=1+1");
    add_row(journal, "a,\"b\"", "f32", "-x", 2.5, 24);
    g_autoptr(GString) csv = csv_of(journal->run);
    g_auto(GStrv) lines = g_strsplit(csv->str, "\r\n", -1);
    assert_int_equal(g_strv_length(lines), 5);
    assert_string_equal(
        lines[0],
        "id,suite,name,format,variant,status,gops,bits,latency_ns,device,params.threads,sweep,"
        "driver,compiler");
    assert_string_equal(
        lines[1],
        "\"ops/a,\"\"b\"\"/f32/-x\",ops,\"a,\"\"b\"\"\",f32,'-x,ok,2.5,24.0,400.0,'=1+1,,,,");
}

TEST(every_line_of_the_csv_ends_with_the_driver_and_the_compiler)
{
    g_autofree char *folder = scratch_folder();
    g_autoptr(json_t) header =
        json_pack("{sssis{ssss}s{ss}}", "kind", "run", "schema", 1, "device", "name", "Card",
                  "driver", "580.65", "versions", "compiler", "c++ (Debian, 12)");
    g_autoptr(Journal) journal = NULL;
    require_ok(journal = journal_open(folder, header, false, &error));
    add_row(journal, "add", "f32", "default", 2.5, 24);
    g_autoptr(GString) csv = csv_of(journal->run);
    assert_int_equal(count_occurrences(csv->str, ",580.65,\"c++ (Debian, 12)\"\r\n"), 3);
}

TEST(several_runs_share_one_page)
{
    g_autofree char *first = scratch_folder();
    g_autofree char *second = scratch_folder();
    g_autofree char *both = scratch_folder();
    g_autoptr(Journal) weak = weak_card(first);
    g_autoptr(Journal) other = begin(second, "Other card");
    add_row(other, "mul", "f32", "default", 1, 24);
    g_auto(Outcome) outcome =
        invoke((Invocation){.arguments = WORDS("report", first, second, "--out", both)}, 0);
    g_autofree char *page = scratch_read(both, "report.html");
    require_contains(page, "Weak card</h1>");
    require_contains(page, "Other card</h1>");
    assert_true(scratch_has(both, "figures/run2-throughput.svg") &&
                !scratch_has(first, "report.html"));
}

TEST(a_run_that_measured_nothing_is_not_a_success)
{
    g_autofree char *folder = scratch_folder();
    g_autoptr(Journal) journal = begin(folder, "Card");
    g_auto(Outcome) outcome = invoke((Invocation){.arguments = WORDS("report", folder)}, 1);
    require_contains(outcome.errors, "holds no measurement");
}

RUN_TESTS(cmocka_unit_test(the_front_holds_what_nothing_on_the_device_beats),
          cmocka_unit_test(the_page_opens_with_what_the_records_say),
          cmocka_unit_test(the_precision_guide_comes_before_any_figure),
          cmocka_unit_test(a_run_of_several_suites_ends_with_what_each_format_costs),
          cmocka_unit_test(a_format_with_a_smaller_problem_is_held_against_f32_on_the_nearest),
          cmocka_unit_test(one_solver_ends_with_the_fastest_that_meets_the_tolerance),
          cmocka_unit_test(an_axis_fits_its_points_and_writes_its_tics_one_way),
          cmocka_unit_test(a_figure_that_is_cut_short_is_not_kept),
          cmocka_unit_test(names_stay_text_everywhere),
          cmocka_unit_test(csv_cells_are_quoted_and_never_formulas),
          cmocka_unit_test(every_line_of_the_csv_ends_with_the_driver_and_the_compiler),
          cmocka_unit_test(several_runs_share_one_page),
          cmocka_unit_test(a_run_that_measured_nothing_is_not_a_success))
