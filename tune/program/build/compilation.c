/* Only what decides the meaning of the code is kept: paths, macros, the language and the GPU. */
#include "tune/program/build/compilation.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "core/command.h"

enum {
    OLDEST_SM = 50,
    DEFAULT_SM = 75,
    NEWEST_SM = 90, /* that libclang 17 knows */
    MOST_NESTED_FILES = 8,
};

typedef enum {
    USE_PATH,
    USE_HEADER, /* a path, or a name to look for on the include path */
    USE_TEXT,
    USE_STANDARD,
    USE_LANGUAGE,
    USE_OUTPUT,
    USE_ARCHITECTURE,
    USE_HOST_OPTIONS,
    USE_FILE_OF_OPTIONS,
    USE_NONE,
} Use;

/* Options with a value. A name comes before any other that it starts with. */
static const struct {
    const char *name;
    Use use;
    const char *as;
} valued[] = {
    {"--include-path", USE_PATH, "-I"},
    {"--system-include", USE_PATH, "-isystem"},
    {"--define-macro", USE_TEXT, "-D"},
    {"--undefine-macro", USE_TEXT, "-U"},
    {"--pre-include", USE_HEADER, "-include"},
    {"--sysroot", USE_PATH, "--sysroot"},
    {"--std", USE_STANDARD, NULL},
    {"--x", USE_LANGUAGE, NULL},
    {"--output-file", USE_OUTPUT, NULL},
    {"--gpu-architecture", USE_ARCHITECTURE, NULL},
    {"--generate-code", USE_ARCHITECTURE, NULL},
    {"--cuda-gpu-arch", USE_ARCHITECTURE, NULL},
    {"--offload-arch", USE_ARCHITECTURE, NULL},
    {"--compiler-options", USE_HOST_OPTIONS, NULL},
    {"--options-file", USE_FILE_OF_OPTIONS, NULL},
    {"-arch", USE_ARCHITECTURE, NULL},
    {"-gencode", USE_ARCHITECTURE, NULL},
    {"-Xcompiler", USE_HOST_OPTIONS, NULL},
    {"-optf", USE_FILE_OF_OPTIONS, NULL},
    {"-isystem", USE_PATH, "-isystem"},
    {"-iquote", USE_PATH, "-iquote"},
    {"-idirafter", USE_PATH, "-idirafter"},
    {"-include", USE_HEADER, "-include"},
    {"-stdlib", USE_NONE, NULL},
    {"-std", USE_STANDARD, NULL},
    {"-odir", USE_NONE, NULL},
    {"-MF", USE_NONE, NULL},
    {"-MT", USE_NONE, NULL},
    {"-MQ", USE_NONE, NULL},
    {"-I", USE_PATH, "-I"},
    {"-D", USE_TEXT, "-D"},
    {"-U", USE_TEXT, "-U"},
    {"-x", USE_LANGUAGE, NULL},
    {"-o", USE_OUTPUT, NULL},
    {"@", USE_FILE_OF_OPTIONS, NULL},
};

typedef struct {
    const char *folder;
    char *toolkit; /* CUDA's, if the compiler is nvcc or names one */
    bool is_nvcc;
    bool is_cxx; /* as g++ is, which takes a .c file for C++ */
    bool makes_objects;
    bool makes_no_code;
    int depth;
    int sm;
    char *gfx;
    char *standard;
    char *language; /* of the last -x */
    char *output;
    GPtrArray *options;
    GPtrArray *sources; /* Compilations, still without options */
} Command;

static void replace(char **field, char *value)
{
    g_free(*field);
    *field = value;
}

/* From -x, or from a file's ending; -1 if it is no source. */
static int language_of(const Command *command, const char *path)
{
    static const char *const cxx[] = {"c++", "cc", "cpp", "cxx", "C", NULL};
    const char *dot = strrchr(path, '.');
    const char *ending = dot ? dot + 1 : "";
    const bool is_named = command->language && !g_str_equal(command->language, "none");
    const char *name = is_named ? command->language : ending;
    if (!dot || g_regex_match_simple("\\.(o|a|so[.0-9]*)$", path, 0, 0)) {
        return -1;
    }
    return g_str_equal(name, "cu") || g_str_equal(name, "cuda") ? LANGUAGE_CUDA
           : g_str_equal(name, "hip")                           ? LANGUAGE_HIP
           : g_strv_contains(cxx, name)                         ? LANGUAGE_CXX
           : !g_str_equal(name, "c")                            ? -1
           : command->is_cxx && !is_named                       ? LANGUAGE_CXX
                                                                : LANGUAGE_C;
}

static void take_operand(Command *command, const char *word)
{
    g_autofree char *path = g_canonicalize_filename(word, command->folder);
    g_autofree char *real = realpath(path, NULL);
    const int language = language_of(command, word);
    /* CMake compiles tests of its own. */
    if (language >= 0 && real && g_file_test(real, G_FILE_TEST_IS_REGULAR) &&
        !strstr(real, "/CMakeFiles/")) {
        Compilation *compilation = g_new(Compilation, 1);
        *compilation = (Compilation){g_steal_pointer(&real), .language = (Language)language};
        g_ptr_array_add(command->sources, compilation);
    }
}

