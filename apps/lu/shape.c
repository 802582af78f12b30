#include "apps/lu/shape.h"

#include "device/catalog.h"

/* The first row that a number's bytes fit. Each keeps a tile within 48 KB of shared memory.
 * Only a format that the hardware has is quick enough to gain from a patch. */
static const struct {
    size_t bytes;
    int panel;
    int side;
    int patch;
} tiles[] = {
    {8, 32, 16, 4}, {16, 32, 16, 1}, {72, 16, 16, 1}, {264, 8, 8, 1}, {G_MAXSIZE, 4, 8, 1},
};

LuShape lu_shape(const Format *format, const DeviceInfo *device)
{
    size_t row = 0;
    while (format->size > tiles[row].bytes) {
        row++;
    }
    const bool native = format_in_hardware(format, device->architecture);
    LuShape shape = {
        .serial = catalog_is_cpu(device),
        .panel = tiles[row].panel,
        .rows = native ? 32 : 16,
        .equations = LU_LANES,
        .side = tiles[row].side,
        .patch = native ? tiles[row].patch : 1,
    };
    /* Waking another core costs more than a few hundred rows do. */
    if (shape.serial) {
        shape.rows = 256;
        shape.equations = 256;
    }
    /* A row of a patch fills a vector register. */
    if (shape.serial && native) {
        shape.side = 8;
        shape.patch = 8;
    }
    return shape;
}

char *lu_shape_lines(const LuShape *shape, bool refines)
{
    return g_strdup_printf("#define LU_ROW_BITS %d\n"
                           "#define LU_NOT_FINITE %#llxULL\n"
                           "#define LU_LANES %d\n"
                           "#define LU_SERIAL %d\n"
                           "#define LU_PANEL %d\n"
                           "#define LU_ROWS %d\n"
                           "#define LU_EQUATIONS %d\n"
                           "#define LU_SIDE %d\n"
                           "#define LU_PATCH %d\n"
                           "#define LU_REFINES %d\n",
                           LU_ROW_BITS, LU_NOT_FINITE, LU_LANES, shape->serial, shape->panel,
                           shape->rows, shape->equations, shape->side, shape->patch, refines);
}
