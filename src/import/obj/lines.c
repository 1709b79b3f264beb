#include "import/obj/lines.h"

#include "base/arith.h"
#include "base/ascii.h"
#include "import/number.h"

#include <string.h>

bool obj_open_lines(obj_lines *lines, source *file, const cancel_flag *cancel, berth_error *error) {
    *lines = (obj_lines){.line_end = '\n'};
    scanner *in = &lines->in;
    if (!scanner_open(in, file, OBJ_SCANNER_BYTES, cancel, error))
        return false;
    scanner_skip_mark(in);
    if (memchr(in->at, 0, MIN(scanner_held(in), 4)))
        return scanner_fail(in, BERTH_ERROR_UNSUPPORTED, "it is binary or UTF-16, not UTF-8 text");
    if (!memchr(in->at, '\n', scanner_held(in)) && memchr(in->at, '\r', scanner_held(in)))
        lines->line_end = '\r';
    return !in->failed;
}

// A comment that ends in a folder's name goes no further.
static bool is_continued(const char *start, const char *end) {
    end -= end > start && end[-1] == '\r';
    return end > start && end[-1] == '\\' && *start != '#';
}

bool obj_next_line(obj_lines *lines, obj_line *line) {
    scanner *in = &lines->in;
    size_t length = 0;
    for (;;) {
        size_t held = scanner_held(in);
        const char *end = memchr(in->at + length, lines->line_end, held - length);
        length = end ? (size_t)(end - in->at) : held;
        if (!end && scanner_refill(in, held + 1))
            continue;
        lines->number++;
        if (!end || !is_continued(in->at, end))
            break;
        length++;
    }
    if (!scanner_held(in))
        return false;
    *line = (obj_line){in->at, in->at + length};
    lines->offset = scanner_offset(in);
    lines->longest = MAX(lines->longest, length);
    in->at += MIN(length + 1, scanner_held(in));
    return true;
}

obj_line obj_take_word(obj_line *line) {
    obj_skip_blanks(line);
    obj_line word = {line->at, line->at};
    while (word.end < line->end && !obj_is_blank(*word.end))
        word.end++;
    line->at = word.end;
    return word;
}

bool obj_word_is(obj_line word, const char *text) {
    for (; word.at < word.end; word.at++, text++)
        if (ascii_lower(*word.at) != *text)
            return false;
    return !*text;
}

uint32_t obj_take_numbers(obj_line *line, float *numbers, uint32_t most) {
    uint32_t count = 0;
    for (; count < most && obj_skip_blanks(line); count++) {
        double number;
        const char *end = number_parse_local(line->at, &number);
        if (end && *end == ',' && obj_is_blank(end[1]))
            end++;
        if (!end || !(obj_is_blank(*end) || *end == '#' || *end == '\\'))
            break;
        numbers[count] = number_to_float(number);
        line->at = end;
        if (*end == '#' && end[-1] == '.') { // Microsoft's "1.#QNAN"
            numbers[count] = 0;
            obj_take_word(line);
        }
    }
    return count;
}

void obj_take_name(obj_line *line, obj_name *name) {
    obj_skip_blanks(line);
    const char *start = line->at, *end = line->end;
    while (end > start && obj_is_blank(end[-1]))
        end--;
    if (end - start >= 2 && *start == '"' && end[-1] == '"') {
        start++;
        end--;
    }
    size_t length = MIN((size_t)(end - start), sizeof name->text - 1);
    memcpy(name->text, start, length);
    name->text[length] = 0;
    line->at = line->end;
}

static bool ends_in_extension(const char *start, const char *end) {
    end -= end > start && end[-1] == '"';
    const char *at = end;
    while (at > start &&
           (is_digit(at[-1]) || (ascii_lower(at[-1]) >= 'a' && ascii_lower(at[-1]) <= 'z')))
        at--;
    return at > start && at[-1] == '.' && end - at >= 3 && !is_digit(*at);
}

void obj_take_path(obj_line *line, obj_name *path) {
    obj_line kept = *line;
    for (const char *at = line->at, *word_end = at; at < line->end; at++) {
        if (*at == '#' && ends_in_extension(line->at, word_end)) {
            kept.end = word_end;
            break;
        }
        word_end = obj_is_blank(*at) ? word_end : at + 1;
    }
    obj_take_name(&kept, path);
    line->at = line->end;
}
