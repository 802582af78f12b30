/*
 * The error-free transforms that a pair's arithmetic rests on, where a compiler is most tempted:
 * the sum's first term is a plain product, which it would like to fuse. The host declares `real`,
 * and defines PAIR_NAME(name).
 */
extern "C" __global__ void transforms(real *results, const real *operands)
{
    const int thread = blockIdx.x * blockDim.x + threadIdx.x;
    const auto a = operands[3 * thread].value.hi;
    const auto b = operands[3 * thread + 1].value.hi;
    const auto c = operands[3 * thread + 2].value.hi;
    results[2 * thread] = real::wrap(PAIR_NAME(two_sum)(a * b, c));
    results[2 * thread + 1] = real::wrap(PAIR_NAME(two_product)(a, c));
}
