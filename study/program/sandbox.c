/* fpmap's side of the sandbox: it feeds a run and collects its output. The guardian does the rest.
 */
#include "study/program/sandbox.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/files.h"
#include "core/interrupt.h"
#include "study/program/preload/notice.h"
#include "study/program/sandbox/channel.h"
#include "study/program/sandbox/guardian.h"
#include "study/program/sandbox/input.h"
#include "study/program/sandbox/paths.h"

enum {
    POLL_MILLISECONDS = 50,
    /* A longer gap between two polls is time spent suspended, which is not held against a run. */
    LONGEST_GAP_MILLISECONDS = 2000,
    CHUNK_BYTES = 1 << 16,
    OUTPUT_LIMIT_BYTES = SANDBOX_OUTPUT_LIMIT_MIB << 20,
};

struct Sandbox {
    char *scratch;
    char *work;
    GPtrArray *exempt;
    SharedInput input;
    pid_t guardian;
    int channel;
    bool has_kept;
};

typedef struct {
    const char *name;
    int pipe[2];
    GByteArray *bytes;
} Stream;

/* A run in progress. */
typedef struct {
    Sandbox *sandbox;
    const RunRequest *request;
    Stream streams[2];
    bool has_started;
    gint64 last_poll;
    double seconds;
    char *reason; /* why it has been told to stop */
    bool is_cut;  /* some of its output was dropped */
    GError *failure;
} Running;

static void sandbox_free(Sandbox *sandbox)
{
    shared_input_close(&sandbox->input);
    g_ptr_array_unref(sandbox->exempt);
    g_free(sandbox->scratch);
    g_free(sandbox->work);
    g_free(sandbox);
}

Sandbox *sandbox_open(GError **error)
{
    g_autofree char *scratch = files_make_scratch(error);
    if (!scratch) {
        return NULL;
    }
    Sandbox *sandbox = g_new0(Sandbox, 1);
    sandbox->scratch = path_resolve(scratch);
    sandbox->work = g_build_filename(sandbox->scratch, "work", NULL);
    sandbox->exempt = g_ptr_array_new_with_free_func(g_free);
    sandbox_exempt(sandbox, sandbox->scratch);
    if (shared_input_open(&sandbox->input, scratch, error) &&
        (g_mkdir_with_parents(sandbox->work, 0700) == 0 ||
         FAIL_DISK(error, "make", sandbox->work)) &&
        guardian_start(sandbox->scratch, sandbox->work, &sandbox->guardian, &sandbox->channel,
                       error)) {
        return sandbox;
    }
    files_remove_tree(scratch);
    sandbox_free(sandbox);
    return NULL;
}

const char *sandbox_folder(const Sandbox *sandbox)
{
    return sandbox->work;
}

void sandbox_exempt(Sandbox *sandbox, const char *folder)
{
    g_ptr_array_add(sandbox->exempt, path_resolve(folder));
}

static bool fail_for_lost_guardian(const Sandbox *sandbox, GError **error)
{
    return FAIL(error, FAULT_RUN,
                "the process that restores your files was killed; what it saved is in %s/saved",
                sandbox->scratch);
}

/* The body of the guardian's next message, unless that reports a failure. */
static GVariant *hear(const Sandbox *sandbox, MessageKind *kind, GError **error)
{
    g_autoptr(GVariant) body = channel_receive(sandbox->channel, kind, NULL);
    if (!body) {
        fail_for_lost_guardian(sandbox, error);
    } else if (*kind == MESSAGE_FAILED) {
        int fault = 0;
        g_autofree char *message = NULL;
        g_variant_get(body, FAILED_FORMAT, &fault, &message);
        FAULT_SET(error, fault, "%s", message);
        return NULL;
    }
    return g_steal_pointer(&body);
}

static bool open_stream(Stream *stream, GError **error)
{
    return (pipe2(stream->pipe, O_CLOEXEC) == 0 &&
            fcntl(stream->pipe[0], F_SETFL, O_NONBLOCK) == 0) ||
           FAIL_SYSTEM(error, "make", "a pipe");
}

static GBytes *close_stream(Stream *stream)
{
    if (stream->pipe[0] >= 0) {
        close(stream->pipe[0]);
        close(stream->pipe[1]);
    }
    return g_byte_array_free_to_bytes(stream->bytes);
}

