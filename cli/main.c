#include "commands.h"
#include "core/help.h"
#include "core/process.h"
#include "core/suggest.h"
#include "core/terminal.h"

#include <string.h>

const char tool_summary[] =
    "get 3D assets and images onto a GPU without running out of memory or stalling a frame";

const char tool_conventions[] =
    "Sizes read as 512MiB, 512M, 512mb, 1.5G or plain bytes, all in powers of two. Results go to "
    "standard output, and progress and log lines to standard error. Relative references in an "
    "asset are followed unless --root confines them; absolute paths and URLs never are.\n"
    "Exit status: 0 done, 1 over budget, 2 wrong usage, 3 an input unreadable or incomplete, or an "
    "output not written. One bad file does not stop the others.";

static void print_overview(void) {
    printf("Usage: berth COMMAND [ARGUMENT]...\n\n");
    for (const command *const *each = commands; *each; each++) {
        printf("  %s%-12s%s", styled(stdout, STYLE_BOLD), (*each)->name,
               styled(stdout, STYLE_PLAIN));
        print_wrapped((*each)->summary, 14);
    }
    putchar('\n');
    print_wrapped(tool_conventions, 0);
    puts("\n'berth COMMAND --help' gives a command's options, with examples.");
}

static const command *find_command(const char *name) {
    suggestion closest = {name};
    for (const command *const *each = commands; *each; each++) {
        if (strcmp((*each)->name, name) == 0)
            return *each;
        suggestion_offer(&closest, (*each)->name);
    }
    suggestion_offer(&closest, "--help");
    suggestion_offer(&closest, "--version");
    if (closest.best)
        report_error("unknown command '%s'; did you mean '%s'?", name, closest.best);
    else
        report_error("unknown command '%s'; 'berth --help' lists them", name);
    return NULL;
}

static exit_status dispatch(char **words) {
    if (!words[0]) {
        report_error("missing COMMAND; 'berth --help' lists them");
        return STATUS_USAGE;
    }
    if (strcmp(words[0], "--version") == 0) {
        puts("berth " BERTH_VERSION);
        return process_finish(STATUS_DONE);
    }
    bool wants_help = asks_for_help(words[0]) || strcmp(words[0], "help") == 0;
    if (wants_help && !words[1]) {
        print_overview();
        return process_finish(STATUS_DONE);
    }
    const command *found = find_command(words[wants_help]);
    if (!found)
        return STATUS_USAGE;
    return command_run(found, wants_help ? (char *[]){"--help", NULL} : words + 1);
}

int main(int argc, char **argv) {
    process_start(argv);
    return (int)dispatch(argv + (argc > 0));
}
