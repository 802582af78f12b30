/* The line of source that an instruction came from, by OpLine or by DebugLine. */
#ifndef REWRITE_SPIRV_LINES_H
#define REWRITE_SPIRV_LINES_H

#include "rewrite/spirv/module.h"

typedef struct {
    const char *file; /* or NULL */
    guint line;
} SourceLine;

/* Zeros at first. */
typedef struct {
    SourceLine own;
    Id inlined_at;
} LineCursor;

/* Takes each instruction of a function in turn. */
void spirv_follow_lines(const SpirvModule *module, LineCursor *cursor,
                        const Instruction *instruction);

/* For what was inlined from the headers of SYCL or C++, the line that called it. */
SourceLine spirv_source_line(const SpirvModule *module, const LineCursor *cursor);

#endif
