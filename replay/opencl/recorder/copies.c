#include "replay/opencl/recorder/copies.h"

#include "replay/recording/recorder.h"

static cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                          size_t size, void *to, cl_uint event_count, const cl_event *events,
                          cl_event *event)
{
    recorder_count_readback();
    return next->clEnqueueReadBuffer(queue, buffer, blocking, offset, size, to, event_count, events,
                                     event);
}

static cl_int read_rectangle(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                             const size_t *origin, const size_t *host_origin, const size_t *region,
                             size_t row_pitch, size_t slice_pitch, size_t host_row_pitch,
                             size_t host_slice_pitch, void *to, cl_uint event_count,
                             const cl_event *events, cl_event *event)
{
    recorder_count_readback();
    return next->clEnqueueReadBufferRect(queue, buffer, blocking, origin, host_origin, region,
                                         row_pitch, slice_pitch, host_row_pitch, host_slice_pitch,
                                         to, event_count, events, event);
}

static cl_int copy_buffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset,
                          size_t to_offset, size_t size, cl_uint event_count,
                          const cl_event *events, cl_event *event)
{
    recorder_count_readback();
    return next->clEnqueueCopyBuffer(queue, from, to, from_offset, to_offset, size, event_count,
                                     events, event);
}

static cl_int copy_rectangle(cl_command_queue queue, cl_mem from, cl_mem to,
                             const size_t *from_origin, const size_t *to_origin,
                             const size_t *region, size_t from_row_pitch, size_t from_slice_pitch,
                             size_t to_row_pitch, size_t to_slice_pitch, cl_uint event_count,
                             const cl_event *events, cl_event *event)
{
    recorder_count_readback();
    return next->clEnqueueCopyBufferRect(queue, from, to, from_origin, to_origin, region,
                                         from_row_pitch, from_slice_pitch, to_row_pitch,
                                         to_slice_pitch, event_count, events, event);
}

static void *map_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags,
                        size_t offset, size_t size, cl_uint event_count, const cl_event *events,
                        cl_event *event, cl_int *status)
{
    if (flags != CL_MAP_WRITE_INVALIDATE_REGION) {
        recorder_count_readback();
    }
    return next->clEnqueueMapBuffer(queue, buffer, blocking, flags, offset, size, event_count,
                                    events, event, status);
}

void copies_install(cl_icd_dispatch *table)
{
    table->clEnqueueReadBuffer = read_buffer;
    table->clEnqueueReadBufferRect = read_rectangle;
    table->clEnqueueCopyBuffer = copy_buffer;
    table->clEnqueueCopyBufferRect = copy_rectangle;
    table->clEnqueueMapBuffer = map_buffer;
}
