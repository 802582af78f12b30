#include "tune/program/model/sources.h"

#include <stdlib.h>
#include <string.h>

#include "core/command.h"
#include "core/files.h"
#include "core/interrupt.h"
#include "core/parallel.h"
#include "core/progress.h"

/* Headers to fall back on. Clang before 22 wants the first, which CUDA 13 no longer has. */
static const char *const stand_ins[][2] = {
    {"texture_fetch_functions.h", ""},
    {"omp.h", "double omp_get_wtime(void);\n"
              "int omp_get_thread_num(void), omp_get_num_threads(void);\n"
              "int omp_get_max_threads(void), omp_get_num_procs(void);\n"
              "void omp_set_num_threads(int), omp_set_dynamic(int);\n"},
};

/* What nvcc takes and clang does not, and text of the same length that means the same to clang. */
static const char *const dialect[][2] = {
    {"<< <", "<<< "},
    {">> >", ">>> "},
    {"__NVCC__", "__CUDA__"},
    {"__CUDACC_VER_MAJOR__", "(CUDA_VERSION/1000) "},
};

typedef struct {
    const Compilation *compilation;
    Ast *sides[2]; /* the host's, and the device's if it differs */
    GError *error;
} Job;

typedef struct {
    const char *folder; /* ends with a slash */
    const char *stand_ins;
    GArray *jobs;
} Jobs;

static Ast *read_side(const Jobs *jobs, Job *job, GHashTable *overlays, const char *side)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    command_add(builder, (const char *const *)job->compilation->options);
    command_add(builder, (const char *[]){"-idirafter", jobs->stand_ins, NULL});
    if (job->compilation->language >= LANGUAGE_CUDA) {
        g_strv_builder_add(builder, side);
    }
    g_auto(GStrv) options = g_strv_builder_end(builder);
    const AstRequest request = {job->compilation->source, (const char *const *)options, overlays,
                                .folder = jobs->folder};
    return ast_read(&request, &job->error);
}

static void add_overlays(GHashTable *overlays, const Ast *ast)
{
    FOR_EACH (const AstFile, file, ast->files) {
        g_autoptr(GString) text = g_string_new(file->text);
        for (size_t i = 0; i < G_N_ELEMENTS(dialect); i++) {
            g_string_replace(text, dialect[i][0], dialect[i][1], 0);
        }
        g_string_replace(text, "defined((CUDA_VERSION/1000) )", "defined(__CUDA__            )", 0);
        g_string_replace(text, "def (CUDA_VERSION/1000) ", "def __CUDA__            ", 0);
        if (!g_str_equal(text->str, file->text)) {
            g_hash_table_insert(overlays, g_strdup(file->path), g_strdup(text->str));
        }
    }
}

static bool sides_differ(const Ast *ast)
{
    FOR_EACH (const AstFile, file, ast->files) {
        if (strstr(file->text, "__CUDA_ARCH__") || strstr(file->text, "__HIP_DEVICE_COMPILE__")) {
            return true;
        }
    }
    return false;
}

static void read_unit(void *data, guint index)
{
    const Jobs *jobs = data;
    Job *job = &g_array_index(jobs->jobs, Job, index);
    const Language language = job->compilation->language;
    g_autoptr(GHashTable) overlays = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    job->sides[0] = read_side(jobs, job, overlays, "--cuda-host-only");
    if (job->sides[0] && language == LANGUAGE_CUDA) {
        add_overlays(overlays, job->sides[0]);
    }
    if (g_hash_table_size(overlays) > 0) {
        ast_free(job->sides[0]);
        job->sides[0] = read_side(jobs, job, overlays, "--cuda-host-only");
    }
    if (job->sides[0] && language >= LANGUAGE_CUDA && sides_differ(job->sides[0])) {
        job->sides[1] = read_side(jobs, job, overlays, "--cuda-device-only");
    }
    progress_step(strrchr(job->compilation->source, '/') + 1);
}

