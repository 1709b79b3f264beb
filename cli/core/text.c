#include "core/text.h"

#include "core/process.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define DIGITS "0123456789"

static const char unit_letters[] = "KMGTPE";

bool parse_whole_number(const char *text, uint64_t *number) {
    errno = 0;
    *number = strtoull(text, NULL, 10);
    return *text && !text[strspn(text, DIGITS)] && errno == 0;
}

bool parse_size(const char *text, uint64_t *bytes) {
    char *end;
    long double value = strtold(text, &end);
    if (end == text || (size_t)(end - text) > strspn(text, DIGITS "."))
        return false;
    const char *unit = end + (*end == ' ');
    const char *letter = *unit ? strchr(unit_letters, toupper((unsigned char)*unit)) : NULL;
    if (letter) {
        value *= (long double)(BERTH_KIB << 10 * (letter - unit_letters));
        unit += strcasecmp(unit + 1, "ib") == 0 ? 2 : 1;
    } else if (strchr(text, '.')) {
        return false;
    }
    if ((*unit && strcasecmp(unit, "b") != 0) || value >= 0x1p64L)
        return false;
    *bytes = (uint64_t)value;
    return true;
}

short_text size_text(uint64_t bytes) {
    short_text out;
    double value = (double)bytes / 1024;
    const char *unit = unit_letters;
    for (; value >= 1023.95; unit++)
        value /= 1024;
    if (bytes < BERTH_KIB)
        snprintf(out.text, sizeof out.text, "%" PRIu64 " B", bytes);
    else
        snprintf(out.text, sizeof out.text, "%.1f %ciB", value, *unit);
    return out;
}

short_text count_text(uint64_t count) {
    char digits[24];
    int length = snprintf(digits, sizeof digits, "%" PRIu64, count);
    short_text out = {0};
    for (int from = 0, to = 0; from < length; from++) {
        if (from && (length - from) % 3 == 0)
            out.text[to++] = ',';
        out.text[to++] = digits[from];
    }
    return out;
}

char *text_format_list(const char *format, va_list values) {
    char *text;
    return must_have(vasprintf(&text, format, values) < 0 ? NULL : text);
}

char *text_format(const char *format, ...) {
    va_list values;
    va_start(values, format);
    char *text = text_format_list(format, values);
    va_end(values);
    return text;
}

const char *without_name(const char *message, const char *name) {
    size_t length = strlen(name);
    bool named = strncmp(message, name, length) == 0 && strncmp(message + length, ": ", 2) == 0;
    return named ? message + length + 2 : message;
}

int compare_naturally(const char *a, const char *b) {
    for (const char *left = a, *right = b; *left || *right;) {
        if (!isdigit((unsigned char)*left) || !isdigit((unsigned char)*right)) {
            if (*left != *right)
                return (unsigned char)*left - (unsigned char)*right;
            left++, right++;
            continue;
        }
        left += strspn(left, "0"), right += strspn(right, "0");
        size_t digits = strspn(left, DIGITS), others = strspn(right, DIGITS);
        int order = digits != others ? (digits < others ? -1 : 1) : strncmp(left, right, digits);
        if (order)
            return order;
        left += digits, right += digits;
    }
    return strcmp(a, b);
}

// Not mbrtowc: a minimal container has no UTF-8 locale.
uint32_t next_character(const char **text) {
    static const uint32_t lowest[] = {0, 0x80, 0x800, 0x10000};
    const unsigned char *at = (const unsigned char *)(*text)++;
    if (*at < 0x80)
        return *at;
    int following = *at < 0xe0 ? 1 : *at < 0xf0 ? 2 : 3;
    uint32_t character = *at & 0x3fU >> following;
    for (int i = 1; i <= following; i++) {
        if ((at[i] & 0xc0) != 0x80)
            return REPLACEMENT_CHARACTER;
        character = character << 6 | (at[i] & 0x3fU);
    }
    bool surrogate = character >= 0xd800 && character <= 0xdfff;
    if (*at < 0xc0 || *at > 0xf4 || character < lowest[following] || character > 0x10ffff ||
        surrogate)
        return REPLACEMENT_CHARACTER;
    *text += following;
    return character;
}

char *valid_utf8(const char *text) {
    char *copy = must_have(malloc(strlen(text) * 3 + 1)), *out = copy;
    while (*text) {
        const char *start = text;
        bool replaced = next_character(&text) == REPLACEMENT_CHARACTER;
        size_t length = replaced ? 3 : (size_t)(text - start);
        memcpy(out, replaced ? "\xef\xbf\xbd" : start, length);
        out += length;
    }
    *out = 0;
    return copy;
}
