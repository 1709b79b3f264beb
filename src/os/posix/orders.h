// What berth says to a launcher, on the launcher's own channel. Each order is one byte.
#pragma once

#include "os/posix/features.h"

#include <errno.h>
#include <sys/socket.h>
#include <sys/wait.h>

typedef enum launcher_order {
    ORDER_LAUNCH, // comes with the new process's channel; answered with its pid_t, or -1
    ORDER_KILL,
    ORDER_WAIT, // for its end; answered with waitpid's status
} launcher_order;

// An order with room for a descriptor.
typedef struct order_message {
    struct msghdr header;
    struct iovec body;
    unsigned char order;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
} order_message;

static inline void order_prepare(order_message *message) {
    *message = (order_message){.header = {.msg_iov = &message->body,
                                          .msg_iovlen = 1,
                                          .msg_control = message->control,
                                          .msg_controllen = sizeof message->control},
                               .body = {&message->order, 1}};
}

// Its status, or 0 if somebody else has waited for it.
static inline int wait_for_child(pid_t child) {
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    return status;
}
