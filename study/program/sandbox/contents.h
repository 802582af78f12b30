/* Copying and comparing files of any size. These fail with errno set. */
#ifndef STUDY_PROGRAM_SANDBOX_CONTENTS_H
#define STUDY_PROGRAM_SANDBOX_CONTENTS_H

#include <stdbool.h>

/*
 * Makes `to` hold what `from` does. It writes only the blocks that differ, so holes stay holes, and
 * taking back what was appended to a log needs no room. An existing file keeps its inode.
 */
bool contents_copy(const char *from, const char *to);

bool contents_are_equal(const char *one, const char *other);

#endif
