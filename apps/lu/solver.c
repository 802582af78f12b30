/*
 * Right-looking blocked LU with partial pivoting, as in LAPACK's getrf, except that rows never
 * move: a pivot only names its row. For each panel of columns, one launch a column eliminates
 * within the panel and finds the next pivot; a triangular solve finishes the pivot rows; and one
 * matrix product updates the trailing matrix, which is nearly all the work. Two blocked
 * substitutions then give x.
 *
 * Iterative refinement keeps x and the residual b - Ax in the wider `accum`. The residual is scaled
 * into the range of `real`, solved for with the same factors, and added to x.
 */
#include "apps/lu/solver.h"

static const char *const kernel_names[LU_KERNELS] = {
    "lu_begin",   "lu_search",     "lu_eliminate", "lu_finish_rows", "lu_update",
    "lu_permute", "lu_substitute", "lu_residual",  "lu_narrow",      "lu_correct",
};

static int kernel_count(const LuJob *job)
{
    return job->refines ? LU_KERNELS : LU_RESIDUAL;
}

Program *lu_solver_program(const LuJob *job, const DeviceInfo *device)
{
    const char *names[LU_KERNELS + 1] = {NULL};
    for (int i = 0; i < kernel_count(job); i++) {
        names[i] = kernel_names[i];
    }
    g_autofree char *lines = lu_shape_lines(&job->shape, job->refines);
    Program *program =
        workload_program(&job->precision, device, lines, "apps/lu/kernels.cu", names);
    /* The synthetic matrix has small entries and is well conditioned, so its pivots are ordinary.
     */
    if (!job->system) {
        format_assume_finite(program->source);
    }
    return program;
}

static bool upload(const LuSolver *solver, const LuProblem *problem, const Format *format,
                   void **matrix, void **right, GError **error)
{
    const size_t vector = (size_t)solver->order * format->size;
    g_autofree void *entries = lu_problem_matrix(problem, format, error);
    g_autofree void *values = lu_problem_right(problem, format);
    return entries &&
           device_place(solver->device, matrix, entries, (size_t)solver->order * vector, error) &&
           device_place(solver->device, right, values, vector, error);
}

static bool init_refinement(LuSolver *solver, const LuProblem *problem, GError **error)
{
    const Format *accum = &solver->job->precision.accum;
    const size_t vector = (size_t)solver->order * accum->size;
    return upload(solver, problem, accum, &solver->wide_matrix, &solver->wide_right, error) &&
           device_place(solver->device, &solver->solution, NULL, vector, error) &&
           device_place(solver->device, &solver->residual, NULL, vector, error) &&
           device_place(solver->device, &solver->scale, NULL, accum->size, error);
}

bool lu_solver_init(LuSolver *solver, Device *device, const Task *task, const LuProblem *problem,
                    GError **error)
{
    const LuJob *job = task->data;
    *solver = (LuSolver){.device = device, .job = job, .order = problem->order};
    for (int i = 0; i < kernel_count(job); i++) {
        solver->kernels[i] = device_kernel(device, task->program, kernel_names[i], error);
        if (!solver->kernels[i]) {
            return false;
        }
    }
    const Format *real = &job->precision.real;
    const size_t order = (size_t)solver->order;
    const size_t vector = order * real->size;
    if (!upload(solver, problem, real, &solver->original, &solver->right, error) ||
        !device_place(solver->device, &solver->factors, NULL, order * vector, error) ||
        !device_place(solver->device, &solver->rest, NULL, vector, error) ||
        !device_place(solver->device, &solver->halfway, NULL, vector, error) ||
        !device_place(solver->device, &solver->unknowns, NULL, vector, error) ||
        !device_place(solver->device, &solver->pivots, NULL, order * sizeof(uint64_t), error) ||
        !device_place(solver->device, &solver->unchosen, NULL, order * sizeof(int), error)) {
        return false;
    }
    solver->solution = solver->unknowns;
    return !job->refines || init_refinement(solver, problem, error);
}

bool lu_solver_reset(void *data, GError **error)
{
    LuSolver *solver = data;
    const size_t order = (size_t)solver->order;
    return solver->device->backend->copy(solver->factors, solver->original,
                                         order * order * solver->job->precision.real.size, error);
}

static int blocks_for(int count, int each)
{
    return (count + each - 1) / each;
}

/* For a kernel whose block shares out its work. */
static bool launch(const LuSolver *solver, LuKernel kernel, int blocks, int threads,
                   void **arguments, GError **error)
{
    return device_enqueue(solver->device, solver->kernels[kernel], blocks,
                          solver->job->shape.serial ? 1 : threads, arguments, error);
}

