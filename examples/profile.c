// What will this asset cost on a phone, and should it stream?
//
//   example_profile model.glb
#include <berth/berth.h>

#include <inttypes.h>
#include <stdio.h>

int main(int argc, char **argv) {
    if (argc != 2) {
        fprintf(stderr, "usage: %s MODEL\n", argv[0]);
        return 2;
    }
    berth_error error;
    berth_profile_desc phone = {.gpu_budget = 256 * BERTH_MIB, .target.max_texture_side = 4096};
    berth_profile *profile = berth_profile_file(NULL, argv[1], &phone, &error);
    if (!profile) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }

    printf("%" PRIu64 " meshes take %" PRIu64 " bytes: %s\n", profile->meshes,
           profile->geometry_bytes, profile->policy.reasons[0]);
    printf("%zu textures take %" PRIu64 " bytes: %s\n", profile->texture_count,
           profile->texture_bytes, profile->policy.reasons[1]);
    for (size_t i = 0; i < profile->warning_count; i++)
        printf("warning: %s\n", profile->warnings[i]);
    berth_profile_free(profile);
    return 0;
}
