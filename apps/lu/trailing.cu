/* Carries a factored panel, which starts at column `first`, into the columns on its right. */
#include "apps/lu/common.cuh"

#define FINISH_THREADS (LU_PANEL * LU_PANEL)
#define TILE (LU_SIDE * LU_PATCH)
#define TILE_THREADS (LU_SIDE * LU_SIDE)

/* Formats that get a patch of one entry are those whose arithmetic is too long to unroll. */
#if LU_PATCH > 1 && !LU_SERIAL
#define TILE_UNROLL FPMAP_UNROLL
#else
#define TILE_UNROLL FPMAP_ROLLED
#endif

#if LU_PATCH > 1 && LU_SERIAL
#define PATCH_VECTOR _Pragma("omp simd")
#else
#define PATCH_VECTOR
#endif

/* Turns the panel's pivot rows into rows of U. A block takes LU_PANEL columns. */
extern "C" __global__ void __launch_bounds__(FINISH_THREADS)
    lu_finish_rows(real *matrix, const Bid *pivots, int n, int first)
{
    LU_SHARED real square[LU_PANEL][LU_PANEL];
    LU_SHARED int starts[LU_PANEL];
    const int left = first + ((int)blockIdx.x + 1) * LU_PANEL;
    LU_EACH (r, LU_PANEL, FINISH_THREADS) {
        starts[r] = row_of(pivots[first + r]) * n;
    }
    LU_BARRIER();
    FPMAP_ROLLED
    LU_EACH (item, FINISH_THREADS, FINISH_THREADS) {
        const int r = item / LU_PANEL;
        const int c = item % LU_PANEL;
        square[r][c] = matrix[starts[r] + at_most(left + c, n - 1)];
    }
    FPMAP_ROLLED
    for (int step = 0; step < LU_PANEL - 1; step++) {
        LU_BARRIER();
        FPMAP_ROLLED
        LU_EACH (item, FINISH_THREADS, FINISH_THREADS) {
            const int r = item / LU_PANEL;
            const int c = item % LU_PANEL;
            if (r > step) {
                Real::take_product(square[r][c], matrix[starts[r] + first + step], square[step][c]);
            }
        }
    }
    FPMAP_ROLLED
    LU_EACH (item, FINISH_THREADS, FINISH_THREADS) {
        const int r = item / LU_PANEL;
        const int c = item % LU_PANEL;
        if (left + c < n) {
            matrix[starts[r] + left + c] = square[r][c];
        }
    }
}

/* Past the matrix's edge a tile repeats the last row or column, and stores nothing. */
struct Tile {
    real lower[TILE][LU_PANEL + 1]; /* the odd length spreads its rows over the banks */
    real upper[LU_PANEL][TILE];
    int starts[TILE];
};

/* Neighbouring threads want neighbouring entries; a lone thread wants its own to be neighbours. */
static FPMAP_MEMBER int place_in_tile(int patch, int entry)
{
    return LU_SERIAL ? patch * LU_PATCH + entry : entry * LU_SIDE + patch;
}

/* Summing the products before they meet the entry rounds that larger number only once a panel. */
static FPMAP_MEMBER void multiply_patch(real (&sums)[LU_PATCH][LU_PATCH], const Tile &tile, int y,
                                        int x)
{
    for (int i = 0; i < LU_PATCH; i++) {
        for (int j = 0; j < LU_PATCH; j++) {
            sums[i][j] = real(0);
        }
    }
    TILE_UNROLL
    for (int k = 0; k < LU_PANEL; k++) {
        for (int i = 0; i < LU_PATCH; i++) {
            PATCH_VECTOR
            for (int j = 0; j < LU_PATCH; j++) {
                Real::take_product(sums[i][j], tile.lower[place_in_tile(y, i)][k],
                                   tile.upper[k][place_in_tile(x, j)]);
            }
        }
    }
}

static FPMAP_MEMBER void update_patch(real *matrix, const Tile &tile, int n, int top, int left,
                                      int y, int x)
{
    real sums[LU_PATCH][LU_PATCH];
    multiply_patch(sums, tile, y, x);

    /* All the loads come before any store, or each would wait for the one before. */
    for (int i = 0; i < LU_PATCH; i++) {
        for (int j = 0; j < LU_PATCH; j++) {
            const int r = place_in_tile(y, i);
            const int column = left + place_in_tile(x, j);
            if (top + r < n && column < n) {
                Real::add(sums[i][j], matrix[tile.starts[r] + column]);
            }
        }
    }
    for (int i = 0; i < LU_PATCH; i++) {
        for (int j = 0; j < LU_PATCH; j++) {
            const int r = place_in_tile(y, i);
            const int column = left + place_in_tile(x, j);
            if (top + r < n && column < n) {
                matrix[tile.starts[r] + column] = sums[i][j];
            }
        }
    }
}

/* Subtracts the panel's L times its U from the rest. A block takes a tile, and a thread a patch. */
extern "C" __global__ void __launch_bounds__(TILE_THREADS)
    lu_update(real *matrix, const Bid *pivots, const int *order, int n, int first)
{
    LU_SHARED Tile tile;
    const int end = first + LU_PANEL;
    const int across = (n - end + TILE - 1) / TILE;
    const int top = end + (int)blockIdx.x / across * TILE;
    const int left = end + (int)blockIdx.x % across * TILE;
    LU_EACH (r, TILE, TILE_THREADS) {
        tile.starts[r] = order[at_most(top + r, n - 1)] * n;
    }
    LU_BARRIER();
    TILE_UNROLL
    for (int base = 0; base < TILE * LU_PANEL; base += LU_THREADS(TILE_THREADS)) {
        const int item = base + LU_THREAD;
        if (TILE * LU_PANEL % TILE_THREADS == 0 || item < TILE * LU_PANEL) {
            const int r = item / LU_PANEL;
            const int k = item / TILE;
            const int column = at_most(left + item % TILE, n - 1);
            tile.lower[r][item % LU_PANEL] = matrix[tile.starts[r] + first + item % LU_PANEL];
            tile.upper[k][item % TILE] = matrix[row_of(pivots[first + k]) * n + column];
        }
    }
    LU_BARRIER();
    FPMAP_ROLLED
    LU_EACH (patch, TILE_THREADS, TILE_THREADS) {
        const int y = patch / LU_SIDE;
        const int x = patch % LU_SIDE;
        if (top + place_in_tile(y, 0) < n && left + place_in_tile(x, 0) < n) {
            update_patch(matrix, tile, n, top, left, y, x);
        }
    }
}
