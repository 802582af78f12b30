#include "cli/selection.h"

#include "micro/instructions/instructions.h"

typedef bool Uses(const json_t *record, const char *word);

static bool uses_format(const json_t *record, const char *word)
{
    return record_has(record, "format", word);
}

/* A record has no `accum` if that is its format. */
static bool uses_accum(const json_t *record, const char *word)
{
    return record_has(json_object_get(record, "params"), "accum", word) ||
           uses_format(record, word);
}

static bool uses_variant(const json_t *record, const char *word)
{
    return record_has(record, "variant", word) || record_has(record, "order", word);
}

static bool uses_name(const json_t *record, const char *word)
{
    return record_has(record, "name", word);
}

static bool is_used(const GPtrArray *records, Uses *uses, const char *word)
{
    for (guint i = 0; i < records->len; i++) {
        if (uses(records->pdata[i], word)) {
            return true;
        }
    }
    return (uses == uses_format || uses == uses_name) && instructions_answer_to(records, word);
}

static bool check_list(const GPtrArray *words, const GPtrArray *records, Uses *uses,
                       const char *noun, const char *hint, GError **error)
{
    for (guint i = 0; i < words->len; i++) {
        if (!is_used(records, uses, words->pdata[i])) {
            return FAIL(error, FAULT_INPUT,
                        "nothing that was asked for has the %s '%s' here%s; leave it out, "
                        "or widen the other options",
                        noun, (const char *)words->pdata[i], hint);
        }
    }
    return true;
}

bool selection_check_records(const Request *request, const GPtrArray *records, GError **error)
{
    const Settings *settings = &request->settings;
    const char *hint =
        settings->accums->len > 0
            ? " (an accumulator is for workloads, and at least as wide as the format)"
            : "";
    return check_list(settings->formats, records, uses_format, "format", hint, error) &&
           check_list(settings->accums, records, uses_accum, "accumulator", hint, error) &&
           check_list(settings->variants, records, uses_variant, "variant", "", error) &&
           (request->every_name ||
            check_list(settings->only, records, uses_name, "name", "", error));
}

bool selection_check(const Request *request, const Plan *plan, GError **error)
{
    g_autoptr(GPtrArray) records = g_ptr_array_new();
    FOR_EACH (const Task, task, plan->tasks) {
        g_ptr_array_add(records, task->record);
    }
    return selection_check_records(request, records, error);
}
