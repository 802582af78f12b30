/*
 * libclang has no -E, but it can be made to hand over its preprocessor's output.
 *
 * A first pass finds the files and the macros. In a copy of each file, every run of code between
 * directives then becomes static_assert(true, QUOTE(code)), where QUOTE expands its argument and
 * makes a string of it. The second pass obeys the directives as they stand, so the strings in its
 * tree are the live code, expanded and in order. A mark at the start of each line comes through
 * with the code, and says where that line was.
 */
#include "input/source/preprocess.h"

#include <stdlib.h>
#include <string.h>

#include "core/command.h"
#include "core/overwrite.h"
#include "core/progress.h"
#include "device/embedded.h"
#include "device/target.h"
#include "input/source/quoting.h"
#include "input/source_file.h"

/*
 * Those of a system, a toolkit or its samples, which a machine without them cannot tell by looking.
 * In quotes, a name such as cuda_config.h may be the user's, with macros that the kernel tests.
 */
static bool is_system_header(const char *name, bool quoted)
{
    static const char known[] =
        "^((cu(da|b)|thrust|hip|sys|cooperative_groups)/|cu(blas|rand|fft|sparse|solver|dnn|til)|"
        "(cuda(_(runtime(_api)?|fp(8|16)|bf16|profiler_api|gl_interop))?|cuComplex|"
        "cooperative_groups|nv(ml|rtc|ToolsExt)|nccl|helper_(cuda|timer|functions|string)|"
        "device_(launch_parameters|functions|atomic_functions)|vector_(types|functions)|"
        "math(_constants|_functions)?|std(io|lib|int|def|arg|bool)|float|limits|assert|string|time|"
        "unistd|omp|mpi)\\.h$)";
    g_autofree char *installed = g_build_filename("/usr/include", name, NULL);
    return !strchr(name, '.') || g_file_test(installed, G_FILE_TEST_EXISTS) ||
           g_regex_match_simple(known, name, 0, 0) ||
           (!quoted && g_regex_match_simple("^(cuda|nv|hip|roc|device_|sm_|mma)", name, 0, 0));
}

static void add_target_macros(GStrvBuilder *options, const char *architecture)
{
    static const char *const nvidia[] = {"-U__clang__", "-D__CUDACC__", "-D__NVCC__",
                                         /* The oldest that fpmap runs with. */
                                         "-D__CUDACC_VER_MAJOR__=12", "-D__CUDACC_VER_MINOR__=4",
                                         "-DCUDA_VERSION=12040", "-DCUDART_VERSION=12040", NULL};
    static const char *const amd[] = {"-D__HIP__",
                                      "-D__HIPCC__",
                                      "-D__HIP_PLATFORM_AMD__",
                                      "-D__AMDGCN__",
                                      "-D__HIP_DEVICE_COMPILE__",
                                      NULL};
    const Target target = target_of(architecture);
    command_add(options, target == TARGET_AMD ? amd : nvidia);
    /* The CPU takes the branches for the device too, as if it were an sm_75. */
    const long version = target == TARGET_CPU ? 75 : strtol(architecture + strlen("sm_"), NULL, 10);
    g_autofree char *macro =
        target == TARGET_AMD
            ? g_strdup_printf("-D__%.*s__", (int)strcspn(architecture, ":"), architecture)
            : g_strdup_printf("-D__CUDA_ARCH__=%ld0", version);
    g_strv_builder_add(options, macro);
    if (target == TARGET_AMD) {
        g_strv_builder_add(options, g_str_has_prefix(architecture, "gfx9")
                                        ? "-D__AMDGCN_WAVEFRONT_SIZE=64"
                                        : "-D__AMDGCN_WAVEFRONT_SIZE=32");
        g_strv_builder_add(options, "-D__AMDGCN_WAVEFRONT_SIZE__=__AMDGCN_WAVEFRONT_SIZE");
    }
}

