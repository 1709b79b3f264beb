// Files that only this user may read, and that outlast the process. Errors give the cause alone.
#pragma once

#include "os/file.h"

// Makes the folder `path` if need be, and in it one of this user's own, whose real path it gives.
// Fails if that is there already and others could reach into it.
bool os_private_folder(const char *path, char own[OS_PATH_ROOM], berth_error *error);

// For reading. It counts as modified now. False for anything but a plain file of this user's.
bool os_private_open(os_file *file, const char *path);

// A new file, for os_temporary_write.
bool os_private_create(os_file *file, const char *path, berth_error *error);

// At once, and in place of any file that is there.
bool os_private_rename(const char *from, const char *to);
void os_private_remove(const char *path);
