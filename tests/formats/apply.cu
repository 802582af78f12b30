/* Makes a kernel that applies one function of a format to arrays of operands. */
#define APPLY(name, expression)                                                                    \
    extern "C" __global__ void name(real *results, const real *operands, int count)                \
    {                                                                                              \
        const int i = blockIdx.x * blockDim.x + threadIdx.x;                                       \
        if (i < count) {                                                                           \
            results[i] = real::wrap(expression);                                                   \
        }                                                                                          \
    }

#define ARGUMENTS_1 operands[i].value
#define ARGUMENTS_2 ARGUMENTS_1, operands[count + i].value
#define ARGUMENTS_3 ARGUMENTS_2, operands[2 * count + i].value
