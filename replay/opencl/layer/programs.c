#include "replay/opencl/layer/programs.h"

#include <string.h>

#include "replay/opencl/headers.h"
#include "replay/opencl/layer/module.h"

/* One translation unit, as it was last compiled. */
typedef struct {
    CodeKind kind;
    GBytes *code;
    char *options;
    const char *obstacle; /* to rewriting it, or NULL */
} Unit;

typedef struct {
    void *data;
    GDestroyNotify destroy;
} Attachment;

typedef struct {
    guint holders;
    guint kernels;         /* which are among the holders */
    GBytes *given;         /* its source or SPIR-V, unless it was linked */
    GHashTable *constants; /* see module_specialize */
    GArray *units;
    char *link_options;
    Attachment attachment;
} Program;

static const char from_binary[] =
    "its program was made from a device's binary, which cannot be rewritten: have it built from "
    "source or SPIR-V, with any cache of binaries off, and for SYCL with -fsycl-targets=spir64";
static const char with_headers[] =
    "its program was compiled with headers that exist only in memory: put their text in the "
    "source, or in files that -I finds";
static const char unseen[] = "its kernel is built in, or was made in a way that fpmap cannot see: "
                             "build it from source or SPIR-V";

static GMutex lock;
static GHashTable *programs;
static GHashTable *binaries; /* a digest of each that the program has asked for, to a Program */

static void clear_unit(void *data)
{
    Unit *unit = data;
    g_bytes_unref(unit->code);
    g_free(unit->options);
}

static void clear_attachment(Attachment attachment)
{
    if (attachment.data) {
        attachment.destroy(attachment.data);
    }
}

static void free_program(void *data)
{
    Program *program = data;
    clear_attachment(program->attachment);
    g_bytes_unref(program->given);
    g_hash_table_unref(program->constants);
    g_array_unref(program->units);
    g_free(program->link_options);
    g_free(program);
}

static GArray *new_units(void)
{
    GArray *units = g_array_new(FALSE, FALSE, sizeof(Unit));
    g_array_set_clear_func(units, clear_unit);
    return units;
}

static Program *new_program(void)
{
    Program *program = g_new0(Program, 1);
    program->holders = 1;
    program->constants = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    program->units = new_units();
    return program;
}

static void add_unit(Program *program, Unit unit)
{
    unit.code = unit.code ? g_bytes_ref(unit.code) : NULL;
    unit.options = g_strdup(unit.options ? unit.options : "");
    g_array_append_val(program->units, unit);
}

/* What a binary was built from. It has no `given`, since no later build changes it. */
static Program *copy_as_binary(const Program *model)
{
    Program *program = new_program();
    program->link_options = g_strdup(model->link_options);
    for (guint i = 0; i < model->units->len; i++) {
        add_unit(program, g_array_index(model->units, Unit, i));
    }
    return program;
}

/* `code` is NULL for a binary. */
static cl_program note(cl_program handle, CodeKind kind, const void *code, size_t size)
{
    if (handle) {
        Program *program = new_program();
        program->given = code ? g_bytes_new(code, size) : NULL;
        add_unit(program, (Unit){kind, program->given, NULL, code ? NULL : from_binary});
        g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
        g_hash_table_insert(programs, handle, program);
    }
    return handle;
}

static cl_program note_module(cl_program handle, const void *code, size_t size)
{
    return note(handle, CODE_SPIRV, handle && module_is_spirv(code, size) ? code : NULL, size);
}

static cl_program create_with_source(cl_context context, cl_uint count, const char **strings,
                                     const size_t *lengths, cl_int *status)
{
    cl_program handle = next->clCreateProgramWithSource(context, count, strings, lengths, status);
    g_autoptr(GString) source = g_string_new(NULL);
    for (cl_uint i = 0; handle && i < count; i++) {
        const size_t most = lengths && lengths[i] > 0 ? lengths[i] : G_MAXSSIZE;
        g_string_append_len(source, strings[i], (gssize)strnlen(strings[i], most));
    }
    return note(handle, CODE_OPENCL_C, source->str, source->len);
}

