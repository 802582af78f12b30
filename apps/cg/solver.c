#include "apps/cg/solver.h"

#include "apps/cg/scalars.cuh"

static int count_packs(const CgSolver *solver, int count)
{
    return (count - 1) / solver->shape.width + 1;
}

/* No more blocks than run at once, so that a dot product has few parts. */
static bool load_kernels(CgSolver *solver, const Program *program, GError **error)
{
    Device *device = solver->device;
    const int threads = solver->shape.threads;
    solver->grid = solver->tiles;
    for (int i = 0; i < CG_KERNELS; i++) {
        int blocks = 0;
        solver->kernels[i] = device_kernel(device, program, cg_kernel_names[i], error);
        if (!solver->kernels[i] ||
            !device->backend->residency(solver->kernels[i], threads, &blocks, error)) {
            return false;
        }
        solver->grid = MIN(solver->grid, (threads > 1 ? MAX(blocks, 1) : 1) * device->info.units);
    }
    return true;
}

/* Zero bytes are column 0, and the number 0 in every format that has packs of more than one. */
static bool place_packs(const CgSolver *solver, void **memory, const void *from, int count,
                        size_t size, GError **error)
{
    const Backend *backend = solver->device->backend;
    const size_t padded = (size_t)count_packs(solver, count) * (size_t)solver->shape.width * size;
    return device_place(solver->device, memory, NULL, padded, error) &&
           backend->fill(*memory, 0, padded, error) &&
           backend->upload(*memory, from, (size_t)count * size, error);
}

static bool place_matrix(CgSolver *solver, const CgProblem *problem, GError **error)
{
    const Format *real = &solver->precision->real;
    g_autoptr(GArray) borders = cg_shape_tiles(solver->shape, problem);
    solver->tiles = (int)borders->len - 1;
    g_autofree void *values = cg_problem_values(problem, real, error);
    return values &&
           device_place(solver->device, &solver->borders, borders->data,
                        borders->len * sizeof(CgBorder), error) &&
           device_place(solver->device, &solver->starts, problem->starts,
                        ((size_t)problem->rows + 1) * sizeof(int), error) &&
           place_packs(solver, &solver->columns, problem->columns, problem->count, sizeof(int),
                       error) &&
           place_packs(solver, &solver->values, values, problem->count, real->size, error);
}

static bool place_vectors(CgSolver *solver, const CgProblem *problem, GError **error)
{
    const Format *real = &solver->precision->real;
    solver->packs = count_packs(solver, problem->rows);
    const size_t size = (size_t)solver->packs * (size_t)solver->shape.width * real->size;
    g_autofree void *right = cg_problem_right(problem, real, error);
    return right && place_packs(solver, &solver->b, right, problem->rows, real->size, error) &&
           device_place(solver->device, &solver->x, NULL, size, error) &&
           device_place(solver->device, &solver->r, NULL, size, error) &&
           device_place(solver->device, &solver->p, NULL, size, error) &&
           device_place(solver->device, &solver->q, NULL, size, error);
}

bool cg_solver_load(CgSolver *solver, const Program *program, const CgProblem *problem,
                    GError **error)
{
    const size_t size = solver->precision->accum.size;
    return place_matrix(solver, problem, error) && place_vectors(solver, problem, error) &&
           load_kernels(solver, program, error) &&
           device_place(solver->device, &solver->square_parts, NULL, (size_t)solver->grid * size,
                        error) &&
           device_place(solver->device, &solver->curvature_parts, NULL, (size_t)solver->grid * size,
                        error) &&
           device_place(solver->device, &solver->scalars, NULL, CG_SCALARS * size, error);
}

static bool enqueue(const CgSolver *solver, CgKernel kernel, void **arguments, GError **error)
{
    return device_enqueue(solver->device, solver->kernels[kernel], solver->grid,
                          solver->shape.threads, arguments, error);
}

static bool multiply(CgSolver *solver, GError **error)
{
    void *arguments[] = {&solver->starts,  &solver->columns,        &solver->values,
                         &solver->borders, &solver->tiles,          &solver->p,
                         &solver->q,       &solver->curvature_parts};
    return enqueue(solver, CG_MULTIPLY, arguments, error);
}

static bool descend(CgSolver *solver, GError **error)
{
    int parity = solver->done % 2;
    void *arguments[] = {
        &solver->packs,        &parity,         &solver->q, &solver->r, &solver->curvature_parts,
        &solver->square_parts, &solver->scalars};
    solver->done++;
    return enqueue(solver, CG_DESCEND, arguments, error);
}

static bool turn(CgSolver *solver, GError **error)
{
    int parity = solver->done % 2;
    void *arguments[] = {&solver->packs,        &parity,         &solver->r, &solver->p, &solver->x,
                         &solver->square_parts, &solver->scalars};
    return enqueue(solver, CG_TURN, arguments, error);
}

bool cg_solver_start(CgSolver *solver, GError **error)
{
    void *arguments[] = {
        &solver->packs,        &solver->b,      &solver->x, &solver->r, &solver->p, &solver->q,
        &solver->square_parts, &solver->scalars};
    solver->done = 0;
    return enqueue(solver, CG_START, arguments, error) && turn(solver, error);
}

bool cg_solver_advance(CgSolver *solver, int iterations, GError **error)
{
    while (solver->done < iterations) {
        if (!multiply(solver, error) || !descend(solver, error) || !turn(solver, error)) {
            return false;
        }
    }
    return true;
}

bool cg_solver_read(const CgSolver *solver, mpfr_ptr square, mpfr_ptr curvature, GError **error)
{
    const Format *accum = &solver->precision->accum;
    g_autofree char *scalars =
        device_download(solver->device, solver->scalars, CG_SCALARS * accum->size, error);
    if (!scalars) {
        return false;
    }
    const size_t latest = solver->done % 2 ? CG_SQUARE_ODD : CG_SQUARE_EVEN;
    encoding_load(accum, square, scalars + latest * accum->size);
    if (solver->done > 0) {
        encoding_load(accum, curvature, scalars + CG_CURVATURE * accum->size);
    }
    return true;
}
