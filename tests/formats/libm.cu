/*
 * One kernel for the whole library of a format. The test defines CASES, which chooses a function.
 * The operands are all the x, then all the y, then an int for each.
 */
#define KERNEL(name, format)                                                                       \
    extern "C" __global__ void name(format##_t *results, const format##_t *operands, int count,    \
                                    int function)                                                  \
    {                                                                                              \
        const int i = blockIdx.x * blockDim.x + threadIdx.x;                                       \
        if (i < count) {                                                                           \
            const format##_t x = operands[i];                                                      \
            const format##_t y = operands[count + i];                                              \
            const int n = ((const int *)(operands + 2 * count))[i];                                \
            switch (function) {                                                                    \
                CASES(format)                                                                      \
            }                                                                                      \
        }                                                                                          \
    }

#define CASE(number, call)                                                                         \
    case number:                                                                                   \
        results[i] = call;                                                                         \
        break;

#define CLASSES(format, x)                                                                         \
    format##_from_int(format##_is_nan(x) ? 4 : 2 * format##_is_finite(x) + format##_is_negative(x))
