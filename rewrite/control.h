/*
 * The control block: 32-bit words in device memory, through which the host steers rewritten code
 * and hears from it. PTX finds its address in a variable, and SPIR-V in a last, extra argument.
 */
#ifndef REWRITE_CONTROL_H
#define REWRITE_CONTROL_H

#include <stddef.h>

#define CONTROL_VARIABLE "fpmap_control"

enum {
    CONTROL_SEED,                     /* two words, the low first */
    CONTROL_ALARM = CONTROL_SEED + 2, /* set if quick code met a number that it cannot handle */
    CONTROL_FIRST,                    /* which word was set first, or 0 */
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

/* The words that the host exchanges. Code that counts calls has one more for each thread. */
static inline size_t control_size(size_t sites)
{
    return CONTROL_SITES + sites * SITE_WORDS;
}

#endif
