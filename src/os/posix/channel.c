#include "os/posix/features.h"

#include "os/process.h"

#include "base/arith.h"

#include <errno.h>
#include <limits.h>
#include <sys/socket.h>

// A socket and not a pipe, since only a socket can be written without the risk of SIGPIPE.
bool os_channel_send(os_channel channel, const void *bytes, size_t size) {
    for (size_t sent = 0; sent < size;) {
        ssize_t count = send((int)channel.handle, (const char *)bytes + sent,
                             MIN(size - sent, (size_t)INT_MAX), MSG_NOSIGNAL);
        if (count < 0 && errno != EINTR)
            return false;
        sent += (size_t)MAX(count, 0);
    }
    return true;
}

bool os_channel_receive(os_channel channel, void *bytes, size_t size) {
    for (size_t got = 0; got < size;) {
        ssize_t count =
            recv((int)channel.handle, (char *)bytes + got, MIN(size - got, (size_t)INT_MAX), 0);
        if (count == 0 || (count < 0 && errno != EINTR))
            return false;
        got += (size_t)MAX(count, 0);
    }
    return true;
}
