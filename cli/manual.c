// `berth man`: the man page, from the command tables.
#include "commands.h"
#include "core/help.h"

#include <stdio.h>

// Prints a request, then `text` as a line of roff that means only what it says.
static void print_roff(const char *request, const char *text) {
    printf("%s\\&", request);
    for (; *text; text++) {
        if (*text == '\n')
            fputs("\n.PP\n\\&", stdout);
        else if (*text == '\\' || *text == '-' || *text == '\'')
            fputs(*text == '\\' ? "\\e" : *text == '-' ? "\\-" : "\\(aq", stdout);
        else
            putchar(*text);
    }
    fputs("\\fR\n", stdout);
}

static void print_command(const command *command) {
    print_roff(".SS ", command_synopsis(command).text);
    print_roff("\\fI", command->summary);
    if (command->description)
        print_roff(".PP\n", command->description);
    for (const option *const *each = command->options; *each; each++) {
        print_roff(".TP\n\\fB", option_synopsis(*each).text);
        print_roff("", option_description(*each).text);
    }
    for (const example *each = command->examples; each->line; each++) {
        print_roff(".TP\n$ ", each->line);
        print_roff("", each->purpose);
    }
}

static exit_status run(const arguments *arguments) {
    (void)arguments;
    puts(".TH BERTH 1 \"\" \"berth " BERTH_VERSION "\" \"User Commands\"\n.ad l\n.nh");
    print_roff(".SH NAME\nberth \\- ", tool_summary);
    print_roff(".SH SYNOPSIS\n\\fBberth\\fR ", "COMMAND [ARGUMENT]...");
    print_roff(".SH DESCRIPTION\n", tool_conventions);
    puts(".SH COMMANDS");
    for (const command *const *each = commands; *each; each++)
        print_command(*each);
    print_roff(".SH ENVIRONMENT\n.TP\n.B NO_COLOR\n", "If set and not empty, turns colour off.");
    return STATUS_DONE;
}

const command manual_command = {
    .name = "man",
    .summary = "print the man page",
    .examples = {{"berth man | man -l -", "Read it without installing berth."}},
    .run = run,
};
