#include "study/program/answer.h"

#include <string.h>

#include "formats/word.h"
#include "input/npy.h"
#include "study/program/contents.h"

#define LONGEST_TEXT ((size_t)1 << 30)

bool answer_spec_set_match(AnswerSpec *spec, const char *pattern, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_clear_pointer(&spec->match, g_regex_unref);
    spec->match = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, &cause);
    return spec->match || FAIL(error, FAULT_INPUT, "--match: %s", cause->message);
}

static bool find_type(const char *name, const Format **type, GError **error)
{
    if (word_is_among((Span){name, name + strlen(name)}, "text npy") ||
        word_find_type(name, 1, type, error)) {
        return true;
    }
    g_prefix_error(error, "--output: ");
    fault_append(
        error,
        ", and also text and npy. A file with a colon in its name needs one of those after it");
    return false;
}

static void add_file(AnswerSpec *spec, char *path, const Format *type)
{
    spec->file_types = spec->file_types ? spec->file_types : g_ptr_array_new();
    const guint count = spec->file_types->len;
    spec->files = g_renew(char *, spec->files, count + 2);
    spec->files[count] = path;
    spec->files[count + 1] = NULL;
    g_ptr_array_add(spec->file_types, (void *)type);
}

bool answer_spec_add_output(AnswerSpec *spec, const char *text, GError **error)
{
    const char *colon = strrchr(text, ':');
    const bool has_type = colon && !strpbrk(colon, "./");
    const Format *type = NULL;
    if (has_type && !find_type(colon + 1, &type, error)) {
        return false;
    }
    g_autofree char *path = has_type ? g_strndup(text, (size_t)(colon - text)) : g_strdup(text);
    if (strcmp(path, "device") == 0) {
        spec->device = true;
        spec->device_type = type;
        return type || !has_type ||
               FAIL(error, FAULT_INPUT, "--output device takes a type of number, such as f64");
    }
    if (!*path) {
        return FAIL(error, FAULT_INPUT, "--output needs a file's name, or 'device'");
    }
    add_file(spec, g_steal_pointer(&path), type);
    return true;
}

bool answer_spec_needs_copies(const AnswerSpec *spec)
{
    return spec->device || (!spec->match && !spec->files);
}

void answer_spec_clear(AnswerSpec *spec)
{
    g_clear_pointer(&spec->match, g_regex_unref);
    g_clear_pointer(&spec->files, g_strfreev);
    g_clear_pointer(&spec->file_types, g_ptr_array_unref);
}

static Span span_of(GBytes *bytes)
{
    size_t size = 0;
    const char *data = bytes ? g_bytes_get_data(bytes, &size) : NULL;
    data = data ? data : "";
    return (Span){data, data + size};
}

/* An array that is stored in another order, of bytes or of indices, is put in the usual one. */
static void read_npy(Channel *channel, const Source *source)
{
    g_autoptr(GError) error = NULL;
    NpyArray npy = {0};
    if (!npy_describe_any(source, &npy, &error)) {
        channel->problem = g_strdup_printf("cannot be read (%s)", error->message);
        return;
    }
    channel->array = (NumberArray){npy.data.start, npy.count * npy.type->size, npy.type};
    if (npy.big_endian || npy.fortran_order) {
        char *bytes = g_malloc(channel->array.size + 1);
        for (size_t i = 0; i < npy.count; i++) {
            word_set(npy.type, bytes, i, npy_bits(&npy, i));
        }
        g_bytes_unref(channel->storage);
        channel->storage = g_bytes_new_take(bytes, channel->array.size);
        channel->array.bytes = bytes;
    }
}

/* Text in any encoding has no NUL, and few control characters of the kind that nothing prints. */
static bool is_binary(Span content)
{
    size_t strange = 0;
    for (const char *at = content.start; at < content.end; at++) {
        strange += (guchar)*at < ' ' && !g_ascii_isspace(*at) && *at != '\033' && *at != '\b';
    }
    return strange > span_length(content) / 100 ||
           memchr(content.start, '\0', span_length(content));
}

/* In a file that has no newline, a carriage return ends a line rather than overwrites it. */
static Transcript *read_text(const char *name, Span content)
{
    const size_t size = span_length(content);
    if (memchr(content.start, '\n', size)) {
        return transcript_new(name, content, NULL);
    }
    g_autofree char *text = g_strdelimit(g_strndup(content.start, size), "\r", '\n');
    return transcript_new(name, (Span){text, text + size}, NULL);
}

/* Takes a record off a file of Fortran's, in which each has its length before and after it. */
static bool next_record(Span *file, Span *record)
{
    guint32 length = 0;
    if (span_length(*file) <= 2 * sizeof length) {
        return false;
    }
    memcpy(&length, file->start, sizeof length);
    const char *start = file->start + sizeof length;
    if (length == 0 || length > span_length(*file) - 2 * sizeof length ||
        memcmp(start + length, &length, sizeof length) != 0) {
        return false;
    }
    *record = (Span){start, start + length};
    file->start = record->end + sizeof length;
    return true;
}