static void take_architecture(Command *command, const char *value)
{
    const char *number = strchr(value, '_');
    if (g_str_has_prefix(value, "gfx")) {
        replace(&command->gfx, g_strndup(value, strcspn(value, ":,")));
    } else if (number) {
        command->sm = MAX(command->sm, (int)g_ascii_strtoll(number + 1, NULL, 10));
    }
}

static void take_words(Command *command, const char *const *words);

static void take_text(Command *command, const char *text)
{
    g_auto(GStrv) words = NULL;
    if (command->depth++ < MOST_NESTED_FILES && g_shell_parse_argv(text, NULL, &words, NULL)) {
        take_words(command, (const char *const *)words);
    }
    command->depth--;
}

static void pass_on(Command *command, const char *option, Use use, const char *value)
{
    /* nvcc takes lists with commas. */
    g_auto(GStrv) items = g_strsplit(value, ",", command->is_nvcc && !strchr(value, '(') ? -1 : 1);
    for (char **item = items; *item; item++) {
        g_autofree char *path = g_path_is_absolute(*item)
                                    ? g_strdup(*item)
                                    : g_build_filename(command->folder, *item, NULL);
        const bool is_path =
            use == USE_PATH || (use == USE_HEADER && g_file_test(path, G_FILE_TEST_EXISTS));
        g_ptr_array_add(command->options, g_strdup(option));
        g_ptr_array_add(command->options, g_strdup(is_path ? path : *item));
    }
}

static void take_value(Command *command, size_t row, const char *value)
{
    g_autofree char *path = g_canonicalize_filename(value, command->folder);
    g_autofree char *text = NULL;
    switch (valued[row].use) {
    case USE_PATH:
    case USE_HEADER:
    case USE_TEXT:
        pass_on(command, valued[row].as, valued[row].use, value);
        break;
    case USE_STANDARD:
        replace(&command->standard, g_strdup(value));
        break;
    case USE_LANGUAGE:
        replace(&command->language, g_strdup(value));
        break;
    case USE_OUTPUT:
        replace(&command->output, g_steal_pointer(&path));
        break;
    case USE_ARCHITECTURE:
        take_architecture(command, value);
        break;
    case USE_HOST_OPTIONS:
        text = g_strdelimit(g_strdup(value), ",", ' ');
        take_text(command, text);
        break;
    case USE_FILE_OF_OPTIONS:
        take_text(command, g_file_get_contents(path, &text, NULL, NULL) ? text : "");
        break;
    case USE_NONE:
        break;
    }
}

static void take_flag(Command *command, const char *word)
{
    static const char *const no_code[] = {"-E", "-M", "-MM", "--dryrun", "-###", "-cc1", NULL};
    command->makes_no_code |= g_strv_contains(no_code, word);
    command->makes_objects |= g_str_equal(word, "-c") || g_str_equal(word, "-dc");
    if (g_str_has_prefix(word, "-fopenmp")) {
        /* With the option itself, libclang would hide the bodies of parallel loops. */
        pass_on(command, "-D", USE_TEXT, "_OPENMP=201511");
    } else if (g_str_has_prefix(word, "--cuda-path=")) {
        replace(&command->toolkit, g_strdup(strchr(word, '=') + 1));
    } else if (g_regex_match_simple("^(--(rocm|hip)-path=|-march=|-m(avx|sse|fma))", word, 0, 0)) {
        g_ptr_array_add(command->options, g_strdup(word));
    }
}

static void take_words(Command *command, const char *const *words)
{
    for (; *words; words++) {
        size_t row = 0;
        while (row < G_N_ELEMENTS(valued) && !g_str_has_prefix(*words, valued[row].name)) {
            row++;
        }
        const char *rest = row < G_N_ELEMENTS(valued) ? *words + strlen(valued[row].name) : NULL;
        if (rest && *rest) {
            take_value(command, row, rest + (*rest == '='));
        } else if (rest && words[1]) {
            take_value(command, row, *++words);
        } else if (**words == '-') {
            take_flag(command, *words);
        } else {
            take_operand(command, *words);
        }
    }
}

static G_GNUC_PRINTF(2, 3) void add_option(GStrvBuilder *options, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *option = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_strv_builder_add(options, option);
}

static void add_cuda_options(GStrvBuilder *options, const Command *command)
{
    /* Clang reads a launch in the old way unless it knows the version, as clang 17 knows this. */
    command_add(options, (const char *[]){"-nocudalib", "-Xclang", "-target-sdk-version=12.0",
                                          "--no-cuda-version-check", NULL});
    add_option(options, "--cuda-gpu-arch=sm_%d",
               command->sm ? CLAMP(command->sm, OLDEST_SM, NEWEST_SM) : DEFAULT_SM);
    if (command->toolkit) {
        add_option(options, "--cuda-path=%s", command->toolkit);
    }
}

