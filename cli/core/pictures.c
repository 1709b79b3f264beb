#include "core/pictures.h"

#include "core/inputs.h"
#include "core/process.h"
#include "core/terminal.h"
#include "core/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

bool has_extension(const char *name, const char *const *extensions) {
    const char *dot = strrchr(name, '.');
    for (; dot && *extensions; extensions++)
        if (strcasecmp(dot + 1, *extensions) == 0)
            return true;
    return false;
}

bool named_as_picture(const char *name) {
    return has_extension(name, (const char *[]){"png", "jpg", "jpeg", "webp", "ktx2", "dds", "tga",
                                                "bmp", "hdr", "gif", "avif", "heic", "heif", NULL});
}

bool named_as_pack(const char *name) {
    return has_extension(name, (const char *[]){"zip", "qpk", "cbz", NULL});
}

const char *why_picture_is_passed_over(const char *name) {
    static const char *const unread[] = {"arw", "astc", "basis", "cr2", "cr3", "crn", "dng", "dpx",
                                         "exr", "ico",  "j2k",   "jp2", "jxl", "jxr", "kra", "ktx",
                                         "nef", "pam",  "pbm",   "pcx", "pfm", "pgm", "pic", "pkm",
                                         "pnm", "ppm",  "psb",   "psd", "pvr", "qoi", "sgi", "svg",
                                         "tif", "tiff", "tx",    "xcf", NULL};
    if (has_extension(name, (const char *[]){"apng", "jfif", "jpe", NULL}))
        return PASSED_OVER_UNNAMED;
    return has_extension(name, unread) ? PASSED_OVER_UNREAD : NULL;
}

void report_passed_over(const char *path, const char *cause) {
    report_warning("%s: passed over: %s", path, cause);
}

// Takes over both paths.
static void add(picture_list *list, char *path, char *typed) {
    if (list->count == list->capacity) {
        list->capacity = list->capacity * 2 + 16;
        list->pictures = must_have(realloc(list->pictures, list->capacity * sizeof(berth_picture)));
        list->typed = must_have(realloc((void *)list->typed, list->capacity * sizeof(char *)));
    }
    list->typed[list->count] = typed;
    list->pictures[list->count++] = (berth_picture){.path = path};
}

typedef struct gathering {
    berth_files *files;
    picture_list *list;
    const char *pack; // as typed: the one that is being listed
} gathering;

// A pack is mounted where its own file lies, so an entry's path follows the pack's name.
static char *typed_entry(const char *pack, const char *path) {
    const char *slash = strrchr(pack, '/');
    char *name = text_format("%s/", slash ? slash + 1 : pack);
    const char *at = strstr(path, name);
    char *typed = text_format("%s[%s]", pack, at ? at + strlen(name) : path);
    free(name);
    return typed;
}

// Hidden files include the `._name.png` that macOS leaves beside each picture.
static bool add_entry(void *user, const char *path) {
    const gathering *work = user;
    const char *name = strrchr(path, '/') + 1;
    if (*name != '.' && (strchr(name, '.') ? named_as_picture(name)
                                           : berth_image_probe(work->files, path, NULL,
                                                               &(berth_image_info){0}, NULL)))
        add(work->list, must_have(strdup(path)), typed_entry(work->pack, path));
    else if (*name != '.' && why_picture_is_passed_over(name))
        report_passed_over(path, why_picture_is_passed_over(name));
    return true;
}

static void note_name(void *names, const char *name, system_kind kind) {
    (void)kind;
    if (name[0] != '.')
        add(names, must_have(strdup(name)), NULL);
}

static int compare_names(const void *a, const void *b) {
    return compare_naturally(((const berth_picture *)a)->path, ((const berth_picture *)b)->path);
}

bool pictures_add_folder(const arguments *arguments, picture_list *list, const char *folder,
                         bool quiet) {
    picture_list names = {0};
    bool listed = system_list(folder, note_name, &names);
    if (names.count)
        qsort(names.pictures, names.count, sizeof *names.pictures, compare_names);
    for (size_t i = 0; listed && i < names.count; i++) {
        const char *name = names.pictures[i].path, *cause = why_picture_is_passed_over(name);
        char *path = text_format("%s/%s", folder, name);
        if (named_as_picture(name))
            add(list, input_path(arguments, path), must_have(strdup(path)));
        else if (cause && !quiet)
            report_passed_over(path, cause);
        free(path);
    }
    pictures_free(&names);
    return listed;
}

// Whatever is not a pack is taken for a picture, so that berth says what is wrong with it. A file
// outside --root is not even looked into.
static bool add_file(const arguments *arguments, gathering *work, const char *typed, bool exists,
                     berth_error *error) {
    char *path = input_path(arguments, typed);
    if (exists && !named_as_picture(typed) &&
        (inputs_unconfined(arguments) || !system_is_absolute(path))) {
        berth_mount_id pack =
            berth_files_mount(work->files, &(berth_mount_desc){path, typed}, error);
        if (pack.id || error->code != BERTH_ERROR_UNSUPPORTED || named_as_pack(typed)) {
            work->pack = typed;
            berth_files_list(work->files, pack, add_entry, work);
            free(path);
            return pack.id;
        }
    }
    add(work->list, path, must_have(strdup(typed)));
    return true;
}

static exit_status add_operand(const arguments *arguments, gathering *work, const char *typed) {
    size_t before = work->list->count;
    system_file status;
    berth_error error;
    bool exists = system_inspect(typed, &status);
    if (exists && status.kind == SYSTEM_FOLDER) {
        if (!pictures_add_folder(arguments, work->list, typed, false))
            return input_refused(arguments, typed, strerror(errno));
    } else if (!add_file(arguments, work, typed, exists, &error)) {
        return input_failed(arguments, typed, error.message);
    }
    return work->list->count > before ? STATUS_DONE
                                      : input_refused(arguments, typed, "it holds no pictures");
}

exit_status pictures_gather(const arguments *arguments, berth_files *files, picture_list *list) {
    *list = (picture_list){0};
    exit_status status = STATUS_DONE;
    for (size_t i = 0; i < arguments->operand_count; i++)
        if (add_operand(arguments, &(gathering){files, list}, arguments->operands[i]) !=
            STATUS_DONE)
            status = STATUS_UNREADABLE;
    return status;
}

void pictures_free(picture_list *list) {
    for (size_t i = 0; i < list->count; i++) {
        free((char *)list->pictures[i].path);
        free(list->typed[i]);
    }
    free((void *)list->typed);
    free(list->pictures);
}
