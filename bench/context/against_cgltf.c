// Prints the milliseconds in which berth and cgltf each give a glTF's nodes with their world
// transforms, its inverse binds and all its keys as floats. nodes.py builds it, once it has cgltf.
#include "support/bench.h"

#include <berth/berth.h>

#define CGLTF_IMPLEMENTATION
#include <cgltf.h>

#include <stdio.h>

typedef struct reading {
    const char *path;
    size_t nodes, keys;
} reading;

static void read_with_berth(void *user) {
    reading *work = user;
    berth_error error;
    berth_content *content = berth_content_open(NULL, work->path, NULL, &error);
    if (!content)
        bench_fail("%s", error.message);
    *work = (reading){work->path, content->node_count};
    for (uint32_t clip = 0; clip < content->clip_count; clip++) {
        berth_keys *keys = berth_read_keys(content, clip, &error);
        if (!keys)
            bench_fail("%s", error.message);
        for (uint32_t i = 0; i < keys->channel_count; i++)
            work->keys += keys->channels[i].key_count;
        berth_keys_free(keys);
    }
    berth_content_close(content);
}

static void unpack(const cgltf_accessor *accessor) {
    size_t count = accessor ? cgltf_accessor_unpack_floats(accessor, NULL, 0) : 0;
    float *floats = count ? malloc(count * sizeof *floats) : NULL;
    if (count && (!floats || cgltf_accessor_unpack_floats(accessor, floats, count) != count))
        bench_fail("cgltf cannot unpack an accessor");
    __asm__ volatile("" : : "r"(floats) : "memory");
    free(floats);
}

static void read_with_cgltf(void *user) {
    reading *work = user;
    cgltf_options options = {0};
    cgltf_data *data;
    if (cgltf_parse_file(&options, work->path, &data) ||
        cgltf_load_buffers(&options, data, work->path))
        bench_fail("cgltf cannot read %s", work->path);
    *work = (reading){work->path, data->nodes_count};
    for (size_t i = 0; i < data->nodes_count; i++) {
        float world[16];
        cgltf_node_transform_world(&data->nodes[i], world);
        __asm__ volatile("" : : "r"(world) : "memory");
    }
    for (size_t i = 0; i < data->skins_count; i++)
        unpack(data->skins[i].inverse_bind_matrices);
    for (size_t clip = 0; clip < data->animations_count; clip++) {
        for (size_t i = 0; i < data->animations[clip].channels_count; i++) {
            const cgltf_animation_sampler *sampler = data->animations[clip].channels[i].sampler;
            unpack(sampler->input);
            unpack(sampler->output);
            work->keys += sampler->input->count;
        }
    }
    cgltf_free(data);
}

int main(int count, char **words) {
    if (count != 2)
        bench_fail("run this through bench/run.sh nodes");
    reading ours = {words[1]}, theirs = ours;
    contender both[] = {{read_with_berth, &ours}, {read_with_cgltf, &theirs}};
    bench_race(both, 2, 51, bench_thread_ms);
    if (ours.nodes != theirs.nodes || ours.keys != theirs.keys)
        bench_fail("the two read %s differently", words[1]);
    printf("%f %f\n", both[0].best_ms, both[1].best_ms);
}
