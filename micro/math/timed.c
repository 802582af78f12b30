#include "micro/math/timed.h"

#include <math.h>
#include <string.h>

#include "core/random.h"
#include "micro/speed.h"

enum {
    MOST_CHAINS = 4
};

/* Hundreds of rows share a run's minute, so launches are shorter than for one operation. */
static const Effort efforts[] = {
    [DEPTH_QUICK] = {"quick", 0.0001, 0.0003, 3, 5, 0},
    [DEPTH_STANDARD] = {"standard", 0.0001, 0.0006, 3, 7, 0},
    [DEPTH_LONG] = {"long", 0.0005, 0.004, 5, 15, 0},
    [DEPTH_LONGEST] = {"longest", 0.002, 0.02, 9, 31, 0},
};

/* A number for every lane of every chain of LOOP_SETS threads, and the results that they have. */
typedef struct {
    const MathRow *row;
    GArray *points;
    GArray *results;
} Operands;

/* Evenly over the values, or where an end is infinite, over the bit patterns. */
static uint64_t draw(const Format *format, Range range, Random *random)
{
    const Domain domain = domain_finite(format, domain_of(format, range));
    const double low = word_decode(format, domain_bits(format, domain.first));
    const double high = word_decode(format, domain_bits(format, domain.last));
    const uint64_t drawn = random_next(random);
    if (isinf(range.low) || isinf(range.high)) {
        const uint64_t size = (uint64_t)domain.last - (uint64_t)domain.first + 1;
        return domain_bits(format, (int64_t)((uint64_t)domain.first + drawn % size));
    }
    const double part = ldexp((double)(drawn >> 11), -53);
    const double value = CLAMP(low * (1 - part) + high * part, low, high);
    return domain_bits(format, domain_of(format, (Range){value, value}).first);
}

static GByteArray *make_table(const Loop *loop, int chains)
{
    const Operands *operands = loop->row;
    const size_t size = operands->row->format.size;
    const size_t numbers = loop->period / size;
    const guint length = (guint)(loop->period * (1 + 2 * (size_t)chains));
    GByteArray *table = g_byte_array_new_take(g_malloc0(length), length);
    for (size_t i = 0; i < numbers * (size_t)chains; i++) {
        const Point *point = &g_array_index(operands->points, Point, i);
        guint8 *x = table->data + loop->period * (1 + 2 * (i / numbers)) + size * (i % numbers);
        memcpy(x, &point->x, size);
        memcpy(x + loop->period, &point->y, size);
    }
    return table;
}

/* The loop must end on the very results whose error was judged. */
static bool check(const Loop *loop, Device *device G_GNUC_UNUSED,
                  const GByteArray *table G_GNUC_UNUSED, const Ending *ending, GError **error)
{
    const Operands *operands = loop->row;
    const Format *format = &operands->row->format;
    const size_t first = loop->period / format->size * (size_t)ending->chain;
    for (size_t i = 0; i < ending->size / format->size; i++) {
        const Point *point = &g_array_index(operands->points, Point, first + i);
        const double due =
            word_decode(format, ending->shape.link == LINK_ALONE
                                    ? point->x
                                    : g_array_index(operands->results, uint64_t, first + i));
        uint64_t bits = 0;
        memcpy(&bits, ending->ends + i * format->size, format->size);
        const double end = word_decode(format, bits);
        if (end != due && !(isnan(end) && isnan(due))) {
            return FAIL(error, FAULT_CHECK, "at %a the timed loop gave %a, and one call %a",
                        word_decode(format, point->x), end, due);
        }
    }
    return true;
}

bool timed_function(Scanner *scanner, json_t *record, GError **error)
{
    const MathRow *row = scanner->row;
    Random random = random_stream(row->settings->seed, 1);
    g_autoptr(GArray) points = g_array_new(FALSE, FALSE, sizeof(Point));
    for (int i = 0; i < MOST_CHAINS * LOOP_SETS * row->lanes; i++) {
        Point point = {draw(&row->format, row->timed[0], &random), 0};
        point.y = row->function->arity == 2 ? draw(&row->format, row->timed[1], &random) : 0;
        g_array_append_val(points, point);
    }
    g_autoptr(GArray) results =
        scanner_evaluate(scanner, &g_array_index(points, Point, 0), points->len, error);
    const Operands operands = {row, points, results};
    const size_t end_size = row->format.size * (size_t)row->lanes;
    const Loop loop = {
        .program = row->subject,
        .name = TIMED_FUNCTION_NAME,
        .shapes = row->shapes,
        .effort = efforts[row->depth],
        .results = row->lanes,
        .depth = 1,
        .bound = (double)NAN,
        .hurried = timed_is_hurried(row),
        .end_size = end_size,
        .period = LOOP_SETS * end_size,
        .unclaimed = "a library's function has no fixed instructions to look for",
        .link_claim = "",
        .row = &operands,
        .make_table = make_table,
        .check = check,
    };
    return results && speed_measure(scanner->device, &loop, record, error);
}
