#include "replay/recording/intercept_files.h"

#include <string.h>

#include "core/text.h"
#include "replay/recording/format.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum {
    MOST_TEXT_BYTES = 64 << 20
};

GBytes *intercept_bytes(const char *folder, const char *name, GError **error)
{
    if (!format_has_file(folder, name)) {
        FAULT_SET(error, FAULT_INPUT, "%s is missing: copy the capture whole, or make it again",
                  name);
        return NULL;
    }
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, error);
    return file ? g_mapped_file_get_bytes(file) : NULL;
}

char *intercept_text(const char *folder, const char *name, GError **error)
{
    g_autoptr(GBytes) bytes = intercept_bytes(folder, name, error);
    if (!bytes) {
        return NULL;
    }
    size_t size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    if (size > MOST_TEXT_BYTES) {
        FAULT_SET(error, FAULT_INPUT, "%s is over %d MiB", name, MOST_TEXT_BYTES >> 20);
        return NULL;
    }
    while (size > 0 && data[size - 1] == '\0') {
        size--;
    }
    if (size > 0 && memchr(data, '\0', size)) {
        FAULT_SET(error, FAULT_INPUT, "%s holds NUL bytes: if it is UTF-16, save it as UTF-8",
                  name);
        return NULL;
    }
    g_autofree char *text = g_strndup(size > 0 ? data : "", size);
    return g_strdup(text + (g_str_has_prefix(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0));
}

int intercept_parse(const char *name, const char *text, size_t *numbers, int most, GError **error)
{
    int count = 0;
    bool good = true;
    for (const char *at = text + strspn(text, " \t\r\n"); *at && good; count++) {
        char *end = NULL;
        const guint64 number = g_ascii_strtoull(at, &end, 10);
        good = count < most && g_ascii_isdigit(*at) && number <= INTERCEPT_LARGEST;
        if (good) {
            numbers[count] = number;
            at = end + strspn(end, " \t\r\n");
        }
    }
    if (!good || count == 0) {
        g_autofree char *start = g_strndup(text, 60);
        g_autofree char *shown = text_one_line(start);
        FAULT_SET(error, FAULT_INPUT, "%s has \"%s\" where it should have %s", name,
                  g_strstrip(shown), most == 1 ? "a whole number" : "one to three whole numbers");
        return 0;
    }
    return count;
}

bool intercept_number(const char *folder, const char *name, size_t *number, GError **error)
{
    g_autofree char *text = intercept_text(folder, name, error);
    return text && intercept_parse(name, text, number, 1, error) == 1;
}
