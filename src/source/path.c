#include "source/path.h"
#include "base/ascii.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static bool fail_too_long(berth_error *error) {
    return fail(error, BERTH_ERROR_LIMIT, "the path is longer than %d bytes", OS_PATH_ROOM - 1);
}

bool path_format(path_text *path, berth_error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(path->text, sizeof path->text, format, arguments);
    va_end(arguments);
    return (length >= 0 && (size_t)length < sizeof path->text) || fail_too_long(error);
}

bool path_copy(path_text *path, berth_error *error, const char *text) {
    size_t length = strlen(text);
    if (length >= sizeof path->text)
        return fail_too_long(error);
    memcpy(path->text, text, length + 1);
    return true;
}

void path_normalise(char *path) {
    if (OS_BACKSLASH_SEPARATES)
        path_turn_backslashes(path);
    char *start = path + (*path == '/'), *out = start;
    size_t names = 0; // written so far, which a `..` can take away
    for (const char *at = start; *at;) {
        size_t length = strcspn(at, "/");
        bool up = length == 2 && at[0] == '.' && at[1] == '.';
        if (up && names) {
            names--;
            while (out > start && *--out != '/')
                continue;
        } else if (length > 1 || (length == 1 && *at != '.')) {
            if (out > start)
                *out++ = '/';
            memmove(out, at, length);
            out += length;
            names += !up;
        }
        at += length + (at[length] == '/');
    }
    *out = 0;
}

size_t path_folder_length(const char *path) {
    size_t length = strlen(path);
    while (length && path[length - 1] != '/' &&
           !(OS_BACKSLASH_SEPARATES && path[length - 1] == '\\'))
        length--;
    return length;
}

bool path_is_absolute(const char *path) {
    bool letter = (*path | 0x20) >= 'a' && (*path | 0x20) <= 'z';
    return *path == '/' || (letter && path[1] == ':' && (path[2] == '/' || path[2] == '\\'));
}

bool path_leaves_root(const char *path) {
    return path_is_absolute(path) || strcmp(path, "..") == 0 || strncmp(path, "../", 3) == 0;
}

const char *path_below(const char *folder, const char *path) {
    size_t length = strlen(folder);
    if (strncmp(folder, path, length) != 0)
        return NULL;
    if (length == 0 || folder[length - 1] == '/' || !path[length])
        return path + length;
    return path[length] == '/' ? path + length + 1 : NULL;
}

static bool follows_extension(const char *path, const char *at) {
    const char *extension = at;
    while (extension > path && !strchr("./ []", extension[-1]))
        extension--;
    return extension < at && extension > path && extension[-1] == '.';
}

const char *path_entry_bracket(const char *path) {
    const char *at = path + strlen(path);
    if (at == path || at[-1] != ']')
        return NULL;
    const char *paired = NULL, *after_file = NULL;
    ptrdiff_t depth = 0;
    while (--at > path) {
        depth += (*at == ']') - (*at == '[');
        if (!paired && !depth)
            paired = at;
        if (*at == '[' && follows_extension(path, at))
            after_file = at;
    }
    return depth && after_file ? after_file : paired;
}

bool path_turn_backslashes(char *path) {
    bool changed = false;
    for (; (path = strchr(path, '\\')); changed = true)
        *path = '/';
    return changed;
}

static int hex_value(char digit) {
    if (digit >= '0' && digit <= '9')
        return digit - '0';
    return (digit | 0x20) >= 'a' && (digit | 0x20) <= 'f' ? (digit | 0x20) - 'a' + 10 : -1;
}

bool path_decode_percents(char *path) {
    char *out = path;
    for (; *path; path++) {
        int high = *path == '%' ? hex_value(path[1]) : -1;
        int low = high < 0 ? -1 : hex_value(path[2]);
        if (low >= 0 && (high || low)) {
            *out++ = (char)(high << 4 | low);
            path += 2;
        } else {
            *out++ = *path;
        }
    }
    *out = 0;
    return out != path;
}

// For characters that take two bytes in UTF-8.
static uint32_t lower_case(uint32_t point) {
    if ((point >= 0xc0 && point <= 0xde && point != 0xd7) || (point >= 0x391 && point <= 0x3ab) ||
        (point >= 0x410 && point <= 0x42f))
        return point + 0x20;
    if (point >= 0x400 && point <= 0x40f)
        return point + 0x50;
    // Latin Extended-A holds pairs, upper case first.
    if ((point >= 0x100 && point <= 0x12f) || (point >= 0x14a && point <= 0x177))
        return point | 1;
    if ((point >= 0x139 && point <= 0x148) || (point >= 0x179 && point <= 0x17e))
        return point + (point & 1);
    return point;
}

size_t path_fold(const char *name, size_t length, uint8_t *folded) {
    // U+00E0 to U+00FF as macOS stores them: a letter, then the accent at an offset from U+0300.
    static const char letters[] = "aaaaaa ceeeeiiii nooooo  uuuuy y";
    static const uint8_t accents[] = {0, 1, 2, 3, 8, 0xa, 0, 0x27, 0, 1, 2, 8, 0, 1, 2, 8,
                                      0, 3, 0, 1, 2, 3,   8, 0,    0, 0, 1, 2, 8, 1, 0, 8};
    const uint8_t *at = (const uint8_t *)name, *end = at + length;
    uint8_t *out = folded;
    for (; at < end; at++) {
        if ((*at & 0xe0) != 0xc0 || at + 1 == end || (at[1] & 0xc0) != 0x80) {
            *out++ = (unsigned char)ascii_lower((char)*at);
            continue;
        }
        uint32_t point = lower_case((at[0] & 0x1fU) << 6 | (at[1] & 0x3fU));
        at++;
        if (point >= 0xe0 && point <= 0xff && letters[point - 0xe0] != ' ') {
            *out++ = (uint8_t)letters[point - 0xe0];
            point = 0x300U + accents[point - 0xe0];
        }
        *out++ = (uint8_t)(0xc0 | point >> 6);
        *out++ = (uint8_t)(0x80 | (point & 0x3f));
    }
    return (size_t)(out - folded);
}
