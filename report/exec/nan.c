#include "report/exec/nan.h"

#include <math.h>

#include "core/text.h"
#include "report/exec/exec.h"

#define PUT(...) g_string_append_printf(text, __VA_ARGS__)

enum {
    MOST_SHOWN = 3 /* of a list; the record has the rest */
};

static bool has(const json_t *record, const char *field)
{
    return json_object_get(record, field) != NULL;
}

/* "heat.cu:7 in speed". */
static void put_place(GString *text, const json_t *birth)
{
    g_autofree char *line = exec_describe_line(birth);
    PUT("%s in ", line);
    if (has(birth, "function")) {
        PUT("%.100s, under ", record_text(birth, "function"));
    }
    PUT("%.100s", record_text(birth, "kernel"));
}

static void put_operation(GString *text, const json_t *birth)
{
    PUT("%s = %s", record_text(birth, "expression"), record_text(birth, "result"));
}

static void put_brief(GString *text, const json_t *birth)
{
    put_place(text, birth);
    if (has(birth, "launch")) {
        PUT(", launch %.0f", record_number(birth, "launch"));
    }
    if (record_flag(birth, "library") && !record_flag(birth, "from_infinity")) {
        PUT(": inside a math function, or a constant");
    } else {
        PUT(": ");
        put_operation(text, birth);
    }
}

static void put_list(GString *text, const char *heading, const json_t *births)
{
    const size_t count = json_array_size(births);
    for (size_t i = 0; i < MIN(count, MOST_SHOWN); i++) {
        PUT("%s: ", heading);
        put_brief(text, json_array_get(births, i));
        PUT(i + 1 == MOST_SHOWN && count > MOST_SHOWN
                ? "; and more lines, which the record lists.\n"
                : ".\n");
    }
}

static void put_unwatched(GString *text, const json_t *record)
{
    const json_t *kernels = json_object_get(record, "unwatched");
    const size_t count = json_array_size(kernels);
    for (size_t i = 0; i < MIN(count, MOST_SHOWN); i++) {
        const json_t *kernel = json_array_get(kernels, i);
        const char *remedy = i == 0 ? record_text(kernel, "remedy") : "";
        PUT("Not watched: %.100s, since %s%s%s.\n", record_text(kernel, "kernel"),
            record_text(kernel, "reason"), *remedy ? "; " : "", remedy);
    }
    if (count > MOST_SHOWN) {
        PUT("Not watched: %zu more.\n", count - MOST_SHOWN);
    }
}

static bool has_unwatched(const json_t *record)
{
    return json_array_size(json_object_get(record, "unwatched")) > 0;
}

static void put_symptom(GString *text, const json_t *record)
{
    if (record_flag(record, "emulated")) {
        PUT("Under emulated %s, %s.", record_text(record, "variant"),
            record_text(record, "symptom"));
    } else {
        PUT("In the watched run, %s.", record_text(record, "symptom"));
    }
}

static void put_launch(GString *text, const json_t *record)
{
    if (has(record, "latest_launch")) {
        PUT(", in a launch from %.0f to %.0f (a larger --budget would tell which)",
            record_number(record, "launch"), record_number(record, "latest_launch"));
    } else if (record_flag(record, "launch_varies")) {
        PUT(", in a launch that differs from run to run");
    } else if (has(record, "launch")) {
        PUT(", launch %.0f, thread %.0f", record_number(record, "launch"),
            record_number(record, "thread"));
    }
}

static void put_caveats(GString *text, const json_t *record)
{
    if (has(record, "unexplained")) {
        PUT("Also, %s, but no watched instruction is the cause of that.\n",
            record_text(record, "unexplained"));
    }
    if (has(record, "harmless_launch")) {
        PUT("The instruction below does the same from launch %.0f on, but those do not last. "
            "The thread and operands shown are the first of their launch, and may be of that "
            "sort.\n",
            record_number(record, "harmless_launch"));
    }
    if (record_flag(record, "rests_on_crash")) {
        PUT("With the one below replaced, the program crashed or did not end, so an earlier one "
            "may last too.\n");
    }
}

static void put_explanations(GString *text, const json_t *record)
{
    if (record_flag(record, "library")) {
        PUT("That looks like the inside of a math function such as log, exp or pow, or a constant "
            "of yours. "
            "A function's own arguments are not shown.\n");
    }
    if (record_flag(record, "from_infinity")) {
        PUT("Its infinite operand is a constant, an input, or from code that was not watched.\n");
    }
    if (has(record, "becomes")) {
        PUT("The next NaN that is made of an infinity is at ");
        put_brief(text, json_object_get(record, "becomes"));
        PUT(".\n");
    }
    const json_t *calls = json_object_get(record, "called_at");
    for (size_t i = 0; i < json_array_size(calls); i++) {
        g_autofree char *line = exec_describe_line(json_array_get(calls, i));
        PUT("%s%s%s", i == 0 ? "That function is called at " : "; ", line,
            i + 1 == json_array_size(calls) ? ".\n" : "");
    }
    if (!has(record, "file") && !calls) {
        PUT("That code has no source lines. If you build it yourself, nvcc adds them with "
            "-lineinfo, and clang with -g.\n");
    }
}

