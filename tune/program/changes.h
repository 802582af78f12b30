/* The ways in which a program can be changed. Any subset of them can be made together. */
#ifndef TUNE_PROGRAM_CHANGES_H
#define TUNE_PROGRAM_CHANGES_H

#include "core/fault.h"

typedef enum {
    CHANGE_GROUP,     /* declarations that must turn to float together */
    CHANGE_STRAYS,    /* a function's double literals and calls in what is already float */
    CHANGE_POWER,     /* a function's calls of pow with a small integer; costs no precision */
    CHANGE_STATEMENT, /* one on the device with math calls, in float though its variables are not */
    CHANGE_FAST_MATH, /* a function's calls of one math function; approximate */
} ChangeKind;

typedef enum {
    REACH_HOST_ONLY, /* it never meets the device's data, so it gains nothing */
    REACH_HOST,      /* on the host, and computed from or into the device's data */
    REACH_DEVICE,
} ChangeReach;

typedef struct {
    const char *file; /* from the top of the user's folder; NULL if there is no place */
    guint line;       /* in the user's file as it is */
} SourceLine;

typedef struct {
    ChangeKind kind;
    ChangeReach reach;
    const char *name;   /* "u, d_u", or "pow in step"; no two changes have the same */
    const char *reason; /* a sentence */
    GPtrArray *places;  /* of its declarations or its calls */
    GPtrArray
        *functions; /* the names of those that declare or use it: kernels first, the host's last */
    guint index;    /* in the list, and so in a subset */
    bool is_memory; /* it has arrays or fields, and so changes how many bytes move */
} Change;

/* The level between a program and a change. Each change is in one part: its first function's. */
typedef struct {
    const char *function; /* NULL for the fields and globals that no function uses */
    bool is_kernel;
    bool is_device;
    GPtrArray *changes;
} Part;

/* What stays as it is, or could not be checked. */
typedef struct {
    const char *name;
    SourceLine at;
    const char *reason; /* NULL for code that was not checked */
    SourceLine cause;
    ChangeReach reach;
} Remark;

/* A line with arithmetic that was double and is now float. */
typedef struct {
    SourceLine place;
    bool is_whole; /* no double arithmetic remains on it */
} FloatLine;

#endif
