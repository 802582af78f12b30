#include "replay/trial.h"

#include <math.h>

#include "replay/rewrite/control.h"

Trial trial_begin(const Mode *mode)
{
    return (Trial){*mode, .fields = json_object()};
}

void trial_clear(Trial *trial)
{
    g_clear_pointer(&trial->tallies, g_ptr_array_unref);
    g_clear_error(&trial->failure);
    json_decref(trial->fields);
}

bool trial_time(Trial *trial, Bench *bench, GError **error)
{
    Summary time = {0};
    if (!bench_time(bench, &time, error)) {
        return false;
    }
    bench->seconds = bench->seconds > 0 ? bench->seconds : time.median;
    record_set_number(trial->fields, "seconds", time.median);
    record_set_number(trial->fields, "spread", time.spread);
    record_set_number(trial->fields, "slowdown", time.median / bench->seconds);
    return true;
}

static bool judge(Trial *trial, Bench *bench, bool quick, GError **error)
{
    g_auto(Rewritten) rewritten = {0};
    g_clear_pointer(&trial->tallies, g_ptr_array_unref);
    if (!bench_build(bench, (Treatment){trial->mode, .quick = quick}, &rewritten, error)) {
        return false;
    }
    json_object_update(trial->fields, rewritten.summary);
    trial->tallies = bench_judge(bench, bench_samples(bench, &trial->mode), NULL, error);
    return trial->tallies != NULL;
}

void trial_run(Trial *trial, Bench *bench, bool timed)
{
    bool ran = judge(trial, bench, true, &trial->failure);
    if (ran && worker_control(bench->worker)[CONTROL_ALARM]) {
        record_set_flag(trial->fields, "redone", true);
        ran = judge(trial, bench, false, &trial->failure);
    }
    if (!ran || (timed && !trial_time(trial, bench, &trial->failure))) {
        g_clear_pointer(&trial->tallies, g_ptr_array_unref);
    }
}

double trial_error(const Trial *trial)
{
    return trial->tallies ? bench_error(trial->tallies) : HUGE_VAL;
}
