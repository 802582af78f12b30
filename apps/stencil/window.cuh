/*
 * What the tuned kernels share. A thread owns a patch of ROWS rows by VECTOR units, and marches it
 * along z. It keeps the planes that the update needs in registers, with a halo round the patch.
 *
 * Every loop here is unrolled, so the compiler drops each load and register that the update does
 * not use: a 7-point stencil pays for no corners.
 */

/* A unit is one cell, or two 16-bit ones. */
constexpr int LANES = sizeof(Unit) / sizeof(Stored);
constexpr int HALO_X = (REACH_X + LANES - 1) / LANES;
constexpr int PATCH_CELLS = ROWS * VECTOR * LANES;
constexpr unsigned WHOLE_PATCH = ~0U >> (32 - PATCH_CELLS);

constexpr int PACK_BYTES = VECTOR * sizeof(Unit);
struct alignas(PACK_BYTES % 16 == 0  ? 16
               : PACK_BYTES % 8 == 0 ? 8
               : PACK_BYTES % 4 == 0 ? 4
                                     : 2) Pack {
    Unit unit[VECTOR];
};

struct Patch {
    Pack row[ROWS];

    __device__ __forceinline__ void load(const Unit *from, int pitch)
    {
#pragma unroll
        for (int y = 0; y < ROWS; y++) {
            row[y] = *reinterpret_cast<const Pack *>(from + y * pitch);
        }
    }

    /* Bit y of `rows` says whether to store row y. */
    __device__ __forceinline__ void store(Unit *to, int pitch, unsigned rows = ~0U) const
    {
#pragma unroll
        for (int y = 0; y < ROWS; y++) {
            if (rows >> y & 1) {
                *reinterpret_cast<Pack *>(to + y * pitch) = row[y];
            }
        }
    }
};

/* The unit that starts `dx` cells from unit `x` of a row, which `unit_at` reads. */
template <typename Read> __device__ __forceinline__ Unit shifted(Read unit_at, int x, int dx)
{
#if PACKED
    if (dx & 1) {
        return straddle(unit_at(x + (dx - 1) / 2), unit_at(x + (dx + 1) / 2));
    }
#endif
    return unit_at(x + dx / LANES);
}

/* Where a thread's patch is, and which of its cells have room for the stencil in x and y. */
struct Position {
    int pitch; /* these three in units */
    int plane;
    int offset;
    int last_z;
    long long stride;
    unsigned inside = 0;

    /* A patch beyond the grid reads one within it, and stores nothing. */
    __device__ __forceinline__ Position(const Grid &grid, int y, int x)
        : pitch(grid.pitch / LANES), plane(pitch * grid.ny),
          offset((y < grid.ny ? y : 0) * pitch + (x < pitch ? x : 0)), last_z(grid.nz - 1),
          stride(grid.stride / LANES)
    {
#pragma unroll
        for (int cell = 0; cell < PATCH_CELLS; cell++) {
            const bool room =
                has_room(y + cell / (VECTOR * LANES), grid.ny, BEFORE_Y, AFTER_Y) &&
                has_room(x * LANES + cell % (VECTOR * LANES), grid.nx, BEFORE_X, AFTER_X);
            inside |= (unsigned)room << cell;
        }
    }

    __device__ __forceinline__ long long at(int z) const
    {
        return (long long)(z < 0 ? 0 : z > last_z ? last_z : z) * plane + offset;
    }
};

