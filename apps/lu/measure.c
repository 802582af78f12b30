#include "apps/lu/measure.h"

#include <math.h>

#include "apps/lu/bounds.h"
#include "apps/lu/refinement.h"

static bool factor_and_solve(void *solver, GError **error)
{
    return lu_solver_factor(solver, error) && lu_solver_solve(solver, error);
}

static bool time_work(LuSolver *solver, bool (*enqueue)(void *, GError **), json_t *record,
                      GError **error)
{
    const Work work = {lu_solver_reset,           enqueue,        solver,
                       pow(solver->order, 3) / 3, "multiply-add", 0};
    return workload_time(solver->device, &work, solver->job->precision.settings->effort, record,
                         error);
}

/* Only the first bad pivot means anything: the rest follow from it. */
static bool name_breakdown(const LuSolver *solver, const void *solution, json_t *record,
                           GError **error)
{
    g_autofree uint64_t *bids = device_download(solver->device, solver->pivots,
                                                (size_t)solver->order * sizeof *bids, error);
    if (!bids) {
        return false;
    }
    int column = 0;
    while (column < solver->order && bids[column] >> LU_ROW_BITS && bids[column] < LU_NOT_FINITE) {
        column++;
    }
    const double size = lu_log_norm(&solver->job->precision.accum, solution, solver->order);
    if (column < solver->order && bids[column] < LU_NOT_FINITE) {
        record_set_text(record, "outcome", "singular");
        record_set_integer(record, "pivot", column + 1);
    } else if (column < solver->order || isnan(size) || size == HUGE_VAL) {
        record_set_text(record, "outcome", "overflow");
    }
    return true;
}

static bool judge(const LuSolver *solver, const LuProblem *problem, bool diverged, json_t *record,
                  GError **error)
{
    const Precision *precision = &solver->job->precision;
    g_autofree void *solution = device_download(
        solver->device, solver->solution, (size_t)solver->order * precision->accum.size, error);
    if (!solution || !name_breakdown(solver, solution, record, error)) {
        return false;
    }
    const double tolerance = app_tolerance(precision->settings);
    const char *breakdown = record_text(record, "outcome");
    if (*breakdown) {
        app_record_verdict(record, tolerance, false);
        return problem->system ||
               FAIL(error, FAULT_CHECK,
                    "the outcome is '%s', which rounding cannot explain in the synthetic problem",
                    breakdown);
    }
    const LuSizes sizes = lu_judge(problem, &precision->accum, solution, record);
    const bool met = lu_log_relative_residual(&sizes) <= log2(tolerance);
    app_record_verdict(record, tolerance, met);
    if (solver->job->refines) {
        record_set_integer(record, "iterations", solver->corrections);
        if (!met) {
            record_set_text(record, "outcome", diverged ? "diverged" : "stagnation");
        }
    }
    return lu_bounds_check(solver, &sizes, error);
}

bool lu_measure(Device *device, const Task *task, json_t *record, GError **error)
{
    const LuJob *job = task->data;
    g_auto(LuProblem) problem =
        lu_problem_make(job->system, job->order, job->precision.settings->seed);
    g_autoptr(json_t) factoring = json_object();
    LuSolver solver;
    bool diverged = false;
    if (!lu_solver_init(&solver, device, task, &problem, error) ||
        !time_work(&solver, lu_solver_factor, factoring, error) ||
        (job->refines && !lu_refinement_rehearse(&solver, &diverged, error)) ||
        !time_work(&solver, factor_and_solve, record, error)) {
        return false;
    }
    record_set_number(record, "factor_seconds", record_number(factoring, "seconds"));
    return judge(&solver, &problem, diverged, record, error);
}
