// The screened potential of many charges at each of them, through tiles in shared memory. It has a
// type for positions, one for the work on a pair, and one for the sum.
//
//   fpmap tune examples/potential.cu --types coord,real,accum --grid 256 --block 128 --arg n=32768
//       --arg xyz=random:3*32768:1000:1010 --arg charge=random:32768:-1:1
//       --arg potential=zeros:32768 --tolerance 1e-5
//
// The charges are far from the origin, so their positions need more bits than their distances do.
#ifndef FPMAP_TYPES
typedef double coord;
typedef double real;
typedef double accum;
#define R(constant) real(constant)
#endif

#define TILE 128
#define SCREENING R(0.7)

__global__ void potential_of(int n, const coord *xyz, const real *charge, accum *potential)
{
    __shared__ coord tile[TILE][3];
    __shared__ real charges[TILE];
    const int i = blockIdx.x * TILE + threadIdx.x;
    const coord x = xyz[3 * i], y = xyz[3 * i + 1], z = xyz[3 * i + 2];
    accum sum = 0;
    for (int first = 0; first < n; first += TILE) {
        for (int axis = 0; axis < 3; axis++) {
            tile[threadIdx.x][axis] = xyz[3 * (first + threadIdx.x) + axis];
        }
        charges[threadIdx.x] = charge[first + threadIdx.x];
        __syncthreads();
        for (int j = 0; j < TILE; j++) {
            const real dx = tile[j][0] - x, dy = tile[j][1] - y, dz = tile[j][2] - z;
            const real squared = dx * dx + dy * dy + dz * dz + R(0.01);
            const real inverse = rsqrt(squared);
            sum += charges[j] * inverse * exp(-SCREENING * squared * inverse);
        }
        __syncthreads();
    }
    potential[i] = sum;
}
