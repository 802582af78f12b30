#include "study/program/sandbox/channel.h"

#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

typedef struct {
    size_t kind;
    size_t size;
} Header;

typedef union {
    char bytes[CMSG_SPACE(STREAM_COUNT * sizeof(int))];
    struct cmsghdr header;
} Rights;

static bool send_header(int channel, Header header, const int *streams)
{
    Rights rights = {0};
    rights.header = (struct cmsghdr){.cmsg_len = CMSG_LEN(STREAM_COUNT * sizeof(int)),
                                     .cmsg_level = SOL_SOCKET,
                                     .cmsg_type = SCM_RIGHTS};
    struct msghdr message = {.msg_iov = &(struct iovec){&header, sizeof header}, .msg_iovlen = 1};
    if (streams) {
        memcpy(rights.bytes + CMSG_LEN(0), streams, STREAM_COUNT * sizeof(int));
        message.msg_control = &rights;
        message.msg_controllen = sizeof rights;
    }
    return TEMP_FAILURE_RETRY(sendmsg(channel, &message, MSG_NOSIGNAL)) == sizeof header;
}

bool channel_send(int channel, MessageKind kind, GVariant *body, const int *streams)
{
    g_autoptr(GVariant) boxed =
        g_variant_ref_sink(g_variant_new_variant(body ? body : g_variant_new("()")));
    const char *bytes = g_variant_get_data(boxed);
    const size_t size = g_variant_get_size(boxed);
    bool is_sent = send_header(channel, (Header){kind, size}, streams);
    for (size_t done = 0; is_sent && done < size;) {
        const ssize_t sent =
            TEMP_FAILURE_RETRY(send(channel, bytes + done, size - done, MSG_NOSIGNAL));
        is_sent = sent > 0;
        done += (size_t)sent;
    }
    return is_sent;
}

static bool receive_header(int channel, Header *header, int *streams)
{
    Rights rights = {0};
    struct msghdr message = {.msg_iov = &(struct iovec){header, sizeof *header},
                             .msg_iovlen = 1,
                             .msg_control = &rights,
                             .msg_controllen = sizeof rights};
    if (TEMP_FAILURE_RETRY(recvmsg(channel, &message, MSG_CMSG_CLOEXEC)) != sizeof *header) {
        return false;
    }
    const bool has_streams = rights.header.cmsg_len == CMSG_LEN(STREAM_COUNT * sizeof(int));
    if (streams && has_streams) {
        memcpy(streams, rights.bytes + CMSG_LEN(0), STREAM_COUNT * sizeof(int));
    }
    return has_streams == (header->kind == MESSAGE_RUN);
}

GVariant *channel_receive(int channel, MessageKind *kind, int *streams)
{
    Header header;
    if (!receive_header(channel, &header, streams)) {
        return NULL;
    }
    g_autofree char *bytes = g_malloc(header.size);
    for (size_t done = 0; done < header.size;) {
        const ssize_t got = TEMP_FAILURE_RETRY(read(channel, bytes + done, header.size - done));
        if (got <= 0) {
            return NULL;
        }
        done += (size_t)got;
    }
    g_autoptr(GBytes) whole = g_bytes_new_take(g_steal_pointer(&bytes), header.size);
    g_autoptr(GVariant) boxed =
        g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE_VARIANT, whole, TRUE));
    *kind = (MessageKind)header.kind;
    return g_variant_get_variant(boxed);
}

bool channel_has_message(int channel)
{
    return poll(&(struct pollfd){.fd = channel, .events = POLLIN}, 1, 0) > 0;
}
