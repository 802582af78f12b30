/* How a stencil's arrays lie in memory. The host and the kernels both include this. */
#ifndef APPS_STENCIL_GRID_H
#define APPS_STENCIL_GRID_H

enum {
    /* A row's length in memory is a multiple of this, so that every vector is aligned. */
    GRID_ROW_MULTIPLE = 16,

    /* Rows before and after an array, which threads at its edges may read, and then ignore. */
    GRID_MARGIN_ROWS = 20,
};

/* z, y and x are the formula's i, j and k. */
typedef struct {
    int nz;
    int ny;
    int nx;
    int pitch;        /* from one row to the next, in cells */
    long long stride; /* from one array of coefficients to the next */
} Grid;

/* The planes that one launch updates, and how many of them a block takes. */
typedef struct {
    int first;
    int end;
    int chunk;
} Planes;

/* The value in [0, 1) that a field with no other has at a cell, by the cell's number. */
#if defined(__cplusplus)
__host__ __device__
#endif
    static inline double
    grid_noise(unsigned long long seed, unsigned long long cell)
{
    unsigned long long mixed = (cell + 1) * 0x9e3779b97f4a7c15ULL + seed * 0xd1b54a32d192ed03ULL;
    mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9ULL;
    mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111ebULL;
    return (double)((mixed ^ (mixed >> 31)) >> 11) * 0x1p-53;
}

#endif
