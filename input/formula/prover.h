/*
 * The exact value of a formula: an interval, at a precision that doubles until it is narrow enough.
 * Where intervals cannot decide, as in 0.1*3 - 0.3, fractions are tried beside them.
 *
 * A Prover serves one thread. Its limits count operations and not time, so its answers repeat.
 */
#ifndef INPUT_FORMULA_PROVER_H
#define INPUT_FORMULA_PROVER_H

#include "formats/encoding.h"
#include "input/formula/tree.h"

enum {
    PROVER_TRIP_LIMIT = 100000
};

typedef enum {
    ANSWER_FOUND,
    ANSWER_UNDEFINED,    /* such as the root of a negative number */
    ANSWER_UNDETERMINED, /* at the highest precision */
    ANSWER_BEYOND,       /* something in it is outside MPFR's range, which is mpN's */
    ANSWER_ENDLESS,      /* its loops went past the limit */
    ANSWER_COUNT,
} Answer;

/* What an observer keeps with each value. Assignments copy it. */
typedef struct {
    double log_error;
    double loss;
    const Node *culprit;
    int cause;
} Taint;

typedef struct {
    mpfi_t interval; /* a condition is 0 or 1 */
    mpq_t fraction;
    bool is_fraction;
    const Node *undefined_at; /* in a slot that was assigned no real value: the cause */
    Taint taint;
} Quantity;

/* An input's value: a constant expression, or else a number. */
typedef struct {
    const Node *constant;
    mpfr_srcptr number;
} Given;

/*
 * Sees each constant, variable, call and comparison once it has its value, with any operands. The
 * taint of an input starts with a log_error of NaN.
 */
typedef void Observer(void *data, const Node *node, Quantity *result, Quantity *const *operands);

typedef struct {
    const Formula *formula;
    long trip_limit;    /* of all its loops together */
    double work_limit;  /* past which it does not raise the precision for one answer */
    Observer *observer; /* or NULL */
    void *observer_data;

    /*
     * No precision shows that sin(x)^2 + cos(x)^2 - 1 is 0. Unless this is 0, a value that has
     * cancelled to nothing at this precision, or at the highest that is affordable, is an answer:
     * exactly 0 if it has both signs and lost no small term, and otherwise that tiny interval. An
     * operand that sits on the edge of its function's domain is then taken to be inside it.
     */
    long zero_bits;

    double work;            /* so far, in about the additions of 256-bit intervals */
    const Node *stopped_at; /* after an answer that was not found */

    Quantity *quantities; /* the nodes', and then the slots' */
    mpfr_prec_t precision;
    bool fractions;
    bool is_last_try;
    bool met_edge; /* of a domain */
    bool absorbed; /* a term too small for the precision */
    long trips;
    Answer answer;
} Prover;

/* The formula may gain no nodes while it is in use. */
void prover_init(Prover *prover, const Formula *formula);
void prover_clear(Prover *prover);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Prover, prover_clear)

/*
 * Finds a node's value to `bits` bits, or its truth. `inputs` has one for each of the formula's,
 * or is NULL for a constant. The result stays until the next question; it is NULL if there is none,
 * and `answer` says why.
 */
const Quantity *prover_ask(Prover *prover, const Node *node, const Given *inputs, long bits);

/* A constant, rounded once to a format. False if it has no value that can be found. */
bool prover_round(Prover *prover, const Node *constant, const Format *format, void *bytes);

/* Why the last question has no answer, naming the part of the formula at fault. */
char *prover_explain(const Prover *prover);

/* For a thread that has used MPFR and may end. */
void prover_free_caches(void);

#endif
