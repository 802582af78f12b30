#include "report/exec/exec.h"

#include <string.h>

enum {
    LEAST_DIGEST = 32 /* hexadecimal digits */
};

GPtrArray *exec_records(const Rows *rows, const char *name)
{
    return rows_in_order(rows, "exec", name);
}

GPtrArray *exec_outputs(const Rows *rows, const char *mode)
{
    g_autoptr(GPtrArray) all = exec_records(rows, "output");
    return rows_with(all, "variant", mode);
}

const json_t *exec_record(const Rows *rows, const char *name)
{
    return rows_first(rows, "exec", name);
}

static void add_place(GString *text, const json_t *place)
{
    g_autofree char *file = g_path_get_basename(record_text(place, "file"));
    /* CuPy names its files by a digest. */
    const size_t digits = strspn(file, "0123456789abcdef");
    if (digits >= LEAST_DIGEST) {
        g_string_append_printf(text, "%.8s...", file);
    }
    g_string_append_printf(text, "%s:%.0f",
                           digits >= LEAST_DIGEST ? file + digits + (file[digits] == '.') : file,
                           record_number(place, "line"));
}

char *exec_describe_line(const json_t *line)
{
    if (!*record_text(line, "file")) {
        return g_strdup("an unknown line");
    }
    GString *text = g_string_new(NULL);
    add_place(text, line);
    const json_t *callers = json_object_get(line, "callers");
    const size_t count = json_array_size(callers);
    /* Of a long chain, as in a library's templates, the ends say the most. */
    for (size_t i = 0; i < count; i = i == 0 && count > 3 ? count - 1 : i + 1) {
        g_string_append(text, i == 0 ? ", called from " : count > 3 ? ", ... from " : ", from ");
        add_place(text, json_array_get(callers, i));
    }
    return g_string_free(text, FALSE);
}
