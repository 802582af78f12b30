#include "tests/support/spirv_rig.h"

#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/command.h"
#include "core/files.h"
#include "replay/opencl/spirv.h"
#include "replay/runner.h"
#include "tests/support/check.h"

void spirv_rig_need_tools(void)
{
    static const char *const names[] = {"clang",     "llvm-spirv",       "spirv-as", "spirv-dis",
                                        "spirv-val", "opencl-runner.so", "pocl.icd"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        need_plugin(names[i]);
    }
}

GBytes *spirv_rig_compile(const char *source, const char *options)
{
    spirv_rig_need_tools();
    g_autoptr(GBytes) text = g_bytes_new(source, strlen(source));
    const Capture capture = {
        .kernel = "k", .kind = CODE_OPENCL_C, .code = text, .options = (char *)options};
    GBytes *code = NULL;
    require_ok(code = opencl_spirv(&capture, &error));
    return code;
}

/* Gives what the tool writes to a file, if it is one that does. */
static GBytes *use_tool(const char *name, const void *input, size_t size, bool writes)
{
    g_autofree char *tool = files_find_library(name, NULL);
    g_autofree char *folder = scratch_folder();
    g_autofree char *path = g_build_filename(folder, "out", NULL);
    const char *const command[] = {tool, "in", writes ? "-o" : NULL, "out", NULL};
    require_ok(files_write(folder, "in", input, size, &error));
    require_ok(command_run(command, folder, NULL, &error));
    char *output = NULL;
    require_ok(!writes || g_file_get_contents(path, &output, &size, &error));
    return writes ? g_bytes_new_take(output, size) : NULL;
}

GBytes *spirv_rig_assemble(const char *text)
{
    spirv_rig_need_tools();
    return use_tool("spirv-as", text, strlen(text), true);
}

char *spirv_rig_disassemble(GBytes *code)
{
    g_autoptr(GBytes) text =
        use_tool("spirv-dis", g_bytes_get_data(code, NULL), g_bytes_get_size(code), true);
    return g_strndup(g_bytes_get_data(text, NULL), g_bytes_get_size(text));
}

Rewritten spirv_rig_rewrite(GBytes *code, const char *kernel, const char *mode,
                            RewriteOptions options)
{
    Rewritten rewritten = {0};
    require_ok(mode_parse(mode, &options.mode, &error));
    require_ok(spirv_rewrite(code, kernel, &options, &rewritten, &error));
    use_tool("spirv-val", g_bytes_get_data(rewritten.code, NULL), g_bytes_get_size(rewritten.code),
             false);
    return rewritten;
}

Capture *spirv_rig_capture(GBytes *code, const void *data, size_t size, size_t threads)
{
    Capture *capture = capture_new();
    capture->kernel = g_strdup("k");
    capture->device = g_strdup("");
    capture->options = g_strdup("");
    capture->kind = CODE_SPIRV;
    capture->code = g_bytes_ref(code);
    capture->dimensions = 1;
    capture->grid[0] = threads;
    capture->block[0] = 1; /* which PoCL builds soonest */
    const Allocation allocation = {.before = g_bytes_new(data, size),
                                   .after = g_bytes_new(data, size)};
    const KernelArgument argument = {.kind = ARGUMENT_MEMORY};
    g_array_append_val(capture->allocations, allocation);
    g_array_append_val(capture->arguments, argument);
    return capture;
}

static bool open_runner(const Capture *capture, const Runner **runner, GError **error)
{
    g_autofree char *vendor = files_find_library("pocl.icd", NULL);
    g_autofree char *path = files_find_library("opencl-runner.so", NULL);
    g_setenv("OCL_ICD_VENDORS", vendor, TRUE);
    void *library = dlopen(path, RTLD_NOW);
    *runner = library ? dlsym(library, "fpmap_runner") : NULL;
    DeviceInfo info = {0};
    return *runner ? (*runner)->open(capture, NULL, &info, error)
                   : FAIL(error, FAULT_RUN, "%s", dlerror());
}

/* Each run has a `stride` of the shared bytes: its control block, and then its memory. */
static bool run_here(const Capture *capture, const Rewritten *rewritten, char *shared,
                     size_t stride, size_t count, GError **error)
{
    const Runner *runner = NULL;
    const size_t words = rewritten->control_words;
    bool fine = open_runner(capture, &runner, error) && runner->load(rewritten->code, words, error);
    for (char *at = shared; fine && at < shared + count * stride; at += stride) {
        double seconds = 0;
        fine = runner->run((void *)at, MIN(words, SPIRV_RIG_WORDS), &seconds, error) &&
               runner->read(capture->allocations->len - 1, at + SPIRV_RIG_WORDS * sizeof(uint32_t),
                            error);
    }
    return fine && runner->close(error);
}

void spirv_rig_run(const Capture *capture, const Rewritten *rewritten, SpirvRun *runs, size_t count)
{
    const size_t size = g_bytes_get_size(
        g_array_index(capture->allocations, Allocation, capture->allocations->len - 1).before);
    const size_t stride = sizeof runs->control + size;
    char *shared =
        mmap(NULL, count * stride, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    require(shared != MAP_FAILED, "cannot map memory");
    for (size_t i = 0; i < count; i++) {
        memcpy(shared + i * stride, runs[i].control, sizeof runs->control);
    }
    fflush(NULL);
    const pid_t child = fork();
    if (child == 0) {
        /* cmocka would catch a crash, and go on with the tests in both processes. */
        signal(SIGSEGV, SIG_DFL);
        GError *error = NULL;
        if (!run_here(capture, rewritten, shared, stride, count, &error)) {
            g_printerr("%s\n", error->message);
        }
        _exit(error != NULL);
    }
    int status = -1;
    require(child > 0 && waitpid(child, &status, 0) == child && status == 0,
            "the run ended with %#x", status);
    for (size_t i = 0; i < count; i++) {
        memcpy(runs[i].control, shared + i * stride, sizeof runs->control);
        memcpy(runs[i].memory, shared + i * stride + sizeof runs->control, size);
    }
    assert_int_equal(munmap(shared, count * stride), 0);
}
