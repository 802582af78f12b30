/* The sizes that fit the one kernel source to a format and a device. */
#ifndef APPS_LU_SHAPE_H
#define APPS_LU_SHAPE_H

#include "study/workload.h"

enum {
    LU_ROW_BITS = 13, /* the low bits of a pivot's bid, which name its row */
    LU_MAX_ORDER = 1 << LU_ROW_BITS,
    LU_LANES = 64, /* threads in a block that works on vectors */
};

/* The least bid of a pivot that is infinite or NaN. */
#define LU_NOT_FINITE 0x7ff0000000000000ULL

typedef struct {
    bool serial;   /* whether a block is one thread, which loops over what a GPU's would share */
    int panel;     /* columns that are factored before the rest is updated */
    int rows;      /* of a panel, for each block */
    int equations; /* of a substitution, for each block */
    int side;      /* a block updates side x side patches... */
    int patch;     /* ...of patch x patch entries */
} LuShape;

LuShape lu_shape(const Format *format, const DeviceInfo *device);

/* The sizes as macros, for workload_program. */
char *lu_shape_lines(const LuShape *shape, bool refines);

#endif
