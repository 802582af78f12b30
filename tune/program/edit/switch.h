/* A program's own choice of precision: an #if with a typedef or a macro in each branch. */
#ifndef TUNE_PROGRAM_EDIT_SWITCH_H
#define TUNE_PROGRAM_EDIT_SWITCH_H

#include "tune/program/edit/edits.h"
#include "tune/program/model/model.h"

typedef struct PrecisionSwitch {
    const char *macro; /* that the #if tests; NULL if the program has no switch */
    const char *type;  /* that it defines */
    Spot at;
    Edit edit; /* which chooses float */
} Switch;

/* The one whose type is used most. It lasts as long as the model. */
Switch switch_find(Model *model);

#endif
