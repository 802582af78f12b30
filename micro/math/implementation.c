#include "micro/math/implementation.h"

#include <dlfcn.h>
#include <string.h>

#include "core/files.h"

/* A function's name, and an expression for it. Each list ends with NULLs. */
typedef const char *const Spelling[2];

static Spelling operators[] = {{"rcp", "1 / x"}, {"div", "x / y"}, {0}};

static Spelling f32_intrinsics[] = {
    {"exp", "__expf(x)"},        {"exp10", "__exp10f(x)"},
    {"log", "__logf(x)"},        {"log2", "__log2f(x)"},
    {"log10", "__log10f(x)"},    {"pow", "__powf(x, y)"},
    {"sin", "__sinf(x)"},        {"cos", "__cosf(x)"},
    {"tan", "__tanf(x)"},        {"tanh", "__tanhf(x)"},
    {"rsqrt", "__frsqrt_rn(x)"}, {"rcp", "__fdividef(1, x)"},
    {"div", "__fdividef(x, y)"}, {0},
};

/* A packed form has a 2 in place of the @. */
static Spelling narrow_functions[] = {
    {"exp", "h@exp(x)"},       {"exp2", "h@exp2(x)"},     {"exp10", "h@exp10(x)"},
    {"log", "h@log(x)"},       {"log2", "h@log2(x)"},     {"log10", "h@log10(x)"},
    {"sqrt", "h@sqrt(x)"},     {"rsqrt", "h@rsqrt(x)"},   {"rcp", "h@rcp(x)"},
    {"div", "__h@div(x, y)"},  {"sin", "h@sin(x)"},       {"cos", "h@cos(x)"},
    {"tanh", "h@tanh(x)"},     {"ceil", "h@ceil(x)"},     {"floor", "h@floor(x)"},
    {"trunc", "h@trunc(x)"},   {"rint", "h@rint(x)"},     {"fabs", "__habs@(x)"},
    {"fmin", "__hmin@(x, y)"}, {"fmax", "__hmax@(x, y)"}, {0},
};

static Spelling narrow_intrinsics[] = {{"tanh", "htanh_approx(x)"}, {0}};

/* A pair's high word is the nearest double. */
static Spelling pair_functions[] = {
    {"exp", "dd_exp(dd_make(x, 0)).hi"},
    {"log", "dd_log(dd_make(x, 0)).hi"},
    {"sin", "dd_sin(dd_make(x, 0)).hi"},
    {"cos", "dd_cos(dd_make(x, 0)).hi"},
    {"tan", "dd_tan(dd_make(x, 0)).hi"},
    {"atan", "dd_atan(dd_make(x, 0)).hi"},
    {"rsqrt", "dd_rsqrt(dd_make(x, 0)).hi"},
    {"pow", "dd_pow(dd_make(x, 0), dd_make(y, 0)).hi"},
    {0},
};

const char *const implementation_variants[] = {"default",   "packed",  "intrinsic",    "fast-math",
                                               "wider",     "builtin", "builtin-fast", "libclc",
                                               "llvm-libc", NULL};

typedef struct {
    const Function *function;
    const Format *format;
    Target target;
    GArray *list;
} ListBuilder;

static const char *spelling_in(Spelling *spellings, const Function *function)
{
    while ((*spellings)[0] && strcmp((*spellings)[0], function->name) != 0) {
        spellings++;
    }
    return (*spellings)[1];
}

static const char *arguments_of(const Function *function)
{
    return function->arity == 1 ? "x" : "x, y";
}

static char *c_name(const Function *function, const Format *format)
{
    return g_strconcat(function->name, format->c_suffix, NULL);
}

/* In f32 or f64. NULL if the vendor has none. */
static char *vendor_call(const Function *function, const Format *format, Target target)
{
    if (spelling_in(operators, function)) {
        return g_strdup(spelling_in(operators, function));
    }
    g_autofree char *name = c_name(function, format);
    const bool present = target == TARGET_CPU ? dlsym(RTLD_DEFAULT, name) != NULL
                                              : strcmp(function->name, "roundeven") != 0;
    return present ? g_strdup_printf("%s(%s)", name, arguments_of(function)) : NULL;
}

char *implementation_wide_call(const Function *function, Target target)
{
    if (function_needs_format(function)) {
        return NULL;
    }
    const bool as_rint = target != TARGET_CPU && strcmp(function->name, "roundeven") == 0;
    return as_rint ? g_strdup("rint(x)") : vendor_call(function, &format_table[FORMAT_F64], target);
}

static bool has_vendor_type(const Format *format, Target target)
{
    return format_is_native(format) || target == TARGET_NVIDIA ||
           (target == TARGET_AMD && format->on_amd);
}

