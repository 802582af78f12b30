#include "tune/kernel/assignment.h"

#include <string.h>

#include "core/text.h"
#include "device/embedded.h"
#include "formats/constant.h"
#include "input/code.h"
#include "input/formula/prover.h"
#include "study/workload.h"

Assignment assignment_uniform(const Format *format)
{
    Assignment assignment = {.widened = false};
    for (int i = 0; i < LIMIT_TYPES; i++) {
        assignment.formats[i] = *format;
    }
    return assignment;
}

char *assignment_text(const Assignment *assignment, const GPtrArray *types)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < types->len; i++) {
        g_string_append_printf(text, "%s%s=%s", i > 0 ? "," : "", (const char *)types->pdata[i],
                               assignment->formats[i].name);
    }
    return g_string_free(text, FALSE);
}

static bool is_first_of_its_format(const Assignment *assignment, guint type)
{
    for (guint i = 0; i < type; i++) {
        if (strcmp(assignment->formats[i].name, assignment->formats[type].name) == 0) {
            return false;
        }
    }
    return true;
}

/* The constant, and under the complement of its key the same with the other sign. */
static void define_literal(GString *source, const UserKernel *kernel, const Assignment *assignment,
                           const Constant *constant, const char *alone)
{
    g_auto(Prover) prover;
    prover_init(&prover, kernel->pool);
    g_autofree char *escaped = g_strescape(constant->text, NULL);
    for (int negated = 0; negated < 2; negated++) {
        g_string_append_printf(source,
                               "template <> struct literal<%shash(\"%s\")> {\n"
                               "    typedef number<%s> Alone;\n",
                               negated ? "~" : "", escaped, alone);
        for (guint i = 0; i < kernel->types->len; i++) {
            const Format *format = &assignment->formats[i];
            Encoded value;
            if (!is_first_of_its_format(assignment, i) ||
                !prover_round(&prover, negated ? constant->negated : constant->value, format,
                              value.bytes)) {
                continue;
            }
            g_string_append_printf(source,
                                   "    static constexpr FPMAP_METHOD %s_t as(%s_t *) { return ",
                                   format->name, format->name);
            constant_append(source, format, value.bytes);
            g_string_append(source, "; }\n");
        }
        g_string_append(source, "};\n");
    }
}

/* For the check, each type gets a struct of its own, so that they mix as different formats do. */
static char *struct_name(const Assignment *assignment, guint type, Purpose purpose)
{
    return purpose == PURPOSE_CHECK ? g_strdup_printf("format%u", type)
                                    : g_strconcat(assignment->formats[type].name, "_format", NULL);
}

static void include_formats(GString *source, const UserKernel *kernel, const Assignment *assignment)
{
    for (guint i = 0; i < kernel->types->len; i++) {
        format_include_libm(source, &assignment->formats[i]);
    }
}

/* The members that number.cuh's `limits` needs. */
static void define_limits(GString *source, const Format *format)
{
    static const char *const names[] = {"epsilon", "least", "greatest"};
    const long exponents[] = {1 - format->bits, format_least_full_exponent(format, false),
                              format->exponent};
    mpfr_t value;
    mpfr_init2(value, format->encoding == ENCODING_PAIR ? format->bits / 2 : format->bits);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        Encoded encoded;
        mpfr_set_ui(value, i < 2 ? 1 : 2, MPFR_RNDN);
        if (i == 2) {
            mpfr_nextbelow(value);
        }
        mpfr_mul_2si(value, value, exponents[i], MPFR_RNDN);
        encoding_store(format, encoded.bytes, value);
        g_string_append_printf(source, "    static FPMAP_METHOD Value %s() { return ", names[i]);
        constant_append(source, format, encoded.bytes);
        g_string_append(source, "; }\n");
    }
    mpfr_clear(value);
}

static bool is_reference(Purpose purpose)
{
    return purpose == PURPOSE_REFERENCE || purpose == PURPOSE_NOISY;
}

static void define_format(GString *source, const char *name, const Format *format, Purpose purpose)
{
    g_string_append_printf(source,
                           "#define FPMAP_FORMAT(name) %s_##name\n"
                           "struct %s%s {\n    FPMAP_FORMAT_MEMBERS(%d, %s)\n",
                           format->name, purpose == PURPOSE_NOISY ? "plain_" : "", name,
                           format->bits, is_reference(purpose) ? "true" : "false");
    define_limits(source, format);
    g_string_append(source, "};\n#undef FPMAP_FORMAT\n");
    if (purpose == PURPOSE_NOISY) {
        g_string_append_printf(source, "typedef noisy<plain_%s> %s;\n", name, name);
    }
}