static bool is_planned(const GArray *jobs, const Compilation *compilation)
{
    FOR_EACH (const Job, job, jobs) {
        if (g_str_equal(job->compilation->source, compilation->source) &&
            g_strv_equal((const char *const *)job->compilation->options,
                         (const char *const *)compilation->options)) {
            return true;
        }
    }
    return false;
}

/* A parallel build starts its compilers in any order. */
static int compare_jobs(const void *a, const void *b)
{
    return strcmp(((const Job *)a)->compilation->source, ((const Job *)b)->compilation->source);
}

static int compare_files(const void *a, const void *b)
{
    return strcmp((*(SourceFile *const *)a)->name, (*(SourceFile *const *)b)->name);
}

static void free_file(SourceFile *file)
{
    g_free(file->name);
    g_free(file->text);
    g_free(file->original);
    g_free(file);
}

typedef struct {
    Sources *sources;
    const char *original;
    const char *folder;
    GHashTable *edited;
} Collector;

static SourceFile *new_file(const Collector *collector, const char *name, const AstFile *lexed)
{
    SourceFile *file = g_new(SourceFile, 1);
    *file = (SourceFile){g_strdup(name), .lexed = lexed};
    gsize size = 0;
    if (!g_file_get_contents(lexed->path, &file->text, &size, NULL)) {
        file->text = g_strdup(lexed->text);
    }
    g_autofree char *path = g_build_filename(collector->original, name, NULL);
    g_autofree char *original = NULL;
    const char *edited = collector->edited ? g_hash_table_lookup(collector->edited, name) : NULL;
    if (!g_path_is_absolute(name) && size == strlen(file->text) &&
        g_file_get_contents(path, &original, NULL, NULL) &&
        g_str_equal(file->text, edited ? edited : original)) {
        file->original = g_steal_pointer(&original);
    }
    g_ptr_array_add(collector->sources->files, file);
    return file;
}

static void add_file(const Collector *collector, const AstFile *lexed, Language language)
{
    g_autofree char *real = realpath(lexed->path, NULL);
    const char *name = real ? real : lexed->path;
    name += g_str_has_prefix(name, collector->folder) ? strlen(collector->folder) : 0;
    SourceFile *file = NULL;
    FOR_EACH (SourceFile, known, collector->sources->files) {
        file = g_str_equal(known->name, name) ? known : file;
    }
    file = file ? file : new_file(collector, name, lexed);
    FOR_EACH (Token, token, file->lexed->tokens) {
        token->is_skipped = token->is_skipped && ast_token_at(lexed, token->begin)->is_skipped;
    }
    file->in_gpu_unit |= language >= LANGUAGE_CUDA;
    file->in_host_unit |= language < LANGUAGE_CUDA;
    g_hash_table_insert(collector->sources->by_path, (char *)lexed->path, file);
}

static bool check_reading(const Collector *collector, const Job *job, const Ast *ast,
                          GError **error)
{
    const char *source = job->compilation->source;
    source += g_str_has_prefix(source, collector->folder) ? strlen(collector->folder) : 0;
    FOR_EACH (const AstError, found, ast->errors) {
        if (found->is_fatal || (!*found->file && found->line == 0)) {
            const bool is_clangs =
                strstr(found->message, "__clang") || strstr(found->message, "'std");
            return FAIL(error, FAULT_RUN, "libclang cannot read %s: %s%s", source, found->message,
                        is_clangs ? ". Install the clang of the same version, for its headers"
                                  : "");
        }
    }
    return true;
}

static bool collect(const Collector *collector, GArray *jobs, GError **error)
{
    bool whole = interrupt_check(error);
    FOR_EACH (Job, job, jobs) {
        if (whole && job->error) {
            g_propagate_error(error, g_steal_pointer(&job->error));
            whole = false;
        }
        g_clear_error(&job->error);
        for (char **option = job->compilation->options; *option; option++) {
            if (g_str_has_suffix(*option, "=double")) {
                g_hash_table_add(collector->sources->double_macros,
                                 g_strndup(*option, strcspn(*option, "=")));
            }
        }
        for (size_t side = 0; side < 2 && job->sides[side]; side++) {
            const Reading reading = {job->sides[side], job->compilation->language};
            g_array_append_val(collector->sources->readings, reading);
            whole = whole && check_reading(collector, job, reading.ast, error);
            FOR_EACH (const AstFile, file, reading.ast->files) {
                add_file(collector, file, reading.language);
            }
        }
    }
    return whole;
}

