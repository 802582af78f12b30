#include "micro/math/kernels.h"

#include <string.h>

#include "micro/math/timed.h"

enum {
    SHORT_TEXT = 4000, /* of an implementation of LLVM's, in bytes */
    LONG_TEXT = 24000,
};

static void define_own(GString *source, const Own *own, Target target)
{
    if (target == TARGET_NVIDIA && strstr(own->text, "half")) {
        g_string_append(source, "#include <cuda_fp16.h>\n");
    }
    if (target == TARGET_NVIDIA && strstr(own->text, "bfloat16")) {
        g_string_append(source, "#include <cuda_bf16.h>\n");
    }
    g_string_append_printf(source,
                           "#include \"input/standard.cuh\"\n"
                           "namespace fpmap_own_%s {\nFPMAP_STANDARD_NAMES\n%s}\n",
                           own->hash, own->text);
}

static void define_subject(GString *source, const Implementation *implementation,
                           const Function *function, const Format *format, Target target)
{
    const char *include = implementation->include;
    g_string_append(source, "#include \"formats/real.cuh\"\n");
    if (include && g_str_has_prefix(include, "fpmap/")) {
        g_string_append_printf(source, "#include \"formats/%s\"\n", include);
    } else if (include && target == TARGET_NVIDIA) {
        g_string_append_printf(source, "#include <%s>\n", include);
    }
    if (implementation->own) {
        define_own(source, implementation->own, target);
    } else if (target == TARGET_CPU) {
        implementation_declare_libm(source, function);
    }
    g_string_append_printf(
        source,
        "%stypedef %s Number;\ntypedef fpmap_u%zu Lane;\ntypedef fpmap_u%zu Word;\n"
        "#define ARITY %d\n"
        "static FPMAP_MEMBER Number subject(Number x, Number y) { return %s; }\n",
        implementation->text ? implementation->text : "", implementation->type, 8 * format->size,
        8 * format->size * (size_t)implementation->lanes, function->arity, implementation->call);
}

/* Enough calls in a trip to hide the loop's own instructions, and no more: each costs a compile. */
const Shape *kernels_timed_shapes(const Implementation *implementation, const MathRow *row,
                                  Target target)
{
    static const Shape brief[] = {{1, 8, LINK_USUAL}, {4, 4, LINK_USUAL}, {0}};
    static const Shape single[] = {{1, 4, LINK_USUAL}, {4, 2, LINK_USUAL}, {0}};
    static const Shape usual[] = {{1, 4, LINK_USUAL}, {2, 2, LINK_USUAL}, {0}};
    static const Shape lengthy[] = {{1, 1, LINK_USUAL}, {0}};
    static const Shape on_cpu[] = {{1, 1, LINK_USUAL}, {4, 1, LINK_USUAL}, {0}};
    const size_t length = implementation->text ? strlen(implementation->text) : 0;
    const bool wider =
        strcmp(implementation->variant, "wider") == 0 && format_is_native(&row->format);
    if (target == TARGET_CPU) {
        return on_cpu;
    }
    if (length > LONG_TEXT || row->function->flags & FUNCTION_COSTLY ||
        (wider && row->format.bits == DBL_MANT_DIG)) {
        return lengthy;
    }
    if (length > SHORT_TEXT || wider || row->format.bits == DBL_MANT_DIG) {
        return usual;
    }
    return strcmp(implementation->variant, "intrinsic") == 0 ? brief : single;
}

static void add_chain(Program *program, Shape shape)
{
    const KernelName kernel = loop_kernel(TIMED_FUNCTION_NAME, shape);
    g_string_append_printf(program->source, "CHAIN_KERNEL(%s, %d, %d, %d)\n", kernel.text,
                           shape.chains, shape.unroll, shape.link);
    program_export(program, kernel.text);
}

Program *kernels_subject(const Implementation *implementation, const MathRow *row, Target target)
{
    CompileModes modes = row->settings->modes;
    modes.fast_math |= implementation->fast_math;
    modes.flush_to_zero |= implementation->fast_math;
    g_autofree char *name =
        g_strjoin(" ", row->function->name, row->format.name, implementation->variant, NULL);
    Program *program = program_new(name, modes);
    program->is_users = implementation->own != NULL;

    define_subject(program->source, implementation, row->function, &row->format, target);
    g_string_append(program->source, "#include \"micro/math/subject.cu\"\n");
    program_export(program, "evaluate");
    for (const Shape *shape = row->shapes; !row->at[0] && shape->chains; shape++) {
        add_chain(program, *shape);
    }
    if (!row->at[0]) {
        add_chain(program, timed_is_hurried(row) ? LOOP_LINK_HURRIED : LOOP_LINK_ALONE);
    }
    return program;
}

static gboolean has_name(const void *program, const void *name)
{
    return strcmp(((const Program *)program)->name, name) == 0;
}

Program *kernels_screen(GPtrArray *programs, const MathRow *row, const char *wide, Target target)
{
    const Function *function = row->function;
    g_autofree char *name = wide ? g_strconcat("screen of ", function->name, NULL)
                                 : g_strdup_printf("fitted screen %d", function->arity);
    guint index = 0;
    Program *program = g_ptr_array_find_with_equal_func(programs, name, has_name, &index)
                           ? programs->pdata[index]
                           : NULL;
    if (!program) {
        program = program_new(name, (CompileModes){0});
        g_ptr_array_add(programs, program);

        if (wide && target == TARGET_CPU) {
            implementation_declare_libm(program->source, function);
        }
        if (wide) {
            g_string_append_printf(program->source, "#define WIDE %s\n", wide);
        }
        g_string_append_printf(program->source,
                               "#define ARITY %d\n#define CANCELS %d\n"
                               "#include \"micro/math/screen.cu\"\n",
                               function->arity, wide && function->flags & FUNCTION_CANCELS);
    }
    g_autofree char *kernel = g_strconcat("screen_", row->format.name, NULL);
    if (!g_ptr_array_find_with_equal_func(program->kernels, kernel, g_str_equal, NULL)) {
        g_string_append_printf(program->source, "SCREEN_KERNEL(%s, %s)\n", row->format.name,
                               wide ? "Wide" : "Fitted");
        program_export(program, kernel);
    }
    return program;
}
