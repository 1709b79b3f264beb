// Commands and options as data. Parsing, help, suggestions, the man page and completion all derive
// from these tables.
#pragma once

#include "system/system.h"

#include "core/file_kind.h"

#include <berth/base.h>

// Where several apply, the highest wins.
typedef enum exit_status {
    STATUS_DONE,
    STATUS_OVER_BUDGET,
    STATUS_USAGE,
    STATUS_UNREADABLE, // an input is unreadable or incomplete, or an output cannot be written
} exit_status;

typedef enum option_type {
    OPTION_FLAG,
    OPTION_TEXT,
    OPTION_PATH,   // text that the shell completes as a file
    OPTION_SIZE,   // bytes, from 512MiB, 512M, 512mb, 1.5G or a plain number
    OPTION_NUMBER, // whole
    OPTION_CHOICE, // its number is the index in `choices`
} option_type;

typedef struct option {
    const char *name; // without the dashes
    option_type type;
    const char *value_name;     // "SIZE"; NULL for a flag
    const char *help;           // a phrase, without a full stop
    const char *const *choices; // ends with NULL
    uint64_t least, most;       // for a size or number; `most` is 2^63 or 2^32 - 1 by default
    char letter;                // of a short form
    const file_kind *writes;    // set for every option that names an output
} option;

typedef struct example {
    const char *line, *purpose;
} example;

typedef struct arguments arguments;

enum {
    MOST_OPTIONS = 24,
    MOST_EXAMPLES = 4
};

typedef struct command {
    const char *name;
    // NULL takes none, "IMAGE" exactly one, "PATH..." one or more, and "[PATH...]" any number.
    const char *operands;
    const char *summary;     // a phrase, without a full stop
    const char *description; // sentences; wrapped when printed, and "\n" starts a paragraph
    const option *options[MOST_OPTIONS + 1];
    example examples[MOST_EXAMPLES + 1];
    exit_status (*run)(const arguments *arguments);
} command;

struct arguments {
    const command *command;
    char **words; // all that followed the command's name, then NULL
    const char **operands;
    size_t operand_count;
    struct given_option *given;
    size_t given_count;
    struct replaced_file *replaced; // the outputs that exist already
    size_t replaced_count;
};

// Sets the process up, parses `words`, answers --help or runs the command, and checks that standard
// output took everything.
exit_status command_run(const command *command, char **words);

// Values have been checked against their type. Of an option given twice, the last counts.
bool option_given(const arguments *arguments, const option *option);
const char *option_text(const arguments *arguments, const option *option); // NULL if not given
uint64_t option_number(const arguments *arguments, const option *option, uint64_t fallback);

// For an option that may be repeated. NULL past the last.
const char *option_text_at(const arguments *arguments, const option *option, size_t index);

// Says what is wrong and where help is. Returns STATUS_USAGE.
exit_status usage_error(const arguments *arguments, const char *format, ...) PRINTF_LIKE(2);

extern const option option_json;
