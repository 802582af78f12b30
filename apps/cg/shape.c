#include "apps/cg/shape.h"

#include "device/catalog.h"

enum {
    WIDEST_LOAD = 16,
    SHARED_BYTES = 48 << 10,
    WORD_THREADS = 256,
    LIMB_THREADS = 128,
    FEWEST_THREADS = 32,
    LARGEST_BATCH = 4,
    /* Entries a thread in a tile. Eight leave no thread without a row of a seven-point stencil. */
    WORD_DEPTH = 8,
    LIMB_DEPTH = 4,
    /* On the CPU, enough work for a core to be worth waking. */
    CPU_TILE_BYTES = 1 << 20,
};

const char *const cg_kernel_names[] = {"cg_start", "cg_multiply", "cg_descend", "cg_turn", NULL};

/* Arithmetic bounds mpN, and each copy of it is slow to compile, so nothing is unrolled. */
static CgShape shape_for_limbs(int size)
{
    int threads = LIMB_THREADS;
    while (threads > FEWEST_THREADS && (LIMB_DEPTH + 1) * threads * size > SHARED_BYTES) {
        threads /= 2;
    }
    return (CgShape){threads, 1, 1, MIN(LIMB_DEPTH * threads, SHARED_BYTES / size - threads)};
}

CgShape cg_shape(const Precision *precision, const DeviceInfo *device)
{
    const int size = (int)precision->accum.size;
    if (catalog_is_cpu(device)) {
        return (CgShape){1, 1, 1, CPU_TILE_BYTES / size};
    }
    if (workload_has_limbs(precision)) {
        return shape_for_limbs(size);
    }
    const int width = MIN(WIDEST_LOAD / size, WIDEST_LOAD / (int)sizeof(int));
    return (CgShape){WORD_THREADS, width, MIN(WORD_DEPTH / width, LARGEST_BATCH),
                     WORD_DEPTH * WORD_THREADS};
}

Program *cg_shape_program(CgShape shape, const Precision *precision, const DeviceInfo *device)
{
    const Format *accum = &precision->accum;
    g_autofree char *lines =
        g_strdup_printf("#define CG_THREADS %d\n#define CG_WIDTH %d\n"
                        "#define CG_BATCH %d\n#define CG_CAPACITY %d\n#define CG_CALLS %d\n"
                        "#define CG_DIVIDE %s_div%s\n",
                        shape.threads, shape.width, shape.batch, shape.capacity,
                        catalog_is_cpu(device) && workload_has_limbs(precision), accum->name,
                        format_is_pair(accum) ? "_ieee" : "");
    return workload_program(precision, device, lines, "apps/cg/cg.cu", cg_kernel_names);
}

GArray *cg_shape_tiles(CgShape shape, const CgProblem *problem)
{
    const int most_rows = shape.threads > 1 ? shape.threads : problem->rows;
    GArray *borders = g_array_new(FALSE, FALSE, sizeof(CgBorder));
    CgBorder border = {0, 0};
    g_array_append_val(borders, border);
    while (border.row < problem->rows) {
        /* A tile is loaded from the start of the pack that its first entry is in. */
        const int base = border.entry / shape.width * shape.width;
        int end = border.row + 1;
        while (end < problem->rows && end - border.row < most_rows &&
               problem->starts[end + 1] - base <= shape.capacity) {
            end++;
        }
        border = (CgBorder){end, problem->starts[end]};
        g_array_append_val(borders, border);
    }
    return borders;
}
