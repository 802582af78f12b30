#include "report/instructions/kinds.h"

#include <string.h>

#define SOURCE_PREFIX "source."

Kind kinds_of(const json_t *row)
{
    if (*record_param(row, "operands")) {
        return KIND_SLOW_PATH;
    }
    if (record_has(row, "operation", "mma")) {
        return KIND_MATRIX;
    }
    return g_str_has_prefix(record_text(row, "name"), SOURCE_PREFIX) ? KIND_SOURCE
                                                                     : KIND_INSTRUCTION;
}

GPtrArray *kinds_select(const Rows *rows, Kind kind, bool measured)
{
    GPtrArray *selected = g_ptr_array_new();
    FOR_EACH (json_t, row, rows->rows) {
        if (kinds_of(row) == kind && (!measured || record_has(row, "status", "ok"))) {
            g_ptr_array_add(selected, row);
        }
    }
    return selected;
}

const json_t *kinds_ordinary(const Rows *rows, const json_t *slow)
{
    FOR_EACH (const json_t, row, rows->rows) {
        if (record_has(row, "name", record_text(slow, "name")) && !*record_param(row, "operands")) {
            return row;
        }
    }
    return NULL;
}

char *kinds_operator(const json_t *source)
{
    const char *rest = record_text(source, "name") + strlen(SOURCE_PREFIX);
    return g_strndup(rest, strcspn(rest, "."));
}

char *kinds_short_name(const json_t *row)
{
    GString *name = g_string_new(record_text(row, "name"));
    g_string_replace(name, ".sync.aligned", "", 0);
    g_string_replace(name, ".row.col", "", 0);
    return g_string_free(name, FALSE);
}

char *kinds_subnormals(const json_t *row)
{
    const char *operands = record_text(row, "subnormal_operands");
    const char *results = record_text(row, "subnormal_results");
    if (*operands && *results && strcmp(operands, results) != 0) {
        return g_strdup_printf("%s in, %s out", operands, results);
    }
    return g_strdup(*operands ? operands : results);
}
