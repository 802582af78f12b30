#include "tune/program/model/library.h"

#include <glib.h>
#include <string.h>

#include "tune/program/model/types.h"

static const struct {
    LibraryKind kind;
    const char *pattern;
} kinds[] = {
    {LIBRARY_MATH, "a?(sin|cos|tan)h?|atan2|exp(2|m1)?|log(2|10|1p|b)?|pow|sqrt|cbrt|hypot|erfc?|"
                   "[lt]gamma|ceil|floor|trunc|(l|ll)?(round|rint)|nearbyint|fabs|fmod|remainder|"
                   "fmin|fmax|fdim|fma|copysign|ldexp|frexp|scalbn"},
    {LIBRARY_GPU_MATH, "rsqrt|rcbrt|rhypot|exp10|(sin|cos)pi|erfc?inv|erfcx|normcdf(inv)?|"
                       "r?norm[34]d|[jy][01n]|cyl_bessel_i[01]|"
                       "__(d(add|sub|mul|div|rcp|sqrt)|fma)_r[nzud]|"
                       "__(double2u?(int|ll)|u?(int|ll)2double)_r[nzud]"},
    {LIBRARY_OVERLOADED, "min|max|abs|__shfl(_up|_down|_xor)?(_sync)?"},
    {LIBRARY_RENAMED, "sincos(pi)?|modf|make_double[1-4](_16a|_32a)?"},
    {LIBRARY_GENERIC, "(unsafeA|a)tomicAdd(_block|_system)?|__(ld|st)(g|c[agsv]|lu|w[bt])"},
    {LIBRARY_BITS, "__(double_as_longlong|longlong_as_double|double2(hi|lo)int|hiloint2double)|"
                   "(__builtin_)?bit_cast|nextafter|nexttoward"},
    {LIBRARY_CLOCK, "MPI_Wtime|omp_get_wtime|difftime|clock"},
    {LIBRARY_SCAN, "(__isoc\\d+_)?[fs]?scanf"},
    {LIBRARY_HARMLESS, "(f|s|sn)?printf|operator(<<|>>)|(cuda|hip)(Func|Occupancy).*"},
    {LIBRARY_MEMORY,
     "(__builtin_)?((m|c|re|aligned_)alloc|(posix_)?memalign|alloca|free|bzero|mem(cpy|move|set|"
     "cmp))|"
     "_mm_(malloc|free)|(cuda|hip)(Malloc(Managed|Host|Async)?|Free(Host|Async)?|"
     "Host(Alloc|Malloc|Free|Register|Unregister|GetDevicePointer)|GetSymbolAddress|"
     "Mem(cpy(Peer|ToSymbol|FromSymbol)?|set|Prefetch)(Async)?|MemAdvise)"},
};

LibraryKind library_kind(const char *name)
{
    static GRegex *patterns[G_N_ELEMENTS(kinds)];
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (g_once_init_enter(&patterns[i])) {
            g_autofree char *whole = g_strdup_printf("^(%s)$", kinds[i].pattern);
            g_once_init_leave(&patterns[i], g_regex_new(whole, G_REGEX_RAW, 0, NULL));
        }
        if (g_regex_match(patterns[i], name, 0, NULL)) {
            return kinds[i].kind;
        }
    }
    return LIBRARY_UNKNOWN;
}

char *library_float_name(const char *name)
{
    const char *word = strstr(name, "double");
    if (g_str_has_prefix(name, "make_")) {
        g_autofree char *type = spelling_as_float(word);
        return g_strconcat("make_", type, NULL);
    }
    if (word) {
        return g_strdup_printf("%.*sfloat%s", (int)(word - name), name, word + strlen("double"));
    }
    return g_str_has_prefix(name, "__fma") ? g_strconcat("__fmaf", name + strlen("__fma"), NULL)
           : g_str_has_prefix(name, "__d") ? g_strconcat("__f", name + strlen("__d"), NULL)
                                           : g_strconcat(name, "f", NULL);
}
