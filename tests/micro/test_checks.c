/* The ops suite catches a kernel that does not do what its row says. */
#include "micro/ops/chain.h"
#include "micro/ops/ops.h"
#include "tests/support/check.h"
#include "tests/support/rig.h"

/* Measures the first row of a selection, with some of its kernel text replaced. */
static bool measure_altered(const char *format, const char *name, const char *text,
                            const char *replacement, GError **failure)
{
    g_auto(Settings) settings;
    g_auto(Plan) plan;
    settings_init(&settings);
    plan_init(&plan);
    settings.effort = &effort_quick;
    settings_add(settings.formats, format);
    settings_add(settings.only, name);
    Device *device = &rig_get()->device;
    require_ok(ops_suite.plan(&plan, &settings, &device->info, &error));

    Task *task = plan.tasks->pdata[0];
    assert_true(g_string_replace(task->program->source, text, replacement, 1) == 1);
    guint index = 0;
    assert_true(g_ptr_array_find(plan.programs, task->program, &index));
    g_ptr_array_steal_index(plan.programs, index);
    rig_kernel(task->program, "evaluate");
    return task->measure(device, task, task->record, failure);
}

TEST(an_unaltered_row_passes)
{
    require_ok(measure_altered("f32", "sqrt", "sqrt(x), a", "sqrt(x), a", &error));
}

TEST(a_timed_loop_of_another_operation_fails)
{
    require_fault(measure_altered("f32", "sqrt", "sqrt(x), a", "exp(-x), a", &error), FAULT_CHECK,
                  "MPFR's");
    require_fault(measure_altered("dd", "div", "(a / x)", "(a * x)", &error), FAULT_CHECK,
                  "a timed chain");
    require_fault(measure_altered("mp128", "fma", "fma(x, a, a)", "x * a - a", &error), FAULT_CHECK,
                  "MPFR's");
}

TEST(threads_that_disagree_fail)
{
    require_fault(
        measure_altered("f64", "fma", "fma(x, a, a)", "fma(x, a, a + (thread >= 64))", &error),
        FAULT_CHECK, "ended differently");
}

TEST(a_method_that_breaks_its_bound_fails)
{
    require_fault(measure_altered("dd", "add", "(x + y)",
                                  "real::wrap(dd_add_fast((x).value, (y).value))", &error),
                  FAULT_CHECK, "the bound is 2 ulp");
    require_fault(measure_altered("mp128", "fma", "(fma(x, y, z))", "(x * y + z)", &error),
                  FAULT_CHECK, "are not MPFR's");
}

/* A launch may stop after any trip, and in 8 or 11 bits a chain soon cancels or drifts if it can.
 */
TEST(narrow_chains_stay_in_range_for_any_seed)
{
    static const char *const names[] = {"f16", "bf16"};
    g_auto(Settings) settings;
    settings_init(&settings);
    for (size_t i = 0; i < 2 * operation_count; i++) {
        const Row row = {format_named(names[i % 2]), &operations[i / 2], narrow_methods,
                         .settings = &settings};
        Operands start;
        mpfr_t x;
        mpfr_t before;
        operands_init(&start, &row.format);
        mpfr_inits2(row.format.bits, x, before, NULL);
        for (size_t set = 0; set < 60000; set++) {
            chain_draw(&start, &row, set, 0);
            mpfr_set(x, start.view[0], MPFR_RNDN);
            mpfr_set_nan(before);
            for (int step = 0; step < 100000 && !mpfr_equal_p(x, before); step++) {
                mpfr_set(before, x, MPFR_RNDN);
                chain_find(&row)->advance(x, start.view[1]);
                require_ok(chain_find(&row)->alternates ||
                           chain_check(&row, set, 0, 0, x, false, &error));
                chain_find(&row)->advance(x, start.view[2]);
                require_ok(chain_check(&row, set, 0, 0, x, false, &error));
            }
        }
        mpfr_clears(x, before, NULL);
        operands_clear(&start);
    }
}

RUN_TESTS(cmocka_unit_test(an_unaltered_row_passes),
          cmocka_unit_test(a_timed_loop_of_another_operation_fails),
          cmocka_unit_test(threads_that_disagree_fail),
          cmocka_unit_test(a_method_that_breaks_its_bound_fails),
          cmocka_unit_test(narrow_chains_stay_in_range_for_any_seed))
