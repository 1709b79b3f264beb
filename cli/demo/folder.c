#include "folder.h"

#include "core/file_kind.h"
#include "core/terminal.h"
#include "core/text.h"
#include "system/system.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const file_kind city_kind = {"the demo's city", {CITY_START}};

char *folder_path(const char *folder, const char *name, unsigned number) {
    const char *slot = strstr(name, "%u");
    return slot ? text_format("%s/%.*s%u%s", folder, (int)(slot - name), name, number, slot + 2)
                : text_format("%s/%s", folder, name);
}

typedef enum occupant {
    NOTHING,
    EARLIER_OUTPUT,
    STRANGER
} occupant;

// The demo makes no links. `kind` is NULL for a file that its content does not tell.
static occupant find_occupant(const char *folder, const char *name, unsigned number,
                              const file_kind *kind, bool may_be_own) {
    char *path = folder_path(folder, name, number);
    system_file status;
    occupant found = NOTHING;
    if (system_inspect_link(path, &status)) {
        bool own = may_be_own && status.kind == SYSTEM_FILE &&
                   (!kind || !status.size || file_is_of_kind(path, kind));
        found = own ? EARLIER_OUTPUT : STRANGER;
    }
    if (found == STRANGER)
        report_error("%s: the demo will not replace a file that it did not write; choose another "
                     "--out",
                     path);
    free(path);
    return found;
}

bool folder_is_free(const char *folder, unsigned textures, unsigned pictures) {
    occupant city = find_occupant(folder, CITY_FILE, 0, &city_kind, true);
    bool marked = city == EARLIER_OUTPUT;
    bool is_free =
        city != STRANGER && find_occupant(folder, GEOMETRY_FILE, 0, NULL, marked) != STRANGER;
    for (unsigned i = 0; is_free && i < textures; i++)
        is_free = find_occupant(folder, TEXTURE_FILE, i, &jpeg_kind, marked) != STRANGER;
    for (unsigned i = 1; is_free && i <= pictures; i++)
        is_free = find_occupant(folder, PICTURE_FILE, i, &jpeg_kind, marked) != STRANGER;
    return is_free;
}

bool folder_write(const char *folder, const char *name, unsigned number,
                  void (*write)(FILE *file, void *user, unsigned number), void *user) {
    char *path = folder_path(folder, name, number);
    output_file output;
    bool opened = output_open(&output, path);
    if (opened)
        write(output.stream, user, number);
    bool written = opened && output_commit(&output);
    free(path);
    return written;
}

static void write_empty_city(FILE *file, void *user, unsigned number) {
    (void)user, (void)number;
    fputs(CITY_START "}\n", file);
}

bool folder_claim(const char *folder) {
    if (system_make_folder(folder) || errno == EEXIST)
        return folder_write(folder, CITY_FILE, 0, write_empty_city, NULL);
    report_error("%s: %s", folder, strerror(errno));
    return false;
}
