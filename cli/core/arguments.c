#include "core/command.h"

#include "core/help.h"
#include "core/overwrite.h"
#include "core/process.h"
#include "core/suggest.h"
#include "core/terminal.h"
#include "core/text.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

struct given_option {
    const option *option;
    const char *text;
    uint64_t number;
};

const option option_json = {"json", OPTION_FLAG, NULL, "print one JSON object a line"};

static const struct given_option *last_given(const arguments *arguments, const option *option) {
    for (size_t i = arguments->given_count; i--;)
        if (arguments->given[i].option == option)
            return &arguments->given[i];
    return NULL;
}

bool option_given(const arguments *arguments, const option *option) {
    return last_given(arguments, option);
}

const char *option_text(const arguments *arguments, const option *option) {
    const struct given_option *given = last_given(arguments, option);
    return given ? given->text : NULL;
}

uint64_t option_number(const arguments *arguments, const option *option, uint64_t fallback) {
    const struct given_option *given = last_given(arguments, option);
    return given ? given->number : fallback;
}

const char *option_text_at(const arguments *arguments, const option *option, size_t index) {
    for (size_t i = 0; i < arguments->given_count; i++)
        if (arguments->given[i].option == option && index-- == 0)
            return arguments->given[i].text;
    return NULL;
}

exit_status usage_error(const arguments *arguments, const char *format, ...) {
    va_list values;
    va_start(values, format);
    char *problem = text_format_list(format, values);
    va_end(values);
    report_error("%s", problem);
    free(problem);
    fprintf(stderr, "Try 'berth %s --help'.\n", arguments->command->name);
    return STATUS_USAGE;
}

static exit_status read_choice(const arguments *arguments, struct given_option *given) {
    const option *option = given->option;
    for (given->number = 0; option->choices[given->number]; given->number++)
        if (strcmp(option->choices[given->number], given->text) == 0)
            return STATUS_DONE;
    return usage_error(arguments, "--%s takes %s, not '%s'", option->name,
                       join_choices(option, ", ").text, given->text);
}

static exit_status read_number(const arguments *arguments, struct given_option *given) {
    const option *option = given->option;
    bool is_size = option->type == OPTION_SIZE;
    if (is_size ? !parse_size(given->text, &given->number)
                : !parse_whole_number(given->text, &given->number))
        return usage_error(arguments, "--%s takes %s, not '%s'", option->name,
                           is_size ? "a size such as 512MiB or 1.5G" : "a whole number",
                           given->text);
    uint64_t most = option->most ? option->most : is_size ? INT64_MAX : UINT32_MAX;
    if (given->number >= option->least && given->number <= most)
        return STATUS_DONE;
    bool low = given->number < option->least;
    return usage_error(arguments, "--%s must be at %s %" PRIu64 ", not '%s'", option->name,
                       low ? "least" : "most", low ? option->least : most, given->text);
}

// `word` starts with a dash, and its name has `length` bytes with the dashes.
static const option *find_option(const arguments *arguments, const char *word, size_t length) {
    char name[64];
    size_t dashes = word[1] == '-' ? 2 : 1;
    snprintf(name, sizeof name, "%.*s", (int)(length - dashes), word + dashes);
    suggestion closest = {name};
    for (const option *const *each = arguments->command->options; *each; each++) {
        if (dashes == 2 ? strcmp((*each)->name, name) == 0
                        : length == 2 && (*each)->letter == word[1])
            return *each;
        suggestion_offer(&closest, (*each)->name);
    }
    suggestion_offer(&closest, "help");
    if (closest.best)
        usage_error(arguments, "unknown option '%.*s'; did you mean '--%s'?", (int)length, word,
                    closest.best);
    else
        usage_error(arguments, "unknown option '%.*s'", (int)length, word);
    return NULL;
}

// Leaves `*at` on the last word that it used.
static exit_status read_option(arguments *arguments, char ***at) {
    const char *word = **at;
    size_t length = strcspn(word, "=");
    struct given_option *given = &arguments->given[arguments->given_count++];
    const option *option = given->option = find_option(arguments, word, length);
    if (!option)
        return STATUS_USAGE;
    if (option->type == OPTION_FLAG)
        return word[length] ? usage_error(arguments, "--%s takes no value", option->name)
                            : STATUS_DONE;

    // In `-o --json` the value was forgotten; it is not a file to write.
    const char *next = (*at)[1];
    given->text = word[length]                          ? word + length + 1
                  : next && strncmp(next, "--", 2) != 0 ? *++*at
                                                        : "";
    if (!*given->text)
        return usage_error(arguments, "--%s needs a value: %s", option->name, option->value_name);
    if (option->type == OPTION_CHOICE)
        return read_choice(arguments, given);
    if (option->type == OPTION_SIZE || option->type == OPTION_NUMBER)
        return read_number(arguments, given);
    return STATUS_DONE;
}

static exit_status check_operands(const arguments *arguments) {
    const char *wanted = arguments->command->operands;
    size_t most = !wanted ? 0 : strstr(wanted, "...") ? SIZE_MAX : 1;
    if (arguments->operand_count > most)
        return usage_error(arguments, "unexpected argument '%s'", arguments->operands[most]);
    if (wanted && *wanted != '[' && !arguments->operand_count)
        return usage_error(arguments, "missing %.*s", (int)strcspn(wanted, "."), wanted);
    return STATUS_DONE;
}

static exit_status parse(arguments *arguments) {
    bool options_ended = false;
    for (char **at = arguments->words; *at; at++) {
        if (options_ended || (*at)[0] != '-' || !(*at)[1])
            arguments->operands[arguments->operand_count++] = *at;
        else if (strcmp(*at, "--") == 0)
            options_ended = true;
        else if (read_option(arguments, &at) != STATUS_DONE)
            return STATUS_USAGE;
    }
    return check_operands(arguments);
}

exit_status command_run(const command *command, char **words) {
    process_start(words);
    size_t count = 0;
    for (bool options_ended = false; words[count]; count++) {
        options_ended |= strcmp(words[count], "--") == 0;
        if (!options_ended && asks_for_help(words[count])) {
            print_help(command);
            return process_finish(STATUS_DONE);
        }
    }

    arguments parsed = {.command = command,
                        .words = words,
                        .operands = must_have(calloc(count + 1, sizeof *parsed.operands)),
                        .given = must_have(calloc(count + 1, sizeof *parsed.given))};
    exit_status status = parse(&parsed);
    if (status == STATUS_DONE)
        status = outputs_plan(&parsed) ? command->run(&parsed) : STATUS_USAGE;
    free(parsed.replaced);
    free(parsed.operands);
    free(parsed.given);
    return process_finish(status);
}
