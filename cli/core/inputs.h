// The files named on the command line: how they are reached, and how a bad one is reported.
#pragma once

#include "core/command.h"

#include <berth/files.h>

extern const option option_root;

// For berth_files_desc and berth_desc: true unless --root is given.
bool inputs_unconfined(const arguments *arguments);

// Mounts --root, if it is given. Reports its own error, which is STATUS_USAGE.
bool inputs_mount(const arguments *arguments, berth_files *files);

// The two above on a new set of files, with this log. NULL after reporting an error.
berth_files *inputs_open(const arguments *arguments, berth_log log);

// The path to give to berth for one that the user typed, from malloc. Without --root it is the
// same. With it, a path counts from the current folder or, if nothing is there, from the root.
char *input_path(const arguments *arguments, const char *typed);

// Where the operating system has the file that berth calls `path`. From malloc.
char *input_os_path(const arguments *arguments, const char *path);

// The real path of that file, or of the pack that holds it. From malloc; NULL if there is none.
char *input_real_path(const arguments *arguments, const char *path);

// The same, followed by `[entry]` if it is one.
char *input_real_name(const arguments *arguments, const char *path);

// Reports a bad input on standard error and, under --json, as {"path", "error"} on standard output.
// Returns STATUS_UNREADABLE.
exit_status input_failed(const arguments *arguments, const char *typed, const char *message);

// The same, with the message "typed: cause".
exit_status input_refused(const arguments *arguments, const char *typed, const char *cause);