static void put_born(GString *text, const json_t *record)
{
    put_list(text, "Passed over, since it does not last", json_object_get(record, "harmless"));
    put_caveats(text, record);
    put_symptom(text, record);
    PUT("\n%s %s that lasts is born at ",
        has(record, "latest_launch") || has(record, "launch_varies") ? "One" : "The first",
        record_has(record, "result", "nan") ? "NaN" : "infinity");
    put_place(text, record);
    put_launch(text, record);
    PUT(": ");
    put_operation(text, record);
    PUT(" (%s).\n", record_text(record, "instruction"));
    put_explanations(text, record);
}

static void put_undecided(GString *text, const json_t *record)
{
    put_list(text, "Passed over, since it does not last", json_object_get(record, "harmless"));
    put_symptom(text, record);
    if (has(record, "kernel")) {
        PUT("\nThe next suspect is at ");
        put_brief(text, record);
        PUT(".");
    }
    PUT("\nThe time ran out before its cause was found. Raise --budget, or give the program a "
        "smaller problem.\n");
}

static void put_outside(GString *text, const json_t *record)
{
    const json_t *births = json_object_get(record, "births");
    put_list(text, "Not its only cause, if one at all", births);
    put_symptom(text, record);
    PUT(json_array_size(births) > 0 ? " That stays so when every NaN and infinity that the watched "
                                      "code makes is replaced.\n"
                                    : " The watched code makes no NaN or infinity.\n");
    PUT("It comes from the inputs, memory that was never written, a constant%s.",
        has_unwatched(record) ? ", the host's arithmetic or what was not watched"
                              : " or the host's arithmetic");
    PUT(" To ask about other numbers, give --match.\n");
}

static void put_failure(GString *text, const json_t *record)
{
    const json_t *births = json_object_get(record, "births");
    put_list(text, "Suspect", births);
    put_symptom(text, record);
    PUT(" Its answer holds no NaN or infinity");
    PUT(json_array_size(births) > 0
            ? ", and it also fails with those above replaced by finite numbers. So whether they "
              "are the cause is not shown.\n"
            : ", and the watched code makes none. So the cause is not shown.\n");
}

static void put_gone(GString *text, const json_t *record)
{
    put_list(text, "Suspect", json_object_get(record, "births"));
    PUT("In the unmodified run %s, but not in the watched one. So the cause is not shown: look for "
        "a race, "
        "memory that is never written, or a seed that is not fixed.\n",
        record_text(record, "symptom"));
}

static void put_swallowed(GString *text, const json_t *record)
{
    put_list(text, "Suspect", json_object_get(record, "births"));
    PUT("The answer is finite, but it depends on a NaN that fmax, fmin or a comparison drops. With "
        "each NaN replaced by 1, %s.\n",
        record_text(record, "symptom"));
}

static void put_finite(GString *text, const json_t *record)
{
    const json_t *births = json_object_get(record, "births");
    const bool any = json_array_size(births) > 0;
    put_list(text, "Born, and gone before the answer", births);
    if (record_flag(record, "emulated")) {
        PUT("Under emulated %s: ", record_text(record, "variant"));
    }
    if (has_unwatched(record)) {
        PUT("The answer holds no NaN or infinity%s. Whether the rest makes any is not shown.\n",
            any ? "" : ", and the watched code makes none");
    } else if (!any) {
        PUT("No kernel makes a NaN or an infinity, and the answer holds none.\n");
    } else {
        PUT("No NaN or infinity reaches the answer%s. One that is dropped may still have changed "
            "it, as x / inf is 0.\n",
            record_flag(record, "nans_replaced") ? ", and replacing the NaNs by 1 does not move it"
                                                 : "");
    }
}

char *nan_describe(const json_t *record)
{
    static const struct {
        const char *outcome;
        void (*put)(GString *text, const json_t *record);
    } wordings[] = {{"born", put_born},           {"undecided", put_undecided},
                    {"outside", put_outside},     {"fails anyway", put_failure},
                    {"does not recur", put_gone}, {"swallowed", put_swallowed},
                    {"finite", put_finite}};
    GString *text = g_string_new(NULL);
    if (!isnan(record_number(record, "slowdown"))) {
        PUT("Watched, the kernels took %s times as long.\n",
            text_figure(record_number(record, "slowdown")).text);
    }
    put_unwatched(text, record);
    for (size_t i = 0; i < G_N_ELEMENTS(wordings); i++) {
        if (record_has(record, "outcome", wordings[i].outcome)) {
            wordings[i].put(text, record);
        }
    }
    return g_string_free(text, FALSE);
}
