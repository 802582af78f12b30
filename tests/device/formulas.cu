/* Kernels with no barrier. */

extern "C" __global__ void number_threads(real *numbers)
{
    const int size = blockDim.x * blockDim.y * blockDim.z;
    const int thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    const int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    real number = block;
    number *= 2 * size;
    number /= 2;
    number -= -real(thread);
    numbers[block * size + thread] = number;
}

extern "C" __global__ void difference_of_squares(real *values)
{
    values[0] = values[0] * values[0] - values[1] * values[1];
}
