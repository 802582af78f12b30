/* The changes that a model allows. */
#ifndef TUNE_PROGRAM_MODEL_LISTING_H
#define TUNE_PROGRAM_MODEL_LISTING_H

#include "tune/program/changes.h"
#include "tune/program/model/model.h"

typedef struct {
    GPtrArray *changes;
    GPtrArray *parts;
    GPtrArray *left;
} Listing;

/* It lasts as long as the model, whose slots, formulas and terms get the numbers of their changes.
 */
Listing listing_of(Model *model);

SourceLine line_of(Spot spot);

#endif
