#include "input/source_file.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/overwrite.h"
#include "core/text.h"
#include "input/bounds.h"

enum {
    EXCERPT_BYTES = 40
};

static bool map(Source *source, int file, GError **error)
{
    struct stat status;
    if (fstat(file, &status) != 0) {
        return FAIL_SYSTEM(error, "read", source->path);
    }
    if (S_ISDIR(status.st_mode)) {
        return FAIL_AT(source, 0, error, "this is a folder; name a file in it");
    }
    if (!S_ISREG(status.st_mode)) {
        return FAIL_AT(source, 0, error, "not a plain file; save the data in one first");
    }
    if (status.st_size > (off_t)LIMIT_FILE_GIB << 30) {
        return FAIL_AT(source, 0, error, "past the limit of %d GiB for a file", LIMIT_FILE_GIB);
    }
    source->mapped = g_mapped_file_new_from_fd(file, FALSE, NULL);
    if (!source->mapped) {
        return FAIL_SYSTEM(error, "read", source->path);
    }
    const char *start = g_mapped_file_get_contents(source->mapped);
    if (!start) {
        return FAIL_AT(source, 0, error, "the file is empty");
    }
    source->content = (Span){start, start + g_mapped_file_get_length(source->mapped)};
    return true;
}

bool source_open(Source *source, const char *path, GError **error)
{
    *source = (Source){.path = path};
    /* Opening a FIFO would otherwise wait for a writer. */
    const int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC | O_NOCTTY);
    if (file < 0) {
        return FAIL_AT(source, 0, error, "cannot open it: %s", g_strerror(errno));
    }
    const bool mapped = overwrite_note_input(path, error) && map(source, file, error);
    close(file);
    return mapped;
}

bool source_require_text(Source *source, GError **error)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    if (memchr(source->content.start, '\0', span_length(source->content))) {
        return FAIL_AT(source, 0, error,
                       "this is UTF-16, compressed or binary; unpack it or save it as UTF-8 text");
    }
    if (span_starts(source->content, byte_order_mark)) {
        source->content.start += strlen(byte_order_mark);
    }
    return true;
}

void source_clear(Source *source)
{
    g_clear_pointer(&source->mapped, g_mapped_file_unref);
}

void source_blame(const Source *source, size_t line, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *reason = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (line > 0) {
        FAULT_SET(error, FAULT_INPUT, "%s:%zu: %s", source->path, line, reason);
    } else {
        FAULT_SET(error, FAULT_INPUT, "%s: %s", source->path, reason);
    }
}

bool source_offer(const Source *source, GError **error, const char *format, ...)
{
    if (source->has_options) {
        va_list arguments;
        va_start(arguments, format);
        g_autofree char *option = g_strdup_vprintf(format, arguments);
        va_end(arguments);
        fault_append(error, ", or give ");
        fault_append(error, option);
    }
    return false;
}

bool span_starts(Span span, const char *prefix)
{
    const size_t length = strlen(prefix);
    return span_length(span) >= length && g_ascii_strncasecmp(span.start, prefix, length) == 0;
}

bool span_is(Span span, const char *word)
{
    return span_length(span) == strlen(word) && span_starts(span, word);
}

bool span_whole(Span span, size_t *value)
{
    const size_t ceiling = 1000000000000000000;
    *value = 0;
    for (const char *next = span.start; next < span.end; next++) {
        if (!g_ascii_isdigit(*next)) {
            return false;
        }
        *value = MIN(*value * 10 + (size_t)(*next - '0'), ceiling);
    }
    return span.start < span.end;
}

Excerpt span_excerpt(Span span)
{
    g_autofree char *piece = g_strndup(span.start, MIN(span_length(span), EXCERPT_BYTES));
    g_autofree char *line = text_one_line(piece);
    Excerpt excerpt;
    g_snprintf(excerpt.text, sizeof excerpt.text, "%s%s", line,
               span_length(span) > EXCERPT_BYTES ? "..." : "");
    return excerpt;
}
