// Text for people: safe names, colour, errors and a progress bar. Safe from any thread.
#pragma once

#include "system/system.h"

#include <berth/base.h>

#include <stdio.h>

// Writes users' text with `?` for whatever a terminal could obey. Returns the columns that it took.
int print_text(FILE *stream, const char *text);

// The same, padded with spaces to `width` columns.
void print_padded(FILE *stream, const char *text, int width);

typedef enum style {
    STYLE_PLAIN, // ends any other
    STYLE_BOLD,
    STYLE_DIM,
    STYLE_GOOD,
    STYLE_WARNING,
    STYLE_BAD,
} style;

// The escape sequence; empty unless the stream is a terminal and NO_COLOR is unset.
const char *styled(FILE *stream, style style);

// "berth: " and a line on standard error. The arguments may be users' text.
void report_error(const char *format, ...) PRINTF_LIKE(1);
void report_warning(const char *format, ...) PRINTF_LIKE(1);

// The library's log on standard error: its warnings, and with `everything` the rest too.
berth_log terminal_log(bool everything);

// A bar on standard error, if that is a terminal. Cheap to call often. A `total` of 0 is unknown.
void progress_show(const char *label, uint64_t done, uint64_t total);

// Call before printing results. Errors and log lines do so themselves.
void progress_clear(void);
