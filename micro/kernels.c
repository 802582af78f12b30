#include "micro/kernels.h"

#include "device/catalog.h"
#include "micro/chain.h"

typedef struct {
    int cost_limit;
    Shape shapes[5];
} Tier;

/*
 * A trip should be several hundred instructions: enough that the loop's own three do not show, and
 * few enough for the instruction cache. Costly operations get fewer shapes, to spare the compiler.
 */
static const Tier gpu_tiers[] = {
    {1, {{1, 1024}, {4, 128}, {8, 64}, {8, 128}}},
    {12, {{1, 64}, {2, 16}, {4, 8}, {4, 16}}},
    {40, {{1, 32}, {2, 16}, {3, 8}, {4, 8}}},
    {160, {{1, 4}, {2, 2}}},
    {G_MAXINT, {{1, 1}}},
};

/* A CPU runs the loop's own instructions beside the chain, so only the number of chains matters. */
static const Tier cpu_tiers[] = {
    {1, {{1, 8}, {CHAIN_MAX_PER_THREAD, 4}}},
    {30, {{1, 2}, {4, 2}}},
    {G_MAXINT, {{1, 1}}},
};

static const Shape one_pair[] = {{1, 2}, {0, 0}};

/* A GPU's compiler packs two chains of a 16-bit scalar, and the row would be scalar no more. */
static const Shape scalar_shapes[] = {{1, 1024}, {1, 256}, {0, 0}};

enum {
    EMULATION_COST = 16
};

static int cost_of(const Row *row, const DeviceInfo *device)
{
    if (row->format.encoding == ENCODING_LIMBS) {
        return row->method->cost * MAX(row->format.bits, 128) / 256;
    }
    const bool emulated = format_is_emulated(&row->format, device->architecture);
    return row->method->cost + (emulated ? EMULATION_COST * (int)row_lanes(row) : 0);
}

const Shape *kernels_shapes(const Row *row, const DeviceInfo *device)
{
    if (!catalog_is_cpu(device) && row->format.size == 2 && !row->method->packed &&
        cost_of(row, device) == 1) {
        return scalar_shapes;
    }
    const Tier *tier = catalog_is_cpu(device) ? cpu_tiers : gpu_tiers;
    while (cost_of(row, device) > tier->cost_limit) {
        tier++;
    }
    return tier->shapes[0].unroll == 1 && chain_find(row)->alternates ? one_pair : tier->shapes;
}

KernelName kernels_name(Shape shape)
{
    KernelName name;
    g_snprintf(name.text, sizeof name.text, "chain_%dx%d", shape.chains, shape.unroll);
    return name;
}

Program *kernels_program(const Row *row, const DeviceInfo *device)
{
    g_autofree char *name =
        g_strdup_printf("%s %s %s", row->operation->name, row->format.name, row->method->variant);
    Program *program = program_new(name, row->settings->modes);
    program->exact_transforms = row->format.encoding != ENCODING_IEEE ||
                                format_is_emulated(&row->format, device->architecture);

    GString *source = program->source;
    const Chain *chain = chain_find(row);
    format_declare(source, "real", &row->format, row->method);
    g_string_append_printf(source, "#define OPERATION(x, y, z) (%s)\n", row->operation->expression);
    g_string_append_printf(source, "#define STEP(x, a) (%s)\n", chain->step);
    g_string_append_printf(source, "#define ALTERNATES %d\n", chain->alternates);
    g_string_append_printf(source, "#define OPERAND_SETS %d\n", KERNELS_LARGEST_BLOCK);
    g_string_append(source, "#include \"micro/chain.cu\"\n");
    program_export(program, "evaluate");
    for (const Shape *shape = kernels_shapes(row, device); shape->chains; shape++) {
        g_string_append_printf(source, "CHAIN_KERNEL(%s, %d, %d)\n", kernels_name(*shape).text,
                               shape->chains, shape->unroll);
        program_export(program, kernels_name(*shape).text);
    }
    return program;
}
