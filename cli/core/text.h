// Sizes and numbers to and from text, and text that came from users.
#pragma once

#include "system/system.h"

#include <berth/base.h>

#include <stdarg.h>

// 512MiB, 512M, 512mb, 1.5G or plain bytes, all in powers of two.
bool parse_size(const char *text, uint64_t *bytes);
bool parse_whole_number(const char *text, uint64_t *number);

// Returned by value, for use as `size_text(bytes).text` among a call's arguments.
typedef struct short_text {
    char text[32];
} short_text;

short_text size_text(uint64_t bytes);  // "42.2 MiB"
short_text count_text(uint64_t count); // "1,234,567"

// From malloc.
char *text_format(const char *format, ...) PRINTF_LIKE(1);
char *text_format_list(const char *format, va_list values);

// The cause in "name: cause", or all of a message that does not start so.
const char *without_name(const char *message, const char *name);

// As strcmp, but numbers count by their values: 9.png comes before 10.png.
int compare_naturally(const char *a, const char *b);

#define REPLACEMENT_CHARACTER 0xfffdU

// Reads one character and moves past it. A byte that is not UTF-8 reads as REPLACEMENT_CHARACTER.
uint32_t next_character(const char **text);

// A copy from malloc that is valid UTF-8.
char *valid_utf8(const char *text);
