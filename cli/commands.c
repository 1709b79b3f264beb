#include "commands.h"

extern const command completion_command;
extern const command manual_command;

// clang-format off
const command *const commands[] = {
    &completion_command,
    &manual_command,
    NULL,
};
