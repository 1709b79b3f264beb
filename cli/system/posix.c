#include "system/system.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#include <wchar.h>

#ifdef __APPLE__
#include <mach-o/dyld.h>
#define UTF8_LOCALE "UTF-8"
#define MAXRSS_UNIT 1
#else
#define UTF8_LOCALE "C.UTF-8"
#define MAXRSS_UNIT 1024
#endif

// ---- The process

// A program that became this one by exec leaves it the figures of its own children.
static struct rusage inherited;

static void (*tidy_up)(void);
static atomic_int deferred_signal;

void system_start(char **words) {
    (void)words;
    getrusage(RUSAGE_CHILDREN, &inherited);
    // For the widths of characters. Numbers keep the C locale's form.
    setlocale(LC_CTYPE, UTF8_LOCALE);
    // Past a file size limit, a write fails as it does on a full disk.
    signal(SIGXFSZ, SIG_IGN);
    setvbuf(stderr, NULL, _IOLBF, BUFSIZ);
}

uint32_t system_processors(void) {
    long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count < 1 ? 1 : (uint32_t)count;
}

uint64_t system_peak_rss(void) {
#ifdef __linux__
    // getrusage would include the peak of whichever program started this one.
    uint64_t kib = 0;
    char line[256];
    FILE *status = system_open("/proc/self/status", false);
    while (status && !kib && fgets(line, sizeof line, status))
        if (strncmp(line, "VmHWM:", 6) == 0)
            kib = strtoull(line + 6, NULL, 10);
    if (status)
        fclose(status);
    return kib * 1024;
#else
    struct rusage usage;
    return getrusage(RUSAGE_SELF, &usage) == 0 ? (uint64_t)usage.ru_maxrss * MAXRSS_UNIT : 0;
#endif
}

uint64_t system_child_peak_rss(void) {
    struct rusage usage;
    bool ran = getrusage(RUSAGE_CHILDREN, &usage) == 0 && usage.ru_minflt > inherited.ru_minflt;
    return ran ? (uint64_t)usage.ru_maxrss * MAXRSS_UNIT : 0;
}

static void end_by_signal(int number) {
    tidy_up();
    signal(number, SIG_DFL);
    raise(number);
}

static void catch_interrupts(struct sigaction action) {
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, 0};
    for (const int *number = signals; *number; number++) {
        struct sigaction before;
        if (sigaction(*number, NULL, &before) == 0 && before.sa_handler == SIG_DFL)
            sigaction(*number, &action, NULL);
    }
}

void system_on_interrupt(void (*tidy)(void)) {
    tidy_up = tidy;
    catch_interrupts((struct sigaction){.sa_handler = end_by_signal});
}

static void note_signal(int number) {
    deferred_signal = number;
    signal(number, SIG_DFL);
}

void system_defer_interrupts(void) {
    catch_interrupts((struct sigaction){.sa_handler = note_signal, .sa_flags = SA_RESTART});
}

bool system_interrupted(void) {
    return deferred_signal;
}

void system_heed_interrupts(void) {
    if (deferred_signal)
        raise(deferred_signal);
}

static bool find_self(char *path, uint32_t room) {
#ifdef __APPLE__
    return _NSGetExecutablePath(path, &room) == 0;
#else
    return readlink("/proc/self/exe", path, room - 1) > 0;
#endif
}

void system_become(char **words) {
    char self[4096] = "", *beside;
    const char *slash = find_self(self, sizeof self) ? strrchr(self, '/') : NULL;
    if (slash && asprintf(&beside, "%.*s/%s", (int)(slash - self), self, words[0]) >= 0) {
        execv(beside, words);
        free(beside);
    }
    execvp(words[0], words);
}

// ---- Streams

bool system_is_terminal(FILE *stream) {
    const char *terminal = getenv("TERM");
    return !(terminal && strcmp(terminal, "dumb") == 0) && isatty(fileno(stream));
}

