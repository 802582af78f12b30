/* The numbers of SPIR-V and OpenCL.std: Khronos's headers, and what those lack. */
#ifndef REWRITE_SPIRV_OPCODES_H
#define REWRITE_SPIRV_OPCODES_H

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>
#include <spirv/unified1/OpenCL.std.h>
#include <spirv/unified1/spirv.h>

enum {
    SPIRV_1_1 = 0x10100,
    SPIRV_1_4 = 0x10400
};

enum {
    HEADER_MAGIC,
    HEADER_VERSION,
    HEADER_GENERATOR,
    HEADER_BOUND,
    HEADER_WORDS = 5
};

/* Newer than Debian 12's headers, or only in Intel's drafts. */
#define OP_COOPERATIVE_MATRIX_MUL_ADD 4459
#define OP_JOINT_MATRIX_MAD 6122
#define EXECUTION_FAST_MATH_DEFAULT 6028
#define DECORATION_HOST_ACCESS_DRAFT 6147
#define DECORATION_HOST_ACCESS 6188

#endif
