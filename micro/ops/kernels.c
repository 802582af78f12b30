#include "micro/ops/kernels.h"

#include "device/catalog.h"
#include "device/target.h"
#include "micro/ops/chain.h"

typedef struct {
    int cost_limit;
    Shape shapes[5];
} Tier;

/*
 * A trip should be several hundred instructions: enough that the loop's own three do not show, and
 * few enough for the instruction cache. Costly operations get fewer shapes, to spare the compiler.
 */
static const Tier gpu_tiers[] = {
    {1, {{1, 1024, 0}, {4, 128, 0}, {8, 64, 0}, {8, 128, 0}}},
    {12, {{1, 64, 0}, {2, 16, 0}, {4, 8, 0}, {4, 16, 0}}},
    {40, {{1, 32, 0}, {2, 16, 0}, {3, 8, 0}, {4, 8, 0}}},
    {160, {{1, 4, 0}, {2, 2, 0}}},
    {G_MAXINT, {{1, 1, 0}}},
};

/* A CPU runs the loop's own instructions beside the chain, so only the number of chains matters. */
static const Tier cpu_tiers[] = {
    {1, {{1, 8, 0}, {CHAIN_MAX_PER_THREAD, 4, 0}}},
    {30, {{1, 2, 0}, {4, 2, 0}}},
    {G_MAXINT, {{1, 1, 0}}},
};

static const Shape one_pair[] = {{1, 2, 0}, {0}};

/* A GPU's compiler packs two chains of a 16-bit scalar, and the row would be scalar no more. */
static const Shape scalar_shapes[] = {{1, 1024, 0}, {1, 256, 0}, {0}};

/* AMD's compiler does not unroll twice this many FMAs, and the loop could not then be verified. */
static const Shape amd_shapes[] = {{1, 512, 0}, {4, 128, 0}, {8, 64, 0}, {0}};

enum {
    EMULATION_COST = 16
};

static int cost_of(const Row *row, const DeviceInfo *device)
{
    if (row->format.limbs) {
        return row->method->cost * MAX(row->format.bits, 128) / 256;
    }
    const bool emulated = format_is_emulated(&row->format, device->architecture);
    return row->method->cost + (emulated ? EMULATION_COST * (int)row_lanes(row) : 0);
}

const Shape *kernels_shapes(const Row *row, const DeviceInfo *device)
{
    const bool amd = target_of(device->architecture) == TARGET_AMD;
    if (!catalog_is_cpu(device) && row->format.packs && !row->method->packed &&
        cost_of(row, device) == 1) {
        return scalar_shapes + amd;
    }
    if (amd && cost_of(row, device) == 1) {
        return amd_shapes;
    }
    const Tier *tier = catalog_is_cpu(device) ? cpu_tiers : gpu_tiers;
    while (cost_of(row, device) > tier->cost_limit) {
        tier++;
    }
    return tier->shapes[0].unroll == 1 && chain_find(row)->alternates ? one_pair : tier->shapes;
}

Program *kernels_program(const Row *row, const DeviceInfo *device)
{
    g_autofree char *name =
        g_strdup_printf("%s %s %s", row->operation->name, row->format.name, row->method->variant);
    Program *program = program_new(name, row->settings->modes);
    program->exact_transforms = !format_in_hardware(&row->format, device->architecture);

    program->inspected = !catalog_is_cpu(device);

    GString *source = program->source;
    const Chain *chain = chain_find(row);
    format_declare(source, "real", &row->format, row->method);
    if (chain->extra_add) {
        format_assume_finite(source);
    }
    g_string_append_printf(source, "#define OPERATION(x, y, z) (%s)\n", row->operation->expression);
    g_string_append_printf(source, "#define STEP(x, a) (%s)\n", chain->step);
    g_string_append_printf(source, "#define ALTERNATES %d\n", chain->alternates);

    g_string_append(source, "#include \"micro/ops/chain.cu\"\n");
    program_export(program, "evaluate");
    for (const Shape *shape = kernels_shapes(row, device); shape->chains; shape++) {
        g_string_append_printf(source, "CHAIN_KERNEL(%s, %d, %d)\n",
                               loop_kernel(KERNELS_NAME, *shape).text, shape->chains,
                               shape->unroll);
        program_export(program, loop_kernel(KERNELS_NAME, *shape).text);
    }
    return program;
}
