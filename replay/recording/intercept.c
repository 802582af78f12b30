/*
 * A launch's folder holds kernelName.txt, enqueueNumber.txt, buildOptions.txt, worksizes.txt, and
 * kernel.spv or kernel.cl, beside the files of its arguments.
 */
#include "replay/recording/intercept.h"

#include <string.h>

#include "replay/recording/format.h"
#include "replay/recording/intercept_arguments.h"
#include "replay/recording/intercept_files.h"

#define LAUNCH_PREFIX "Enqueue_"
static bool check_shape(const Capture *capture, GError **error)
{
    size_t items = 1;
    for (int i = 0; i < capture->dimensions; i++) {
        if (!g_size_checked_mul(&items, items, capture->grid[i]) || items == 0 ||
            items > INTERCEPT_LARGEST) {
            return FAIL(error, FAULT_INPUT, "worksizes.txt must give from 1 to 2^48 work-items");
        }
        if ((capture->block[i] == 0) != (capture->block[0] == 0)) {
            return FAIL(error, FAULT_INPUT, "only some of the local sizes in worksizes.txt are 0");
        }
    }
    return true;
}

static bool read_shape(const char *folder, Capture *capture, GError **error)
{
    static const char name[] = "worksizes.txt";
    size_t *const rows[] = {capture->grid, capture->block, capture->offset};
    g_autofree char *text = intercept_text(folder, name, error);
    if (!text) {
        return false;
    }
    g_auto(GStrv) lines = g_regex_split_simple("[\r\n]\\s*", g_strstrip(text), G_REGEX_RAW, 0);
    if (g_strv_length(lines) != G_N_ELEMENTS(rows)) {
        return FAIL(error, FAULT_INPUT,
                    "%s should have three lines: the global sizes, the local ones and the offsets",
                    name);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        const int count = intercept_parse(name, lines[i], rows[i], 3, error);
        if (count == 0) {
            return false;
        }
        if (i > 0 && count != capture->dimensions) {
            return FAIL(error, FAULT_INPUT, "the lines of %s differ in their dimensions", name);
        }
        capture->dimensions = count;
    }
    return check_shape(capture, error);
}

static bool read_names(const char *folder, Capture *capture, GError **error)
{
    size_t number = 0;
    if (!(capture->kernel = intercept_text(folder, "kernelName.txt", error)) ||
        !(capture->options = intercept_text(folder, "buildOptions.txt", error)) ||
        !intercept_number(folder, "enqueueNumber.txt", &number, error)) {
        return false;
    }
    capture->number = (long)number;
    capture->device = g_strdup("");
    g_strstrip(g_strdelimit(capture->options, "\r\n", ' '));
    if (!g_utf8_validate(capture->options, -1, NULL)) {
        return FAIL(error, FAULT_INPUT, "buildOptions.txt is not UTF-8: save it as that");
    }
    if (!g_regex_match_simple("^[[:graph:]]+$", g_strstrip(capture->kernel), G_REGEX_RAW, 0) ||
        !g_str_is_ascii(capture->kernel)) {
        return FAIL(error, FAULT_INPUT, "kernelName.txt should hold one name");
    }
    return true;
}

static bool read_code(const char *folder, Capture *capture, GError **error)
{
    if (format_has_file(folder, "kernel.spv")) {
        capture->kind = CODE_SPIRV;
        capture->code = intercept_bytes(folder, "kernel.spv", error);
    } else if (format_has_file(folder, "kernel.cl")) {
        char *source = intercept_text(folder, "kernel.cl", error);
        capture->kind = CODE_OPENCL_C;
        capture->code = source ? g_bytes_new_take(source, strlen(source)) : NULL;
    } else {
        return FAIL(error, FAULT_INPUT,
                    "it has neither kernel.cl nor kernel.spv, and a device's binary cannot be "
                    "rewritten: have the program build from source or SPIR-V, and capture again");
    }
    return capture->code && (g_bytes_get_size(capture->code) > 0 ||
                             FAIL(error, FAULT_INPUT, "its kernel.cl or kernel.spv is empty"));
}

Capture *intercept_read(const char *launch_folder, GError **error)
{
    g_autoptr(Capture) capture = capture_new();
    if (!read_names(launch_folder, capture, error) || !read_shape(launch_folder, capture, error) ||
        !read_code(launch_folder, capture, error) ||
        !intercept_arguments(launch_folder, capture, error)) {
        g_prefix_error(error, "%s: ", launch_folder);
        return NULL;
    }
    return g_steal_pointer(&capture);
}

/* Any one of these will do, so that a capture that lost a file is told so. */
bool intercept_is_launch(const char *folder)
{
    return format_has_file(folder, "kernelName.txt") || format_has_file(folder, "worksizes.txt") ||
           format_has_file(folder, "enqueueNumber.txt");
}

static int compare_paths(const void *first, const void *second)
{
    return strverscmp(*(char *const *)first, *(char *const *)second);
}

GPtrArray *intercept_list(const char *folder, GError **error)
{
    g_autofree char *inner = g_build_filename(folder, "Replay", NULL);
    const char *parent = g_file_test(inner, G_FILE_TEST_IS_DIR) ? inner : folder;
    g_autoptr(GError) cause = NULL;
    g_autoptr(GDir) entries = g_dir_open(parent, 0, &cause);
    if (!entries) {
        FAULT_SET(error, FAULT_INPUT, "%s", cause->message);
        return NULL;
    }
    GPtrArray *launches = g_ptr_array_new_with_free_func(g_free);
    for (const char *name = NULL; (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(parent, name, NULL);
        if (intercept_is_launch(path) ||
            (g_str_has_prefix(name, LAUNCH_PREFIX) && g_file_test(path, G_FILE_TEST_IS_DIR))) {
            g_ptr_array_add(launches, g_steal_pointer(&path));
        }
    }
    g_ptr_array_sort(launches, compare_paths);
    return launches;
}
