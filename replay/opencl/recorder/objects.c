#include "replay/opencl/recorder/objects.h"

static GMutex lock;
static GHashTable *kinds;

static void *note(void *handle, ObjectKind kind)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    if (handle && kind != OBJECT_NONE) {
        g_hash_table_insert(kinds, handle, GUINT_TO_POINTER(kind));
    } else {
        g_hash_table_remove(kinds, handle);
    }
    return handle;
}

ObjectKind objects_kind(const void *handle)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    return GPOINTER_TO_UINT(g_hash_table_lookup(kinds, handle));
}

static void forget_memory(cl_mem handle, void *data G_GNUC_UNUSED)
{
    note(handle, OBJECT_NONE);
}

/* A driver that cannot tell of the end leaves an entry, until the handle is used again. */
static cl_mem note_memory(cl_mem handle, ObjectKind kind)
{
    if (handle) {
        next->clSetMemObjectDestructorCallback(handle, forget_memory, NULL);
    }
    return note(handle, kind);
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                            cl_int *status)
{
    return note_memory(next->clCreateBuffer(context, flags, size, host, status), OBJECT_BUFFER);
}

static cl_mem create_buffer_with(cl_context context, const cl_mem_properties *properties,
                                 cl_mem_flags flags, size_t size, void *host, cl_int *status)
{
    return note_memory(
        next->clCreateBufferWithProperties(context, properties, flags, size, host, status),
        OBJECT_BUFFER);
}

static cl_mem create_intel_buffer(cl_context context, const cl_mem_properties_intel *properties,
                                  cl_mem_flags flags, size_t size, void *host, cl_int *status)
{
    const clCreateBufferWithPropertiesINTEL_fn create =
        FIND_EXTENSION(context, clCreateBufferWithPropertiesINTEL);
    return create
               ? note_memory(create(context, properties, flags, size, host, status), OBJECT_BUFFER)
               : layer_lacks_extension(status);
}

static cl_mem create_sub_buffer(cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type,
                                const void *region, cl_int *status)
{
    return note_memory(next->clCreateSubBuffer(parent, flags, type, region, status), OBJECT_BUFFER);
}

static cl_mem share_buffer(cl_context context, cl_mem_flags flags, cl_GLuint name, cl_int *status)
{
    return note_memory(next->clCreateFromGLBuffer(context, flags, name, status), OBJECT_BUFFER);
}

static cl_mem share_texture(cl_context context, cl_mem_flags flags, cl_GLenum target,
                            cl_GLint level, cl_GLuint name, cl_int *status)
{
    return note_memory(next->clCreateFromGLTexture(context, flags, target, level, name, status),
                       OBJECT_IMAGE);
}

static cl_mem create_image(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                           const cl_image_desc *shape, void *host, cl_int *status)
{
    return note_memory(next->clCreateImage(context, flags, format, shape, host, status),
                       OBJECT_IMAGE);
}

static cl_mem create_image_with(cl_context context, const cl_mem_properties *properties,
                                cl_mem_flags flags, const cl_image_format *format,
                                const cl_image_desc *shape, void *host, cl_int *status)
{
    return note_memory(
        next->clCreateImageWithProperties(context, properties, flags, format, shape, host, status),
        OBJECT_IMAGE);
}

static cl_mem create_image_2d(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                              size_t width, size_t height, size_t row, void *host, cl_int *status)
{
    return note_memory(
        next->clCreateImage2D(context, flags, format, width, height, row, host, status),
        OBJECT_IMAGE);
}

static cl_mem create_image_3d(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                              size_t width, size_t height, size_t depth, size_t row, size_t slice,
                              void *host, cl_int *status)
{
    return note_memory(next->clCreateImage3D(context, flags, format, width, height, depth, row,
                                             slice, host, status),
                       OBJECT_IMAGE);
}

static cl_mem create_pipe(cl_context context, cl_mem_flags flags, cl_uint size, cl_uint count,
                          const cl_pipe_properties *properties, cl_int *status)
{
    return note_memory(next->clCreatePipe(context, flags, size, count, properties, status),
                       OBJECT_PIPE);
}

static cl_sampler create_sampler(cl_context context, cl_bool normalized,
                                 cl_addressing_mode addressing, cl_filter_mode filter,
                                 cl_int *status)
{
    return note(next->clCreateSampler(context, normalized, addressing, filter, status),
                OBJECT_SAMPLER);
}

static cl_sampler create_sampler_with(cl_context context, const cl_sampler_properties *properties,
                                      cl_int *status)
{
    return note(next->clCreateSamplerWithProperties(context, properties, status), OBJECT_SAMPLER);
}

static cl_int release_sampler(cl_sampler sampler)
{
    cl_uint holders = 0;
    if (next->clGetSamplerInfo(sampler, CL_SAMPLER_REFERENCE_COUNT, sizeof holders, &holders,
                               NULL) == CL_SUCCESS &&
        holders == 1) {
        note(sampler, OBJECT_NONE);
    }
    return next->clReleaseSampler(sampler);
}

void objects_install(cl_icd_dispatch *table)
{
    kinds = g_hash_table_new(NULL, NULL);
    table->clCreateBuffer = create_buffer;
    table->clCreateBufferWithProperties = create_buffer_with;
    table->clCreateSubBuffer = create_sub_buffer;
    table->clCreateFromGLBuffer = share_buffer;
    table->clCreateFromGLTexture = share_texture;
    table->clCreateImage = create_image;
    table->clCreateImageWithProperties = create_image_with;
    table->clCreateImage2D = create_image_2d;
    table->clCreateImage3D = create_image_3d;
    table->clCreatePipe = create_pipe;
    table->clCreateSampler = create_sampler;
    table->clCreateSamplerWithProperties = create_sampler_with;
    table->clReleaseSampler = release_sampler;
    WRAP_EXTENSION(clCreateBufferWithPropertiesINTEL, create_intel_buffer);
}