static void define_formats(GString *source, const UserKernel *kernel, const Assignment *assignment,
                           Purpose purpose)
{
    g_string_append(source, "namespace fpmap {\n");
    for (guint i = 0; i < kernel->types->len; i++) {
        g_autofree char *name = struct_name(assignment, i, purpose);
        if (purpose == PURPOSE_CHECK || is_first_of_its_format(assignment, i)) {
            define_format(source, name, &assignment->formats[i], purpose);
        }
    }
    g_autofree char *first = struct_name(assignment, 0, purpose);
    for (guint i = 0; i < kernel->constants->len; i++) {
        define_literal(source, kernel, assignment, &g_array_index(kernel->constants, Constant, i),
                       first);
    }
    g_string_append(source, "}\n");
}

static void define_types(GString *source, const UserKernel *kernel, const Assignment *assignment,
                         Purpose purpose)
{
    g_string_append(source, "#define FPMAP_TYPES 1\n");
    for (guint i = 0; i < kernel->types->len; i++) {
        g_autofree char *name = struct_name(assignment, i, purpose);
        const char *type = kernel->types->pdata[i];
        g_string_append_printf(source, "typedef fpmap::number<fpmap::%s> %s;\n#define %s %s\n",
                               name, type, type, type);
    }
    if (kernel->constants->len > 0) {
        g_string_append(source, "#define R(constant) FPMAP_LITERAL(#constant)\n");
    }
}

Program *assignment_program(const UserKernel *kernel, const Assignment *assignment, Purpose purpose,
                            CompileModes modes, const DeviceInfo *device, int threads,
                            int warp_size)
{
    g_autofree char *name = assignment_text(assignment, kernel->types);
    Program *program = program_new(name, purpose == PURPOSE_CANDIDATE ? modes : (CompileModes){0});
    GString *source = program->source;
    for (guint i = 0; i < kernel->types->len; i++) {
        program->exact_transforms |=
            workload_needs_exact_transforms(&assignment->formats[i], device);
    }
    g_string_append_printf(source, "#define FPMAP_WARP_SIZE %d\n%s", warp_size,
                           purpose == PURPOSE_CHECK ? "#define FPMAP_STRICT\n" : "");
    g_string_append_printf(source,
                           is_reference(purpose) ? "#define FPMAP_BOUNDS __launch_bounds__(%d)\n"
                                                 : "#define FPMAP_BOUNDS\n",
                           threads);
    include_formats(source, kernel, assignment);
    g_string_append(source, "#include \"tune/kernel/dialect.cuh\"\n");
    g_string_append(source, purpose == PURPOSE_NOISY ? "#include \"tune/kernel/noisy.cuh\"\n" : "");
    define_formats(source, kernel, assignment, purpose);
    g_string_append(source, "namespace fpmap_user {\nFPMAP_STANDARD_NAMES\n");
    define_types(source, kernel, assignment, purpose);
    g_string_append_printf(source, "%s\n}\nusing fpmap_user::%s" KERNEL_ENTRY ";\n",
                           purpose == PURPOSE_CHECK ? kernel->strict_text
                           : assignment->widened    ? kernel->wide_text
                                                    : kernel->text,
                           kernel->scope);
    program_export(program, KERNEL_ENTRY);
    return program;
}

char *assignment_header(const UserKernel *kernel, const Assignment *assignment,
                        const GPtrArray *remarks)
{
    GString *header = g_string_new(CODE_TYPES_MARK "\n");
    for (guint i = 0; i < remarks->len; i++) {
        text_add_comment(header, "%s", (const char *)remarks->pdata[i]);
    }
    g_autoptr(GString) includes = g_string_new(NULL);
    include_formats(includes, kernel, assignment);
    g_string_append(includes, "#include \"tune/kernel/collective.cuh\"\n");
    g_string_append(header,
                    "#ifndef FPMAP_TYPES\n#if defined(__HIP__)\n#include <hip/hip_runtime.h>\n"
                    "#endif\n#include <stdint.h>\n#include <cmath>\n#include <limits>\n");
    embedded_flatten(header, includes->str);
    g_string_append(header, "namespace std {\nFPMAP_USE_FUNCTIONS\n}\n");
    define_formats(header, kernel, assignment, PURPOSE_CANDIDATE);
    g_string_append_c(header, '\n');
    define_types(header, kernel, assignment, PURPOSE_CANDIDATE);
    g_string_append(header, "#endif\n");
    return g_string_free(header, FALSE);
}
