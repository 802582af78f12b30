/* Records: the JSON objects of results.jsonl, which docs/records.md describes. */
#ifndef CORE_RECORD_H
#define CORE_RECORD_H

#include <stdbool.h>

#include <jansson.h>

#include "core/array.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* Gives Jansson GLib's allocator, after which building a record cannot fail. Call it first. */
void record_setup(void);

/* A result with its id and no status yet. It keeps a copy of `params`. */
json_t *record_new(const char *suite, const char *name, const char *format, const char *variant,
                   json_t *params);

/* Sets a status other than "ok", and why. */
void record_set_status(json_t *record, const char *status, const char *reason);

/* Leaves the field out for NULL. */
void record_set_text(json_t *record, const char *field, const char *text);

void record_set_texts(json_t *record, const char *field, const GPtrArray *texts);
void record_set_integer(json_t *record, const char *field, long long value);

/* Leaves the field out if the value is not finite. */
void record_set_number(json_t *record, const char *field, double value);

/* Leaves the field out if it is false. */
void record_set_flag(json_t *record, const char *field, bool value);

/* The object in a field, borrowed. An empty one is added if the field is missing. */
json_t *record_member(json_t *record, const char *field);

/* A field that is missing, or of another type, reads as "", NaN or false. */
const char *record_text(const json_t *record, const char *field);
double record_number(const json_t *record, const char *field);
bool record_flag(const json_t *record, const char *field);

/* A text among its params, or "". */
const char *record_param(const json_t *record, const char *name);

/* The strings of an array, with commas between. */
char *record_join(const json_t *record, const char *field);

bool record_has(const json_t *record, const char *field, const char *text);

/* The record on one line, with its newline. */
char *record_line(const json_t *record);

#endif
