#include "replay/live/machine_code.h"

#include <string.h>

#include "core/command.h"

/*
 * The first pattern that an instruction matches decides. HFMA2 of zeros is how ptxas loads a
 * constant. Integer division goes through I2F, MUFU.RCP and F2I, and so those count for nothing.
 */
static const struct {
    const char *pattern;
    ArithmeticKind kind;
} rules[] = {
    {"^HFMA2\\S* \\w+, -RZ, RZ,", 0},
    {"^(DADD|DMUL|DFMA|DMMA|MUFU\\S*64H|I2F\\S*\\.F64|(RED|ATOM)\\S*\\.F64)", DOUBLES_ROUNDED},
    {"^F2F\\S*\\.F64", FLOATS_ROUNDED | DOUBLES_COMPARED},
    {"^(DSETP|DMNMX|(F2I|FRND)\\S*\\.F64)", DOUBLES_COMPARED},
    {"^(U?F(ADD|MUL|FMA|SWZADD)|H(ADD|MUL|FMA)2|F2F|(UTC)?[HQO]G?MMA|MUFU\\.(?!RCP)|I2FP?(?!\\S*\\."
     "RP)|"
     "(U?RED|ATOM|UBLKRED|UTMAREDG)\\S*\\.B?F(16|32))",
     FLOATS_ROUNDED},
    {"^(U?F(SET|MNMX|RND)|H(SET|MNMX))", FLOATS_COMPARED},
};

/* An instruction's line is its address in a comment, any predicate, and then the rest. */
static const char *instruction_of(const char *line)
{
    const char *start = line + strspn(line, " \t");
    const char *end = g_str_has_prefix(start, "/*") && start[2] != ' ' ? strstr(start, "*/") : NULL;
    start = end ? end + 2 + strspn(end + 2, " \t{") : NULL;
    return start && *start == '@' ? start + strcspn(start, " ") + 1 : start;
}

void machine_code_classify(const char *listing, json_t *kinds)
{
    static const char heading[] = "Function : ";
    g_autoptr(GPtrArray) patterns = g_ptr_array_new_with_free_func((GDestroyNotify)g_regex_unref);
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++) {
        g_ptr_array_add(patterns,
                        g_regex_new(rules[i].pattern, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL));
    }
    json_t *found = NULL;
    for (const char *start = listing; *start;) {
        const size_t length = strcspn(start, "\n");
        g_autofree char *line = g_strchomp(g_strndup(start, length));
        start += length + (start[length] == '\n');
        const char *name = strstr(line, heading);
        const char *instruction = found ? instruction_of(line) : NULL;
        if (name) {
            name += strlen(heading);
            record_set_integer(kinds, name, json_integer_value(json_object_get(kinds, name)));
            found = json_object_get(kinds, name);
        }
        for (guint i = 0; !name && instruction && i < patterns->len; i++) {
            if (g_regex_match(patterns->pdata[i], instruction, 0, NULL)) {
                json_integer_set(found, json_integer_value(found) | rules[i].kind);
                break;
            }
        }
    }
}

/* A device runs the cubins of its own major version, and prefers the newest that is not too new. */
void machine_code_inspect(const char *cuobjdump, const char *path, int architecture,
                          const GPtrArray *kernels, json_t *kinds)
{
    for (int target = architecture; target >= architecture / 10 * 10; target--) {
        g_autoptr(GString) names = g_string_new(NULL);
        FOR_EACH (const char, name, kernels) {
            if (!json_object_get(kinds, name)) {
                g_string_append_printf(names, "%s%s", names->len > 0 ? "," : "", name);
            }
        }
        g_autofree char *chip = g_strdup_printf("sm_%d", target);
        g_autofree char *listing = NULL;
        const char *const command[] = {cuobjdump, "-sass",    "-arch", chip,
                                       "-fun",    names->str, path,    NULL};
        if (names->len > 0 && command_run(command, NULL, &listing, NULL)) {
            machine_code_classify(listing, kinds);
        }
    }
}
