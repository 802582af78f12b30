#include "tune/program/build/census.h"

#include <string.h>

#include "core/command.h"
#include "core/files.h"

#define FUNCTION_START                                                                             \
    "^(?:(?:\\.(?:visible|weak) )*\\.(?:entry|func) +(?:\\([^)]*\\) *)?|\\s*Function : )([\\w$]+)"
#define INSTRUCTION "^\\s*(?:/\\*[0-9a-f]+\\*/\\s*)?(?:@!?%?\\w+\\s+)?"
#define CONVERSION INSTRUCTION "(?:cvt\\.\\S*f64|(?:F2F|F2I|I2F|FRND)\\S*\\.F64)"
#define OPERATION                                                                                  \
    INSTRUCTION                                                                                    \
    "(?:(?!(?:ld|ldu|st|mov|selp)\\.)[a-z]\\S*\\.f64\\s|D(?:ADD|MUL|FMA|SETP|MNMX|MMA)|"           \
    "MUFU\\.\\w+64H|(?:ATOM|RED)\\S*\\.F64)"

/* sinf and its kin reduce a huge argument with one product by 2^-64 pi/2, and two conversions. */
#define HUGE_ARGUMENT_FACTOR "0d3BF921FB54442D19"

/* The last of the names that a mangled one starts with: _ZN2ns4stepIdEEvPT_ is step. */
static char *source_name(const char *symbol)
{
    const char *at = g_str_has_prefix(symbol, "_Z") ? symbol + 2 : "";
    const bool is_nested = *at == 'N';
    char *name = g_strdup(symbol);
    for (at += strspn(at, "NLK"); g_ascii_isdigit(*at);) {
        char *start = NULL;
        const size_t length = g_ascii_strtoull(at, &start, 10);
        g_free(name);
        name = g_strndup(start, strnlen(start, length));
        at = is_nested ? start + strlen(name) : "";
    }
    return name;
}

const FunctionCensus *census_find(const Census *census, const char *name)
{
    FOR_EACH (const FunctionCensus, function, census->functions) {
        if (g_str_equal(function->name, name)) {
            return function;
        }
    }
    return NULL;
}

static FunctionCensus *row_of(Census *census, const char *symbol)
{
    g_autofree char *name = source_name(symbol);
    if (!census_find(census, name)) {
        g_array_append_vals(census->functions, &(FunctionCensus){.name = g_strdup(name)}, 1);
    }
    return (FunctionCensus *)census_find(census, name);
}

Census *census_of_listing(const char *listing)
{
    g_autoptr(GRegex) start = g_regex_new(FUNCTION_START, G_REGEX_RAW, 0, NULL);
    g_autoptr(GRegex) conversion = g_regex_new(CONVERSION, G_REGEX_RAW, 0, NULL);
    g_autoptr(GRegex) operation = g_regex_new(OPERATION, G_REGEX_RAW, 0, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Census *census = g_new0(Census, 1);
    census->functions = g_array_new(FALSE, FALSE, sizeof(FunctionCensus));
    FunctionCensus *row = NULL;
    g_auto(GStrv) lines = g_strsplit(listing, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_autoptr(GMatchInfo) match = NULL;
        if (g_regex_match(start, *line, 0, &match)) {
            /* A function is there once for each architecture, and the first stands for all. */
            g_autofree char *symbol = g_match_info_fetch(match, 1);
            row = g_hash_table_add(seen, g_strdup(symbol)) ? row_of(census, symbol) : NULL;
        } else if (row && strstr(*line, HUGE_ARGUMENT_FACTOR)) {
            row->conversions -= 2;
        } else if (row && g_regex_match(conversion, *line, 0, NULL)) {
            row->conversions++;
        } else if (row && g_regex_match(operation, *line, 0, NULL)) {
            row->operations++;
        }
    }
    FOR_EACH (const FunctionCensus, function, census->functions) {
        census->operations += function->operations;
        census->conversions += function->conversions;
    }
    return census;
}

static bool add_listing(GString *listings, const char *path, GError **error)
{
    g_autofree char *tool = files_find_tool("cuobjdump", "make disassemblers", error);
    g_autofree char *ptx = NULL;
    g_autofree char *sass = NULL;
    if (!tool) {
        return false;
    }
    /* It fails on an object that has no kernel. */
    if (!command_run((const char *[]){tool, "--dump-ptx", path, NULL}, NULL, &ptx, NULL)) {
        return true;
    }
    if (!strstr(ptx, "\n.version")) {
        g_autofree char *folder = g_path_get_dirname(tool);
        g_autofree char *helper = g_strconcat("NVDISASM_PATH=", folder, NULL);
        if (!command_run((const char *[]){"env", helper, tool, "--dump-sass", path, NULL}, NULL,
                         &sass, error)) {
            return false;
        }
    }
    g_string_append(listings, sass ? sass : ptx);
    return true;
}

Census *census_take(const Build *build, GError **error)
{
    g_autoptr(GString) listings = g_string_new(NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (const Compilation, compilation, build->compilations) {
        if (compilation->language == LANGUAGE_CUDA && g_hash_table_add(seen, compilation->output) &&
            !add_listing(listings, compilation->output, error)) {
            return NULL;
        }
    }
    return census_of_listing(listings->str);
}

void census_free(Census *census)
{
    FOR_EACH (FunctionCensus, function, census->functions) {
        g_free(function->name);
    }
    g_array_unref(census->functions);
    g_free(census);
}
