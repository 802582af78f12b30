/* Figures with several runs in each. */
#ifndef REPORT_FLEET_OVERLAY_H
#define REPORT_FLEET_OVERLAY_H

#include "report/draw/gallery.h"

/* Every run's speed beside the median of its model, from an array of Comparisons. */
Gallery *overlay_fleet(const GPtrArray *comparisons);

/* Adds the Galleries that lay the members which are shown whole over each other. */
void overlay_devices(GPtrArray *galleries, const GPtrArray *members);

#endif
