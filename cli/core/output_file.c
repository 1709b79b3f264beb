#include "core/output_file.h"

#include "core/process.h"
#include "core/terminal.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_OPEN = 4
};

static char *_Atomic temporaries[MOST_OPEN];

static void remove_temporaries(void) {
    for (size_t i = 0; i < MOST_OPEN; i++) {
        const char *path = temporaries[i];
        if (path)
            system_remove(path);
    }
}

static void catch_endings(void) {
    static bool caught;
    if (caught)
        return;
    caught = true;
    atexit(remove_temporaries);
    system_on_interrupt(remove_temporaries);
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

static FILE *open_temporary(output_file *output) {
    const char *slash = strrchr(output->destination, '/');
    int folder_length = slash ? (int)(slash - output->destination) + 1 : 0;
    char *name;
    if (asprintf(&name, "%.*s.berth-XXXXXX", folder_length, output->destination) < 0)
        return NULL;

    // Listed before it exists, so that there is no moment at which a signal would leave it.
    catch_endings();
    FILE *stream =
        replace_temporary(NULL, name) ? system_create_unique(name, output->destination) : NULL;
    if (!stream) {
        int cause = errno;
        replace_temporary(name, NULL);
        free(name);
        errno = cause;
        return NULL;
    }
    output->temporary = name;
    return stream;
}

static bool fail_output(output_file *output) {
    report_error("%s: cannot write: %s", output->path, strerror(errno));
    output_abandon(output);
    return false;
}

bool output_open(output_file *output, const char *path) {
    *output = (output_file){.path = path};
    system_file existing;
    bool exists = system_inspect(path, &existing);
    if (exists && existing.kind != SYSTEM_FILE) {
        output->stream = system_open(path, true);
    } else if (!exists || system_may_write(path)) {
        output->destination = exists ? system_real_path(path) : strdup(path);
        if (output->destination)
            output->stream = open_temporary(output);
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
    if (fflush(stream) != 0 || ferror(stream) || (output->temporary && !system_sync(stream)))
        return fail_output(output);
    output->stream = NULL;
    if (fclose(stream) != 0 ||
        (output->temporary && !system_replace(output->temporary, output->destination)))
        return fail_output(output);
    forget(output);
    return true;
}

void output_abandon(output_file *output) {
    if (output->stream)
        fclose(output->stream);
    if (output->temporary)
        system_remove(output->temporary);
    forget(output);
}
