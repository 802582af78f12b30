#include "tests/support/tune.h"

#include "core/command.h"
#include "tests/support/check.h"

json_t *tune_results(const Outcome *outcome)
{
    g_auto(GStrv) lines = g_strsplit(outcome->output, "\n", -1);
    json_t *results = json_object();
    for (char **line = lines + 1; **line; line++) {
        json_t *record = json_loads(*line, 0, NULL);
        json_object_set_new(results,
                            record_has(record, "variant", "reference")
                                ? "reference"
                                : record_text(json_object_get(record, "params"), "types"),
                            record);
    }
    return results;
}

Outcome tune_in(const char *folder, const char *const *more, int status)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    command_add(builder,
                WORDS("tune", "k.cu", "--grid", "1", "--block", "64", "--quick", "--json"));
    command_add(builder, more);
    g_auto(GStrv) words = g_strv_builder_end(builder);
    return invoke((Invocation){(const char *const *)words, .folder = folder}, status);
}

Outcome tune(const char *body, const char *const *more, int status)
{
    g_autofree char *folder = scratch_folder();
    g_autofree char *text = g_strdup_printf(
        "__global__ void k(const real *x, real *y) {\nconst int i = threadIdx.x;\n%s\n}\n", body);
    scratch_write(folder, "k.cu", text);
    return tune_in(folder, more, status);
}
