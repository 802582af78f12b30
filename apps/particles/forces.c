#include "apps/particles/forces.h"

#include <math.h>

#include "apps/particles/verdict.h"
#include "device/mix_bound.h"
#include "device/target.h"

enum {
    PAIRS_A_TRIP = 8, /* of the inner loop, in formats up to dd */
};

/* As device/stopwatch.cuh has it. */
typedef struct {
    guint64 cycles;
    guint64 ticks;
} Elapsed;

typedef struct {
    Device *device;
    const Lattice *lattice;
    void *kernel;
    void *results;
    void *particles;
    void *constants;
    void *elapsed;
} Forces;

/* mpN's code has loops and branches that depend on the operands, so its listing gives no bound. */
static bool has_bound(const Precision *precision, const DeviceInfo *device)
{
    return target_of(device->architecture) == TARGET_NVIDIA &&
           precision->real.encoding != ENCODING_LIMBS &&
           precision->accum.encoding != ENCODING_LIMBS;
}

static int pairs(void) { return getenv("PU") ? atoi(getenv("PU")) : PAIRS_A_TRIP; } //TEMP

Program *forces_program(const Lattice *lattice, const DeviceInfo *device)
{
    const char *const kernels[] = {lattice->law->name, NULL};
    g_autofree char *lines = g_strdup_printf("#define PER_BOX %d\n#define UNROLL %d\n#define TILED %d\n#define WIDE_AXES %d\n#define BOUNDS %s\n", lattice->per_box, pairs(), !getenv("PD"), getenv("PA") ? 1 : 3, getenv("PB") ? getenv("PB") : "");
    Program *program =
        workload_program(&lattice->precision, device, lines, lattice->law->file, kernels);
    program->inspected = has_bound(&lattice->precision, device) && lattice->per_box > PAIRS_A_TRIP;
    return program;
}

static size_t results_size(const Lattice *lattice)
{
    return (size_t)lattice_threads(lattice) * (size_t)lattice->law->outputs *
           lattice->precision.accum.size;
}

static void *upload(Device *device, GBytes *taken, GError **error)
{
    g_autoptr(GBytes) bytes = taken;
    return device_allocate(device, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error);
}

static bool set_up(Forces *forces, const Program *program, GError **error)
{
    Device *device = forces->device;
    const Lattice *lattice = forces->lattice;
    const Elapsed none = {0, 0};
    forces->kernel = device_kernel(device, program, lattice->law->name, error);
    forces->results =
        forces->kernel ? device_allocate(device, NULL, results_size(lattice), error) : NULL;
    forces->particles =
        forces->results ? upload(device, lattice_encode_particles(lattice), error) : NULL;
    forces->constants =
        forces->particles ? upload(device, lattice_encode_constants(lattice), error) : NULL;
    forces->elapsed = forces->constants ? device_allocate(device, &none, sizeof none, error) : NULL;
    return forces->elapsed != NULL;
}

static bool enqueue(void *data, GError **error)
{
    Forces *forces = data;
    int side = forces->lattice->side;
    void *arguments[] = {&forces->results, &forces->particles, &forces->constants, &side,
                         &forces->elapsed};
    return device_enqueue(forces->device, forces->kernel, forces->lattice->boxes,
                          forces->lattice->per_box, arguments, error);
}

static bool record_bound(const Forces *forces, const Program *program, json_t *record,
                         GError **error)
{
    const DeviceInfo *info = &forces->device->info;
    g_autofree Elapsed *elapsed =
        device_download(forces->device, forces->elapsed, sizeof(Elapsed), error);
    if (!elapsed || !info->cycle_counter || info->timer_hz == 0 || elapsed->ticks == 0) {
        return elapsed != NULL;
    }
    const double clock_hz = info->timer_hz * (double)elapsed->cycles / (double)elapsed->ticks;
    record_set_number(record, "clock_mhz", 1e-6 * clock_hz);

    const json_t *kernel = json_object_get(program->listing, forces->lattice->law->name);
    const json_t *inner_loop = json_array_get(json_object_get(kernel, "loops"), 0);
    const MixBound bound = mix_bound(inner_loop, info, clock_hz);
    const double fraction =
        1e9 * record_number(record, "gops") / (bound.trips_a_second * pairs());
    if (isfinite(fraction)) {
        record_set_number(record, "peak_fraction", fraction);
        record_set_text(record, "bound_by", bound.limit);
    }
    json_object_set(record, "loop", (json_t *)inner_loop); json_object_set(record, "regs", json_object_get(kernel, "registers")); //TEMP
    return true;
}

bool forces_measure(Device *device, const Task *task, json_t *record, GError **error)
{
    const Lattice *lattice = task->data;
    Forces forces = {.device = device, .lattice = lattice};
    const double interactions =
        (double)lattice_threads(lattice) * LATTICE_NEIGHBOURS * lattice->per_box;
    const Work work = {NULL, enqueue, &forces, interactions, "interaction", 0};
    const Effort *effort = lattice->is_sweep ? &effort_quick : lattice->precision.settings->effort;
    if (!set_up(&forces, task->program, error) ||
        !workload_time(device, &work, effort, record, error) ||
        !record_bound(&forces, task->program, record, error)) {
        return false;
    }
    record_set_integer(record, "threads", lattice_threads(lattice));
    g_autofree void *results = device_download(device, forces.results, results_size(lattice), error);
    return results && verdict_record(lattice, results, record, error);
}
