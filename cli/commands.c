#include "commands.h"

extern const command check_command;
extern const command completion_command;
extern const command cook_command;
extern const command demo_command;
extern const command devices_command;
extern const command load_command;
extern const command manual_command;
extern const command memory_command;
extern const command prewarm_command;
extern const command profile_command;
extern const command view_command;

// clang-format off
const command *const commands[] = {
    &profile_command,
    &check_command,
    &load_command,
    &view_command,
    &cook_command,
    &memory_command,
    &prewarm_command,
#ifdef BERTH_HAS_DEMO
    &demo_command,
#endif
    &devices_command,
    &completion_command,
    &manual_command,
    NULL,
};
