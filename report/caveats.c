#include "report/caveats.h"

#include <math.h>

#include "core/text.h"

char *caveats_of_failures(const Run *run)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autofree char *failures = run_describe_failures(run);
    const double missing =
        record_number(run->header, "planned") - (double)json_object_size(run->results);
    if (failures) {
        g_string_append_printf(text, "%s. ", failures);
    }
    if (json_object_size(run->results) == 0) {
        g_string_append(text, "Nothing has been measured yet.");
    } else if (missing > 0) {
        g_string_append_printf(text, "The run is unfinished: %s measurements are still to make.",
                               text_count(missing).text);
    }
    return text_one_line(text->str);
}

char *caveats_of_verification(const Run *run)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GPtrArray) results = run_results(run);
    g_autoptr(json_t) obstacles = json_object();
    double verified = 0;
    FOR_EACH (const json_t, row, results) {
        const char *obstacle = record_text(row, "unverified");
        verified += record_flag(row, "verified");
        if (*obstacle) {
            record_set_number(obstacles, obstacle, fmax(record_number(obstacles, obstacle), 0) + 1);
        }
    }
    if (verified > 0) {
        g_string_printf(text,
                        "In %s measurements the timed loop was disassembled, and holds what it "
                        "claims. ",
                        text_count(verified).text);
    }
    const char *obstacle = NULL;
    json_t *count = NULL;
    json_object_foreach (obstacles, obstacle, count) {
        g_string_append_printf(text, "In %s %sthe machine code was not checked: %s. ",
                               text_count(json_number_value(count)).text,
                               text->len == 0 ? "measurements " : "", obstacle);
    }
    return text_one_line(text->str);
}
