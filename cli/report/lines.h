// The lines that a report on the terminal is made of.
#pragma once

#include <stddef.h>
#include <stdint.h>

void print_title(const char *title);

// A figure, an asset, the part of it if that has another name, and `text`.
void print_item(const char *figure, const char *path, const char *part, const char *text);

// What `count` items of one kind save together.
void print_total(uint64_t bytes, const char *text, size_t count);

// Says how many of `count` items follow the `shown` ones, if any do.
void print_more(size_t count, size_t shown);
