/* The ops suite: the latency, throughput and error of each basic operation in each format. */
#ifndef MICRO_OPS_OPS_H
#define MICRO_OPS_OPS_H

#include "study/suite.h"

extern const Suite ops_suite;

#endif