static cl_program create_with_il(cl_context context, const void *code, size_t size, cl_int *status)
{
    return note_module(next->clCreateProgramWithIL(context, code, size, status), code, size);
}

static cl_program create_with_il_khr(cl_context context, const void *code, size_t size,
                                     cl_int *status)
{
    const clCreateProgramWithILKHR_fn create = FIND_EXTENSION(context, clCreateProgramWithILKHR);
    return create ? note_module(create(context, code, size, status), code, size)
                  : layer_lacks_extension(status);
}

static void note_binary(cl_program handle, const unsigned char *binary, size_t size)
{
    g_autofree char *digest = g_compute_checksum_for_data(G_CHECKSUM_SHA256, binary, size);
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    const Program *program = g_hash_table_lookup(programs, handle);
    if (program) {
        g_hash_table_insert(binaries, g_steal_pointer(&digest), copy_as_binary(program));
    }
}

/* Libraries keep their binaries in memory, and make programs of them again. */
static cl_int get_info(cl_program handle, cl_program_info question, size_t room, void *answer,
                       size_t *size)
{
    const cl_int status = next->clGetProgramInfo(handle, question, room, answer, size);
    if (status != CL_SUCCESS || question != CL_PROGRAM_BINARIES || !answer) {
        return status;
    }
    unsigned char *const *given = answer;
    const size_t count = room / sizeof *given;
    g_autofree size_t *sizes = g_new0(size_t, count);
    const bool sized = next->clGetProgramInfo(handle, CL_PROGRAM_BINARY_SIZES,
                                              count * sizeof *sizes, sizes, NULL) == CL_SUCCESS;
    for (size_t i = 0; sized && i < count; i++) {
        if (sizes[i] > 0 && given[i]) {
            note_binary(handle, given[i], sizes[i]);
        }
    }
    return status;
}

static bool recognise(cl_program handle, const unsigned char *binary, size_t size)
{
    g_autofree char *digest = g_compute_checksum_for_data(G_CHECKSUM_SHA256, binary, size);
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    const Program *model = g_hash_table_lookup(binaries, digest);
    if (model) {
        g_hash_table_insert(programs, handle, copy_as_binary(model));
    }
    return model != NULL;
}

static cl_program create_with_binary(cl_context context, cl_uint count, const cl_device_id *devices,
                                     const size_t *sizes, const unsigned char **codes,
                                     cl_int *statuses, cl_int *status)
{
    cl_program handle =
        next->clCreateProgramWithBinary(context, count, devices, sizes, codes, statuses, status);
    return !handle || recognise(handle, codes[0], sizes[0])
               ? handle
               : note_module(handle, codes[0], sizes[0]);
}

static cl_int set_constant(cl_program handle, cl_uint id, size_t size, const void *value)
{
    const cl_int status = next->clSetProgramSpecializationConstant(handle, id, size, value);
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    const Program *program = g_hash_table_lookup(programs, handle);
    if (program && status == CL_SUCCESS) {
        uint64_t *bits = g_new0(uint64_t, 1);
        memcpy(bits, value, MIN(size, sizeof *bits));
        g_hash_table_insert(program->constants, GUINT_TO_POINTER(id), bits);
    }
    return status;
}

/* One that has kernels cannot be built again, and they go on using its attachment. */
static void detach(cl_program handle)
{
    Attachment attachment = {0};
    g_mutex_lock(&lock);
    Program *program = g_hash_table_lookup(programs, handle);
    if (program && program->kernels == 0) {
        attachment = program->attachment;
        program->attachment = (Attachment){0};
    }
    g_mutex_unlock(&lock);
    clear_attachment(attachment);
}

