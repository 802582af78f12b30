/* The table of number formats, as the host sees them. */
#ifndef FORMATS_FORMAT_H
#define FORMATS_FORMAT_H

#include "core/fault.h"
#include "formats/method.h"

typedef enum {
    ENCODING_IEEE,  /* sign, exponent and fraction in one word */
    ENCODING_PAIR,  /* the sum of two such words */
    ENCODING_LIMBS, /* mpN */
} Encoding;

typedef struct {
    char name[12];
    Encoding encoding;
    int bits;      /* of the significand; twice a word's for a pair */
    size_t size;   /* in bytes */
    long exponent; /* the largest: every finite number is below 2^(exponent + 1) */
    Pipe pipe;     /* that its basic instructions run on */
    int first_sm;  /* the first NVIDIA architecture with instructions for it */
    bool on_amd;   /* whether fpmap has such instructions for AMD... */
    bool on_cpu;   /* ...and for the CPU */
    const Method *methods;
    unsigned colour; /* 0xRRGGBB, in every figure */
} Format;

#define FORMAT_DEFAULTS "f16,bf16,f32,ff,f64,dd,mp128,mp256"

enum {
    FORMAT_MP_MIN_BITS = 64,
    FORMAT_MP_MAX_BITS = 4096,
};

/* By name or alias, in any letter case. The error lists the choices. */
bool format_find(const char *name, Format *format, GError **error);

/* mpN, for any multiple of 32. */
Format format_mp(int bits);

/* The format of one word of a pair. */
Format format_word(const Format *pair);

/* The exponent of the smallest positive number. */
long format_least_exponent(const Format *format);

/* The exponent of the smallest number that has all the format's bits. */
long format_least_full_exponent(const Format *format, bool flush_to_zero);

/* Whether its arithmetic is done in another format's on an architecture: sm_90, gfx90a, x86_64. */
bool format_is_emulated(const Format *format, const char *architecture);

/*
 * Makes the plain add, sub, mul and div of ff and dd their _finite forms, in the whole of a
 * program's text. Only for a program whose values are known to stay in range: never a user's data.
 */
void format_assume_finite(GString *source);

/* Whether a format has those forms in that text. */
bool format_assumes_finite(const Format *format, const GString *source);

/* Appends the kernel text that makes `type` this format, using one of its methods if not NULL. */
void format_declare(GString *source, const char *type, const Format *format, const Method *method);

/*
 * Appends the includes that give a kernel a format's C functions, with all of the math library.
 * Once for a format in a program. It may come before or after format_declare on the same text, but
 * after one with a method, the library would be built on that method.
 */
void format_include_libm(GString *source, const Format *format);

/* The same without the library. */
void format_include(GString *source, const Format *format);

/* A named format's bits; very many for one from a later release. */
int format_width(const char *name);

#endif
