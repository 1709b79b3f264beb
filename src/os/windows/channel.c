#include "os/process.h"

#include "base/arith.h"
#include "os/windows/features.h"

bool os_channel_send(os_channel channel, const void *bytes, size_t size) {
    DWORD count;
    for (size_t sent = 0; sent < size; sent += count)
        if (!WriteFile((HANDLE)channel.handle, (const char *)bytes + sent,
                       (DWORD)MIN(size - sent, BERTH_MIB), &count, NULL))
            return false;
    return true;
}

bool os_channel_receive(os_channel channel, void *bytes, size_t size) {
    DWORD count;
    for (size_t got = 0; got < size; got += count)
        if (!ReadFile((HANDLE)channel.handle, (char *)bytes + got,
                      (DWORD)MIN(size - got, BERTH_MIB), &count, NULL))
            return false;
    return true;
}
