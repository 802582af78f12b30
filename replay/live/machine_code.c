#include "replay/live/machine_code.h"

#include <string.h>

#include "core/command.h"

/* Lines of cuobjdump's symbols. A name that starts with $ is of code inside some kernel's own. */
#define CALLEE "^STT_FUNC +\\S+ +(?!STO_ENTRY)\\S+ +([^$\\s]\\S*)$"
#define LAUNCHER "^STT_FUNC .*cuda(CDP2)?(LaunchDevice|GraphLaunch)"

/* Beside the ArithmeticKinds: it calls a function that is not in its own listing. */
enum {
    CALLS_OUT = ARITHMETIC_UNKNOWN + 1
};

/*
 * The first pattern that an instruction matches decides. HFMA2 of zeros is how ptxas loads a
 * constant. Integer division goes through I2F, MUFU.RCP and F2I, and so those count for nothing.
 */
static const struct {
    const char *pattern;
    int kind;
} rules[] = {
    {"^HFMA2\\S* \\w+, -RZ, RZ,", 0},
    {"^(DADD|DMUL|DFMA|DMMA|MUFU\\S*64H|I2F\\S*\\.F64|(RED|ATOM)\\S*\\.F64)", DOUBLES_ROUNDED},
    {"^F2F\\S*\\.F64", FLOATS_ROUNDED | DOUBLES_COMPARED},
    {"^(DSETP|DMNMX|(F2I|FRND)\\S*\\.F64)", DOUBLES_COMPARED},
    {"^(U?F(ADD|MUL|FMA|SWZADD)|H(ADD|MUL|FMA)2|F2F|(UTC)?[HQO]G?MMA|MUFU\\.(?!RCP)|I2FP?(?!\\S*\\."
     "RP)|"
     "(U?RED|ATOM|UBLKRED|UTMAREDG)\\S*\\.B?F(16|32))",
     FLOATS_ROUNDED},
    {"^(CALL\\.ABS|CALL\\.REL\\S* U?R|JMX)", CALLS_OUT},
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

/* Takes cuobjdump's listing, and adds each function's set to an object, under its name. */
static void classify(const char *listing, json_t *kinds)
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

/* One architecture's code in a file. */
typedef struct {
    const char *cuobjdump;
    const char *path;
    const char *chip;
} Binaries;

static void add_name(GString *names, const char *name)
{
    g_string_append_printf(names, "%s%s", names->len > 0 ? "," : "", name);
}

static bool read_functions(const Binaries *code, const GString *names, json_t *kinds)
{
    g_autofree char *listing = NULL;
    const char *const command[] = {code->cuobjdump, "-sass",    "-arch",    code->chip,
                                   "-fun",          names->str, code->path, NULL};
    const bool read = names->len == 0 || command_run(command, NULL, &listing, NULL);
    classify(read && listing ? listing : "", kinds);
    return read;
}

/*
 * A listing does not say what a call goes to, so this is of all the functions that are no kernels.
 * Those that the driver supplies, such as printf, have no arithmetic, unless they launch a kernel.
 */
static json_int_t kinds_of_callees(const Binaries *code)
{
    g_autofree char *symbols = NULL;
    const char *const command[] = {code->cuobjdump, "-symbols", "-arch",
                                   code->chip,      code->path, NULL};
    if (!command_run(command, NULL, &symbols, NULL) ||
        g_regex_match_simple(LAUNCHER, symbols, G_REGEX_RAW | G_REGEX_MULTILINE, 0)) {
        return ARITHMETIC_UNKNOWN;
    }
    g_autoptr(GRegex) callee = g_regex_new(CALLEE, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autoptr(GString) names = g_string_new(NULL);
    for (g_regex_match(callee, symbols, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        add_name(names, name);
    }
    g_autoptr(json_t) kinds = json_object();
    json_int_t all = read_functions(code, names, kinds) ? 0 : ARITHMETIC_UNKNOWN;
    const char *name = NULL;
    json_t *own = NULL;
    json_object_foreach (kinds, name, own) {
        all |= json_integer_value(own) & ARITHMETIC_UNKNOWN;
    }
    return all;
}

static void follow_calls(const Binaries *code, json_t *kinds)
{
    json_int_t callees = -1;
    const char *name = NULL;
    json_t *own = NULL;
    json_object_foreach (kinds, name, own) {
        if (json_integer_value(own) & CALLS_OUT) {
            callees = callees < 0 ? kinds_of_callees(code) : callees;
            json_integer_set(own, (json_integer_value(own) & ARITHMETIC_UNKNOWN) | callees);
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
                add_name(names, name);
            }
        }
        g_autofree char *chip = g_strdup_printf("sm_%d", target);
        const Binaries code = {cuobjdump, path, chip};
        read_functions(&code, names, kinds);
        follow_calls(&code, kinds);
    }
}
