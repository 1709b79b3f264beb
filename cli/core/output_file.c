#include "core/output_file.h"

#include "core/process.h"
#include "core/terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_OPEN = 4
};

static const int ending_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, 0};
static char *_Atomic temporaries[MOST_OPEN];

static void remove_temporaries(void) {
    for (size_t i = 0; i < MOST_OPEN; i++) {
        const char *path = temporaries[i];
        if (path)
            unlink(path);
    }
}

static void end_by_signal(int number) {
    remove_temporaries();
    signal(number, SIG_DFL);
    raise(number);
}

static void catch_endings(void) {
    static bool caught;
    if (caught)
        return;
    caught = true;
    atexit(remove_temporaries);
    for (const int *number = ending_signals; *number; number++) {
        struct sigaction before;
        if (sigaction(*number, NULL, &before) == 0 && before.sa_handler == SIG_DFL)
            sigaction(*number, &(struct sigaction){.sa_handler = end_by_signal}, NULL);
    }
}

static bool replace_temporary(const char *old, char *new) {
    for (size_t i = 0; i < MOST_OPEN; i++) {
        if (temporaries[i] == old) {
            temporaries[i] = new;
            return true;
        }
    }
    errno = EMFILE;
    return false;
}

static FILE *open_temporary(output_file *output, mode_t mode) {
    const char *slash = strrchr(output->destination, '/');
    int folder_length = slash ? (int)(slash - output->destination) + 1 : 0;
    char *name;
    if (asprintf(&name, "%.*s.berth-XXXXXX", folder_length, output->destination) < 0)
        return NULL;

    // Listed before it exists, so that there is no moment at which a signal would leave it.
    catch_endings();
    int descriptor = replace_temporary(NULL, name) ? mkostemp(name, O_CLOEXEC) : -1;
    if (descriptor < 0) {
        int cause = errno;
        replace_temporary(name, NULL);
        free(name);
        errno = cause;
        return NULL;
    }
    output->temporary = name;
    fchmod(descriptor, mode); // some file systems have no modes
    return must_have(fdopen(descriptor, "w+b"));
}

static bool fail_output(output_file *output) {
    report_error("%s: cannot write: %s", output->path, strerror(errno));
    output_abandon(output);
    return false;
}

bool output_open(output_file *output, const char *path) {
    *output = (output_file){.path = path};
    struct stat existing;
    bool exists = stat(path, &existing) == 0;
    if (exists && !S_ISREG(existing.st_mode)) {
        output->stream = fopen(path, "wbe");
    } else if (!exists || access(path, W_OK) == 0) {
        mode_t mask = umask(0);
        umask(mask);
        output->destination = exists ? realpath(path, NULL) : strdup(path);
        if (output->destination)
            output->stream =
                open_temporary(output, exists ? existing.st_mode & 0777 : 0666 & ~mask);
    }
    return output->stream || fail_output(output);
}

static void forget(output_file *output) {
    if (output->temporary)
        replace_temporary(output->temporary, NULL);
    free(output->temporary);
    free(output->destination);
    *output = (output_file){0};
}

bool output_commit(output_file *output) {
    FILE *stream = output->stream;
    if (fflush(stream) != 0 || ferror(stream) || (output->temporary && fsync(fileno(stream)) != 0))
        return fail_output(output);
    output->stream = NULL;
    if (fclose(stream) != 0 ||
        (output->temporary && rename(output->temporary, output->destination) != 0))
        return fail_output(output);
    forget(output);
    return true;
}

void output_abandon(output_file *output) {
    if (output->stream)
        fclose(output->stream);
    if (output->temporary)
        unlink(output->temporary);
    forget(output);
}
