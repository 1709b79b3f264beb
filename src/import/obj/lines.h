// The lines and words of OBJ and MTL files.
#pragma once

#include "import/scanner.h"

// What is left of a line. The byte at `end` can be read, and is no part of a word.
typedef struct obj_line {
    const char *at, *end;
} obj_line;

typedef struct obj_lines {
    scanner in;
    char line_end;   // a line feed, or a carriage return in a file that has none
    uint64_t number; // of the latest line, if reading began at the start
    uint64_t offset; // of the latest line
    size_t longest;
} obj_lines;

#define OBJ_SCANNER_BYTES (128 << 10)

// Starts at the top of the file. Close `lines->in` even if this fails.
bool obj_open_lines(obj_lines *lines, source *file, const cancel_flag *cancel, berth_error *error);

// The next line, joined with those that it continues on. It lasts until the next call. False at
// the end, and on failure.
bool obj_next_line(obj_lines *lines, obj_line *line);

// Tab, line ends, space and the other control characters.
static inline bool obj_is_blank(char character) {
    return (unsigned char)character <= ' ';
}

// Steps to the next word. False if there is none.
static inline bool obj_skip_blanks(obj_line *line) {
    const char *at = line->at;
    while (at < line->end &&
           (obj_is_blank(*at) || (*at == '\\' && (at[1] == '\n' || at[1] == '\r'))))
        at++;
    line->at = at;
    return at < line->end;
}

obj_line obj_take_word(obj_line *line);

// In any letter case. `text` is in lower case.
bool obj_word_is(obj_line word, const char *text);

// Reads up to `most` numbers, and returns how many there were.
uint32_t obj_take_numbers(obj_line *line, float *numbers, uint32_t most);

// A name or path, which may hold spaces.
typedef struct obj_name {
    char text[1024];
} obj_name;

// Takes the rest of the line, without the blanks or quotes around it.
void obj_take_name(obj_line *line, obj_name *name);

// The same, without a comment. File names may hold its mark, so it starts only after an extension.
void obj_take_path(obj_line *line, obj_name *path);