void system_lock(FILE *stream) {
    flockfile(stream);
}

void system_unlock(FILE *stream) {
    funlockfile(stream);
}

int system_columns(uint32_t character) {
    int columns = wcwidth((wchar_t)character);
    return columns < 0 ? 1 : columns;
}

// ---- Files

static bool inspect(const char *path, int flags, system_file *file) {
    struct stat status;
    if (fstatat(AT_FDCWD, path, &status, flags) != 0)
        return false;
    *file = (system_file){(uint64_t)status.st_dev, status.st_ino, (uint64_t)status.st_size,
                          status.st_mtime,
                          S_ISREG(status.st_mode)   ? SYSTEM_FILE
                          : S_ISDIR(status.st_mode) ? SYSTEM_FOLDER
                          : S_ISLNK(status.st_mode) ? SYSTEM_LINK
                                                    : SYSTEM_OTHER};
    return true;
}

bool system_inspect(const char *path, system_file *file) {
    return inspect(path, 0, file);
}

bool system_inspect_link(const char *path, system_file *file) {
    return inspect(path, AT_SYMLINK_NOFOLLOW, file);
}

bool system_is_absolute(const char *path) {
    return *path == '/';
}

char *system_real_path(const char *path) {
    return realpath(path, NULL);
}

bool system_list(const char *folder, void (*visit)(void *user, const char *name, system_kind kind),
                 void *user) {
    DIR *listing = opendir(folder);
    if (!listing)
        return false;
    const struct dirent *entry;
    while (errno = 0, (entry = readdir(listing)))
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            visit(user, entry->d_name,
                  entry->d_type == DT_REG   ? SYSTEM_FILE
                  : entry->d_type == DT_DIR ? SYSTEM_FOLDER
                  : entry->d_type == DT_LNK ? SYSTEM_LINK
                                            : SYSTEM_OTHER);
    int failure = errno;
    closedir(listing);
    errno = failure;
    return !failure;
}

FILE *system_open(const char *path, bool writing) {
    return fopen(path, writing ? "wbe" : "rbe");
}

FILE *system_open_locked(const char *path) {
    FILE *stream = system_open(path, true);
    // A file system without locks does without.
    if (!stream || flock(fileno(stream), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
        return stream;
    fclose(stream);
    errno = EBUSY;
    return NULL;
}

bool system_may_read(const char *path) {
    return access(path, R_OK) == 0;
}

bool system_may_write(const char *path) {
    return access(path, W_OK) == 0;
}

FILE *system_create_unique(char *path, const char *like) {
    int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor < 0)
        return NULL;
    mode_t mask = umask(0);
    umask(mask);
    struct stat old;
    // Some file systems have no modes.
    fchmod(descriptor, stat(like, &old) == 0 ? old.st_mode & 0777 : 0666 & ~mask);
    FILE *stream = fdopen(descriptor, "w+b");
    if (!stream) {
        close(descriptor);
        unlink(path);
        errno = ENOMEM;
    }
    return stream;
}

bool system_sync(FILE *stream) {
    return fsync(fileno(stream)) == 0;
}

bool system_make_folder(const char *path) {
    return mkdir(path, 0777) == 0;
}

bool system_replace(const char *from, const char *to) {
    return rename(from, to) == 0;
}

void system_remove(const char *path) {
    unlink(path);
}

void system_remove_folder(const char *path) {
    rmdir(path);
}

bool system_link(const char *from, const char *to) {
    return linkat(AT_FDCWD, from, AT_FDCWD, to, 0) == 0;
}

bool system_exchange(const char *from, const char *to) {
#if defined(RENAME_EXCHANGE)
    if (renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_EXCHANGE) == 0)
        return true;
#elif defined(RENAME_SWAP)
    if (renamex_np(from, to, RENAME_SWAP) == 0)
        return true;
#endif
    return system_exchange_in_steps(from, to);
}
