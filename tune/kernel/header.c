#include "tune/kernel/header.h"

#include "core/text.h"
#include "device/embedded.h"
#include "input/code.h"

Place header_copy_reason(const UserKernel *kernel, const Assignment *assignment)
{
    Place reason = kernel->retyping.changed.file ? kernel->retyping.changed : kernel->specialized;
    /* Where the tuned type is as wide as the variable that it meets, C's rule changes nothing. */
    for (Plain plain = 0; !reason.file && plain < PLAIN_COUNT; plain++) {
        for (guint i = 0; i < kernel->types->len; i++) {
            if (assignment->formats[i].bits < plain_format(plain)->bits) {
                reason = kernel->retyping.promoted[plain];
            }
        }
    }
    return reason;
}

/* Beside a copy, only for a file that leaves them to the header and that compiles with them. */
bool header_defines_names(const UserKernel *kernel, const Assignment *assignment)
{
    return !header_copy_reason(kernel, assignment).file ||
           !(kernel->own_type.file || kernel->retyping.needs_edits || kernel->is_template);
}

/* Each is also a macro, so that `#ifndef real` is false. */
static void define_names(GString *header, const UserKernel *kernel, const Assignment *assignment)
{
    g_string_append(header, "\n#define FPMAP_TYPES 1\n");
    for (guint i = 0; i < kernel->types->len; i++) {
        const char *name = kernel->types->pdata[i];
        g_string_append_printf(header,
                               "typedef fpmap::number<fpmap::%s_format> %s;\n#define %s %s\n",
                               assignment->formats[i].name, name, name, name);
    }
    if (kernel->constants.list->len > 0) {
        g_string_append(header, "#define R(constant) FPMAP_LITERAL(#constant)\n");
    }
}

static void add_copy(GString *header, const UserKernel *kernel, const Assignment *assignment)
{
    g_string_append(header, "\nnamespace " HEADER_NAMESPACE " {\n"
                            "namespace std {\nusing namespace ::std;\n"
                            "using ::min, ::max, fpmap::min, fpmap::max;\n}\n");
    assignment_define_types(header, kernel, assignment, PURPOSE_CANDIDATE);
    g_string_append_printf(header, "\n%s}\n", kernel->copy);
}

char *header_text(const UserKernel *kernel, const Assignment *assignment, const GPtrArray *remarks)
{
    GString *header = g_string_new(CODE_TYPES_MARK "\n");
    for (guint i = 0; i < remarks->len; i++) {
        text_add_comment(header, "%s", (const char *)remarks->pdata[i]);
    }
    g_autoptr(GString) includes = g_string_new(NULL);
    assignment_include_formats(includes, kernel, assignment);
    g_string_append(includes, "#include \"tune/kernel/collective.cuh\"\n"
                              "#include \"tune/kernel/mixing.cuh\"\n");
    g_string_append(header, "#if !defined(FPMAP_TYPES) && !defined(FPMAP_NUMBER_CUH)\n"
                            "#if defined(__HIP__)\n#include <hip/hip_runtime.h>\n#endif\n"
                            "#include <stdint.h>\n#include <stdio.h>\n#include <cmath>\n"
                            "#include <limits>\n");
    embedded_flatten(header, includes->str);
    g_string_append(header, "namespace std {\nFPMAP_USE_FUNCTIONS\n}\n");
    assignment_define_formats(header, kernel, assignment, PURPOSE_CANDIDATE);
    if (header_copy_reason(kernel, assignment).file) {
        add_copy(header, kernel, assignment);
    }
    if (header_defines_names(kernel, assignment)) {
        define_names(header, kernel, assignment);
    }
    g_string_append(header, "#endif\n");
    return g_string_free(header, FALSE);
}
