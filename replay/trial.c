#include "replay/trial.h"

#include <math.h>

#include "core/interrupt.h"
#include "rewrite/control.h"

Trial trial_begin(const Mode *mode)
{
    return (Trial){*mode, .fields = json_object()};
}

void trial_clear(Trial *trial)
{
    g_clear_pointer(&trial->scores, g_ptr_array_unref);
    g_clear_pointer(&trial->coarse_scores, g_ptr_array_unref);
    g_clear_error(&trial->failure);
    json_decref(trial->fields);
}

bool trial_time(Trial *trial, Testbed *testbed, GError **error)
{
    Summary time = {0};
    if (!testbed_time(testbed, &time, error)) {
        return false;
    }
    testbed->seconds = testbed->seconds > 0 ? testbed->seconds : time.median;
    record_set_number(trial->fields, "seconds", time.median);
    record_set_number(trial->fields, "spread", time.spread);
    record_set_number(trial->fields, "slowdown", time.median / testbed->seconds);
    return true;
}

static bool judge(Trial *trial, Testbed *testbed, bool quick, GError **error)
{
    g_auto(Rewritten) rewritten = {0};
    g_clear_pointer(&trial->scores, g_ptr_array_unref);
    if (!testbed_build(testbed, (Treatment){trial->mode, .quick = quick}, &rewritten, error)) {
        return false;
    }
    json_object_update(trial->fields, rewritten.summary);
    trial->scores = testbed_judge(testbed, testbed_samples(testbed, &trial->mode), NULL, error);
    return trial->scores && (!tolerance_is_given(&testbed->inquiry->tolerance) ||
                             testbed_find_stray(testbed, &trial->stray, error));
}

void trial_run(Trial *trial, Testbed *testbed, bool timed)
{
    bool ran = judge(trial, testbed, true, &trial->failure);
    /* What quick code gets wrong might also crash it, before the alarm comes back. */
    if (ran ? worker_control(testbed->worker)[CONTROL_ALARM] != 0
            : testbed->subject->capture->kind == CODE_PTX && !interrupt_signal()) {
        g_clear_error(&trial->failure);
        record_set_flag(trial->fields, "redone", true);
        ran = judge(trial, testbed, false, &trial->failure);
    }
    if (!ran || (timed && !trial_time(trial, testbed, &trial->failure))) {
        g_clear_pointer(&trial->scores, g_ptr_array_unref);
    }
}

double trial_error(const Trial *trial, const Tolerance *tolerance)
{
    return trial->scores ? testbed_error(trial->scores, tolerance) : HUGE_VAL;
}
