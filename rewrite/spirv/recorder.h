/* The function that traced SPIR-V calls with each result: it logs a birth, and heals it. */
#ifndef REWRITE_SPIRV_RECORDER_H
#define REWRITE_SPIRV_RECORDER_H

#include "rewrite/spirv/translate.h"

/*
 * It takes the control block; twice the site's number, plus 1 if the result is a half; and then the
 * result and WATCH_OPERANDS operands, all of that type. It gives the result or its replacement.
 */
void spirv_define_recorder(Translator *translator, Id function, StepType type);

/* A U32 that orders floats of that type by their size, with NaNs above the infinities. */
Id spirv_size_key(Builder *builder, StepType type, Id number);

#endif