/* Before the driver has it, whose callback may already launch. Returns the earlier units. */
static GArray *note_compile(cl_program handle, const char *options, bool has_headers)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    Program *program = g_hash_table_lookup(programs, handle);
    if (!program || !program->given) {
        return NULL;
    }
    const CodeKind kind = g_array_index(program->units, Unit, 0).kind;
    g_autoptr(GBytes) code = kind == CODE_OPENCL_C ? headers_inline(program->given, options)
                             : g_hash_table_size(program->constants) > 0
                                 ? module_specialize(program->given, program->constants)
                                 : g_bytes_ref(program->given);
    GArray *earlier = program->units;
    program->units = new_units();
    add_unit(program, (Unit){kind, code, (char *)options,
                             has_headers && kind == CODE_OPENCL_C ? with_headers : NULL});
    return earlier;
}

/* A driver refuses to build a program that has kernels, and those go on with the earlier code. */
static cl_int note_outcome(cl_int status, cl_program handle, GArray *earlier)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    Program *program = g_hash_table_lookup(programs, handle);
    if (status != CL_SUCCESS && program && earlier) {
        g_array_unref(program->units);
        program->units = g_array_ref(earlier);
    }
    return status;
}

static cl_int build(cl_program handle, cl_uint count, const cl_device_id *devices,
                    const char *options, void (*notify)(cl_program, void *), void *data)
{
    detach(handle);
    g_autoptr(GArray) earlier = note_compile(handle, options, false);
    return note_outcome(next->clBuildProgram(handle, count, devices, options, notify, data), handle,
                        earlier);
}

static cl_int compile(cl_program handle, cl_uint count, const cl_device_id *devices,
                      const char *options, cl_uint header_count, const cl_program *headers,
                      const char **names, void (*notify)(cl_program, void *), void *data)
{
    detach(handle);
    g_autoptr(GArray) earlier = note_compile(handle, options, header_count > 0);
    const cl_int status = next->clCompileProgram(handle, count, devices, options, header_count,
                                                 headers, names, notify, data);
    return note_outcome(status, handle, earlier);
}

static cl_program link_programs(cl_context context, cl_uint count, const cl_device_id *devices,
                                const char *options, cl_uint input_count, const cl_program *inputs,
                                void (*notify)(cl_program, void *), void *data, cl_int *status)
{
    cl_program handle = next->clLinkProgram(context, count, devices, options, input_count, inputs,
                                            notify, data, status);
    if (!handle) {
        return NULL;
    }
    Program *program = new_program();
    program->link_options = g_strdup(options);
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    for (cl_uint i = 0; i < input_count; i++) {
        const Program *input = g_hash_table_lookup(programs, inputs[i]);
        for (guint j = 0; j < (input ? input->units->len : 1); j++) {
            add_unit(program,
                     input ? g_array_index(input->units, Unit, j) : (Unit){.obstacle = unseen});
        }
    }
    g_hash_table_insert(programs, handle, program);
    return handle;
}

static bool hold(cl_program handle, bool is_kernel)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    Program *program = g_hash_table_lookup(programs, handle);
    if (program) {
        program->holders++;
        program->kernels += is_kernel;
    }
    return program != NULL;
}

static void drop(cl_program handle, bool is_kernel)
{
    g_mutex_lock(&lock);
    Program *program = g_hash_table_lookup(programs, handle);
    const bool is_over = program && --program->holders == 0;
    if (is_over) {
        g_hash_table_steal(programs, handle);
    } else if (program) {
        program->kernels -= is_kernel;
    }
    g_mutex_unlock(&lock);
    if (is_over) {
        free_program(program);
    }
}

bool programs_hold(cl_program handle)
{
    return hold(handle, true);
}

void programs_drop(cl_program handle)
{
    drop(handle, true);
}

static cl_int retain(cl_program handle)
{
    hold(handle, false);
    return next->clRetainProgram(handle);
}

