/* Four functions in floats and in doubles, of a number that each thread makes with no rounding. */
extern "C" __global__ void kernel(const double *, double *outputs)
{
    const int thread = blockIdx.x * blockDim.x + threadIdx.x;
    const float x = __fmul_rz(512 + thread, 0x1p-11f);
    const double wide = x;
#ifdef LARGE
    const double results[8] = {exp(16 * wide), sin(0x1p10 * wide), cos(0x1p24 * wide),
                               sin(0x1p60 * wide)};
#else
    const double results[] = {expf(x),   logf(x),   sinf(x),   powf(x, 1.5f),
                              exp(wide), log(wide), sin(wide), pow(wide, 1.5)};
#endif
    for (int i = 0; i < 8; i++) {
        outputs[8 * thread + i] = results[i];
    }
}
