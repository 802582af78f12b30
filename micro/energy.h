/* The energy suite: what an operation costs above idle, and whether its rate lasts. */
#ifndef MICRO_ENERGY_H
#define MICRO_ENERGY_H

#include "study/suite.h"

extern const Suite energy_suite;

#endif
