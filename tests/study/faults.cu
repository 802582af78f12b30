extern "C" __global__ void store(real *target)
{
    *target = 7;
}
