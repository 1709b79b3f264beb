#include "core/file_kind.h"

#include "core/pictures.h"
#include "system/system.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

const file_kind ktx2_kind = {"a KTX2 file", {"\xabKTX 20\xbb"}};
static const file_kind zip_kind = {"a zip", {"PK\3\4"}};
const file_kind screenshot_kind = {"a PNG image", {"\x89PNG"}, .or_jpeg = true};
const file_kind jpeg_kind = {"a JPEG image", {"\xff\xd8\xff"}};
const file_kind page_kind = {"an HTML page", {"<!DOCTYPE html", "<html"}};
const file_kind trace_kind = {"a trace", {"{\"traceEvents\""}};

const file_kind *kind_for_name(const file_kind *kind, const char *path) {
    if (kind == &ktx2_kind && has_extension(path, (const char *[]){"zip", NULL}))
        return &zip_kind;
    bool jpeg = kind->or_jpeg && has_extension(path, (const char *[]){"jpg", "jpeg", NULL});
    return jpeg ? &jpeg_kind : kind;
}

bool file_is_of_kind(const char *path, const file_kind *kind) {
    char head[128] = "";
    FILE *file = system_open(path, false);
    if (!file)
        return false;
    head[fread(head, 1, sizeof head - 1, file)] = 0;
    fclose(file);
    for (const char *const *start = kind->starts; *start; start++)
        if (strncasecmp(head, *start, strlen(*start)) == 0)
            return true;
    return false;
}
