// The patterns of a repeatable option, such as --exclude.
//
// A pattern matches whole names of a path, in any letter case, and a folder stands for all that is
// in it. `*`, `?` and `[...]` stay within a name, and `**/` is any number of folders.
#pragma once

#include "core/command.h"
#include "survey/list.h"

extern const option option_exclude;

typedef struct pattern {
    const char *given;
    char *text;
    bool matched;
} pattern;

typedef struct patterns {
    const option *option;
    ARRAY(pattern) list;
} patterns;

patterns patterns_read(const arguments *arguments, const option *option);

// The first `outer` bytes of the path lead to the set. A pattern of one name is not tried on them,
// so `old` does not match all that lies under /home/old/assets.
bool patterns_match(patterns *patterns, const char *path, size_t outer);

void patterns_warn(const patterns *patterns); // of each that has matched nothing
void patterns_free(patterns *patterns);

// `a.zip[b/c.png]` as `a.zip/b/c.png`, and any other path as it is. From malloc.
char *path_without_brackets(const char *path);