static bool is_in_records(Span content)
{
    size_t count = 0;
    for (Span record; next_record(&content, &record);) {
        count++;
    }
    return count > 0 && span_length(content) == 0;
}

static void join_records(Channel *channel, Span content, size_t value_size)
{
    g_autoptr(GString) joined = g_string_sized_new(span_length(content));
    for (Span record; next_record(&content, &record);) {
        if (span_length(record) % value_size != 0) {
            channel->problem =
                g_strdup_printf("has a Fortran record of %zu bytes, which is no whole number of "
                                "%s; write the values to a file of their own",
                                span_length(record), channel->array.type->name);
            return;
        }
        g_string_append_len(joined, record.start, (gssize)span_length(record));
    }
    g_bytes_unref(channel->storage);
    channel->storage = g_string_free_to_bytes(g_steal_pointer(&joined));
    channel->array.bytes = g_bytes_get_data(channel->storage, &channel->array.size);
}

static void read_contents(Channel *channel, const Format *type, bool rebuilt)
{
    const Source source = {channel->name, .content = span_of(channel->storage)};
    const size_t size = span_length(source.content);
    if (npy_recognize(&source)) {
        read_npy(channel, &source);
    } else if (type) {
        channel->array = (NumberArray){source.content.start, size, type};
        channel->is_raw = true;
        if (!format_is_integer(type) && is_in_records(source.content)) {
            join_records(channel, source.content,
                         rebuilt ? MIN(type->size, format_table[FORMAT_F32].size) : type->size);
        }
    } else if (size > LONGEST_TEXT || is_binary(source.content)) {
        channel->problem = g_strdup("is neither .npy nor text of up to 1 GiB; if it is raw "
                                    "numbers, give their type, as in FILE:f64");
    } else {
        channel->transcript = read_text(channel->name, source.content);
    }
}

static bool add_file_channel(Answer *answer, guint index, const char *copy, GError **error)
{
    g_autoptr(GMappedFile) file = copy ? g_mapped_file_new(copy, FALSE, error) : NULL;
    if (copy && !file) {
        return false;
    }
    Channel channel = {.name = text_one_line(answer->spec->files[index])};
    if (file) {
        channel.storage = g_mapped_file_get_bytes(file);
        read_contents(&channel, answer->spec->file_types->pdata[index], answer->spec->rebuilt);
    } else {
        channel.problem = g_strdup(g_file_test(answer->spec->files[index], G_FILE_TEST_IS_DIR)
                                       ? "is a folder; name the files in it"
                                       : "was not written");
    }
    g_array_append_val(answer->channels, channel);
    return true;
}

static void add_stream(Answer *answer, const char *name, GBytes *printed)
{
    const Channel channel = {
        g_strdup(name), .transcript = transcript_new(name, span_of(printed), answer->spec->match)};
    g_array_append_val(answer->channels, channel);
}

static void clear_channel(void *data)
{
    Channel *channel = data;
    g_free(channel->name);
    g_free(channel->problem);
    transcript_free(channel->transcript);
    g_clear_pointer(&channel->storage, g_bytes_unref);
}

Answer *answer_read(const AnswerSpec *spec, const RunResult *run, const char *copies,
                    GError **error)
{
    g_autoptr(Answer) answer = g_new(Answer, 1);
    *answer = (Answer){spec,         run->exit_status,
                       run->signal,  g_strdup(run->stopped),
                       run->seconds, g_array_new(FALSE, FALSE, sizeof(Channel)),
                       NULL};
    g_array_set_clear_func(answer->channels, clear_channel);
    add_stream(answer, "stdout", run->standard_output);
    add_stream(answer, "stderr", run->standard_error);
    for (guint i = 0; spec->files && spec->files[i]; i++) {
        const char *copy = run->files && i < run->files->len ? run->files->pdata[i] : NULL;
        if (!add_file_channel(answer, i, copy, error)) {
            return NULL;
        }
    }
    if (copies && !(answer->copies = copies_read(copies, error))) {
        return NULL;
    }
    return g_steal_pointer(&answer);
}

bool answer_ends_like(const Answer *answer, const Answer *other)
{
    return !answer->stopped && answer->signal == other->signal &&
           answer->exit_status == other->exit_status;
}

char *answer_describe_end(const Answer *answer)
{
    if (answer->stopped) {
        return g_strdup_printf("was stopped: %s", answer->stopped);
    }
    return answer->signal ? g_strdup_printf("dies of signal %d (%s)", answer->signal,
                                            g_strsignal(answer->signal))
                          : g_strdup_printf("exits with status %d", answer->exit_status);
}

void answer_free(Answer *answer)
{
    if (answer) {
        g_free(answer->stopped);
        g_array_unref(answer->channels);
        copies_free(answer->copies);
        g_free(answer);
    }
}
