/* The runs of one mode or one build against the baseline: a verdict, errors and significant digits.
 */
#ifndef STUDY_PROGRAM_JUDGEMENT_H
#define STUDY_PROGRAM_JUDGEMENT_H

#include "study/program/baseline.h"
#include "study/verdict.h"

typedef struct {
    Tolerance tolerance; /* all 0: only errors, digits and named failures */

    /*
     * For runs that only estimate a real build. "Met" needs the errors to fit in the tolerance over
     * `met_margin`, and "not met" needs a miss by `miss_margin` times. 0 is taken as 1.
     */
    double met_margin;
    double miss_margin;

    /* A stopped run is "not met", as a loop that no longer converges is; otherwise "not shown". */
    bool stop_is_miss;
} Criteria;

/* How a run can differ other than by the size of an error, from the gravest down. */
typedef enum {
    FAILURE_STOPPED,
    FAILURE_SIGNAL,
    FAILURE_EXIT_STATUS,
    FAILURE_MISSING,    /* a file or an array */
    FAILURE_NOT_FINITE, /* a NaN, an infinity, or Fortran's ***** */
    FAILURE_TEXT,
    FAILURE_INTEGER,
    FAILURE_LENGTH, /* of an array, or in lines */
    FAILURE_NONE,
} Failure;

/* For a record's `outcome`: "stopped", "signal", "exit status", "other text"...; NULL for none. */
const char *failure_name(Failure failure);

typedef enum {
    OUTPUT_PRINTED,
    OUTPUT_FILE,
    OUTPUT_DEVICE,
} OutputKind;

/* As records have it: "printed", "file" or "device". */
const char *output_kind_name(OutputKind kind);

/* A printed number, a column of them, a file, or what was copied from one place on the device. */
typedef struct {
    OutputKind kind;
    char *name;   /* one harmless line; unique, and the same in every judgement of one baseline */
    char *place;  /* of its worst value: "line 12 of stdout", "element 7 of copy 3" */
    size_t count; /* of its values, in one run */
    double reference;  /* its worst value, unmodified... */
    double value;      /* ...and in the sample that moved it most */
    double error;      /* as deviation_error has it; may be infinite */
    double norm_error; /* the largest difference over the largest value */

    /*
     * Of its worst value, or with --norm of the whole; and of its median value. They are capped by
     * the digits printed or the type's bits, and mean most when the samples are of stochastic
     * rounding.
     */
    double significant_bits;
    double median_bits;
    double
        significant_digits; /* whole decimal ones; of a printed number, those that are not marked */
    bool all_digits_hold;   /* it is printed, and every digit printed is significant */
    bool is_unsteady; /* unmodified runs differ in it by more than the tolerance, or else 0.1% */

    Verdict verdict;
    Failure failure;
    char *reason; /* as verdict_record takes them; NULL if it is met */
    char *remedy;
} OutputScore;

typedef struct Significance Significance;

typedef struct {
    /* With no tolerance it is "not met" for a named failure, and else "not shown" with no reason.
     */
    Verdict verdict;
    Failure failure; /* the gravest */
    char *reason;    /* as verdict_record takes them; NULL if it is met */
    char *remedy;

    /* The worst of any output's, to order runs by. Infinite for a named failure. */
    double error;
    /* The same with named failures aside: of the finite real numbers that could still be paired. */
    double value_error;

    /* Those that depend on the GPU or stand in the way of "met", in the program's order; under 300.
     */
    GArray *outputs; /* of OutputScore */
    bool judged_device;

    Tolerance tolerance;
    Significance *significance; /* for marks.h */
} Judgement;

/* Of at least one sample; each must pass. It borrows neither them nor the baseline. */
Judgement *judgement_new(Baseline *baseline, Answer *const *samples, size_t count,
                         const Criteria *criteria);

/*
 * Sets `place`, `values`, `value`, `reference`, `rel_error`, `norm_error`, `significant_bits`,
 * `significant_digits` and `outcome`, and with a tolerance the verdict's fields.
 */
void judgement_record_output(const Judgement *judgement, const OutputScore *output, json_t *record);

void judgement_free(Judgement *judgement);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Judgement, judgement_free)

#endif
