// JSON that users give to the tool.
#pragma once

#include <berth/base.h>

#include <yajl/yajl_tree.h>

// The file's one value or, if it has one on each line, its last. NULL with the cause in `error`.
// Free it with yajl_tree_free.
yajl_val json_file_read(const char *path, berth_error *error);

// False unless the value is a whole number that is not negative. Takes NULL.
bool json_whole_number(yajl_val value, uint64_t *number);

// NULL unless `object` is an object with this key.
yajl_val json_member(yajl_val object, const char *key);
