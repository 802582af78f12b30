/* What a mix of operations would cost in a format, from the ops suite's records alone. */
#ifndef REPORT_ADVISE_PREDICTION_H
#define REPORT_ADVISE_PREDICTION_H

#include "report/rows.h"

/* c + a * b as it is written: an fma where the compiler fuses it, and else a mul and an add. */
#define PREDICTION_MUL_ADD "mul-add"

typedef struct {
    const char *format;
    const char *variant; /* default, packed or finite */

    /* An operation that has no measured row. If there is one, the figures are NaN. */
    const char *missing;

    double nanoseconds;   /* of the whole device, for one unit of work */
    const char *limiting; /* the operation that takes the largest share of it... */
    double share;
    bool latency_bound; /* too few threads run to keep that operation's units busy */

    double bits; /* of the least accurate operation... */
    const char *weakest;
    double sure_bits; /* what can be promised, since a sample may miss the worst operands */
    bool emulated;
} Prediction;

/*
 * `mix` is an object of counts by operation. `threads` is 0 for the full device. The names in the
 * result are borrowed from the arguments.
 */
Prediction prediction_make(const Rows *ops, const char *format, const char *variant,
                           const json_t *mix, double threads);

#endif
