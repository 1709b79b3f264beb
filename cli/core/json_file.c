#include "core/json_file.h"

#include "core/process.h"
#include "core/text.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_NESTING = 64
};

// yajl frees its tree by recursion.
static bool nests_too_deep(const char *text) {
    int depth = 0;
    for (bool quoted = false; *text && depth <= MOST_NESTING; text++) {
        if (quoted && *text == '\\' && text[1])
            text++;
        else if (*text == '"')
            quoted = !quoted;
        else if (!quoted)
            depth += (*text == '[' || *text == '{') - (*text == ']' || *text == '}');
    }
    return depth > MOST_NESTING;
}

static yajl_val parse(char *text, berth_error *error) {
    text += strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    const char *wrong = text[0] == '\xff' || text[0] == '\xfe' ? "saved as UTF-16, not UTF-8"
                        : nests_too_deep(text)                 ? "nested too deeply"
                                                               : NULL;
    if (wrong) {
        snprintf(error->message, sizeof error->message, "%s", wrong);
        return NULL;
    }
    char *end = text + strlen(text);
    while (end > text && isspace((unsigned char)end[-1]))
        *--end = 0;
    const char *line = strrchr(text, '\n');
    bool has_lines = line && line[1] == '{';
    yajl_val value =
        yajl_tree_parse(has_lines ? line : text, error->message, sizeof error->message);
    error->message[strcspn(error->message, "\n")] = 0;
    return value;
}

// It ends at a zero, which keeps a device from being read for ever. NULL if a read fails.
static char *read_text(FILE *file) {
    char *text = NULL;
    for (size_t size = 0, room = BUFSIZ;; room *= 2) {
        text = must_have(realloc(text, room + 1));
        size += fread(text + size, 1, room - size, file);
        text[size] = 0;
        if (ferror(file))
            break;
        if (strlen(text) < room)
            return text;
    }
    free(text);
    return NULL;
}

yajl_val json_file_read(const char *path, berth_error *error) {
    *error = (berth_error){.code = BERTH_ERROR_CORRUPT};
    FILE *file = system_open(path, false);
    char *text = file ? read_text(file) : NULL;
    yajl_val value = NULL;
    if (text && *text)
        value = parse(text, error);
    else
        snprintf(error->message, sizeof error->message, "%s",
                 text ? "the file is empty" : strerror(errno));
    free(text);
    if (file)
        fclose(file);
    return value;
}

bool json_whole_number(yajl_val value, uint64_t *number) {
    if (!YAJL_IS_NUMBER(value) || parse_whole_number(value->u.number.r, number))
        return YAJL_IS_NUMBER(value);
    double real = value->u.number.d;
    *number = real >= 0 && real <= 0x1p53 ? (uint64_t)real : 0;
    return (double)*number == real;
}

yajl_val json_member(yajl_val object, const char *key) {
    return yajl_tree_get(object, (const char *[]){key, NULL}, yajl_t_any);
}
