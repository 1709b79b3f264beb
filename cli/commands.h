// The tool's commands. Each is defined in a file of its own.
#pragma once

#include "core/command.h"

// In the order that help lists them, then NULL.
extern const command *const commands[];

// What the tool is for, and what holds for every command.
extern const char tool_summary[], tool_conventions[];