/* First, since another thread may be given the same handle at once. */
static cl_int release(cl_program handle)
{
    drop(handle, false);
    return next->clReleaseProgram(handle);
}

void *programs_attachment(cl_program handle, void *(*make)(void), GDestroyNotify destroy)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    Program *program = g_hash_table_lookup(programs, handle);
    if (program && !program->attachment.data) {
        program->attachment = (Attachment){make(), destroy};
    }
    return program ? program->attachment.data : NULL;
}

/* A SYCL runtime links libraries in whether or not the kernel's module calls them. */
static const Unit *choose_module(const GArray *units, const char *kernel, GError **error)
{
    const Unit *chosen = &g_array_index(units, Unit, 0);
    for (guint i = 1; i < units->len; i++) {
        const Unit *unit = &g_array_index(units, Unit, i);
        chosen = module_has_kernel(unit->code, kernel) ? unit : chosen;
    }
    for (guint i = 0; i < units->len; i++) {
        const char *name = module_find_import(chosen->code, g_array_index(units, Unit, i).code);
        if (name) {
            FAULT_SET(error, FAULT_RUN,
                      "its SPIR-V gets %s from another module: join them with spirv-link, or in "
                      "SYCL call sycl::'s functions and not the C library's, and define NDEBUG",
                      name);
            return NULL;
        }
    }
    return chosen;
}

static GBytes *join_sources(const GArray *units)
{
    GString *all = g_string_new(NULL);
    for (guint i = 0; i < units->len; i++) {
        size_t size = 0;
        const char *source = g_bytes_get_data(g_array_index(units, Unit, i).code, &size);
        g_string_append(all, i > 0 ? "\n" : "");
        g_string_append_len(all, source, (gssize)size);
    }
    return g_string_free_to_bytes(all);
}

static bool check_units(const GArray *units, GError **error)
{
    const Unit *first = &g_array_index(units, Unit, 0);
    for (const Unit *unit = first; unit < first + units->len; unit++) {
        if (unit->obstacle) {
            return FAIL(error, FAULT_RUN, "%s", unit->obstacle);
        }
        if (unit->kind != first->kind ||
            (unit->kind == CODE_OPENCL_C && strcmp(unit->options, first->options) != 0)) {
            return FAIL(error, FAULT_RUN,
                        "its program was linked from parts that differ in language or in options: "
                        "build it as one program");
        }
    }
    return true;
}

bool programs_describe(cl_program handle, Capture *capture, GError **error)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    const Program *program = g_hash_table_lookup(programs, handle);
    if (!program) {
        return FAIL(error, FAULT_RUN, "%s", unseen);
    }
    if (!check_units(program->units, error)) {
        return false;
    }
    const Unit *unit = &g_array_index(program->units, Unit, 0);
    if (unit->kind == CODE_SPIRV &&
        !(unit = choose_module(program->units, capture->kernel, error))) {
        return false;
    }
    capture->kind = unit->kind;
    capture->code =
        unit->kind == CODE_SPIRV ? g_bytes_ref(unit->code) : join_sources(program->units);
    capture->options = g_strjoin(" ", unit->options, program->link_options, NULL);
    g_strstrip(capture->options);
    return true;
}

void programs_install(cl_icd_dispatch *table)
{
    programs = g_hash_table_new_full(NULL, NULL, NULL, free_program);
    binaries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_program);
    table->clGetProgramInfo = get_info;
    table->clCreateProgramWithSource = create_with_source;
    table->clCreateProgramWithIL = create_with_il;
    table->clCreateProgramWithBinary = create_with_binary;
    table->clSetProgramSpecializationConstant = set_constant;
    table->clBuildProgram = build;
    table->clCompileProgram = compile;
    table->clLinkProgram = link_programs;
    table->clRetainProgram = retain;
    table->clReleaseProgram = release;
    WRAP_EXTENSION(clCreateProgramWithILKHR, create_with_il_khr);
}
