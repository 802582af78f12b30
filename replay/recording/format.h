/*
 * What the writers and readers of a recording agree on.
 *
 *   DIR/recording.json          written when the program has ended
 *   DIR/launch-N/launch.json    written after the files beside it, which it gives checksums of
 *                code.ptx, code.spv or code.cl; image.bin; before-I.bin; after-I.bin
 *
 * No file's name comes from the JSON. An allocation has an after-I.bin only if it changed.
 */
#ifndef REPLAY_RECORDING_FORMAT_H
#define REPLAY_RECORDING_FORMAT_H

#include "core/record.h"
#include "replay/recording/capture.h"

#define MANIFEST_FILE "recording.json"
#define LAUNCH_FILE "launch.json"
#define IMAGE_FILE "image.bin"

/* Only while the program runs. */
#define TALLY_FILE "tally.bin"
#define REFUSALS_FILE "refusals.jsonl"

enum {
    RECORDING_VERSION = 1, /* new fields leave it alone; it rises if an old reader would misread */
    RECORDING_MOST_ALLOCATIONS = 1 << 14,
    CODE_KINDS = CODE_OPENCL_C + 1,
    ARGUMENT_KINDS = ARGUMENT_NULL + 1,
};

#define TOO_MANY_ALLOCATIONS "it can reach over %d allocations: run a smaller problem, or pool them"

extern const char *const format_code_names[CODE_KINDS];
extern const char *const format_code_files[CODE_KINDS];
extern const char *const format_passed_names[ARGUMENT_KINDS];

char *format_launch_folder(const char *folder, long number);

/* The numbers of a folder's launch-N, finished or not, in order: an array of long. */
GArray *format_launch_numbers(const char *folder);

/* `moment` is "before" or "after". */
char *format_memory_file(const char *moment, guint allocation);

bool format_has_file(const char *folder, const char *name);

/* A plain file's bytes, mapped. */
GBytes *format_map(const char *folder, const char *name, GError **error);

/* The start of one of the two JSON files: its `kind`, and the versions. */
json_t *format_new(const char *kind);

/* Adds `checksum`: the SHA-256 of the rest as compact JSON with sorted keys. */
bool format_save(const char *folder, const char *name, json_t *document, GError **error);

/* Checks the kind and the version. */
json_t *format_load(const char *folder, const char *name, const char *kind, GError **error);

bool format_check_seal(const json_t *document, GError **error);

#endif
