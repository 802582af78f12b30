#include "apps/cg/measure.h"

#include <math.h>

#include "apps/cg/judge.h"
#include "apps/cg/solver.h"
#include "device/catalog.h"

enum {
    SCALAR_BITS = 64,
    HISTORY_STEPS = 39,
    HISTORY_ENTRIES = 1 << 15, /* of the matrix, that a point of the history is judged on */
};

typedef enum {
    STOP_CLAIMED,
    STOP_LIMIT,
    STOP_OVERFLOW,
    STOP_BREAKDOWN, /* p.Ap <= 0 */
} Stop;

typedef struct {
    const CgJob *job;
    const CgProblem *problem;
    CgSolver solver;
    Stop stop;
    int iterations; /* without one that overflowed or broke down */
    GArray *claims; /* doubles: the solver's own residual at the start, and after each of those */
    mpfr_t first_square;
    mpfr_t last_square;
    void *vector; /* room for one on the host */
} Solve;

/*
 * Rounding delays convergence well past the n steps of exact arithmetic. The stencil gains a digit
 * in about 16 steps, and a large system is held to 10^10 products, so that a format that is lost
 * ends.
 */
static int iteration_limit(const Solve *solve)
{
    const CgProblem *problem = solve->problem;
    if (!problem->system) {
        return 100 + (int)lround(40 * fmax(-log10(solve->job->tolerance), 0));
    }
    return (int)fmin(100 + 20.0 * problem->rows, CLAMP(1e10 / problem->count, 1000, 100000));
}

static double claim_of(const Solve *solve, mpfr_srcptr square)
{
    MPFR_DECL_INIT(claim, SCALAR_BITS);
    mpfr_div(claim, square, solve->first_square, MPFR_RNDN);
    mpfr_sqrt(claim, claim, MPFR_RNDN);
    return mpfr_zero_p(square) ? 0 : mpfr_get_d(claim, MPFR_RNDN);
}

/* Takes in the scalars of the solver's latest step, and says whether it goes on. */
static bool goes_on(Solve *solve, mpfr_srcptr square, mpfr_srcptr curvature)
{
    if (solve->solver.done == 0) {
        mpfr_set(solve->first_square, square, MPFR_RNDN);
        mpfr_set(solve->last_square, square, MPFR_RNDN);
    } else if (!mpfr_number_p(curvature) || mpfr_sgn(curvature) <= 0) {
        solve->stop = mpfr_number_p(curvature) ? STOP_BREAKDOWN : STOP_OVERFLOW;
        return false;
    }
    if (!mpfr_number_p(square)) {
        solve->stop = STOP_OVERFLOW;
        return false;
    }
    const double claim = claim_of(solve, square);
    g_array_append_val(solve->claims, claim);
    mpfr_set(solve->last_square, square, MPFR_RNDN);
    solve->iterations = solve->solver.done;
    solve->stop = claim <= solve->job->tolerance ? STOP_CLAIMED : STOP_LIMIT;
    return solve->stop == STOP_LIMIT && solve->iterations < iteration_limit(solve);
}

static bool find_stop(Solve *solve, GError **error)
{
    MPFR_DECL_INIT(square, SCALAR_BITS);
    MPFR_DECL_INIT(curvature, SCALAR_BITS);
    CgSolver *solver = &solve->solver;
    if (!cg_solver_start(solver, error)) {
        return false;
    }
    while (cg_solver_read(solver, square, curvature, error)) {
        if (!goes_on(solve, square, curvature)) {
            return true;
        }
        if (!cg_solver_advance(solver, solver->done + 1, error)) {
            break;
        }
    }
    return false;
}

/* Downloads a vector into the solve's buffer, which fetched() returns. */
static bool fetch(const Solve *solve, const void *memory, GError **error)
{
    const size_t size = (size_t)solve->problem->rows * solve->job->precision.real.size;
    return solve->solver.device->backend->download(solve->vector, memory, size, error);
}

static Vector fetched(const Solve *solve)
{
    return (Vector){&solve->job->precision.real, solve->vector};
}

