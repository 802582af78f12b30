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
    g_clear_pointer(&trial->second_scores, g_ptr_array_unref);
    g_clear_error(&trial->failure);
    json_decref(trial->fields);
}

bool trial_time(Trial *trial, Harness *harness, GError **error)
{
    Summary time = {0};
    if (!harness_time(harness, &time, error)) {
        return false;
    }
    harness->seconds = harness->seconds > 0 ? harness->seconds : time.median;
    record_set_number(trial->fields, "seconds", time.median);
    record_set_number(trial->fields, "spread", time.spread);
    record_set_number(trial->fields, "slowdown", time.median / harness->seconds);
    return true;
}

static bool judge(Trial *trial, Harness *harness, bool quick, GError **error)
{
    g_auto(Rewritten) rewritten = {0};
    g_clear_pointer(&trial->scores, g_ptr_array_unref);
    if (!harness_build(harness, (RewriteOptions){trial->mode, .quick = quick}, &rewritten, error)) {
        return false;
    }
    json_object_update(trial->fields, rewritten.summary);
    trial->scores = harness_judge(harness, harness_samples(harness, &trial->mode), NULL, error);
    return trial->scores && (!tolerance_is_given(&harness->settings->tolerance) ||
                             harness_find_stray(harness, &trial->stray, error));
}

void trial_run(Trial *trial, Harness *harness, bool timed)
{
    bool ran = judge(trial, harness, true, &trial->failure);
    /* What quick code gets wrong might also crash it, before the alarm comes back. */
    if (ran ? worker_control(harness->worker)[CONTROL_ALARM] != 0
            : harness->launch->capture->kind == CODE_PTX && !interrupt_signal()) {
        g_clear_error(&trial->failure);
        record_set_flag(trial->fields, "redone", true);
        ran = judge(trial, harness, false, &trial->failure);
    }
    if (!ran || (timed && !trial_time(trial, harness, &trial->failure))) {
        g_clear_pointer(&trial->scores, g_ptr_array_unref);
    }
}

double trial_error(const Trial *trial, const Tolerance *tolerance)
{
    return trial->scores ? harness_error(trial->scores, tolerance) : HUGE_VAL;
}
