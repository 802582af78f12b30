/* The transport, over MPI. */
#include "device/transport.h"

#include <mpi.h>

static MPI_Request pending[TRANSPORT_PENDING_LIMIT];
static int pending_count;

static bool check(int result, const char *call, GError **error)
{
    char reason[MPI_MAX_ERROR_STRING] = "";
    int length = 0;
    if (result != MPI_SUCCESS && MPI_Error_string(result, reason, &length) != MPI_SUCCESS) {
        g_snprintf(reason, sizeof reason, "error %d", result);
    }
    return result == MPI_SUCCESS || FAIL(error, FAULT_RUN, "%s: %s", call, reason);
}

#define CALL(function, ...) check(function(__VA_ARGS__), #function, error)

static bool mpi_start(int *rank, int *count, GError **error)
{
    int provided = 0;
    return CALL(MPI_Init_thread, NULL, NULL, MPI_THREAD_FUNNELED, &provided) &&
           CALL(MPI_Comm_set_errhandler, MPI_COMM_WORLD, MPI_ERRORS_RETURN) &&
           CALL(MPI_Comm_rank, MPI_COMM_WORLD, rank) &&
           CALL(MPI_Comm_size, MPI_COMM_WORLD, count) &&
           (provided >= MPI_THREAD_FUNNELED ||
            FAIL(error, FAULT_RUN,
                 "this MPI was built for processes of one thread, and fpmap's have several"));
}

static bool mpi_stop(GError **error)
{
    return check(MPI_Finalize(), "MPI_Finalize", error);
}

static void mpi_abandon(int status)
{
    MPI_Abort(MPI_COMM_WORLD, status);
}

static bool fits(size_t size, GError **error)
{
    g_assert(pending_count < TRANSPORT_PENDING_LIMIT);
    return size <= G_MAXINT ||
           FAIL(error, FAULT_RUN, "a message of %zu bytes is too long for MPI", size);
}

static bool mpi_gather(const void *own, void *all, size_t size, GError **error)
{
    return fits(size, error) &&
           CALL(MPI_Allgather, own, (int)size, MPI_BYTE, all, (int)size, MPI_BYTE, MPI_COMM_WORLD);
}

static bool mpi_send(int to, const void *bytes, size_t size, GError **error)
{
    return fits(size, error) && CALL(MPI_Isend, bytes, (int)size, MPI_BYTE, to, 0, MPI_COMM_WORLD,
                                     &pending[pending_count++]);
}

static bool mpi_receive(int from, void *bytes, size_t size, GError **error)
{
    return fits(size, error) && CALL(MPI_Irecv, bytes, (int)size, MPI_BYTE, from, 0, MPI_COMM_WORLD,
                                     &pending[pending_count++]);
}

/* Of a message that has failed, MPI_Waitall gives no reason, and Open MPI 4.1's may not return. */
static bool mpi_wait(GError **error)
{
    const int count = pending_count;
    pending_count = 0;
    bool arrived = true;
    for (int i = 0; arrived && i < count; i++) {
        /* NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): other calls made the requests */
        arrived = CALL(MPI_Wait, &pending[i], MPI_STATUS_IGNORE);
    }
    return arrived;
}

const Transport fpmap_transport = {
    .start = mpi_start,
    .stop = mpi_stop,
    .abandon = mpi_abandon,
    .gather = mpi_gather,
    .send = mpi_send,
    .receive = mpi_receive,
    .wait = mpi_wait,
};
