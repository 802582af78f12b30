/* One step, with a thread for each cell. Every tuned kernel must give these bits. */

/* Whether a cell has all its neighbours. One that does not keeps its value. */
__device__ inline bool has_room(int place, int length, int before, int after)
{
    return place >= before && place < length - after;
}

extern "C" __global__ void plain(Stored *__restrict__ result, const Stored *__restrict__ field,
                                 const Stored *__restrict__ coefficients, Grid grid, Planes planes)
{
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y;
    const int z = blockIdx.z + planes.first;
    const auto place = [&](int dz, int dy, int dx) {
        return ((long long)(z + dz) * grid.ny + y + dy) * grid.pitch + x + dx;
    };
    if (has_room(x, grid.nx, BEFORE_X, AFTER_X) && has_room(y, grid.ny, BEFORE_Y, AFTER_Y) &&
        has_room(z, grid.nz, BEFORE_Z, AFTER_Z)) {
        result[place(0, 0, 0)] =
            update<Stored>([&](int dz, int dy, int dx) { return field[place(dz, dy, dx)]; },
                           [&](int array, int dz, int dy, int dx) {
                               return coefficients[array * grid.stride + place(dz, dy, dx)];
                           });
    } else if (x < grid.nx) {
        result[place(0, 0, 0)] = field[place(0, 0, 0)];
    }
}
