/* The choice among candidates, and the verdict as records carry it. */
#include "study/verdict.h"
#include "tests/support/check.h"

static const char *choose(const Candidate *all, guint count, bool reversed)
{
    g_autoptr(GArray) candidates = verdict_candidates();
    for (guint i = 0; i < count; i++) {
        g_array_append_val(candidates, all[reversed ? count - 1 - i : i]);
    }
    const char *chosen = verdict_choose(candidates);
    return chosen ? chosen : "none";
}

TEST(speed_decides_then_accuracy_then_cost)
{
    const Candidate all[] = {
        {"wrong", VERDICT_NOT_MET, 400, 5, 11},
        {"doubtful", VERDICT_NOT_SHOWN, 300, 60, 11},
        {"slow", VERDICT_MET, 97, 100, 106},
        {"fastest", VERDICT_MET, 100, 20, 24},
        {"more accurate", VERDICT_MET, 99, 40, 106},
        {"as accurate and narrower", VERDICT_MET, 98.5, 39.7, 53},
    };
    for (guint count = 1; count <= G_N_ELEMENTS(all); count++) {
        const char *expected = count <= 2 ? "none" : all[count - 1].subject;
        assert_string_equal(choose(all, count, false), expected);
        assert_string_equal(choose(all, count, true), expected);
    }
}

TEST(a_record_gives_its_verdict_back_and_only_met_exits_0)
{
    for (Verdict verdict = VERDICT_NOT_MET; verdict <= VERDICT_MET; verdict++) {
        g_autoptr(json_t) record = json_pack("{ss}", "status", "ok");
        g_autoptr(GError) error = NULL;
        assert_int_equal(verdict_of(record), VERDICT_NOT_SHOWN);
        verdict_record(record, &(Tolerance){.relative = 1e-3}, verdict, NULL, NULL);
        assert_int_equal(verdict_of(record), verdict);
        assert_true(verdict_conclude(verdict, &error) == (verdict == VERDICT_MET));
        assert_true(fault_is(error, FAULT_CHECK) == (verdict != VERDICT_MET));
        record_set_status(record, "failed", "it crashed");
        assert_int_equal(verdict_of(record), VERDICT_NOT_SHOWN);
    }
}

RUN_TESTS(cmocka_unit_test(speed_decides_then_accuracy_then_cost),
          cmocka_unit_test(a_record_gives_its_verdict_back_and_only_met_exits_0))
