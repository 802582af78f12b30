/* The dense solve's rows: which variants, accumulators and sizes a format gets. */
#include "apps/app.h"

#include "apps/lu/measure.h"
#include "apps/lu/solver.h"
#include "study/sizing.h"

enum {
    SMALLEST_ORDER = 64
};

static const char *const variants[] = {"default", "refined", NULL};

static bool lu_accept(const System *system, GError **error)
{
    return system->matrix->rows <= LU_MAX_ORDER ||
           FAIL(error, FAULT_INPUT,
                "%s: the matrix has %d rows, and lu, which stores it densely, takes at most %d",
                system->path, system->matrix->rows, LU_MAX_ORDER);
}

/* A sweep doubles from `least` to `most`. */
typedef struct {
    int usual;
    int least;
    int most;
} Orders;

static Orders orders_of(const Format *format, bool large)
{
    if (format->limbs && format->bits > 256) {
        return large ? (Orders){256, 128, 256} : (Orders){16, 16, 16};
    }
    if (format->limbs) {
        return large ? (Orders){512, 128, 1024} : (Orders){32, 32, 32};
    }
    if (format_is_native(format)) {
        return large ? (Orders){1024, 256, 4096} : (Orders){64, 32, 128};
    }
    return large ? (Orders){1024, 256, 2048} : (Orders){64, 64, 64};
}

/* About twice the bits or more, in the quickest format that has them. */
static const char *usual_accum(const Format *format)
{
    if (format->limbs) {
        return NULL;
    }
    return format->bits <= 24 ? "f64" : format->bits <= 53 ? "dd" : "mp256";
}

static GArray *wider_formats(const Settings *settings, const Format *format)
{
    GArray *wider = g_array_new(FALSE, FALSE, sizeof(Format));
    for (guint i = 0; i < MAX(settings->accums->len, 1); i++) {
        const char *name = settings->accums->len ? settings->accums->pdata[i] : usual_accum(format);
        Format accum;
        if (name && format_find(name, &accum, NULL) && accum.bits > format->bits &&
            accum.exponent >= format->exponent) {
            g_array_append_val(wider, accum);
        }
    }
    return wider;
}

/* The matrix and its factors, and for refinement the matrix again in the accumulator. */
static double bytes_of(const LuJob *job)
{
    const Precision *precision = &job->precision;
    const size_t each = 2 * precision->real.size + (job->refines ? precision->accum.size : 0);
    return (double)each * job->order * job->order;
}

static json_t *add_row(Plan *plan, const LuJob *job, Program *program, const DeviceInfo *device)
{
    const Precision *precision = &job->precision;
    g_autoptr(json_t) params = workload_params(precision, (size_t)job->order);
    if (job->system) {
        record_set_text(params, "input", job->system->hash);
    }
    json_t *record =
        record_new(APP_SUITE, "lu", precision->real.name, variants[job->refines], params);
    sizing_require(record, device, bytes_of(job));
    workload_add(plan, record, program, lu_measure, job, sizeof *job, device);
    return record;
}

static void add_sweep(Plan *plan, LuJob job, Orders orders, Program *program,
                      const DeviceInfo *device)
{
    const int usual = job.order;
    for (job.order = orders.least; job.order <= orders.most; job.order *= 2) {
        if (job.order != usual && sizing_has_room(device, bytes_of(&job))) {
            record_set_text(add_row(plan, &job, program, device), "sweep", "size");
        }
    }
}

static LuJob refined_job(LuJob job, const GArray *accums, guint index)
{
    job.precision.accum = g_array_index(accums, Format, index);
    job.refines = true;
    return job;
}

/* All of a format's rows have one order, so that they compare. */
static bool has_room(LuJob plain, const GArray *accums, const DeviceInfo *device)
{
    double most = bytes_of(&plain);
    for (guint i = 0; i < accums->len; i++) {
        const LuJob refined = refined_job(plain, accums, i);
        most = MAX(most, bytes_of(&refined));
    }
    return sizing_has_room(device, most);
}

/*
 * A refining program has the plain kernels too, which saves a compile. It will not do if only its
 * accumulator has exact transforms, for whose sake the CPU's compiler fuses nothing.
 */
static Program *plain_program(const LuJob *job, Program *refining, const DeviceInfo *device)
{
    g_autoptr(Program) own = lu_solver_program(job, device);
    return refining && refining->exact_transforms == own->exact_transforms ? refining
                                                                           : g_steal_pointer(&own);
}

static void lu_plan(Plan *plan, const Settings *settings, const Format *format,
                    const System *system, bool sweeps, const DeviceInfo *device)
{
    const Orders orders = orders_of(format, workload_is_large(settings, device));
    LuJob plain = {
        .precision = {*format, *format, settings},
        .shape = lu_shape(format, device),
        .system = system,
        .order = system ? system->matrix->rows : orders.usual,
    };
    g_autoptr(GArray) accums = wider_formats(settings, format);
    while (!system && plain.order > SMALLEST_ORDER && !has_room(plain, accums, device)) {
        plain.order /= 2;
    }
    g_autoptr(GPtrArray) refining = g_ptr_array_new();
    for (guint i = 0; settings_select(settings->variants, "refined") && i < accums->len; i++) {
        const LuJob job = refined_job(plain, accums, i);
        g_ptr_array_add(refining, lu_solver_program(&job, device));
    }
    if (settings_select(settings->variants, "default")) {
        Program *program = plain_program(&plain, refining->len ? refining->pdata[0] : NULL, device);
        add_row(plan, &plain, program, device);
        if (sweeps && !system) {
            add_sweep(plan, plain, orders, program, device);
        }
    }
    for (guint i = 0; i < refining->len; i++) {
        const LuJob job = refined_job(plain, accums, i);
        add_row(plan, &job, refining->pdata[i], device);
    }
}

const App lu_app = {
    .name = "lu",
    .summary = "a dense solve: blocked LU with partial pivoting, and iterative refinement",
    .variants = variants,
    .accept = lu_accept,
    .plan = lu_plan,
};
