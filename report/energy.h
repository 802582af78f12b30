/* The report on the energy suite. */
#ifndef REPORT_ENERGY_H
#define REPORT_ENERGY_H

#include "report/part.h"

extern const Part energy_part;

#endif
