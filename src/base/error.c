#include "base/error.h"

#include "base/map.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum {
    // A name that is longer than these two together loses its middle.
    NAME_HEAD = 80,
    NAME_TAIL = 160,
    LONGEST_LINE = 16 << 10 // with room for several of the longest paths
};

// The length of the printable character at `text`, or 0 if there is none.
static inline size_t printable_length(const unsigned char *text) {
    if (text[0] < 0x80)
        return text[0] >= 0x20 && text[0] != 0x7f;
    if (text[0] < 0xc2 || text[0] > 0xf4)
        return 0;
    size_t length = text[0] < 0xe0 ? 2 : text[0] < 0xf0 ? 3 : 4;
    uint32_t point = text[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        point = point << 6 | (text[i] & 0x3fU);
    }
    // Two-byte characters below U+00A0 are the C1 controls, which terminals obey too.
    static const uint32_t lowest[] = {0, 0, 0xa0, 0x800, 0x10000};
    bool surrogate = point >= 0xd800 && point <= 0xdfff;
    return point >= lowest[length] && point <= 0x10ffff && !surrogate ? length : 0;
}

bool text_is_printable(const char *text) {
    for (size_t length; *text; text += length)
        if (!(length = printable_length((const unsigned char *)text)))
            return false;
    return true;
}

void text_make_printable(char *text) {
    while (*text) {
        size_t length = printable_length((const unsigned char *)text);
        if (length)
            text += length;
        else
            *text++ = '?';
    }
}

void error_set(berth_error *error, berth_code code, const char *format, ...) {
    if (!error)
        return;
    // Formatted aside, so that the old message may be an argument.
    berth_error fresh = {.code = code};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fresh.message, sizeof fresh.message, format, arguments);
    va_end(arguments);
    text_make_printable(fresh.message);
    *error = fresh;
}

void error_name(berth_error *error, const char *name) {
    if (!error)
        return;
    size_t length = strlen(name);
    berth_error prefix;
    if (length > NAME_HEAD + NAME_TAIL)
        error_set(&prefix, error->code, "%.*s...%08" PRIx32 "...%s: ", NAME_HEAD, name,
                  (uint32_t)hash_bytes(name, length), name + length - NAME_TAIL);
    else
        error_set(&prefix, error->code, "%s: ", name);
    if (strncmp(error->message, prefix.message, strlen(prefix.message)) != 0)
        error_set(error, error->code, "%s%s", prefix.message, error->message);
}

void log_line(const berth_host *host, berth_log_level level, const char *format, ...) {
    if (!host->log.write)
        return;
    char line[LONGEST_LINE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    text_make_printable(line);
    host->log.write(host->log.user, level, line);
}