/* Takes the call. */
static Implementation *add(ListBuilder *builder, const char *variant, char *call)
{
    static const char *const types[][2][2] = {
        {{"f16_t", "fpmap/f16.h"}, {"bf16_t", "fpmap/bf16.h"}},
        {{"__half", "cuda_fp16.h"}, {"__nv_bfloat16", "cuda_bf16.h"}},
    };
    const Format *format = builder->format;
    Implementation implementation = {variant, .call = call, .lanes = 1, .type = format->c_type};
    if (format_is_narrow(format)) {
        const bool vendors = has_vendor_type(format, builder->target);
        const char *const *type = types[vendors][strcmp(format->name, "bf16") == 0];
        implementation.type = type[0];
        implementation.include =
            vendors && builder->target == TARGET_AMD ? "hip/hip_fp16.h" : type[1];
        implementation.optional = vendors;
    }
    g_array_append_val(builder->list, implementation);
    return &g_array_index(builder->list, Implementation, builder->list->len - 1);
}

static void add_absent(ListBuilder *builder, const char *variant, const char *reason)
{
    add(builder, variant, NULL)->absent = g_strdup(reason);
}

static char *replaced(const char *text, const char *old, const char *new)
{
    GString *result = g_string_new(text);
    g_string_replace(result, old, new, 0);
    return g_string_free(result, FALSE);
}

/* The call with its arguments widened, and its result narrowed. Each is a function or a cast. */
static char *converted(const char *call, const char *widen, const char *narrow)
{
    g_autoptr(GRegex) argument = g_regex_new("\\b[xy]\\b", 0, 0, NULL);
    g_autofree char *widened = g_strdup_printf("%s(\\0)", widen);
    g_autofree char *wide = g_regex_replace(argument, call, -1, 0, widened, 0, NULL);
    return g_strdup_printf("%s(%s)", narrow, wide);
}

static void add_narrow(ListBuilder *builder)
{
    const Function *function = builder->function;
    const char *name = builder->format->name;
    const bool vendors = has_vendor_type(builder->format, builder->target);
    const char *spelling = vendors ? spelling_in(narrow_functions, function) : NULL;
    if (spelling) {
        add(builder, "default", replaced(spelling, "@", ""));
        Implementation *packed = add(builder, "packed", replaced(spelling, "@", "2"));
        packed->type = strcmp(name, "f16") == 0 ? "__half2" : "__nv_bfloat162";
        packed->lanes = 2;
    } else {
        add_absent(builder, "default", "the device's library has no such function");
    }
    if (builder->target == TARGET_NVIDIA && spelling_in(narrow_intrinsics, function)) {
        add(builder, "intrinsic", g_strdup(spelling_in(narrow_intrinsics, function)));
    }
    g_autofree char *single = vendor_call(function, &format_table[FORMAT_F32], builder->target);
    if (single && !function_needs_format(function)) {
        Implementation *wider = add(builder, "wider", NULL);
        g_autofree char *widen = vendors ? g_strdup("float") : g_strconcat(name, "_to_f32", NULL);
        g_autofree char *narrow =
            vendors ? g_strdup(wider->type) : g_strconcat(name, "_from_f32", NULL);
        wider->call = converted(single, widen, narrow);
    }
}

static void add_vendors(ListBuilder *builder)
{
    const Function *function = builder->function;
    const bool single = builder->format->bits == FLT_MANT_DIG;
    const bool gpu = builder->target != TARGET_CPU;
    const bool smooth = !(function->flags & FUNCTION_JUMPS);
    g_autofree char *call = vendor_call(function, builder->format, builder->target);
    if (!call) {
        add_absent(builder, "default", "the device's library has no such function");
        return;
    }
    add(builder, "default", g_strdup(call));
    if (gpu && single && spelling_in(f32_intrinsics, function)) {
        add(builder, "intrinsic", g_strdup(spelling_in(f32_intrinsics, function)))->optional = true;
    }
    /* NVIDIA's fast math leaves f64 alone. */
    if (gpu && smooth && (single || builder->target == TARGET_AMD)) {
        add(builder, "fast-math", g_strdup(call))->fast_math = true;
    }
    g_autofree char *wide =
        single && smooth ? vendor_call(function, &format_table[FORMAT_F64], builder->target) : NULL;
    if (wide) {
        add(builder, "wider", converted(wide, "double", "float"));
    } else if (!single && spelling_in(pair_functions, function)) {
        add(builder, "wider", g_strdup(spelling_in(pair_functions, function)))->include =
            "fpmap/dd.h";
    }
}

