/*
 * What `fpmap exec` tells its plug-ins inside a user's program for one run. It is a file in the
 * run's folder, which the environment names, so child processes get it too.
 */
#ifndef REPLAY_LIVE_ORDER_H
#define REPLAY_LIVE_ORDER_H

#include <stdint.h>

#include "core/record.h"
#include "rewrite/mode.h"

#define ORDER_VARIABLE "FPMAP_EXEC_RUN"

/* What the plug-ins leave in a run's folder. log.h describes the first two. */
#define RUN_LOG "log.jsonl"
#define RUN_LAUNCHES "launches.bin"
#define RUN_COPIES "copies"

/* How a module is rewritten. Two runs with the same Recipe load the same code. */
typedef struct {
    Mode mode;
    bool quick; /* these two are as in RewriteOptions */
    bool masked;
    bool watched; /* its `traced` */
    bool spares_copies;
} Recipe;

typedef struct {
    const char *folder;    /* of this run */
    const char *store;     /* of all the runs: the code of the modules that they have launched */
    const char *cuobjdump; /* paths, or "" */
    const char *ptxas;
    const char *clang;
    const char *llvm_spirv;
    const char *toolchain; /* differs whenever a rewritten module might, for the cache */

    bool rewrites; /* otherwise the program is only observed */
    Recipe recipe;
    uint64_t seed;

    /*
     * What earlier runs launched: by a module's id and then a kernel's name, its largest `block`,
     * its `usual_registers`, which are also `registers` if it was launched cooperatively, and
     * `missing` if the module's PTX lacks it.
     */
    json_t *launched;

    /* For masked code, a set of the places (places.h) that keep their own arithmetic. */
    json_t *spared;

    /* For watched code, what to heal (births.h); or NULL. */
    json_t *watch;

    /* To tell timers from results, the program sleeps this long before every so many launches. */
    double pause_seconds;
    long pause_every;

    bool saves_copies;
} Order;

/* Into order->folder. */
bool order_write(const Order *order, GError **error);

/* What it points to is never freed. */
bool order_read(const char *folder, Order *order, GError **error);

#endif
