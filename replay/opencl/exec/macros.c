#include "replay/opencl/exec/macros.h"

#include <string.h>

#include "replay/opencl/spirv.h"

enum {
    BYTES_PER_MACRO = 1024
};

#define CONDITION "^[ \\t]*#[ \\t]*(?:if|elif)\\w*((?:.*\\\\\\r?\\n)*.*)"
#define DEFINITION "^[ \\t]*#[ \\t]*define[ \\t]+(\\w+)"

/* A compiler's own names start with _ or cl_, or are in capitals. These few are operators. */
#define COMPILERS_NAME                                                                             \
    "\\b(?!__has_|__is_|__LINE__|__FILE__|__COUNTER__|__VA_)(_\\w+|cl_\\w+|[A-Z][A-Z0-9_]+)\\b"

static void add_matches(GPtrArray *found, const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_ptr_array_add(found, g_match_info_fetch(match, 1));
    }
}

/* Those that the source tests, and that neither it nor its options define. */
static GPtrArray *list_names(const char *source, const char *options)
{
    g_autoptr(GPtrArray) conditions = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) tested = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) defined = g_ptr_array_new_with_free_func(g_free);
    add_matches(conditions, CONDITION, source);
    FOR_EACH (const char, condition, conditions) {
        add_matches(tested, COMPILERS_NAME, condition);
    }
    add_matches(defined, DEFINITION, source);
    add_matches(defined, "-D\\s*(\\w+)", options);
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (char, name, defined) {
        g_hash_table_add(known, name);
    }
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    FOR_EACH (char, name, tested) {
        if (g_hash_table_add(known, name)) {
            g_ptr_array_add(names, g_strdup(name));
        }
    }
    return names;
}

/* A kernel that writes out the directives as text. */
static char *write_probe(const GPtrArray *names, size_t room)
{
    GString *probe = g_string_new("#define FPMAP_QUOTE(...) #__VA_ARGS__\n"
                                  "#define FPMAP_VALUE(name) FPMAP_QUOTE(name)\n"
                                  "__constant char fpmap_text[] =\n");
    FOR_EACH (const char, name, names) {
        g_string_append_printf(probe,
                               "\"#undef %s\\n\"\n#ifdef %s\n"
                               "\"#define %s \" FPMAP_VALUE(%s) \"\\n\"\n#endif\n",
                               name, name, name, name);
    }
    g_string_append_printf(probe,
                           ";\n__kernel void fpmap_macros(__global char *to)\n{\n"
                           "    for (int i = 0; i < sizeof fpmap_text && i < %zu; i++)\n"
                           "        to[i] = fpmap_text[i];\n}\n",
                           room);
    return g_string_free(probe, FALSE);
}

static cl_int run_probe(cl_program program, cl_context context, cl_device_id device, char *text,
                        size_t room)
{
    static const size_t one = 1;
    cl_int status = CL_SUCCESS;
    cl_kernel kernel = next->clCreateKernel(program, "fpmap_macros", &status);
    cl_command_queue queue =
        kernel ? next->clCreateCommandQueue(context, device, 0, &status) : NULL;
    cl_mem buffer =
        queue ? next->clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, room, text, &status) : NULL;
    if (buffer) {
        status = next->clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer);
    }
    if (status == CL_SUCCESS) {
        status = next->clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, &one, 0, NULL, NULL);
    }
    if (status == CL_SUCCESS) {
        status = next->clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, room, text, 0, NULL, NULL);
    }
    g_clear_pointer(&buffer, next->clReleaseMemObject);
    g_clear_pointer(&queue, next->clReleaseCommandQueue);
    g_clear_pointer(&kernel, next->clReleaseKernel);
    return status;
}

/* The options matter, since -cl-std and -cl-fast-relaxed-math define macros. */
static char *ask_compiler(const GPtrArray *names, const char *options, cl_context context,
                          cl_device_id device, GError **error)
{
    const size_t room = (size_t)names->len * BYTES_PER_MACRO;
    g_autofree char *text = g_malloc0(room + 1);
    g_autofree char *probe = write_probe(names, room);
    const char *source = probe;
    cl_int status = CL_SUCCESS;
    cl_program program = next->clCreateProgramWithSource(context, 1, &source, NULL, &status);
    if (program) {
        status = next->clBuildProgram(program, 1, &device, options, NULL, NULL);
        status = status == CL_SUCCESS ? run_probe(program, context, device, text, room) : status;
        next->clReleaseProgram(program);
    }
    return opencl_check(status, "tell which macros its compiler defines", error)
               ? g_steal_pointer(&text)
               : NULL;
}

GBytes *macros_prepend(const Capture *capture, cl_context context, cl_device_id device,
                       GError **error)
{
    g_autofree char *source =
        g_strndup(g_bytes_get_data(capture->code, NULL), g_bytes_get_size(capture->code));
    g_autoptr(GPtrArray) names = list_names(source, capture->options);
    if (names->len == 0) {
        return g_bytes_ref(capture->code);
    }
    g_autofree char *directives = ask_compiler(names, capture->options, context, device, error);
    if (!directives) {
        return NULL;
    }
    char *all = g_strconcat(directives, "#line 1 \"" OPENCL_SOURCE_NAME "\"\n",
                            source + (g_str_has_prefix(source, "\uFEFF") ? 3 : 0), NULL);
    return g_bytes_new_take(all, strlen(all));
}