/* As scripts/llvm-math.sh leaves them. `quiet` is for a variant that most functions do not have. */
static void add_compiled(ListBuilder *builder, const char *variant, bool quiet)
{
    g_autofree char *name = c_name(builder->function, builder->format);
    g_autofree char *folder = files_find_library("llvm-math", NULL);
    g_autofree char *library = g_strdup_printf("%s/%s.cuh", variant, name);
    g_autofree char *path = g_strdup_printf("%s/%s", folder ? folder : "", library);
    g_autofree char *reason_path = g_strdup_printf("%.*s.txt", (int)strlen(path) - 4, path);
    g_autofree char *text = NULL;
    if (folder && g_file_get_contents(path, &text, NULL, NULL)) {
        g_autofree char *prefix = replaced(variant, "-", "_");
        Implementation *compiled =
            add(builder, variant,
                g_strdup_printf("fpmap_%s_%s(%s)", prefix, name, arguments_of(builder->function)));
        compiled->library = g_steal_pointer(&library);
        compiled->text = g_steal_pointer(&text);
    } else if (!quiet) {
        const bool explained = folder && g_file_get_contents(reason_path, &text, NULL, NULL);
        add_absent(builder, variant,
                   explained ? g_strstrip(text)
                             : "LLVM's math is not set up: run `make llvm-math`");
    }
}

static void add_llvms(ListBuilder *builder)
{
    const Function *function = builder->function;
    if (builder->target == TARGET_NVIDIA) {
        add_compiled(builder, "builtin", false);
        add_compiled(builder, "builtin-fast", true);
        add_compiled(builder, "libclc", false);
        add_compiled(builder, "llvm-libc", false);
        return;
    }
    /* hipRTC is clang. */
    g_autofree char *name = c_name(function, builder->format);
    add(builder, "builtin", g_strdup_printf("__builtin_%s(%s)", name, arguments_of(function)))
        ->optional = true;
    add_absent(builder, "libclc", "fpmap builds it for NVIDIA only");
    add_absent(builder, "llvm-libc", "fpmap builds it for NVIDIA only");
}

static void add_own(ListBuilder *builder, const Own *own)
{
    FOR_EACH (const Definition, definition, own->definitions) {
        if (!own_implements(definition, builder->function) ||
            strcmp(definition->format, builder->format->name) != 0) {
            continue;
        }
        if (!has_vendor_type(builder->format, builder->target)) {
            add_absent(builder, definition->name, "this device's compiler lacks that type");
            continue;
        }
        Implementation *implementation =
            add(builder, definition->name,
                g_strdup_printf("fpmap_own_%s::%s(%s)", own->hash, definition->name,
                                arguments_of(builder->function)));
        implementation->own = own;
        implementation->optional = false;
    }
}

static void clear_implementation(void *pointer)
{
    Implementation *implementation = pointer;
    g_free(implementation->absent);
    g_free(implementation->call);
    g_free(implementation->library);
    g_free(implementation->text);
}

GArray *implementations_of(const Function *function, const Format *format, Target target,
                           const Own *own)
{
    ListBuilder builder = {function, format, target,
                           g_array_new(FALSE, FALSE, sizeof(Implementation))};
    g_array_set_clear_func(builder.list, clear_implementation);
    (format_is_narrow(format) ? add_narrow : add_vendors)(&builder);
    if (format_is_native(format) && target != TARGET_CPU && !spelling_in(operators, function)) {
        add_llvms(&builder);
    }
    if (own) {
        add_own(&builder, own);
    }
    return builder.list;
}

bool implementation_is_narrow(const Function *function)
{
    return spelling_in(narrow_functions, function) != NULL;
}

/* <math.h> would double the time of a compile. */
void implementation_declare_libm(GString *source, const Function *function)
{
    const bool binary = function->arity == 2;
    if (!spelling_in(operators, function)) {
        g_string_append_printf(source,
                               "extern \"C\" float %sf(float%s) noexcept;\n"
                               "extern \"C\" double %s(double%s) noexcept;\n",
                               function->name, binary ? ", float" : "", function->name,
                               binary ? ", double" : "");
    }
}

json_t *implementation_to_json(const Implementation *implementation)
{
    if (implementation->fast_math || implementation->lanes > 1) {
        return NULL;
    }
    json_t *described = json_object();
    record_set_text(described, "type", implementation->type);
    record_set_text(described, "call", implementation->call);
    record_set_text(described, "include", implementation->include);
    if (implementation->library) {
        g_autofree char *digest =
            g_compute_checksum_for_string(G_CHECKSUM_SHA1, implementation->text, -1);
        record_set_text(described, "library", implementation->library);
        record_set_text(described, "sha1", digest);
    }
    if (implementation->own) {
        record_set_text(described, "text", implementation->own->text);
    }
    return described;
}
