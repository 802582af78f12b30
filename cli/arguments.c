#include "cli/arguments.h"

#include <stdlib.h>
#include <string.h>

#include "cli/output.h"
#include "core/text.h"

typedef struct {
    const Syntax *syntax;
    void *request;
    GError **error;
    int accepted; /* the index in argv of the first word not yet taken */
} Parse;

static bool refuse_option(const Syntax *syntax, const char *word, GError **error)
{
    g_autofree char *name = g_strndup(word, strcspn(word, "="));
    g_autoptr(GString) choices = g_string_new(NULL);
    for (const struct argp_option *option = syntax->options; option->name; option++) {
        g_autofree char *spelling = g_strconcat("--", option->name, NULL);
        const bool is_short = strlen(name) == 2 && name[1] == option->key;
        if (strcmp(spelling, name) == 0 || is_short) {
            return option->arg ? FAIL(error, FAULT_INPUT, "%s needs a value: %s %s", name, name,
                                      option->arg)
                               : FAIL(error, FAULT_INPUT, "%s takes no value", name);
        }
        text_list_add(choices, spelling);
    }
    return FAIL(error, FAULT_INPUT, "unknown option '%s'; the options are %s, --help", name,
                choices->str);
}

static error_t parse_one(int key, char *value, struct argp_state *state)
{
    Parse *parse = state->input;
    if (key == ARGP_KEY_ERROR && !*parse->error) {
        refuse_option(parse->syntax, state->argv[parse->accepted], parse->error);
    }
    if (key >= ARGP_KEY_END) {
        return ARGP_ERR_UNKNOWN;
    }
    parse->accepted = state->next;
    return parse->syntax->take(parse->request, key, value, parse->error) ? 0 : EINVAL;
}

static bool asks_for_help(int argc, char **argv)
{
    static const char *const help[] = {"--help", "-h", "-?", NULL};
    for (int i = 2; i < argc && strcmp(argv[i], "--") != 0; i++) {
        if (g_strv_contains(help, argv[i])) {
            return true;
        }
    }
    return false;
}

bool arguments_parse(const Syntax *syntax, int argc, char **argv, void *request, GError **error)
{
    const struct argp argp = {
        .options = syntax->options,
        .parser = parse_one,
        .args_doc = syntax->operands,
        .doc = syntax->about,
    };
    if (asks_for_help(argc, argv)) {
        char name[32];
        g_snprintf(name, sizeof name, "fpmap %s", argv[1]);
        argp_help(&argp, stdout, ARGP_HELP_SHORT_USAGE | ARGP_HELP_LONG | ARGP_HELP_DOC, name);
        if (!output_flush(error)) {
            return false;
        }
        exit(EXIT_SUCCESS);
    }
    Parse parse = {syntax, request, error, 1};
    const error_t result =
        argp_parse(&argp, argc - 1, argv + 1, ARGP_SILENT | ARGP_IN_ORDER, NULL, &parse);
    if (result != 0 && !*error) {
        return FAIL(error, FAULT_RUN, "cannot read the arguments: %s", g_strerror(result));
    }
    return result == 0;
}

char *arguments_list(const GPtrArray *choices)
{
    GString *list = g_string_new(NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < choices->len; i++) {
        if (g_hash_table_add(seen, choices->pdata[i])) {
            text_list_add(list, choices->pdata[i]);
        }
    }
    return g_string_free(list, FALSE);
}

const char *arguments_choose(const char *kind, const char *word, const GPtrArray *choices,
                             GError **error)
{
    for (guint i = 0; i < choices->len; i++) {
        if (g_ascii_strcasecmp(word, choices->pdata[i]) == 0) {
            return choices->pdata[i];
        }
    }
    g_autofree char *listed = arguments_list(choices);
    FAULT_SET(error, FAULT_INPUT, "unknown %s '%s'; the choices are %s", kind, word, listed);
    return NULL;
}

bool arguments_take_folder(const char **folder, const char *value, GError **error)
{
    if (!*value) {
        return FAIL(error, FAULT_INPUT, "--out needs the name of a folder");
    }
    if (g_file_test(value, G_FILE_TEST_EXISTS) && !g_file_test(value, G_FILE_TEST_IS_DIR)) {
        return FAIL(error, FAULT_INPUT, "--out needs a folder, and %s is a file", value);
    }
    *folder = value;
    return true;
}

bool arguments_take_count(int *count, const char *option, const char *value, int least, int most,
                          GError **error)
{
    gint64 number = 0;
    const bool valid = g_ascii_string_to_signed(value, 10, least, most, &number, NULL);
    *count = (int)number;
    return valid || FAIL(error, FAULT_INPUT, "%s is a whole number from %d to %d, not '%.80s'",
                         option, least, most, value);
}

int arguments_before_command(int argc, char **argv)
{
    int own = 2;
    while (own < argc && strcmp(argv[own], "--") != 0) {
        own++;
    }
    return own;
}
