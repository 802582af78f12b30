/* The composite suite: synthetic workloads that combine operations, each in every format. */
#ifndef COMPOSITE_COMPOSITE_H
#define COMPOSITE_COMPOSITE_H

#include "study/suite.h"

#define COMPOSITE_SUITE "composite"

extern const Suite composite_suite;

#endif
