/* Makes SPIR-V, rewrites it and runs it on PoCL. A test is skipped if a tool for that is missing.
 */
#ifndef TESTS_SUPPORT_SPIRV_RIG_H
#define TESTS_SUPPORT_SPIRV_RIG_H

#include "replay/recording/capture.h"
#include "rewrite/spirv/spirv.h"

/* The next two call this. It comes first in a test, since one that is skipped frees nothing. */
void spirv_rig_need_tools(void);

/* From OpenCL C, and from spirv-as's language. */
GBytes *spirv_rig_compile(const char *source, const char *options);
GBytes *spirv_rig_assemble(const char *text);

char *spirv_rig_disassemble(GBytes *code);

/* Under the mode of that name. What comes out must satisfy spirv-val. */
Rewritten spirv_rig_rewrite(GBytes *code, const char *kernel, const char *mode,
                            RewriteOptions options);

/* A launch of the kernel `k`, whose one argument is a buffer of these bytes. */
Capture *spirv_rig_capture(GBytes *code, const void *data, size_t size, size_t threads);

enum {
    SPIRV_RIG_WORDS = 256
};

typedef struct {
    uint32_t control[SPIRV_RIG_WORDS]; /* as it starts, and then as it ends */
    void *memory;                      /* gets the last allocation */
} SpirvRun;

/* In a process of its own. */
void spirv_rig_run(const Capture *capture, const Rewritten *rewritten, SpirvRun *runs,
                   size_t count);

#endif
