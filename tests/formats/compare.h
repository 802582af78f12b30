/* All six comparisons of a format as the bits of one number, so that they test as a function. */
#define DEFINE_COMPARE(format)                                                                     \
    FPMAP_INLINE format##_t format##_compare(format##_t x, format##_t y)                           \
    {                                                                                              \
        return format##_from_int(format##_lt(x, y) | format##_le(x, y) << 1 |                      \
                                 format##_gt(x, y) << 2 | format##_ge(x, y) << 3 |                 \
                                 format##_eq(x, y) << 4 | format##_ne(x, y) << 5);                 \
    }
