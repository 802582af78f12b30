/* The data sets of NIST's StRD, whose tables follow prose that is full of numbers. */
#ifndef INPUT_NIST_H
#define INPUT_NIST_H

#include "input/rows.h"

/* Where such a file's table starts; any other file is left whole. `row` is scratch space. */
Cursor nist_skip_prose(Cursor top, Row *row);

#endif