const Token *token_next_line(const Token *token)
{
    do {
        token++;
    } while (!token->starts_line);
    return token;
}

bool token_is_directive(const Token *token, const char *word)
{
    return token->starts_line && token_is(token, "#") && token_is(token + 1, word);
}

static void add_macros(Sources *sources, SourceFile *file)
{
    for (const Token *token = source_first_token(file); token->kind != TOKEN_END; token++) {
        if (!token_is_directive(token, "define") || token->is_skipped || token[2].starts_line) {
            continue;
        }
        const Token *name = token + 2;
        const bool takes_arguments = token_is(name + 1, "(") && name[1].begin == name->end;
        const Macro macro = {{file, name},
                             takes_arguments ? token_closer(name + 1) + 1 : name + 1,
                             token_next_line(token),
                             takes_arguments};
        if (!g_hash_table_contains(sources->macros, name->text)) {
            g_hash_table_insert(sources->macros, (char *)name->text,
                                g_array_new(FALSE, FALSE, sizeof(Macro)));
        }
        g_array_append_val(g_hash_table_lookup(sources->macros, name->text), macro);
    }
}

static Sources *new_sources(void)
{
    Sources *sources = g_new(Sources, 1);
    *sources = (Sources){
        g_ptr_array_new_with_free_func((GDestroyNotify)free_file),
        g_array_new(FALSE, FALSE, sizeof(Reading)), g_hash_table_new(NULL, NULL),
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return sources;
}

Sources *sources_read(const char *original, const Build *build, GHashTable *edited, GError **error)
{
    g_autofree char *folder = g_strconcat(build->folder, "/", NULL);
    g_autofree char *headers = g_build_filename(build->scratch, "include", NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(stand_ins); i++) {
        if (!files_write(headers, stand_ins[i][0], stand_ins[i][1], strlen(stand_ins[i][1]),
                         error)) {
            return NULL;
        }
    }
    g_autoptr(GArray) jobs = g_array_new(FALSE, FALSE, sizeof(Job));
    FOR_EACH (const Compilation, compilation, build->compilations) {
        if (!is_planned(jobs, compilation)) {
            g_array_append_vals(jobs, &(Job){.compilation = compilation}, 1);
        }
    }
    g_array_sort(jobs, compare_jobs);
    progress_begin_minor("reading", jobs->len);
    parallel_for(jobs->len, read_unit, &(Jobs){folder, headers, jobs});
    progress_end();

    g_autoptr(Sources) sources = new_sources();
    if (!collect(&(Collector){sources, original, folder, edited}, jobs, error)) {
        return NULL;
    }
    g_ptr_array_sort(sources->files, compare_files);
    FOR_EACH (SourceFile, file, sources->files) {
        add_macros(sources, file);
    }
    return g_steal_pointer(&sources);
}

void sources_release(Sources *sources)
{
    g_ptr_array_unref(sources->files);
    g_hash_table_unref(sources->by_path);
    g_hash_table_unref(sources->macros);
    g_hash_table_unref(sources->double_macros);
    FOR_EACH (Reading, reading, sources->readings) {
        ast_free(reading->ast);
    }
    g_array_unref(sources->readings);
    g_free(sources);
}

Spot sources_spot(const Sources *sources, AstPlace place)
{
    SourceFile *file = g_hash_table_lookup(sources->by_path, place.path);
    return (Spot){file, file ? ast_token_at(file->lexed, place.offset) : NULL};
}

const Macro *sources_macro(const Sources *sources, const Token *token)
{
    const GArray *macros = g_hash_table_lookup(sources->macros, token->text);
    return macros ? &g_array_index(macros, Macro, 0) : NULL;
}
