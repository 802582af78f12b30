/* Fills a model from the syntax trees. The files of this folder share what is below. */
#ifndef TUNE_PROGRAM_MODEL_WALK_H
#define TUNE_PROGRAM_MODEL_WALK_H

#include "tune/program/model/model.h"
#include "tune/program/model/types.h"

/* Finds the groups and the formulas. It takes the sources. */
Model *model_of(Sources *sources);

/* What is learnt from all the translation units. A key names a declaration in all of them. */
typedef struct {
    Model *model;
    GHashTable *defined;      /* keys */
    GHashTable *wrappers;     /* the keys of the memory wrappers */
    GHashTable *typedefs;     /* for a token that names a typedef with a double, the typedef */
    GHashTable *aliases;      /* by key, or by a macro's name */
    GHashTable *keyed;        /* slots */
    GHashTable *declared;     /* slots, by node */
    GHashTable *declarations; /* by the token of their name */
    GHashTable *functions;    /* by key, and by the place of their name */
    GHashTable *integers;     /* for the key of an integer, the expressions that it is given */
    GHashTable *sizes;        /* for a sizeof, its Size */
    GHashTable *specialised;  /* "Traits<double>" and "Traits<float>", if the program has them */
    GHashTable *visited;      /* instances of templates */
    GPtrArray *template_uses; /* pairs of slots: that of a use, and the template's */
    GPtrArray *transfers;
} Survey;

typedef struct {
    Survey *survey;
    Model *model;
    Language language;
    GHashTable *overloads; /* this unit's functions, by name */
    const AstNode *node;   /* the function that is being read, or NULL */
    Function *function;
} Walk;

/* Where a node is, for a message, and where its token is, for an edit. */
Spot spot_of(const Walk *walk, const AstNode *node);
Spot spelled_spot(const Walk *walk, const AstNode *node);

/* walk.c */

void visit(Walk *walk, const AstNode *node);
void visit_lambda(const Walk *outer, const AstNode *node);

/* Reads a function or a variable that is not in the tree, such as an instance of a template. */
void visit_target(const Walk *walk, const AstNode *target);

bool has_attribute(const AstNode *declaration, AstForm attribute);

/* words.c: the tokens that spell a type. */

typedef struct {
    GArray *spots;      /* those that bring a double into it */
    const Token *comma; /* before the declarator, unless that is the first */
    const Token *start; /* of the declaration, if it can be split at that comma */
    bool is_deduced;    /* auto */
} Words;

void words_clear(Words *words);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Words, words_clear)

Words words_of_declaration(const Walk *walk, const AstNode *node);

/* Of a cast, a sizeof, a `new` or a temporary. */
Words words_of_expression(const Walk *walk, const AstNode *node);

/* Of the template arguments in a name, such as `limits<double>::max` or `step<double>`. */
Words words_of_name(const Walk *walk, const AstNode *node);

bool token_has_double(const Survey *survey, const Token *token);

/* The first token of a name with qualifiers: `std` for the `sqrt` of `std::sqrt`. */
const Token *token_qualifier(const Token *name);

/* declarations.c */

/* The site of `double` or of an alias. NULL for another typedef or macro, such as of a pointer. */
Site *word_site(const Walk *walk, Spot word);

Slot *word_slot(const Walk *walk, Spot word, const Token *comma);

/* NULL if there are none. */
Slot *words_slot(const Walk *walk, const Words *words);

const char *key_of(Model *model, const AstNode *declaration);
Slot *keyed_slot(Survey *survey, const char *key);

/* The slot of a variable, a field, a typedef or a function's result. NULL if it has no double. */
Slot *declared_slot(const Walk *walk, const AstNode *node);

/* The slot of T, if the declaration is part of an instance with doubles; or NULL. */
Slot *template_slot(const Walk *walk, const AstNode *declaration);

/* A slot for a double whose type is not written where it appears. */
Slot *unwritten_slot(const Walk *walk, const AstNode *node);

/* For a use of a template. Its slot is joined to the template's only if the body depends on it. */
void use_template(const Walk *walk, Slot *use, const AstNode *instance);

bool is_deduced(const Walk *walk, const AstNode *declaration);
bool is_overloaded(const Walk *walk, const AstNode *function);