static bool holds(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

static GStrv options_of(const PreprocessRequest *request)
{
    static const char *const always[] = {
        "-xc++",    "-std=c++17",       "-nostdinc",    "-w", "-ferror-limit=0",
        "-include", PREPROCESS_HEADERS, QUOTING_MACROS, NULL};
    g_autoptr(GStrvBuilder) options = g_strv_builder_new();
    command_add(options, always);
    add_target_macros(options, request->architecture);
    for (guint i = 0; request->includes && i < request->includes->len; i++) {
        const char *folder = request->includes->pdata[i];
        if (!holds(folder, "cuda_runtime.h") && !holds(folder, "hip/hip_runtime.h")) {
            command_add(options, (const char *const[]){"-I", folder, NULL});
        }
    }
    for (guint i = 0; request->defines && i < request->defines->len; i++) {
        command_add(options, (const char *const[]){"-D", request->defines->pdata[i], NULL});
    }
    return g_strv_builder_end(options);
}

static bool is_generated(const PreprocessRequest *request, const char *path)
{
    g_autofree char *base = g_path_get_basename(path);
    return g_strcmp0(base, request->generated) == 0;
}

/* A header that `tune --emit` wrote, or an empty one that it is about to, may be written over. */
static bool note_inputs(const PreprocessRequest *request, const Ast *ast, GError **error)
{
    for (guint i = 0; i < ast->files->len; i++) {
        const AstFile *file = &g_array_index(ast->files, AstFile, i);
        const bool replaceable = overwrite_is_own(file->path, OUTPUT_TYPES) ||
                                 (is_generated(request, file->path) && !*file->text);
        if (!replaceable && strcmp(file->path, PREPROCESS_HEADERS) != 0 &&
            !overwrite_note_input(file->path, error)) {
            return false;
        }
    }
    return true;
}

/* clang calls a header beside k.cu ./k.h */
static const char *tidy_path(const char *path)
{
    while (g_str_has_prefix(path, "./")) {
        path += strlen("./");
    }
    return g_intern_string(path);
}

static bool check_error(const PreprocessRequest *request, GHashTable *overlays,
                        const AstError *found, GError **error)
{
    const char *file = *found->file ? tidy_path(found->file) : "-D";
    const char *tail = strstr(found->message, "' file not found");
    if (!tail) {
        return FAIL(error, FAULT_INPUT, "%s:%u: %s", file, found->line, found->message);
    }
    g_autofree char *name = g_strndup(found->message + 1, (size_t)(tail - found->message - 1));
    const char *text = g_hash_table_lookup(overlays, found->file);
    const bool quoted = !text || text[found->offset] != '<';
    if (is_system_header(name, quoted) || is_generated(request, name) ||
        strstr(tail, "use \"quotes\"")) {
        return true;
    }
    if (!quoted) {
        progress_warn(
            "%s:%u: going on without <%s>; if the kernel needs it, name its folder with -I", file,
            found->line, name);
        return true;
    }
    return FAIL(error, FAULT_INPUT, "%s:%u: cannot find \"%s\"; name its folder with -I", file,
                found->line, name);
}

static bool check_file(const char *path, GError **error)
{
    g_auto(Source) source = {0};
    return source_open(&source, path, error) && source_require_text(&source, error);
}

static Unit *unquote(const Ast *ast, const GArray *marks)
{
    GString *text = g_string_new(NULL);
    g_autoptr(GArray) places = g_array_new(FALSE, FALSE, sizeof(Place));
    for (guint i = 0; i < ast->assertions->len; i++) {
        const char *literal = ast->assertions->pdata[i];
        g_autofree char *escaped = g_strndup(literal + 1, strlen(literal) - 2);
        g_autofree char *code = g_strcompress(escaped);
        g_auto(GStrv) lines = g_strsplit(code, QUOTING_MARK, -1);
        for (char **line = lines + (*lines != NULL); *line; line++) {
            char *rest = NULL;
            const gulong index = strtoul(*line, &rest, 10);
            const LineMark *mark = &g_array_index(marks, LineMark, MIN(index, marks->len - 1));
            const Place place = {tidy_path(mark->file), mark->line};
            g_array_append_val(places, place);
            g_string_append_printf(text, "%*s%s\n", mark->indent, "", g_strstrip(rest));
        }
    }
    return unit_new(g_string_free(text, FALSE), places);
}

Unit *preprocess(const PreprocessRequest *request, GError **error)
{
    g_auto(GStrv) options = options_of(request);
    g_autoptr(GHashTable) overlays = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    g_hash_table_insert(overlays, PREPROCESS_HEADERS, embedded_text("input/source/headers.cuh"));
    g_autofree char *path = g_strconcat(*request->path == '-' ? "./" : "", request->path, NULL);
    const AstRequest reading = {path, (const char *const *)options, overlays, .focus = NULL};
    g_autoptr(Ast) plain = check_file(path, error) ? ast_read(&reading, error) : NULL;
    if (!plain || !note_inputs(request, plain, error)) {
        return NULL;
    }
    g_autoptr(GArray) marks = g_array_new(FALSE, FALSE, sizeof(LineMark));
    for (guint i = 0; i < plain->files->len; i++) {
        const AstFile *file = &g_array_index(plain->files, AstFile, i);
        g_hash_table_insert(overlays, (char *)file->path,
                            quoting_apply(file, plain->macros, request, marks));
    }
    g_autoptr(Ast) quoted = ast_read(&reading, error);
    for (guint i = 0; quoted && i < quoted->errors->len; i++) {
        if (!check_error(request, overlays, &g_array_index(quoted->errors, AstError, i), error)) {
            return NULL;
        }
    }
    return quoted ? unquote(quoted, marks) : NULL;
}
