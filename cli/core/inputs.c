#include "core/inputs.h"

#include "core/json.h"
#include "core/process.h"
#include "core/terminal.h"
#include "core/text.h"

#include <stdlib.h>
#include <string.h>

const option option_root = {"root", OPTION_PATH, "DIR", "open nothing outside this folder"};

bool inputs_unconfined(const arguments *arguments) {
    return !option_given(arguments, &option_root);
}

bool inputs_mount(const arguments *arguments, berth_files *files) {
    berth_mount_desc desc = {.path = option_text(arguments, &option_root)};
    berth_error error;
    if (!desc.path || berth_files_mount(files, &desc, &error).id)
        return true;
    usage_error(arguments, "--root %s", error.message);
    return false;
}

berth_files *inputs_open(const arguments *arguments, berth_log log) {
    berth_files_desc desc = {.host.log = log, .unconfined = inputs_unconfined(arguments)};
    berth_files *files = must_have(berth_files_create(&desc, NULL));
    if (inputs_mount(arguments, files))
        return files;
    berth_files_destroy(files);
    return NULL;
}

// The real path of the file, or of the pack in `pack[entry]`. `*rest` is what follows it.
static char *real_path_of(const char *typed, const char **rest) {
    size_t length = strlen(typed);
    char *path = must_have(strdup(typed)), *real;
    bool may_be_entry = length && typed[length - 1] == ']';
    for (char *bracket; !(real = system_real_path(path)); *bracket = 0)
        if (!may_be_entry || !(bracket = strrchr(path, '[')))
            break;
    *rest = typed + strlen(path);
    free(path);
    return real;
}

char *input_path(const arguments *arguments, const char *typed) {
    const char *given_root = option_text(arguments, &option_root), *rest;
    char *root = given_root ? system_real_path(given_root) : NULL;
    char *real = root ? real_path_of(typed, &rest) : NULL, *path = NULL;
    if (real) {
        // A file outside keeps its absolute path, which berth then refuses.
        size_t length = strlen(root) - (root[strlen(root) - 1] == '/');
        bool inside = strncmp(real, root, length) == 0 && real[length] == '/';
        if (asprintf(&path, "%s%s", inside ? real + length + 1 : real, rest) < 0)
            path = NULL;
    } else {
        path = strdup(typed);
    }
    free(root);
    free(real);
    return must_have(path);
}

char *input_os_path(const arguments *arguments, const char *path) {
    const char *root = option_text(arguments, &option_root);
    return root && !system_is_absolute(path) ? text_format("%s/%s", root, path)
                                             : must_have(strdup(path));
}

char *input_real_path(const arguments *arguments, const char *path) {
    const char *entry;
    char *located = input_os_path(arguments, path), *real = real_path_of(located, &entry);
    free(located);
    return real;
}

char *input_real_name(const arguments *arguments, const char *path) {
    const char *entry;
    char *located = input_os_path(arguments, path), *real = real_path_of(located, &entry);
    char *name = real ? text_format("%s%s", real, entry) : NULL;
    free(located);
    free(real);
    return name;
}

exit_status input_failed(const arguments *arguments, const char *typed, const char *message) {
    report_error("%s", message);
    if (option_given(arguments, &option_json)) {
        json *line = json_begin(stdout);
        json_text(line, "path", typed);
        json_text(line, "error", message);
        json_end(line);
    }
    return STATUS_UNREADABLE;
}

exit_status input_refused(const arguments *arguments, const char *typed, const char *cause) {
    char *message = text_format("%s: %s", typed, cause);
    exit_status status = input_failed(arguments, typed, message);
    free(message);
    return status;
}
