/* The verdict on one query in one format, in words. */
#ifndef TUNE_FORMULA_CONCLUSION_H
#define TUNE_FORMULA_CONCLUSION_H

#include "tune/formula/search.h"

/* Sets nothing unless there is a tolerance. The record has the evidence's figures already. */
void conclusion_record(const Evidence *evidence, const Proof *proof, const Settings *settings,
                       json_t *record);

#endif
