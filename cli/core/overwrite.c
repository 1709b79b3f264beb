#include "core/overwrite.h"

#include "core/inputs.h"
#include "core/pictures.h"
#include "core/process.h"
#include "core/terminal.h"
#include "core/text.h"

#include <stdlib.h>
#include <string.h>

struct replaced_file {
    const option *option;
    system_file status;
};

// `user` is the asset that refers to the file, or NULL.
static bool spare_file(const arguments *arguments, const char *os_path, const char *user) {
    system_file input;
    if (!os_path || !system_inspect(os_path, &input))
        return true;
    for (size_t i = 0; i < arguments->replaced_count; i++) {
        const struct replaced_file *output = &arguments->replaced[i];
        if (output->status.device != input.device || output->status.number != input.number)
            continue;
        report_error("%s: --%s will not replace %s%s", option_text(arguments, output->option),
                     output->option->name, user ? "a file that is used by " : "an input",
                     user ? user : "");
        return false;
    }
    return true;
}

static bool spare_input(const arguments *arguments, const char *path, const char *user) {
    char *real = input_real_path(arguments, path);
    bool spared = spare_file(arguments, real, user);
    free(real);
    return spared;
}

bool outputs_spare_asset(const arguments *arguments, const char *path,
                         const berth_profile *profile) {
    if (!arguments->replaced_count)
        return true;
    bool spared = spare_input(arguments, path, NULL);
    for (size_t i = 0; spared && profile && i < profile->file_count; i++)
        spared = spare_input(arguments, profile->files[i], path);
    return spared;
}

static bool spare_operand(const arguments *arguments, berth_files *files, const char *typed,
                          const berth_profile_desc *desc) {
    picture_list list = {0};
    bool spared = true;
    if (pictures_add_folder(arguments, &list, typed, true)) {
        for (size_t i = 0; spared && i < list.count; i++)
            spared = spare_input(arguments, list.pictures[i].path, NULL);
    } else {
        char *path = input_path(arguments, typed);
        berth_profile *profile = berth_profile_file(files, path, desc, NULL);
        spared = outputs_spare_asset(arguments, path, profile);
        berth_profile_free(profile);
        free(path);
    }
    pictures_free(&list);
    return spared;
}

bool outputs_spare_operands(const arguments *arguments, const berth_profile_desc *desc) {
    if (!arguments->replaced_count)
        return true;
    berth_files *files = inputs_open(arguments, (berth_log){0});
    bool spared = files;
    for (size_t i = 0; spared && i < arguments->operand_count; i++)
        spared = spare_operand(arguments, files, arguments->operands[i], desc);
    berth_files_destroy(files);
    return spared;
}

static bool spare_named_files(const arguments *arguments) {
    bool spared = true;
    for (size_t i = 0; spared && i < arguments->operand_count; i++) {
        char *path = input_path(arguments, arguments->operands[i]);
        spared = spare_input(arguments, path, NULL);
        free(path);
    }
    for (const option *const *each = arguments->command->options; spared && *each; each++)
        if ((*each)->type == OPTION_PATH && !(*each)->writes)
            spared = spare_file(arguments, option_text(arguments, *each), NULL);
    return spared;
}

// An empty file, as mktemp or a shell's `>` leaves, has nothing to lose.
static bool keeps_its_kind(const arguments *arguments, const struct replaced_file *output) {
    const char *path = option_text(arguments, output->option);
    const file_kind *kind = kind_for_name(output->option->writes, path);
    if (!output->status.size || file_is_of_kind(path, kind))
        return true;
    if (system_may_read(path))
        report_error("%s: --%s will not replace a file that is not %s", path, output->option->name,
                     kind->name);
    else
        report_error("%s: --%s will not replace a file that it cannot read", path,
                     output->option->name);
    return false;
}

// The real path that the output will have, from malloc. NULL for a pipe or device, or if there is
// no such folder.
static char *destination_of(const char *path) {
    system_file status;
    if (system_inspect(path, &status))
        return status.kind == SYSTEM_FILE ? system_real_path(path) : NULL;
    const char *slash = strrchr(path, '/');
    char *copy = text_format("%.*s.", slash ? (int)(slash + 1 - path) : 0, path);
    char *folder = system_real_path(copy);
    char *destination = folder ? text_format("%s/%s", folder, slash ? slash + 1 : path) : NULL;
    free(folder);
    free(copy);
    return destination;
}

static const char *output_path(const arguments *arguments, const option *option) {
    return option->writes ? option_text(arguments, option) : NULL;
}

static bool are_apart(const arguments *arguments, const option *first, const option *second) {
    const char *path = output_path(arguments, first), *other = output_path(arguments, second);
    if (!path || !other)
        return true;
    char *here = destination_of(path), *there = destination_of(other);
    bool same = here && there && strcmp(here, there) == 0;
    if (same)
        report_error("%s: --%s and --%s would both write it", path, first->name, second->name);
    free(here);
    free(there);
    return !same;
}

bool outputs_plan(arguments *arguments) {
    arguments->replaced =
        must_have(calloc(arguments->given_count + 1, sizeof *arguments->replaced));
    for (const option *const *each = arguments->command->options; *each; each++) {
        for (const option *const *later = each + 1; *later; later++)
            if (!are_apart(arguments, *each, *later))
                return false;
        const char *path = output_path(arguments, *each);
        system_file status;
        if (path && system_inspect(path, &status) && status.kind == SYSTEM_FILE)
            arguments->replaced[arguments->replaced_count++] =
                (struct replaced_file){*each, status};
    }
    bool allowed = !arguments->replaced_count || spare_named_files(arguments);
    for (size_t i = 0; allowed && i < arguments->replaced_count; i++)
        allowed = keeps_its_kind(arguments, &arguments->replaced[i]);
    return allowed;
}
