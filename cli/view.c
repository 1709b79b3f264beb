// `berth view`: starts berth-view, which is a program of its own because it links OpenGL and GLFW.
#include "core/terminal.h"
#include "gpu/view_options.h"
#include "system/system.h"

#include <errno.h>
#include <string.h>

#define VIEWER "berth-view"

static exit_status run(const arguments *arguments) {
    // The words are the tail of the tool's own arguments, so the one before them is `view`.
    char **words = arguments->words - 1;
    words[0] = VIEWER;
    system_become(words);
    report_error("cannot start " VIEWER ", which is built where there is GLFW: %s",
                 strerror(errno));
    return STATUS_USAGE;
}

const command view_command = {VIEW_COMMAND_FIELDS, .run = run};
