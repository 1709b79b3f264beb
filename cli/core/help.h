// A command's --help, and the pieces of it that the man page shares.
#pragma once

#include "core/command.h"

typedef struct help_text {
    char text[512];
} help_text;

bool asks_for_help(const char *word);
void print_help(const command *command);

// Prints words from `column` on, breaking lines at the margin and indenting them to that column.
void print_wrapped(const char *text, int column);

help_text command_synopsis(const command *command); // "berth cook IMAGE [OPTION]..."
help_text option_synopsis(const option *option);    // "-o, --output FILE"
help_text option_description(const option *option); // with its choices
help_text join_choices(const option *option, const char *separator);
