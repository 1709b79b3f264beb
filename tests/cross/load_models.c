// Loads each named model from the current folder, and prints its bytes or its error.
#include <berth/berth.h>

#include <inttypes.h>
#include <stdio.h>

int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        berth_context *context = berth_create(&(berth_desc){.threads = 2}, NULL);
        if (!context || !berth_mount(context, ".", NULL))
            return 1;
        berth_scene scene =
            berth_scene_open(context, argv[i], &(berth_scene_desc){.preload = true});
        do {
            berth_wait(context, 20);
            berth_update(context);
            berth_null_sync(context);
        } while (!berth_settled(context));
        const berth_error *error = berth_scene_query(context, scene).error;
        if (error)
            puts(error->message);
        else
            printf("%" PRIu64 " bytes\n", berth_get_stats(context).uploaded_bytes);
        berth_destroy(context);
    }
    return 0;
}
