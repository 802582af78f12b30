/* The report on the energy suite. */
#ifndef REPORT_ENERGY_H
#define REPORT_ENERGY_H

#include "report/chapter.h"

extern const Chapter energy_chapter;

#endif