/* From REACH_Z planes behind the one that is updated, to `lead` planes ahead of it. */
template <int lead> struct Window {
    Unit unit[REACH_Z + 1 + lead][ROWS + 2 * REACH_Y][VECTOR + 2 * HALO_X] = {};

    /* Moves on by a plane, and takes the thread's own patch of the foremost. */
    __device__ __forceinline__ void advance(const Patch &newest)
    {
#pragma unroll
        for (int z = 0; z <= REACH_Z + lead; z++) {
#pragma unroll
            for (int y = -REACH_Y; y < ROWS + REACH_Y; y++) {
#pragma unroll
                for (int x = -HALO_X; x < VECTOR + HALO_X; x++) {
                    if (z < REACH_Z + lead) {
                        unit[z][REACH_Y + y][HALO_X + x] = unit[z + 1][REACH_Y + y][HALO_X + x];
                    } else if (y >= 0 && y < ROWS && x >= 0 && x < VECTOR) {
                        unit[z][REACH_Y + y][HALO_X + x] = newest.row[y].unit[x];
                    }
                }
            }
        }
    }

    /* The halo joins at HALO_FIRST planes ahead, where the update first needs it. */
    __device__ __forceinline__ void load_halo(const Unit *patch, int pitch)
    {
#pragma unroll
        for (int y = -REACH_Y; y < ROWS + REACH_Y; y++) {
            const Pack above_or_below = *reinterpret_cast<const Pack *>(patch + y * pitch);
#pragma unroll
            for (int x = -HALO_X; x < VECTOR + HALO_X; x++) {
                Unit &held = unit[REACH_Z + HALO_FIRST][REACH_Y + y][HALO_X + x];
                if (x < 0 || x >= VECTOR) {
                    held = patch[y * pitch + x];
                } else if (y < 0 || y >= ROWS) {
                    held = above_or_below.unit[x];
                }
            }
        }
    }

    __device__ __forceinline__ Patch own(int dz) const
    {
        Patch patch;
#pragma unroll
        for (int i = 0; i < ROWS * VECTOR; i++) {
            patch.row[i / VECTOR].unit[i % VECTOR] =
                unit[REACH_Z + dz][REACH_Y + i / VECTOR][HALO_X + i % VECTOR];
        }
        return patch;
    }

    /* The patch of plane z, one step later. */
    __device__ __forceinline__ Patch step(const Unit *__restrict__ coefficients,
                                          const Position &position, int z) const
    {
        Patch patch;
#pragma unroll
        for (int i = 0; i < ROWS * VECTOR; i++) {
            const int y = i / VECTOR;
            const int x = i % VECTOR;
            const auto field = [&](int dz, int dy, int dx) {
                return shifted(
                    [&](int at) { return unit[REACH_Z + dz][REACH_Y + y + dy][HALO_X + at]; }, x,
                    dx);
            };
            const auto coefficient = [&](int array, int dz, int dy, int dx) {
                const Unit *row = coefficients + array * position.stride + position.at(z + dz) +
                                  (y + dy) * position.pitch;
                const Pack pack = *reinterpret_cast<const Pack *>(row);
                return shifted(
                    [&](int at) { return at >= 0 && at < VECTOR ? pack.unit[at] : row[at]; }, x,
                    dx);
            };
            patch.row[y].unit[x] = update<Unit>(field, coefficient);
        }
        const unsigned inside =
            has_room(z, position.last_z + 1, BEFORE_Z, AFTER_Z) ? position.inside : 0;
        if (inside != WHOLE_PATCH) {
            keep_edges(patch, inside);
        }
        return patch;
    }

    __device__ __forceinline__ void keep_edges(Patch &patch, unsigned inside) const
    {
        const Patch old = own(0);
#pragma unroll
        for (int i = 0; i < ROWS * VECTOR; i++) {
            Unit &next = patch.row[i / VECTOR].unit[i % VECTOR];
#if PACKED
            next = blend(next, old.row[i / VECTOR].unit[i % VECTOR], inside >> 2 * i);
#else
            next = inside >> i & 1 ? next : old.row[i / VECTOR].unit[i % VECTOR];
#endif
        }
    }
};

/* Bit y is set if row y of a patch at `first` lies from `low` up to `high`. */
__device__ __forceinline__ unsigned rows_between(int first, int low, int high)
{
    unsigned rows = 0;
#pragma unroll
    for (int y = 0; y < ROWS; y++) {
        rows |= (unsigned)(first + y >= low && first + y < high) << y;
    }
    return rows;
}