static double claim_at(const Solve *solve, int iteration)
{
    return (guint)iteration < solve->claims->len ? g_array_index(solve->claims, double, iteration)
                                                 : (double)NAN;
}

static void add_point(json_t *history, const Solve *solve, int iteration, mpfr_srcptr residual)
{
    const double claim = claim_at(solve, iteration);
    const double truth = mpfr_get_d(residual, MPFR_RNDN);
    if (isfinite(claim) && isfinite(truth)) {
        json_array_append_new(history, json_pack("[iff]", iteration, claim, truth));
    }
}

/* Solves again, now that the points can be spaced evenly. The last one is the verdict's to add. */
static bool trace(Solve *solve, json_t *record, GError **error)
{
    MPFR_DECL_INIT(residual, SCALAR_BITS);
    const CgProblem *problem = solve->problem;
    const int stride = (problem->count - 1) / HISTORY_ENTRIES + 1;
    const int steps = MIN(solve->iterations, HISTORY_STEPS);
    json_t *history = json_array();
    json_object_set_new(record, "history", history);
    if (stride > 1) {
        record_set_integer(record, "history_sampled_rows", (problem->rows - 1) / stride + 1);
    }
    if (!cg_solver_start(&solve->solver, error)) {
        return false;
    }
    for (int step = 0; step < steps; step++) {
        const int iteration = solve->iterations * step / steps;
        if (!cg_solver_advance(&solve->solver, iteration, error) ||
            !fetch(solve, solve->solver.x, error)) {
            return false;
        }
        cg_judge_residual(residual, problem, fetched(solve), stride);
        add_point(history, solve, iteration, residual);
    }
    return true;
}

/*
 * The matrix once, and nine passes over a vector. Each of the two dot products must end before what
 * follows it starts: ahead of p.Ap, r, p and x are read and p, x and q written; ahead of r.r, q and
 * r are read and r written.
 */
static double iteration_bytes(const Solve *solve)
{
    const double size = (double)solve->job->precision.real.size;
    const double index = sizeof(int);
    return solve->problem->count * (size + index) + solve->problem->rows * (9 * size + index);
}

static bool enqueue_solve(void *data, GError **error)
{
    Solve *solve = data;
    return cg_solver_start(&solve->solver, error) &&
           cg_solver_advance(&solve->solver, solve->iterations, error);
}

static bool time_solve(Solve *solve, json_t *record, GError **error)
{
    const Work work = {
        .enqueue = enqueue_solve,
        .data = solve,
        .amount = (double)solve->problem->count * solve->iterations,
        .unit = "nonzero",
        .bytes = iteration_bytes(solve) * solve->iterations,
    };
    MPFR_DECL_INIT(square, SCALAR_BITS);
    MPFR_DECL_INIT(curvature, SCALAR_BITS);
    const Effort *effort = solve->job->precision.settings->effort;
    if (!workload_time(solve->solver.device, &work, effort, record, error) ||
        !cg_solver_read(&solve->solver, square, curvature, error)) {
        return false;
    }
    if (solve->iterations == 0) {
        json_object_del(record, "gops");
        return true;
    }
    return mpfr_equal_p(square, solve->last_square) ||
           FAIL(error, FAULT_CHECK, "the timed solve did not repeat the first one");
}

static const char *name_miss(Stop stop, mpfr_srcptr residual)
{
    const bool grew = stop == STOP_LIMIT && mpfr_cmp_ui(residual, 1) > 0;
    return grew || stop == STOP_BREAKDOWN ? "diverged" : "stagnation";
}

