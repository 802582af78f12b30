#include "micro/ops/timed.h"

#include <math.h>
#include <string.h>

#include "device/peak.h"
#include "micro/ops/chain.h"
#include "micro/ops/claims.h"
#include "micro/ops/kernels.h"

enum {
    SETS = 64,         /* of operands, unless a row is varied; further threads repeat them */
    FOLLOWED_SETS = 4, /* whose chains MPFR follows to their ends */
};

/* Rows of a, of b and of each chain's x, with a number for every lane of the largest block. */
static GByteArray *make_table(const Loop *loop, int chains)
{
    const Row *row = loop->row;
    const size_t size = row->format.size;
    const size_t length = LOOP_SETS * loop->end_size;
    GByteArray *table =
        g_byte_array_set_size(g_byte_array_new(), (guint)(length * (2 + (size_t)chains)));
    g_auto(Operands) start;
    operands_init(&start, &row->format);
    for (int chain = 0; chain < chains; chain++) {
        for (size_t set = 0; set < loop->period / size; set++) {
            guint8 *column = table->data + set * size;
            chain_draw(&start, row, set, chain);
            encoding_store(&row->format, column + (2 + (size_t)chain) * length, start.view[0]);
            encoding_store(&row->format, column, start.view[1]);
            encoding_store(&row->format, column + length, start.view[2]);
        }
    }

    for (size_t offset = 0; offset < table->len; offset += loop->period) {
        if (offset % length != 0) {
            memcpy(table->data + offset, table->data + offset - loop->period, loop->period);
        }
    }
    return table;
}

static bool check(const Loop *loop, Device *device G_GNUC_UNUSED,
                  const GByteArray *table G_GNUC_UNUSED, const Ending *ending, GError **error)
{
    const Row *row = loop->row;
    SCOPED_MPFR(end, encoding_precision(&row->format));
    bool right = true;
    for (size_t set = 0; right && set < ending->size / row->format.size; set++) {
        encoding_load(&row->format, end, ending->ends + set * row->format.size);
        right =
            chain_check(row, set, ending->chain, ending->steps, end, set < FOLLOWED_SETS, error);
    }
    return right;
}

static double bound_of(const Row *row, const DeviceInfo *device)
{
    const Method *method = row->method;
    if (method->pipe_uses == 0 || format_is_emulated(&row->format, device->architecture)) {
        return (double)NAN;
    }
    const Pipe pipe = method->special_unit ? PIPE_SPECIAL : row->format.pipe;
    return peak_rate(device, pipe, 1) * (double)row_lanes(row) / method->pipe_uses;
}

Loop timed_loop(const Task *task, const DeviceInfo *device)
{
    const Row *row = task->data;
    const size_t end_size = row->format.size * row_lanes(row);
    return (Loop){
        .program = task->program,
        .name = KERNELS_NAME,
        .shapes = kernels_shapes(row, device),
        .effort = *row->settings->effort,
        .results = (double)row_lanes(row),
        .depth = 1,
        .bound = bound_of(row, device),
        .end_size = end_size,
        .period = row->varied ? LOOP_SETS * end_size : SETS * row->format.size,
        .claim = claims_of(row, device->architecture),
        .row = row,
        .make_table = make_table,
        .check = check,
    };
}
