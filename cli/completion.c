// `berth completion`: shell completion, from the command tables.
#include "commands.h"
#include "core/help.h"

#include <stdio.h>
#include <string.h>

// Where no reply is given, `-o default` has bash complete a file name.
static void print_bash(void) {
    fputs("_berth() {\n"
          "    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD-1]} offers=\n"
          "    [[ $word == = ]] && word=\n"
          "    [[ $before == = ]] && before=${COMP_WORDS[COMP_CWORD-2]}\n"
          "    if ((COMP_CWORD == 1)); then\n"
          "        offers='--help --version",
          stdout);
    for (const command *const *each = commands; *each; each++)
        printf(" %s", (*each)->name);
    puts("'\n    else\n        case \"${COMP_WORDS[1]} $before \" in");
    for (const command *const *each = commands; *each; each++) {
        const option *const *options = (*each)->options;
        for (size_t i = 0; options[i]; i++)
            if (options[i]->choices)
                printf("        '%s --%s '*) offers='%s' ;;\n", (*each)->name, options[i]->name,
                       join_choices(options[i], " ").text);
        printf("        '%s '*) [[ $word == -* ]] && offers='--help", (*each)->name);
        for (size_t i = 0; options[i]; i++)
            printf(" --%s", options[i]->name);
        puts("' ;;");
    }
    puts("        esac\n    fi\n"
         "    COMPREPLY=($(compgen -W \"$offers\" -- \"$word\"))\n"
         "}\ncomplete -o default -F _berth berth");
}

// For use between single quotes, where zsh's completion gives `[`, `]` and `:` a meaning.
static void print_zsh_text(const char *text) {
    for (; *text; text++) {
        if (*text == '\'')
            fputs("'\\''", stdout);
        else
            printf("%s%c", strchr("[]:\\", *text) ? "\\" : "", *text);
    }
}

static void print_zsh_option(const option *option) {
    printf(" \\\n        '*--%s%s[", option->name, option->value_name ? "=" : "");
    print_zsh_text(option->help);
    putchar(']');
    if (option->value_name) {
        putchar(':');
        print_zsh_text(option->value_name);
        if (option->choices)
            printf(":(%s)", join_choices(option, " ").text);
        else
            fputs(option->type == OPTION_PATH ? ":_files" : ": ", stdout);
    }
    putchar('\'');
}

static void print_zsh(void) {
    puts("#compdef berth\nif ((CURRENT == 2)); then\n    local -a names=(");
    for (const command *const *each = commands; *each; each++) {
        printf("        '%s:", (*each)->name);
        print_zsh_text((*each)->summary);
        puts("'");
    }
    puts("    )\n    _describe command names\n    return\nfi\n"
         "shift words\n((CURRENT--))\ncase $words[1] in");
    for (const command *const *each = commands; *each; each++) {
        printf("%s)\n    _arguments '--help[show options and examples]'", (*each)->name);
        for (const option *const *option = (*each)->options; *option; option++)
            print_zsh_option(*option);
        puts((*each)->operands ? " '*:file:_files' ;;" : " ;;");
    }
    puts("esac");
}

static exit_status run(const arguments *arguments) {
    const char *shell = arguments->operands[0];
    if (strcmp(shell, "bash") == 0)
        print_bash();
    else if (strcmp(shell, "zsh") == 0)
        print_zsh();
    else
        return usage_error(arguments, "SHELL is bash or zsh, not '%s'", shell);
    return STATUS_DONE;
}

const command completion_command = {
    .name = "completion",
    .operands = "SHELL",
    .summary = "print the completion script for bash or zsh",
    .examples = {{"source <(berth completion bash)", "Complete commands and options in this bash."},
                 {"berth completion zsh > ~/.zfunc/_berth", "Install it in a folder on $fpath."}},
    .run = run,
};
