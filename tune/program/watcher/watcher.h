/* What fpmap and the library that it preloads into a build agree on. */
#ifndef TUNE_PROGRAM_WATCHER_WATCHER_H
#define TUNE_PROGRAM_WATCHER_WATCHER_H

/* Variables of the build's environment, each a real path. */
#define WATCHER_LOG "FPMAP_BUILD_LOG"
#define WATCHER_SCRATCH "FPMAP_BUILD_SCRATCH"   /* holds the copy */
#define WATCHER_ORIGINAL "FPMAP_BUILD_ORIGINAL" /* the user's folder */

/* The log is a row of strings, each ending with a NUL. An entry starts with one of these. */
#define WATCHER_COMPILER "compiler" /* its file, its folder, a count and that many arguments */
#define WATCHER_TOOL "tool"         /* a program inside the copy, which the build ran */
#define WATCHER_REFUSED "refused"   /* a file that the build may not write */

#endif
