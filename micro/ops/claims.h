/* What each step of a row's timed loop must compile to. */
#ifndef MICRO_OPS_CLAIMS_H
#define MICRO_OPS_CLAIMS_H

#include "micro/ops/row.h"

/* A claim as device/claim.h has it, which lasts for good; NULL on a CPU. */
const char *claims_of(const Row *row, const char *architecture);

#endif