/* Whether the program has the same function for floats too. */
bool has_float_twin(const Walk *walk, const AstNode *function);

/* Why a function's doubles stay, or NULL. More reasons hold for its signature than for its body. */
const char *reason_of_function(const Walk *walk, const AstNode *function, bool in_signature);

/* objects.c: pointers, arrays, structs and variables. */

/* Reads any expression, and gives the slot of its type, or NULL if that has no double. */
Slot *read_object(Walk *walk, const AstNode *node);

/* Reads an expression whose value goes to something of that type and slot. */
void assign(Walk *walk, Slot *slot, const AstType *type, const AstNode *value, bool is_exact);

/* Notes that an integer is given a value. */
void assign_integer(const Walk *walk, const AstNode *declaration, const AstNode *value);

/* Joins the fields of a struct, and gives their slot; or NULL if none is a double. */
Slot *join_fields(Survey *survey, const AstType *type);

/* The expression inside any parentheses and casts. */
const AstNode *without_casts(const AstNode *node);

/* The slot of the types in those casts, or NULL if they have no double. */
Slot *casts_slot(const Walk *walk, const AstNode *node);

/* Whether an expression of type double is a variable or an element, and not a computed value. */
bool is_storage(const Walk *walk, const AstNode *node);

bool is_zero(const Walk *walk, const AstNode *node);

/* values.c: arithmetic. */

Term *read_value(Walk *walk, const AstNode *node);

bool calls_math(const Walk *walk, const AstNode *node);

/* Of an operator or a math call, with all that is under it. */
Term *read_operation(Walk *walk, const AstNode *node);

Formula *add_formula(const Walk *walk, Term *root, Slot *sink);

/* Joins the slots of a formula's variables and of its sink. */
Slot *join_formula(const Formula *formula);

/* calls.c */

Slot *read_call(Walk *walk, const AstNode *node);

/* The node of the name that a call is made by, or NULL. */
const AstNode *callee_name(const AstNode *call);

/* The caller frees the array. */
GPtrArray *arguments_of(const AstNode *call);

/* transfers.c: calls that take memory by the byte. */

/* A function of the user's such as `void *checked_malloc(size_t)`. */
bool is_memory_wrapper(const AstNode *function);

bool is_transfer(const Walk *walk, const AstNode *call);

/* `result` and `type` are of the pointer that its result is cast to, or NULL. */
void read_transfer(Walk *walk, const AstNode *call, Slot *result, const AstType *type);

void read_sizeof(Walk *walk, const AstNode *node);

/* A launch's third argument sizes the kernel's `extern __shared__` arrays. */
void read_launch(Walk *walk, const AstNode *kernel, const AstNode *configuration);

/* The sizeofs in these must agree, as in `sizeof(a) / sizeof(double)`. `sizeof(a) / 8` keeps a. */
void note_quotient(const Walk *walk, const AstNode *node);

/* The sizeofs in this keep their size, since it goes to a function that is not understood. */
void note_foreign_size(const Walk *walk, const AstNode *node, const char *reason);

void settle_transfers(Survey *survey);

/* amounts.c: integers that count bytes. */

/* Whether it is a multiple of a sizeof. Adds what `sizes` holds for each sizeof in it. */
bool amount_is_bytes(Survey *survey, const AstNode *size, GPtrArray *elements);

/* As in `bytes / 8` and `bytes >> 3`. */
bool divides_by_width(const Model *model, const AstNode *quotient);

/* dispatch.c: code that is chosen by a type, and would not be chosen for a float. */

bool starts_with_word(const Walk *walk, const AstNode *node, const char *word);

/* Keeps the operand of a `throw`, or of a `_Generic` with no case for floats. */
void note_dispatch(Walk *walk, const AstNode *node);

void note_specialisation(const Walk *walk, const AstNode *node);

/* Keeps the T of a function or a class that names a class which is specialised for doubles alone.
 */
void keep_specialised(const Walk *walk, const AstNode *node);

/* hazards.c and unread.c, once all is read. */

void settle_ranges(Survey *survey);
void settle_templates(Survey *survey);
void settle_unread_code(const Walk *walk);

/* Which groups are the device's, which meet those, and which hold times. Nothing joins after it. */
void settle_reach(Survey *survey);

#endif
