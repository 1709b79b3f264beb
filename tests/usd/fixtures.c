#include "fixtures.h"

#include <stdio.h>
#include <stdlib.h>

asset *open_prims(const char *prims) {
    char *text = NULL;
    require(asprintf(&text, IN_METRES "%s", prims) > 0);
    const char *path = model_write("scene.usda", text);
    free(text);
    return model_open(path);
}
