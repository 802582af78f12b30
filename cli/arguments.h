/* A subcommand's arguments, read by argp, with every mistake reported as one line. */
#ifndef CLI_ARGUMENTS_H
#define CLI_ARGUMENTS_H

#include <argp.h>

#include "core/fault.h"

/* Options have long names only, so their keys start above the characters. */
enum {
    ARGUMENTS_FIRST_KEY = 0x100
};

typedef struct {
    const struct argp_option *options;
    const char *operands; /* as --help shows them */
    const char *about;    /* a vertical tab parts the text above the options from that below */

    /* Takes an option, or with ARGP_KEY_ARG an operand. */
    bool (*take)(void *request, int key, const char *value, GError **error);
} Syntax;

/* argv[1] is the subcommand. For --help it prints that, and exits. */
bool arguments_parse(const Syntax *syntax, int argc, char **argv, void *request, GError **error);

/* Some choices with commas between, each once. */
char *arguments_list(const GPtrArray *choices);

/* The choice that equals a word in any letter case. The error names what `kind` of word it is. */
const char *arguments_choose(const char *kind, const char *word, const GPtrArray *choices,
                             GError **error);

/* Takes the value of an option that names a folder. */
bool arguments_take_folder(const char **folder, const char *value, GError **error);

/* The same for a whole number within limits. */
bool arguments_take_count(int *count, const char *option, const char *value, int least, int most,
                          GError **error);

/* How many arguments come before the -- that a user's command follows; all, if there is none. */
int arguments_before_command(int argc, char **argv);

#endif