static char **options_of(const Command *command, Language language)
{
    static const char *const names[] = {"c", "c++", "cuda", "hip"};
    static const char *const headers[] = {"include", "include/cccl", "targets/x86_64-linux/include",
                                          "targets/x86_64-linux/include/cccl"};
    g_autoptr(GStrvBuilder) options = g_strv_builder_new();
    command_add(options, (const char *[]){"-x", names[language], "-Wno-everything",
                                          "-ferror-limit=0", NULL});
    if (command->standard &&
        (strstr(command->standard, "++") != NULL) == (language != LANGUAGE_C)) {
        add_option(options, "-std=%s", command->standard);
    }
    FOR_EACH (const char, option, command->options) {
        g_strv_builder_add(options, option);
    }
    for (size_t i = 0; command->toolkit && i < G_N_ELEMENTS(headers); i++) {
        add_option(options, "-isystem%s/%s", command->toolkit, headers[i]);
    }
    if (language == LANGUAGE_CUDA) {
        add_cuda_options(options, command);
    } else if (language == LANGUAGE_HIP) {
        g_strv_builder_add(options, "-nogpulib");
        add_option(options, "--offload-arch=%s", command->gfx ? command->gfx : "gfx90a");
    }
    return g_strv_builder_end(options);
}

static char *output_of(const Command *command, const char *source)
{
    if (command->output) {
        return g_strdup(command->output);
    }
    const char *name = strrchr(source, '/') + 1;
    const char *dot = strrchr(name, '.');
    const int length = (int)(dot ? (size_t)(dot - name) : strlen(name));
    return command->makes_objects ? g_strdup_printf("%s/%.*s.o", command->folder, length, name)
                                  : g_build_filename(command->folder, "a.out", NULL);
}

void compilation_free(Compilation *compilation)
{
    g_free(compilation->source);
    g_free(compilation->output);
    g_strfreev(compilation->options);
    g_free(compilation);
}

/* nvcc is in the toolkit's bin/. */
static char *toolkit_of(const char *compiler)
{
    g_autofree char *found = g_find_program_in_path(compiler);
    g_autofree char *real = found ? realpath(found, NULL) : NULL;
    return real ? g_canonicalize_filename("../..", real) : NULL;
}

void compilations_add(GPtrArray *compilations, const char *compiler, const char *folder,
                      const char *const *arguments)
{
    g_autoptr(GPtrArray) options = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) sources = g_ptr_array_new();
    const bool is_nvcc = g_str_has_suffix(arguments[0], "nvcc");
    Command command = {folder,
                       is_nvcc ? toolkit_of(compiler) : NULL,
                       is_nvcc,
                       .is_cxx = strstr(arguments[0], "++") != NULL,
                       .language = g_str_has_suffix(arguments[0], "hipcc") ? g_strdup("hip") : NULL,
                       .options = options,
                       .sources = sources};
    take_words(&command, arguments + 1);
    FOR_EACH (Compilation, compilation, sources) {
        compilation->options = options_of(&command, compilation->language);
        compilation->output = output_of(&command, compilation->source);
        if (command.makes_no_code) {
            compilation_free(compilation);
        } else {
            g_ptr_array_add(compilations, compilation);
        }
    }
    g_free(command.toolkit);
    g_free(command.gfx);
    g_free(command.standard);
    g_free(command.language);
    g_free(command.output);
}

static char **arguments_of(const char *line, const json_t *list)
{
    char **words = NULL;

    if (line) {
        return g_shell_parse_argv(line, NULL, &words, NULL) ? words : NULL;
    }
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();

    for (size_t i = 0; json_is_string(json_array_get(list, i)); i++) {
        g_strv_builder_add(builder, json_string_value(json_array_get(list, i)));
    }
    return g_strv_builder_end(builder);
}

bool compilations_add_database(GPtrArray *compilations, const char *path, GError **error)
{
    json_error_t cause;
    json_auto_t *entries = json_load_file(path, 0, &cause);
    if (!json_is_array(entries)) {
        return FAIL(error, FAULT_INPUT, "compile_commands.json is not a list of commands: %s",
                    entries ? "it holds something else" : cause.text);
    }
    g_autofree char *parent = g_path_get_dirname(path);
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const char *directory = NULL;
        const char *line = NULL;
        json_t *list = NULL;
        const bool is_entry =
            json_unpack(json_array_get(entries, i), "{s:s, s?s, s?o}", "directory", &directory,
                        "command", &line, "arguments", &list) == 0;
        g_auto(GStrv) arguments = is_entry ? arguments_of(line, list) : NULL;
        if (!arguments || !*arguments) {
            return FAIL(error, FAULT_INPUT,
                        "entry %zu of compile_commands.json lacks its directory or its command",
                        i + 1);
        }
        g_autofree char *folder = g_canonicalize_filename(directory, parent);
        compilations_add(compilations, *arguments, folder, (const char *const *)arguments);
    }
    return true;
}
