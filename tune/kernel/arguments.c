#include "tune/kernel/arguments.h"

#include <math.h>
#include <string.h>

#include "core/text.h"
#include "input/formula/infix.h"
#include "input/formula/prover.h"

static void clear_argument(void *pointer)
{
    Argument *argument = pointer;
    g_free(argument->description);
    g_clear_pointer(&argument->scalar, formula_free);
    series_clear(&argument->series);
    g_hash_table_unref(argument->encoded);
}

static const Node *parse_number(Formula *pool, const char *text, double *nearest, GError **error)
{
    const Node *node = infix_parse_constant(pool, (Span){text, strchr(text, '\0')}, error);
    if (!node) {
        return NULL;
    }
    g_auto(Prover) prover;
    prover_init(&prover, pool);
    const Quantity *value = prover_ask(&prover, node, NULL, 128);
    g_autofree char *reason = value ? NULL : prover_explain(&prover);
    if (!value) {
        FAULT_SET(error, FAULT_INPUT, "%s", reason);
        return NULL;
    }
    *nearest = mpfi_get_d(value->interval);
    return node;
}

/* The fields after random: or zeros: */
static bool parse_fill(Argument *argument, char **fields, guint wanted, GError **error)
{
    g_autoptr(Formula) pool = formula_new();
    double numbers[3] = {0};
    if (g_strv_length(fields) != wanted) {
        return FAIL(error, FAULT_INPUT, "a fill is random:N:LO:HI or zeros:N");
    }
    for (guint i = 0; i < wanted; i++) {
        if (!parse_number(pool, fields[i], &numbers[i], error)) {
            return false;
        }
    }
    if (numbers[0] < 1 || numbers[0] > LIMIT_VALUES || numbers[0] != floor(numbers[0])) {
        return FAIL(error, FAULT_INPUT, "N is a whole number from 1 to %s",
                    text_count(LIMIT_VALUES).text);
    }
    argument->count = (size_t)numbers[0];
    argument->range = (Range){numbers[1], numbers[2]};
    return (numbers[1] <= numbers[2] && isfinite(numbers[2] - numbers[1])) ||
           FAIL(error, FAULT_INPUT, "LO and HI are finite, and LO is not above HI");
}

static bool parse_value(Argument *argument, const char *text, GError **error)
{
    g_auto(GStrv) fields = g_strsplit(*text ? text : " ", ":", -1);
    const bool random = g_ascii_strcasecmp(fields[0], "random") == 0;
    const bool fill = random || g_ascii_strcasecmp(fields[0], "zeros") == 0;
    const bool file = g_str_has_suffix(text, ".npy") || g_file_test(text, G_FILE_TEST_EXISTS);
    argument->description = g_strdup(text);
    if (!argument->parameter->is_array) {
        double nearest = 0;
        text = strcmp(text, "true") == 0 ? "1" : strcmp(text, "false") == 0 ? "0" : text;
        argument->count = 1;
        argument->scalar = formula_new();
        argument->scalar->body =
            parse_number(argument->scalar, text, &nearest, fill || file ? NULL : error);
        return argument->scalar->body ||
               ((fill || file) &&
                FAIL(error, FAULT_INPUT, "it is no pointer, and takes one number"));
    }
    if (fill) {
        return parse_fill(argument, fields + 1, random ? 3 : 1, error);
    }
    if (!file) {
        return FAIL(error, FAULT_INPUT,
                    "it is a pointer, and takes a file that exists, random:N:LO:HI or zeros:N");
    }
    if (!series_read(&argument->series, text, NULL, error)) {
        return false;
    }
    argument->count = numbers_count(argument->series.numbers);
    g_free(argument->description);
    argument->description = g_strdup(argument->series.hash);
    return true;
}

static Argument *find_argument(GArray *arguments, const char *option, const char *name,
                               GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < arguments->len; i++) {
        Argument *argument = &g_array_index(arguments, Argument, i);
        if (strcmp(argument->parameter->name, name) == 0) {
            return argument;
        }
        text_list_add(names, argument->parameter->name);
    }
    FAULT_SET(error, FAULT_INPUT, "%s: the kernel has no parameter '%.40s'; it has %s", option,
              name, names->len > 0 ? names->str : "none");
    return NULL;
}

static bool take_word(GArray *arguments, const char *word, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(word, "=", 2);
    if (g_strv_length(parts) != 2) {
        return FAIL(error, FAULT_INPUT, "--arg is NAME=VALUE, not '%.80s'", word);
    }
    Argument *argument = find_argument(arguments, "--arg", g_strstrip(parts[0]), error);
    if (!argument) {
        return false;
    }
    const bool taken = argument->description ? FAIL(error, FAULT_INPUT, "it already has a value")
                                             : parse_value(argument, g_strstrip(parts[1]), error);
    g_prefix_error(error, "--arg %.120s: ", word);
    return taken;
}

static bool check_all_given(const GArray *arguments, GError **error)
{
    g_autoptr(GString) missing = g_string_new(NULL);
    for (guint i = 0; i < arguments->len; i++) {
        const Argument *argument = &g_array_index(arguments, Argument, i);
        const Parameter *parameter = argument->parameter;
        if (!argument->description) {
            g_string_append_printf(missing, " --arg %s=%s", parameter->name,
                                   !parameter->is_array  ? "VALUE"
                                   : parameter->is_const ? "random:N:LO:HI"
                                                         : "zeros:N");
        }
    }
    return missing->len == 0 ||
           FAIL(error, FAULT_INPUT, "every parameter needs a value; add such as:%s", missing->str);
}

static bool mark_checked(GArray *arguments, const GPtrArray *names, GError **error)
{
    bool any = false;
    for (guint i = 0; i < (names->len > 0 ? names->len : arguments->len); i++) {
        Argument *argument = names->len > 0
                                 ? find_argument(arguments, "--check", names->pdata[i], error)
                                 : &g_array_index(arguments, Argument, i);
        if (!argument) {
            return false;
        }
        argument->checked = argument->parameter->is_array && !argument->parameter->is_const;
        any = any || argument->checked;
        if (names->len > 0 && !argument->checked) {
            return FAIL(error, FAULT_INPUT, "--check: the kernel cannot write %s",
                        argument->parameter->name);
        }
    }
    return any ||
           FAIL(error, FAULT_INPUT, "the kernel has no array that it can write its result to");
}

GArray *arguments_bind(const GArray *parameters, const GPtrArray *words, const GPtrArray *checked,
                       uint64_t seed, GError **error)
{
    g_autoptr(GArray) arguments = g_array_new(FALSE, FALSE, sizeof(Argument));
    g_array_set_clear_func(arguments, clear_argument);
    for (guint i = 0; i < parameters->len; i++) {
        const Parameter *parameter = &g_array_index(parameters, Parameter, i);
        const Argument argument = {
            parameter, .seed = seed ^ (uint64_t)g_str_hash(parameter->name) << 32,
            .encoded = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
        g_array_append_val(arguments, argument);
    }
    for (guint i = 0; i < words->len; i++) {
        if (!take_word(arguments, words->pdata[i], error)) {
            return NULL;
        }
    }
    return check_all_given(arguments, error) && mark_checked(arguments, checked, error)
               ? g_steal_pointer(&arguments)
               : NULL;
}