static bool order_run(Running *running, GError **error)
{
    Sandbox *sandbox = running->sandbox;
    const RunRequest *request = running->request;
    const int input = shared_input_begin(&sandbox->input, error);
    if (input < 0 || !open_stream(&running->streams[0], error) ||
        !open_stream(&running->streams[1], error)) {
        return false;
    }
    g_auto(GStrv) environment =
        request->environment ? g_strdupv(request->environment) : g_get_environ();
    if (sandbox->input.is_terminal) {
        environment = g_environ_setenv(environment, NOTICE_TERMINAL_VARIABLE, "1", TRUE);
    }
    g_autofree char *directory = path_resolve(request->directory ? request->directory : ".");
    g_autofree char *folder = path_resolve(request->folder);
    g_ptr_array_add(sandbox->exempt, NULL);
    GVariant *order = g_variant_new(RUN_FORMAT, request->command, environment,
                                    request->files ? request->files : (char *[]){NULL},
                                    sandbox->exempt->pdata, directory, folder, request->is_kept);
    g_ptr_array_remove_index(sandbox->exempt, sandbox->exempt->len - 1);
    const int streams[] = {input, running->streams[0].pipe[1], running->streams[1].pipe[1]};
    return channel_send(sandbox->channel, MESSAGE_RUN, order, streams) ||
           fail_for_lost_guardian(sandbox, error);
}

/* If the guardian has gone, its channel says so next. */
static void stop(Running *running, int signal_number, const char *reason)
{
    if (!running->reason) {
        running->reason = g_strdup(reason);
        channel_send(running->sandbox->channel, MESSAGE_STOP, g_variant_new_int32(signal_number),
                     NULL);
    }
}

/* False if there was nothing to read. */
static bool collect(Running *running, Stream *stream)
{
    guint8 chunk[CHUNK_BYTES];
    const ssize_t size = read(stream->pipe[0], chunk, sizeof chunk);
    if (size <= 0) {
        return false;
    }
    const guint kept = MIN((guint)size, OUTPUT_LIMIT_BYTES - stream->bytes->len);
    g_byte_array_append(stream->bytes, chunk, kept);
    if (running->request->echo) {
        fwrite(chunk, 1, kept, stderr);
    }
    if (kept < size) {
        g_autofree char *reason =
            g_strdup_printf("it printed more than %d MiB", SANDBOX_OUTPUT_LIMIT_MIB);
        running->is_cut = true;
        stop(running, SIGTERM, reason);
    }
    return kept == size;
}

static void ask_whether_to_stop(Running *running)
{
    const RunRequest *request = running->request;
    const gint64 now = g_get_monotonic_time();
    const gint64 gap = now - running->last_poll;
    if (interrupt_signal()) {
        stop(running, interrupt_signal(), "interrupted");
    }
    if (!running->has_started || gap < POLL_MILLISECONDS * G_TIME_SPAN_MILLISECOND) {
        return;
    }
    running->last_poll = now;
    running->seconds +=
        (double)MIN(gap, LONGEST_GAP_MILLISECONDS * G_TIME_SPAN_MILLISECOND) / G_TIME_SPAN_SECOND;
    const char *reason = request->must_stop && !running->reason
                             ? request->must_stop(running->seconds, request->context)
                             : NULL;
    if (reason) {
        stop(running, SIGTERM, reason);
    }
}

/* Moves input and output until the guardian has something to say. */
static void pump(Running *running)
{
    SharedInput *input = &running->sandbox->input;
    for (bool has_message = false; !has_message;) {
        struct pollfd awaited[] = {
            {.fd = running->streams[0].pipe[0], .events = POLLIN},
            {.fd = running->streams[1].pipe[0], .events = POLLIN},
            running->failure ? (struct pollfd){.fd = -1} : shared_input_awaited(input),
            {.fd = running->sandbox->channel, .events = POLLIN},
        };
        if (poll(awaited, G_N_ELEMENTS(awaited), POLL_MILLISECONDS) > 0) {
            for (int i = 0; i < 2; i++) {
                if (awaited[i].revents) {
                    collect(running, &running->streams[i]);
                }
            }
            if (awaited[2].revents && !shared_input_advance(input, &running->failure)) {
                stop(running, SIGTERM, running->failure->message);
            }
            has_message = awaited[3].revents;
        }
        ask_whether_to_stop(running);
    }
}

