/* What all the runs so far have shown of each line and number of one transcript of the first run.
 */
#ifndef STUDY_PROGRAM_PRINTED_FACTS_H
#define STUDY_PROGRAM_PRINTED_FACTS_H

#include "study/program/printed/align.h"
#include "study/program/printed/role.h"
#include "study/program/scorecard.h"

typedef enum {
    DEPENDENCE_UNKNOWN,
    DEPENDENCE_NONE, /* a probe left it as it was */
    DEPENDENCE_SHOWN,
} Dependence;

/* The most that a format has been seen to print. %g and reprs drop zeros, so 0.5 may be 6 digits.
 */
typedef struct {
    gint16 finest_place;
    guint8 most_digits;
    bool is_real : 1;
    bool has_exponent : 1;
} PrintedPrecision;

typedef struct {
    double jitter;
    double slowed; /* as Readings has them */
    double again;
    guint32 column;
    PrintedPrecision precision;
    guint8 role;
    guint8 dependence;
    bool is_optional; /* an unmodified run lacks its line */
} NumberFacts;

/* The numbers at one position in lines of one shape. All of a list in brackets is one position. */
typedef struct {
    guint32 first;
    guint32 count;
    JitterPool pool;
    Wording wording;
    PrintedPrecision precision;
    guint8 digits; /* as Readings has them */
    bool is_list;
    bool keeps_zeros;
    bool moved; /* between unmodified runs */
} PrintedColumn;

typedef struct {
    const Transcript *transcript;
    NumberFacts *numbers;
    GArray *columns;       /* of PrintedColumn */
    GArray *alignments;    /* of Alignment, with each other unmodified run */
    GHashTable *uncounted; /* shapes of which unmodified runs print different numbers of lines */
    bool reorders;         /* unmodified runs print lines in different orders... */
    bool any_order;        /* ...with no integer to tell them apart */
} PrintedFacts;

/* It borrows this transcript, and those of facts_add_unmodified. */
PrintedFacts *facts_new(const Transcript *first);

void facts_add_unmodified(PrintedFacts *facts, const Transcript *other, bool is_slowed,
                          const RunTimes *times);

/*
 * Pairs a rewritten run's lines. The ranks of a program may print in another order there, though by
 * chance they kept one order in the unmodified runs.
 */
Alignment facts_align(const PrintedFacts *facts, const Transcript *other);

/* Of a rewritten run. One that did not end as it should may have been cut short anywhere. */
void facts_observe(PrintedFacts *facts, const Alignment *alignment, bool is_probe, bool ended_well);

static inline const PrintedColumn *facts_column(const PrintedFacts *facts, guint number)
{
    return &g_array_index(facts->columns, PrintedColumn, facts->numbers[number].column);
}

/* Whether it is an answer that every unmodified run prints. */
static inline bool facts_is_answer(const PrintedFacts *facts, guint number)
{
    return facts->numbers[number].role == ROLE_ANSWER && !facts->numbers[number].is_optional;
}

ValueKind facts_kind(const PrintedFacts *facts, guint number);

/* Whether any of its answers is a real number. */
bool facts_has_reals(const PrintedFacts *facts);

/* The unit to which a run's numeral for that number was rounded; 0 if it is exact. */
double facts_unit(const PrintedFacts *facts, guint number, const Numeral *numeral);

void facts_free(PrintedFacts *facts);

#endif
