/*
 * The constants of a user's kernel. A bare 0.1 has been rounded to a double before any format sees
 * it, so it becomes FPMAP_R(0.1), which is rounded once, straight into the format that it meets. A
 * user can write that as R(0.1).
 */
#ifndef TUNE_KERNEL_LITERALS_H
#define TUNE_KERNEL_LITERALS_H

#include "input/formula/tree.h"
#include "input/source/unit.h"

#define LITERAL_MACRO "FPMAP_R"

/* For the preprocessor: it keeps what an R() held before its macros were expanded. */
#define LITERAL_AS_TYPED "__fpmap_as_typed"
#define LITERAL_DEFINITION "R(...)=R(" LITERAL_AS_TYPED "(#__VA_ARGS__) __VA_ARGS__)"

typedef struct {
    char *text;    /* what is in its parentheses, without spaces */
    Formula *pool; /* of its two nodes */
    const Node *value;
    const Node *negated;
} Constant;

typedef struct {
    GArray *list; /* the distinct Constants */
    GHashTable *texts;
} Constants;

void constants_init(Constants *constants);

/* Safe on a zeroed one. */
void constants_clear(Constants *constants);

/* It fails unless the text is a formula with a value. */
bool constants_add(Constants *constants, const char *text, GError **error);

/* Edits each of the user's R() into FPMAP_R(), and adds it. `strict` refuses one that is wrong. */
bool literals_take_users(Unit *unit, Constants *constants, bool strict, GError **error);

/* For a floating literal or a constant such as M_PI, its text as a formula; otherwise NULL. */
char *literal_text(const Token *token);

/* Whether such a token, or INFINITY, is a float and not a double. */
bool literal_is_float(const Token *token);

/* Whether its own type holds it exactly. */
bool literal_is_exact(const Token *token);

/* Whether it calls one of the math functions, such as exp, expf or max. */
bool is_math_call(const AstNode *node);
bool is_sizeof(const Unit *unit, const AstNode *node);

/* Whether its `value` holds in every format and on every device. */
bool has_true_value(const Unit *unit, const AstNode *node);

/*
 * An expression of literals, operators and math functions, as a formula; otherwise NULL. With
 * `deep`, it may also have FPMAP_R(), casts to tuned types, and the names of constants.
 */
char *literals_fold(const Unit *unit, const AstNode *node, bool deep);

#endif