static void read_ending(const Running *running, GVariant *body, RunResult *result)
{
    int status = 0;
    gboolean was_stopped = FALSE;
    g_auto(GStrv) copies = NULL;
    g_autofree char *notes = NULL;
    g_variant_get(body, ENDED_FORMAT, &status, &was_stopped, &result->seconds, &copies, &notes);
    if (was_stopped || running->is_cut) {
        result->stopped = g_strdup(running->reason);
    } else {
        result->exit_status = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
        result->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    }
    for (char **copy = copies; *copy; copy++) {
        g_ptr_array_add(result->files, **copy ? g_strdup(*copy) : NULL);
    }
    result->not_undone = *notes ? g_steal_pointer(&notes) : NULL;
}

static bool follow(Running *running, RunResult *result, GError **error)
{
    for (MessageKind kind = MESSAGE_STARTED; kind == MESSAGE_STARTED;) {
        pump(running);
        g_autoptr(GVariant) body = hear(running->sandbox, &kind, error);
        if (!body) {
            return false;
        }
        running->has_started = true;
        running->last_poll = g_get_monotonic_time();
        if (kind == MESSAGE_ENDED) {
            while (collect(running, &running->streams[0]) ||
                   collect(running, &running->streams[1])) {
            }
            read_ending(running, body, result);
        }
    }
    if (running->failure) {
        g_propagate_error(error, g_error_copy(running->failure));
    }
    return !running->failure && interrupt_check(error);
}

static bool store_stream(const Stream *stream, const char *folder, GError **error)
{
    const void *bytes = stream->bytes->len ? (void *)stream->bytes->data : "";
    if (!files_write(folder, stream->name, bytes, stream->bytes->len, error)) {
        fault_append(error, FILES_SCRATCH_REMEDY);
        return false;
    }
    return true;
}

static bool admit(Sandbox *sandbox, const RunRequest *request, GError **error)
{
    g_assert(!(request->is_kept && sandbox->has_kept));
    sandbox->has_kept = sandbox->has_kept || request->is_kept;
    if (!request->command[0] || !*request->command[0]) {
        return FAIL(error, FAULT_INPUT, "the program's name is empty");
    }
    if (request->directory && !g_file_test(request->directory, G_FILE_TEST_IS_DIR)) {
        return FAIL(error, FAULT_INPUT, "there is no folder %s to run in", request->directory);
    }
    return interrupt_check(error) && (g_mkdir_with_parents(request->folder, 0700) == 0 ||
                                      FAIL_DISK(error, "make the folder", request->folder));
}

bool sandbox_run(Sandbox *sandbox, const RunRequest *request, RunResult *result, GError **error)
{
    *result = (RunResult){.files = g_ptr_array_new_with_free_func(g_free)};
    Running running = {.sandbox = sandbox,
                       .request = request,
                       .streams = {{"stdout", {-1, -1}, g_byte_array_new()},
                                   {"stderr", {-1, -1}, g_byte_array_new()}}};
    const bool ran = admit(sandbox, request, error) && order_run(&running, error) &&
                     follow(&running, result, error) &&
                     store_stream(&running.streams[0], request->folder, error) &&
                     store_stream(&running.streams[1], request->folder, error);
    shared_input_end(&sandbox->input);
    result->standard_output = close_stream(&running.streams[0]);
    result->standard_error = close_stream(&running.streams[1]);
    g_clear_error(&running.failure);
    g_free(running.reason);
    return ran;
}

void run_result_clear(RunResult *result)
{
    g_free(result->stopped);
    g_clear_pointer(&result->standard_output, g_bytes_unref);
    g_clear_pointer(&result->standard_error, g_bytes_unref);
    g_clear_pointer(&result->files, g_ptr_array_unref);
    g_free(result->not_undone);
    *result = (RunResult){0};
}

bool sandbox_close(Sandbox *sandbox, GError **error)
{
    if (!sandbox) {
        return true;
    }
    MessageKind kind = MESSAGE_CLOSED;
    channel_send(sandbox->channel, MESSAGE_CLOSE, NULL, NULL);
    g_autoptr(GVariant) body = hear(sandbox, &kind, error);
    close(sandbox->channel);
    TEMP_FAILURE_RETRY(waitpid(sandbox->guardian, NULL, 0));
    sandbox_free(sandbox);
    return body;
}
