// What the tool needs of the operating system beyond C, POSIX threads and clocks. Nothing else in
// cli/ or viewer/ knows the OS. Paths are UTF-8 with `/`. A call that fails sets errno.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

// For a function whose format is its argument of this number. MinGW's `printf` means Microsoft's.
#ifdef __MINGW32__
#define PRINTF_LIKE(format_index) \
    __attribute__((format(gnu_printf, format_index, (format_index) + 1)))
#else
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#endif

// ---- The process

// Prepares the standard streams for UTF-8. On Windows it turns the backslashes in `words`.
void system_start(char **words);

uint32_t system_processors(void); // at least 1

uint64_t system_peak_rss(void);

// That of the largest child that has ended, which is berth-assimp; zero if none has run. An upper
// bound: Linux starts a child's count at the peak of the process that spawned it, and on Windows
// this process counts among its children.
uint64_t system_child_peak_rss(void);

// Calls `tidy` before an interrupt ends the process. It may call only system_remove.
void system_on_interrupt(void (*tidy)(void));

// From the first call, an interrupt is only noted, and a second one ends the process. The last call
// ends it if one came.
void system_defer_interrupts(void);
bool system_interrupted(void);
void system_heed_interrupts(void);

// Gives way to the program `words[0]`, from beside this one or the PATH. Returns if it cannot.
void system_become(char **words);

// ---- Streams

bool system_is_terminal(FILE *stream); // one that obeys escape sequences

// A thread may lock a stream again.
void system_lock(FILE *stream);
void system_unlock(FILE *stream);

// That a character takes on a terminal.
int system_columns(uint32_t character);

// ---- Files

typedef enum system_kind {
    SYSTEM_FILE,
    SYSTEM_FOLDER,
    SYSTEM_LINK,
    SYSTEM_OTHER, // a pipe or a device; in a listing, also what the file system does not tell
} system_kind;

typedef struct system_file {
    uint64_t device, number; // together they identify it
    uint64_t size;
    int64_t modified; // in seconds, as time() counts
    system_kind kind;
} system_file;

// The first follows links, and the second does not follow the last.
bool system_inspect(const char *path, system_file *file);
bool system_inspect_link(const char *path, system_file *file);

static inline bool system_is_folder(const char *path) {
    system_file file;
    return system_inspect(path, &file) && file.kind == SYSTEM_FOLDER;
}

bool system_is_absolute(const char *path);

// Absolute, and without links, `.` or `..`. From malloc; NULL if there is no such file.
char *system_real_path(const char *path);

// Visits each name but `.` and `..`, in any order.
bool system_list(const char *folder, void (*visit)(void *user, const char *name, system_kind kind),
                 void *user);

// Binary, and not passed on to other programs.
FILE *system_open(const char *path, bool writing);

// Makes or opens a file that no other process can have so until it is closed: that is EBUSY.
FILE *system_open_locked(const char *path);

bool system_may_read(const char *path);
bool system_may_write(const char *path);

// Makes a new file to read and write, and puts its name in place of the XXXXXX that ends `path`. It
// gets the permissions of the file `like`, if there is one.
FILE *system_create_unique(char *path, const char *like);

// Returns once what was flushed is on the disk.
bool system_sync(FILE *stream);

bool system_make_folder(const char *path);
bool system_replace(const char *from, const char *to);
void system_remove(const char *path);
void system_remove_folder(const char *path); // an empty one

// Gives a file, or a link itself, a second name.
bool system_link(const char *from, const char *to);

// Two folders trade names: at once, where the file system can.
bool system_exchange(const char *from, const char *to);
bool system_exchange_in_steps(const char *from, const char *to); // for the above
