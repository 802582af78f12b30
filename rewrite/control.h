/*
 * The control block: 32-bit words in device memory, through which the host steers rewritten code
 * and hears from it. It starts as zeros, with which the code runs. The random numbers depend on
 * the seed and the thread alone, so give a program's every launch its own seed. A whole PTX module
 * needs only one, since it also mixes in the launch's number.
 *
 * In PTX it is a variable of the module, which can be set in the cubin (ptx/assemble.h). In SPIR-V,
 * a lone kernel takes it as a last, extra argument. A whole module must keep its kernels'
 * signatures, so there it is a variable too, and since OpenCL hides variables from the host, the
 * module gets two more kernels. Each takes a buffer and copies one word for each work-item, into
 * the block or out of it.
 */
#ifndef REWRITE_CONTROL_H
#define REWRITE_CONTROL_H

#include <stddef.h>

#define CONTROL_VARIABLE "fpmap_control"
#define CONTROL_COUNTERS "fpmap_calls" /* of noisy PTX with calls; zero it to repeat a launch */
#define CONTROL_WRITER "fpmap_write_control"
#define CONTROL_READER "fpmap_read_control"

enum {
    CONTROL_SEED, /* two words, the low first */
    CONTROL_EPOCH =
        CONTROL_SEED + 2, /* of a whole module: with PTX's %gridid, it names the launch */
    CONTROL_ALARM,        /* set if quick code met a number that it cannot handle */
    CONTROL_FIRST,        /* which word was set first, or 0 */
    CONTROL_SITES,
};

/* Each site has these words. */
typedef enum {
    SITE_CHOSEN,     /* from the host, for masked code: whether the mode applies here */
    SITE_INFINITIES, /* set by watched code if finite operands gave an infinity */
    SITE_NANS,       /* or operands that were no NaNs gave one */
    SITE_WORDS
} SiteWord;

static inline size_t control_word(size_t site, SiteWord word)
{
    return CONTROL_SITES + site * SITE_WORDS + word;
}

/* The words that the host exchanges. */
static inline size_t control_size(size_t sites)
{
    return CONTROL_SITES + sites * SITE_WORDS;
}

#endif
