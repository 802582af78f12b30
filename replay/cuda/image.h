/* The forms that CUDA takes code in (PTX text, a cubin, a fatbin), and the PTX that they hold. */
#ifndef REPLAY_CUDA_IMAGE_H
#define REPLAY_CUDA_IMAGE_H

#include "core/fault.h"

/*
 * Adds the bytes of code that the driver has accepted, whose size its calls do not give. Code from
 * separate compilation is followed by the objects that it was linked from.
 */
void image_add(GPtrArray *images, const void *code);

bool image_add_file(GPtrArray *images, const char *path, GError **error);

bool image_is_text(GBytes *image);
bool image_is_fatbin(GBytes *image);

/*
 * Adds an image's PTX: a fatbin's for each architecture that it has, or what a cubin was assembled
 * from, if that can be found. `cuobjdump` is its path, or "".
 */
bool image_add_ptx(GPtrArray *texts, GBytes *image, const char *cuobjdump, GError **error);

/* Adds a file's text, or that of each .ptx file in a folder and in those just below it. */
bool image_add_ptx_files(GPtrArray *texts, const char *path, GError **error);

/* The newest with that kernel that a device such as 90 can run, borrowed; or NULL. */
GBytes *image_choose_ptx(const GPtrArray *texts, const char *kernel, int architecture);

/* Adds all of some texts that are for the newest architecture that such a device can run. */
void image_add_newest_ptx(GPtrArray *newest, const GPtrArray *texts, int architecture);

#endif
