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

wchar_t next_character(const char **text) {
    wchar_t character = (unsigned char)**text;
    size_t length =
        character < 0x80 ? 1 : mbrtowc(&character, *text, strnlen(*text, 4), &(mbstate_t){0});
    bool valid = length <= 4 && character <= 0x10ffff;
    *text += valid ? length : 1;
    return valid ? character : REPLACEMENT_CHARACTER;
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