/* Of what the timed solve left. After a breakdown, its p is the direction that caused it. */
static bool give_verdict(const Solve *solve, json_t *record, GError **error)
{
    MPFR_DECL_INIT(residual, SCALAR_BITS);
    if (!fetch(solve, solve->solver.x, error)) {
        return false;
    }
    cg_judge_residual(residual, solve->problem, fetched(solve), 1);
    json_t *history = json_object_get(record, "history");
    if (history) {
        add_point(history, solve, solve->iterations, residual);
    }
    const bool finite = mpfr_number_p(residual) && solve->stop != STOP_OVERFLOW;
    const bool met = finite && mpfr_cmp_d(residual, solve->job->tolerance) <= 0;
    app_record_verdict(record, solve->job->tolerance, met);
    if (!finite) {
        record_set_text(record, "outcome", "overflow");
        return true;
    }
    record_set_number(record, "claimed_residual", claim_at(solve, solve->iterations));
    record_set_number(record, "residual", mpfr_get_d(residual, MPFR_RNDN));
    cg_judge_error(solve->problem, fetched(solve), record);
    if (!met) {
        record_set_text(record, "outcome", name_miss(solve->stop, residual));
    }
    if (solve->stop != STOP_BREAKDOWN) {
        return true;
    }
    if (!fetch(solve, solve->solver.p, error)) {
        return false;
    }
    if (cg_judge_indefinite(solve->problem, fetched(solve))) {
        record_set_text(record, "note", "the matrix is not positive definite: p.Ap <= 0");
    }
    return true;
}

typedef struct {
    const Backend *backend;
    void *to;
    void *from;
    size_t size;
} Copy;

enum {
    COPIES = 8 /* back to back, as the solver's launches are */
};

static bool enqueue_copies(void *data, GError **error)
{
    const Copy *copy = data;
    for (int i = 0; i < COPIES; i++) {
        if (!copy->backend->copy(copy->to, copy->from, copy->size, error)) {
            return false;
        }
    }
    return true;
}

/* A copy that moves as many bytes as an iteration does. It takes the solver's memory. */
static bool time_copy(const Solve *solve, json_t *record, GError **error)
{
    Device *device = solve->solver.device;
    Copy copy = {.backend = device->backend, .size = (size_t)(iteration_bytes(solve) / 32) * 16};
    if (!device_release_all(device, error)) {
        return false;
    }
    copy.from = device_allocate(device, NULL, copy.size, error);
    copy.to = copy.from ? device_allocate(device, NULL, copy.size, error) : NULL;
    const double bytes = 2.0 * COPIES * (double)copy.size;
    const Work work = {NULL, enqueue_copies, &copy, bytes, "byte", bytes};
    g_autoptr(json_t) timing = json_object();
    if (!copy.to ||
        !workload_time(device, &work, solve->job->precision.settings->effort, timing, error)) {
        return false;
    }
    record_set_number(record, "copy_gbytes", record_number(timing, "gbytes"));
    return true;
}

static bool run_passes(Solve *solve, json_t *record, GError **error)
{
    if (!find_stop(solve, error)) {
        return false;
    }
    record_set_integer(record, "nonzeros", solve->problem->count);
    record_set_integer(record, "iterations", solve->iterations);
    record_set_integer(record, "iteration_limit", iteration_limit(solve));
    const bool in_sweep = solve->job->in_sweep;
    const bool copies = in_sweep && !catalog_is_cpu(&solve->solver.device->info);
    return (in_sweep || trace(solve, record, error)) && time_solve(solve, record, error) &&
           give_verdict(solve, record, error) && (!copies || time_copy(solve, record, error));
}

bool cg_measure(Device *device, const Task *task, json_t *record, GError **error)
{
    const CgJob *job = task->data;
    g_auto(CgProblem) problem = {0};
    Solve solve = {
        .job = job,
        .problem = &problem,
        .solver = {.device = device, .precision = &job->precision, .shape = job->shape},
    };
    if (!cg_problem_init(&problem, job->system, job->side, error) ||
        !cg_solver_load(&solve.solver, task->program, &problem, error)) {
        return false;
    }
    g_autoptr(GArray) claims = g_array_new(FALSE, FALSE, sizeof(double));
    g_autofree void *vector = g_malloc_n((size_t)problem.rows, job->precision.real.size);
    solve.claims = claims;
    solve.vector = vector;
    mpfr_inits2(SCALAR_BITS, solve.first_square, solve.last_square, NULL);
    const bool measured = run_passes(&solve, record, error);
    mpfr_clears(solve.first_square, solve.last_square, NULL);
    return measured;
}
