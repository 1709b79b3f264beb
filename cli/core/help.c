#include "core/help.h"

#include "core/terminal.h"

#include <ctype.h>
#include <string.h>

enum {
    MARGIN = 80,
    HELP_COLUMN = 24
};

static void append(help_text *to, const char *first, const char *second) {
    size_t used = strlen(to->text);
    snprintf(to->text + used, sizeof to->text - used, "%s%s", first, second);
}

help_text join_choices(const option *option, const char *separator) {
    help_text joined = {""};
    for (size_t i = 0; option->choices && option->choices[i]; i++)
        append(&joined, i ? separator : "", option->choices[i]);
    return joined;
}

help_text command_synopsis(const command *command) {
    help_text line = {""};
    append(&line, "berth ", command->name);
    if (command->operands)
        append(&line, " ", command->operands);
    if (command->options[0])
        append(&line, " ", "[OPTION]...");
    return line;
}

help_text option_synopsis(const option *option) {
    help_text line = {""};
    if (option->letter)
        snprintf(line.text, sizeof line.text, "-%c, ", option->letter);
    append(&line, "--", option->name);
    if (option->value_name)
        append(&line, " ", option->value_name);
    return line;
}

help_text option_description(const option *option) {
    help_text line = {""};
    append(&line, option->help, option->choices ? ": " : "");
    append(&line, join_choices(option, ", ").text, "");
    return line;
}

bool asks_for_help(const char *word) {
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

void print_wrapped(const char *text, int column) {
    for (int at = column; *text;) {
        int length = (int)strcspn(text, " \n");
        if (at > column && at + 1 + length > MARGIN)
            at = printf("\n%*s", column, "") - 1;
        at += printf("%s%.*s", at > column ? " " : "", length, text);
        text += length;
        if (*text == '\n')
            at = printf("\n\n%*s", column, "") - 2;
        text += *text != 0;
    }
    putchar('\n');
}

static void print_heading(const char *heading) {
    printf("\n%s%s%s\n", styled(stdout, STYLE_BOLD), heading, styled(stdout, STYLE_PLAIN));
}

void print_help(const command *command) {
    printf("Usage: %s\n\n%c%s.\n", command_synopsis(command).text,
           toupper((unsigned char)*command->summary), command->summary + 1);
    if (command->description) {
        putchar('\n');
        print_wrapped(command->description, 0);
    }

    if (command->options[0])
        print_heading("Options:");
    for (const option *const *each = command->options; *each; each++) {
        int used = printf("  %s", option_synopsis(*each).text);
        if (used + 2 > HELP_COLUMN) {
            putchar('\n');
            used = 0;
        }
        printf("%*s", HELP_COLUMN - used, "");
        print_wrapped(option_description(*each).text, HELP_COLUMN);
    }

    if (command->examples[0].line)
        print_heading("Examples:");
    for (const example *each = command->examples; each->line; each++) {
        printf("  %s\n      ", each->line);
        print_wrapped(each->purpose, 6);
    }
}
