#include "survey/patterns.h"

#include "core/terminal.h"

#include <ctype.h>
#include <string.h>

const option option_exclude = {"exclude", OPTION_TEXT, "PATTERN",
                               "leave out the files and folders that match; may be repeated"};

patterns patterns_read(const arguments *arguments, const option *option) {
    patterns read = {option};
    for (const char *given; (given = option_text_at(arguments, option, read.list.count));) {
        char *text = must_have(strdup(given + (strncmp(given, "./", 2) == 0 ? 2 : 0)));
        for (size_t length = strlen(text); length && text[length - 1] == '/';)
            text[--length] = 0;
        list_push(&read.list, (pattern){given, text});
    }
    return read;
}

char *path_without_brackets(const char *path) {
    char *plain = must_have(strdup(path)), *bracket = strchr(plain, '[');
    if (bracket && plain[strlen(plain) - 1] == ']') {
        plain[strlen(plain) - 1] = 0;
        *bracket = '/';
    }
    return plain;
}

// NULL after the last.
static const char *next_name(const char *path) {
    const char *slash = strchr(path, '/');
    return slash ? slash + 1 : NULL;
}

static int folded(uint32_t character) {
    return character < 128 ? tolower((int)character) : (int)character;
}

// Moves `*text` past one `?`, `[...]` or plain character, and says whether that takes `character`.
static bool takes_character(const char **text, int character) {
    const char *at = *text;
    if (*at != '[' || at[1 + strcspn(at + 1, "]/")] != ']')
        return folded(next_character(text)) == character || *at == '?';
    bool negated = *++at == '!', listed = false;
    for (at += negated; *at != ']';) {
        int low = folded(next_character(&at)), high = low;
        if (*at == '-' && at[1] != ']') {
            at++;
            high = folded(next_character(&at));
        }
        listed |= low <= character && character <= high;
    }
    *text = at + 1;
    return listed != negated;
}

static bool ends_name(const char *at) {
    return !*at || *at == '/';
}

// Compares the first name of each. After a mismatch, the last `*` takes one more character.
static bool name_matches(const char *text, const char *name) {
    const char *after_star = NULL, *retry = NULL;
    for (;;) {
        if (*text == '*') {
            after_star = ++text;
            retry = name;
        } else if (ends_name(name)) {
            return ends_name(text);
        } else if (ends_name(text) || !takes_character(&text, folded(next_character(&name)))) {
            if (!after_star)
                return false;
            next_character(&retry);
            text = after_star;
            name = retry;
        }
    }
}

// The same by names, with `**/` for a star. One is implied at each end of the pattern.
static bool matches(const char *text, const char *path) {
    const char *after_gap = text, *retry = path;
    while (text && path) {
        if (strncmp(text, "**/", 3) == 0) {
            after_gap = text += 3;
            retry = path;
        } else if (name_matches(text, path)) {
            text = next_name(text);
            path = next_name(path);
        } else {
            text = after_gap;
            path = retry = next_name(retry);
        }
    }
    return !text;
}

bool patterns_match(patterns *patterns, const char *path, size_t outer) {
    bool any = false;
    for (size_t i = 0; i < patterns->list.count; i++) {
        pattern *each = &patterns->list.items[i];
        char *plain = path_without_brackets(path);
        if (strcmp(each->given, path) == 0 ||
            matches(each->text, plain + (strchr(each->text, '/') ? 0 : outer)))
            any = each->matched = true;
        free(plain);
    }
    return any;
}

void patterns_warn(const patterns *patterns) {
    for (size_t i = 0; i < patterns->list.count; i++)
        if (!patterns->list.items[i].matched)
            report_warning("--%s '%s' matches nothing", patterns->option->name,
                           patterns->list.items[i].given);
}

void patterns_free(patterns *patterns) {
    for (size_t i = 0; i < patterns->list.count; i++)
        free(patterns->list.items[i].text);
    free(patterns->list.items);
}
