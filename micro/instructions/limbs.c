#include "micro/instructions/limbs.h"

#include <glib.h>

__extension__ typedef unsigned __int128 Wide;

#define LIMBS_FUNCTION(name, value)                                                                \
    uint64_t name(uint64_t x, uint64_t y, uint64_t z G_GNUC_UNUSED, int width G_GNUC_UNUSED)       \
    {                                                                                              \
        return (uint64_t)(value);                                                                  \
    }

static uint64_t low_word(Wide value, int width)
{
    return (uint64_t)value & UINT64_MAX >> (64 - width);
}

/* What a step adds up, apart from the carry. */
typedef Wide Step(uint64_t x, uint64_t y, int width);

static Wide sum(uint64_t x, uint64_t y, int width G_GNUC_UNUSED)
{
    return (Wide)x + y;
}

static Wide low_product(uint64_t x, uint64_t y, int width)
{
    return (Wide)low_word((Wide)x * y, width) + y;
}

static Wide high_product(uint64_t x, uint64_t y, int width)
{
    return ((Wide)x * y >> width) + y;
}

static Wide whole_product(uint64_t x, uint64_t y, int width)
{
    return (Wide)low_word(x, width / 2) * low_word(y, width / 2) + x;
}

static uint64_t run(Step *step, uint64_t x, uint64_t y, int width)
{
    Wide total = 0;
    for (int i = 0; i < LIMBS_RUN; i++) {
        total = step(x, y, width) + (total >> width);
        x = low_word(total, width);
    }
    return x;
}

LIMBS_FUNCTION(limbs_add, x + y)
LIMBS_FUNCTION(limbs_sub, x - y)
LIMBS_FUNCTION(limbs_mul_low, x *y)
LIMBS_FUNCTION(limbs_mul_high, (Wide)x *y >> width)
LIMBS_FUNCTION(limbs_mad_low, x *y + z)
LIMBS_FUNCTION(limbs_mad_high, ((Wide)x * y >> width) + z)
LIMBS_FUNCTION(limbs_mad_wide, low_word(x, width / 2) * (x >> width / 2) + y)
LIMBS_FUNCTION(limbs_add_carry_back, x + y + y + (sum(x, y, width) >> width))
LIMBS_FUNCTION(limbs_add_carrying, run(sum, x, y, width))
LIMBS_FUNCTION(limbs_mad_low_carrying, run(low_product, x, y, width))
LIMBS_FUNCTION(limbs_mad_high_carrying, run(high_product, x, y, width))
LIMBS_FUNCTION(limbs_mad_wide_carrying, run(whole_product, x, y, width))

/* x - y borrows just when ~x + y carries. */
LIMBS_FUNCTION(limbs_sub_borrowing, ~run(sum, low_word(~x, width), y, width))