/* For a kernel with a thread for each equation. */
static bool launch_over_vector(const LuSolver *solver, LuKernel kernel, void **arguments,
                               GError **error)
{
    const int threads = solver->job->shape.equations;
    return device_enqueue(solver->device, solver->kernels[kernel],
                          blocks_for(solver->order, threads), threads, arguments, error);
}

static bool factor_panel(LuSolver *solver, int first, GError **error)
{
    const LuShape *shape = &solver->job->shape;
    int n = solver->order;
    int column = first;
    int end = MIN(first + shape->panel, n);
    void *arguments[] = {&solver->factors, &solver->pivots, &solver->unchosen, &n, &column, &end};
    bool ok = launch(solver, LU_SEARCH, blocks_for(n - first, shape->rows), shape->rows, arguments,
                     error);
    for (; ok && column < MIN(end, n - 1); column++) {
        ok = launch(solver, LU_ELIMINATE, blocks_for(n - column - 1, shape->rows),
                    shape->rows * shape->panel, arguments, error);
    }
    return ok;
}

static bool update_trailing(LuSolver *solver, int first, GError **error)
{
    const LuShape *shape = &solver->job->shape;
    const int left = solver->order - first - shape->panel;
    if (left <= 0) {
        return true;
    }
    const int tiles = blocks_for(left, shape->side * shape->patch);
    void *finish[] = {&solver->factors, &solver->pivots, &solver->order, &first};
    void *update[] = {&solver->factors, &solver->pivots, &solver->unchosen, &solver->order, &first};
    return launch(solver, LU_FINISH_ROWS, blocks_for(left, shape->panel),
                  shape->panel * shape->panel, finish, error) &&
           launch(solver, LU_UPDATE, tiles * tiles, shape->side * shape->side, update, error);
}

bool lu_solver_factor(void *data, GError **error)
{
    LuSolver *solver = data;
    void *arguments[] = {&solver->pivots, &solver->unchosen, &solver->order};
    bool ok = launch_over_vector(solver, LU_BEGIN, arguments, error);
    for (int first = 0; ok && first < solver->order; first += solver->job->shape.panel) {
        ok = factor_panel(solver, first, error) && update_trailing(solver, first, error);
    }
    return ok;
}

static bool substitute(LuSolver *solver, void *unknowns, void *rest, int upper, GError **error)
{
    const LuShape *shape = &solver->job->shape;
    const int panels = blocks_for(solver->order, shape->panel);
    bool ok = true;
    for (int i = 0; ok && i < panels; i++) {
        int first = (upper ? panels - 1 - i : i) * shape->panel;
        const int remaining = upper ? first : solver->order - first - shape->panel;
        void *arguments[] = {&unknowns, &rest, &solver->factors, &solver->pivots, &solver->order,
                             &first,    &upper};
        ok = launch(solver, LU_SUBSTITUTE, blocks_for(MAX(remaining, 1), shape->equations),
                    LU_LANES, arguments, error);
    }
    return ok;
}

static bool find_unknowns(LuSolver *solver, GError **error)
{
    return substitute(solver, solver->halfway, solver->rest, false, error) &&
           substitute(solver, solver->unknowns, solver->halfway, true, error);
}

static bool correct(LuSolver *solver, void *residual, int fresh, GError **error)
{
    void *narrow[] = {&solver->rest, &solver->scale, &residual, &solver->pivots, &solver->order};
    void *add[] = {&solver->solution, &solver->unknowns, &solver->scale, &solver->order, &fresh};
    return launch(solver, LU_NARROW, 1, LU_LANES, narrow, error) && find_unknowns(solver, error) &&
           launch_over_vector(solver, LU_CORRECT, add, error);
}

bool lu_solver_correct(LuSolver *solver, GError **error)
{
    return correct(solver, solver->residual, false, error);
}

bool lu_solver_find_residual(LuSolver *solver, GError **error)
{
    void *arguments[] = {&solver->residual, &solver->wide_matrix, &solver->wide_right,
                         &solver->solution, &solver->order};
    return launch(solver, LU_RESIDUAL, solver->order, LU_LANES, arguments, error);
}

bool lu_solver_solve(LuSolver *solver, GError **error)
{
    if (!solver->job->refines) {
        void *arguments[] = {&solver->rest, &solver->right, &solver->pivots, &solver->order};
        return launch_over_vector(solver, LU_PERMUTE, arguments, error) &&
               find_unknowns(solver, error);
    }
    bool ok = correct(solver, solver->wide_right, true, error);
    for (int i = 0; ok && i < solver->corrections; i++) {
        ok = lu_solver_find_residual(solver, error) && lu_solver_correct(solver, error);
    }
    return ok;
}
