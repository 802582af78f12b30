#include "input/npy.h"

#include <math.h>
#include <string.h>

#include "core/text.h"
#include "formats/word.h"
#include "input/bounds.h"
#include "input/store.h"

static const char magic[] = "\x93NUMPY";

enum {
    VERSION_AT = sizeof magic - 1,
    LENGTH_AT = VERSION_AT + 2,
    HEADER_LIMIT = 1 << 16,
};

bool npy_recognize(const Source *source)
{
    return span_starts(source->content, magic);
}

static uint64_t load(const char *bytes, size_t size, bool big_endian)
{
    uint64_t word = 0;
    memcpy(&word, bytes, size);
    return big_endian ? GUINT64_SWAP_LE_BE(word) >> (64 - 8 * size) : word;
}

/* The header is a Python dictionary. Gives the group in `pattern` that follows a key, or NULL. */
static char *find_field(const char *header, const char *key, const char *pattern)
{
    g_autofree char *whole = g_strdup_printf("['\"]%s['\"]\\s*:\\s*%s", key, pattern);
    g_autoptr(GRegex) regex = g_regex_new(whole, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, header, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

static bool parse_type(NpyArray *array, const char *type, bool takes_any)
{
    array->big_endian = type[0] == '>';
    if (g_regex_match_simple("^[<>=|][fiu][1248]$", type, G_REGEX_RAW, 0)) {
        array->type = format_sized((NumberKind)type[1], (size_t)(type[2] - '0'));
    } else if (takes_any && g_regex_match_simple("^[<>=]c(8|16)$", type, G_REGEX_RAW, 0)) {
        array->type = &format_table[type[2] == '8' ? FORMAT_F32 : FORMAT_F64];
        array->is_complex = true;
        array->count = array->count > SIZE_MAX / 2 ? SIZE_MAX : 2 * array->count;
    } else if (takes_any && g_str_equal(type, "|b1")) {
        array->type = &format_table[FORMAT_U8];
    }
    return array->type != NULL;
}

static bool parse_shape(NpyArray *array, const char *shape)
{
    /* Python 2 wrote an L after a long integer. */
    g_auto(GStrv) words = g_strsplit_set(shape, ", L", -1);
    array->count = 1;
    for (char **word = words; *word; word++) {
        size_t length = 0;
        if (**word == '\0') {
            continue;
        }
        if (array->rank == NPY_RANK_LIMIT ||
            !span_whole((Span){*word, strchr(*word, 0)}, &length)) {
            return false;
        }
        array->shape[array->rank++] = length;
        if (!g_size_checked_mul(&array->count, array->count, length)) {
            array->count = SIZE_MAX;
        }
    }
    return true;
}

static bool parse_header(const Source *source, const char *header, bool takes_any, NpyArray *array,
                         GError **error)
{
    g_autofree char *type = find_field(header, "descr", "['\"]?([^'\"]*)");
    g_autofree char *order = find_field(header, "fortran_order", "(True|False)");
    g_autofree char *shape = find_field(header, "shape", "\\(([^)]*)\\)");
    if (!type || !order || !shape || !parse_shape(array, shape)) {
        return FAIL_AT(source, 0, error, "the .npy header is damaged");
    }
    if (type[0] == '[') {
        return FAIL_AT(source, 0, error, "the array is structured; save one field of it");
    }
    if (!parse_type(array, type, takes_any)) {
        return FAIL_AT(source, 0, error,
                       "the array's type is '%s'; save it as float16, float32, float64 or integers",
                       span_excerpt((Span){type, strchr(type, 0)}).text);
    }
    array->fortran_order = order[0] == 'T';
    return true;
}

static bool describe(const Source *source, bool takes_any, NpyArray *array, GError **error)
{
    const char *start = source->content.start;
    const size_t size = span_length(source->content);
    if (size < LENGTH_AT + sizeof(uint32_t)) {
        return FAIL_AT(source, 0, error, "the .npy header is cut short");
    }
    const int version = (unsigned char)start[VERSION_AT];
    if (version < 1 || version > 3) {
        return FAIL_AT(source, 0, error, ".npy version %d is not one of 1, 2 and 3", version);
    }
    const size_t header_at = LENGTH_AT + (version == 1 ? sizeof(uint16_t) : sizeof(uint32_t));
    const size_t length = load(start + LENGTH_AT, header_at - LENGTH_AT, false);
    if (length > size - header_at) {
        return FAIL_AT(source, 0, error, "the .npy header is cut short");
    }
    g_autofree char *header = g_strndup(start + header_at, MIN(length, HEADER_LIMIT));
    if (!parse_header(source, header, takes_any, array, error)) {
        return false;
    }
    array->data = (Span){start + header_at + length, source->content.end};
    const size_t held = span_length(array->data) / array->type->size;
    if (array->count > held) {
        return FAIL_AT(source, 0, error,
                       "the header promises more values than the %zu that the file holds", held);
    }
    if (array->count < held) {
        return FAIL_AT(source, 0, error, "more data follow the array; save one array in a file");
    }
    return array->count > 0 || FAIL_AT(source, 0, error, "the array is empty");
}

bool npy_describe(const Source *source, NpyArray *array, GError **error)
{
    return describe(source, false, array, error);
}

bool npy_describe_any(const Source *source, NpyArray *array, GError **error)
{
    return describe(source, true, array, error);
}

/* Where the file has the element that is at `index` in C order. */
static size_t locate(const NpyArray *array, size_t index)
{
    if (!array->fortran_order) {
        return index;
    }
    size_t place = 0;
    for (size_t axis = array->rank; axis-- > 0; index /= array->shape[axis]) {
        place = place * array->shape[axis] + index % array->shape[axis];
    }
    return place;
}

uint64_t npy_bits(const NpyArray *array, size_t index)
{
    const size_t size = array->type->size;
    const size_t parts = array->is_complex ? 2 : 1;
    const size_t place = parts * locate(array, index / parts) + index % parts;
    return load(array->data.start + place * size, size, array->big_endian);
}

static bool add_element(const Source *source, const NpyArray *array, size_t index, Numbers *numbers,
                        GError **error)
{
    const uint64_t bits = npy_bits(array, index);
    const double value = word_decode(array->type, bits);
    if (!isfinite(value)) {
        return FAIL_AT(source, 0, error,
                       "the element at flat index %zu is %s, not a finite number; remove or "
                       "replace it",
                       index, isnan(value) ? "NaN" : "infinite");
    }
    const Unpacked exact = word_unpack(array->type, bits);
    return store_add_binary(numbers, exact.negative, exact.significand, (int)exact.exponent) ||
           FAIL_MEMORY(source, error);
}

bool npy_read(const Source *source, const char *column, Numbers *numbers, GError **error)
{
    NpyArray array = {0};
    if (!npy_describe(source, &array, error)) {
        return false;
    }
    if (column && array.rank > 2) {
        return FAIL_AT(source, 0, error, "an array of %zu dimensions has no columns", array.rank);
    }
    const size_t step = column && array.rank == 2 ? array.shape[1] : 1;
    size_t chosen = 1;
    if (column &&
        (!span_whole((Span){column, strchr(column, 0)}, &chosen) || chosen < 1 || chosen > step)) {
        return FAIL_AT(source, 0, error, "no column '%s'; the array's are numbered from 1 to %zu",
                       column, step);
    }
    if (array.count / step > LIMIT_VALUES) {
        return FAIL_AT(source, 0, error, "past the limit of %s values",
                       text_count(LIMIT_VALUES).text);
    }
    if (!store_reserve(numbers, array.count / step)) {
        return FAIL_MEMORY(source, error);
    }
    for (size_t index = chosen - 1; index < array.count; index += step) {
        if (!add_element(source, &array, index, numbers, error)) {
            return false;
        }
    }
    return true;
}

double npy_element(const NpyArray *array, size_t index)
{
    return word_decode(array->type, npy_bits(array, index));
}

GString *npy_header(size_t element_size, const int shape[3])
{
    GString *header = g_string_new_len(magic, VERSION_AT);
    g_string_append_len(header, "\1\0\0\0", 4);
    /* By the three blanks at the end, core/overwrite.c tells this from an array of the user's. */
    g_string_append_printf(header,
                           "{'descr': '<f%zu', 'fortran_order': False, 'shape': (%d, %d, %d),   }",
                           element_size, shape[0], shape[1], shape[2]);
    g_string_append_printf(header, "%*s\n", (int)(63 - header->len % 64), "");
    header->str[LENGTH_AT] = (char)(header->len - LENGTH_AT - sizeof(uint16_t));
    return header;
}
