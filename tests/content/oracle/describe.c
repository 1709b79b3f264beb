// Prints all that the public API tells of a file's content, as JSON.
#include <berth/berth.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void text(const char *key, const char *value) {
    printf("\"%s\":\"", key);
    for (; value && *value; value++)
        printf((unsigned char)*value < ' ' || *value == '"' || *value == '\\' ? "\\u%04x" : "%c",
               *value);
    printf("\",");
}

static void floats(const char *key, const float *values, size_t count) {
    printf("\"%s\":[", key);
    for (size_t i = 0; i < count; i++)
        printf("%s%.9g", i ? "," : "", isinf(values[i]) ? 1e39 : (double)values[i]);
    printf("],");
}

static void numbers(const char *key, const uint32_t *values, size_t count) {
    printf("\"%s\":[", key);
    for (size_t i = 0; i < count; i++)
        printf("%s%d", i ? "," : "", (int)values[i]);
    printf("],");
}

#define FLOATS(of, member) \
    floats(#member, (const float *)&(of)->member, sizeof(of)->member / (sizeof(float)))
#define NUMBER(of, member) printf("\"" #member "\":%d,", (int)(of)->member)

// Loops over `i`. Every object has a last member, so that all others may end in a comma.
#define EACH(key, count)                            \
    for (uint32_t i = (printf("\"" key "\":["), 0); \
         i < (count) ? printf(i ? ",{" : "{") : !printf("],"); printf("\"_\":0}"), i++)

static void print_factors(const berth_factors *f) {
    FLOATS(f, anisotropy), FLOATS(f, anisotropy_rotation), FLOATS(f, clearcoat);
    FLOATS(f, clearcoat_roughness), FLOATS(f, diffuse_transmission);
    FLOATS(f, diffuse_transmission_color), FLOATS(f, dispersion), FLOATS(f, emissive_strength);
    FLOATS(f, ior), FLOATS(f, iridescence), FLOATS(f, iridescence_ior);
    FLOATS(f, iridescence_thickness_min), FLOATS(f, iridescence_thickness_max);
    FLOATS(f, sheen_color), FLOATS(f, sheen_roughness), FLOATS(f, specular);
    FLOATS(f, specular_color), FLOATS(f, transmission), FLOATS(f, thickness);
    FLOATS(f, attenuation_distance), FLOATS(f, attenuation_color);
    FLOATS(f, specular_glossiness.diffuse), FLOATS(f, specular_glossiness.specular);
    FLOATS(f, specular_glossiness.glossiness), NUMBER(f, specular_glossiness.used);
}

static void print_material(const berth_material *material) {
    FLOATS(material, base_color), FLOATS(material, emissive);
    FLOATS(material, metallic), FLOATS(material, roughness);
    print_factors(material->factors), text("extras", material->extras);
    EACH ("bindings", material->binding_count) {
        text("name", material->bindings[i].name);
        FLOATS(&material->bindings[i], strength), NUMBER(&material->bindings[i], min_filter);
    }
}

static void print_node(const berth_node *node) {
    text("name", node->name), text("extras", node->extras);
    NUMBER(node, parent), NUMBER(node, skin), NUMBER(node, camera), NUMBER(node, light);
    FLOATS(node, local), FLOATS(node, world);
    FLOATS(node, translation), FLOATS(node, rotation), FLOATS(node, scale);
    floats("weights", node->weights, node->weight_count);
}

static _Noreturn void give_up(const berth_error *error) {
    fprintf(stderr, "%s\n", error->message);
    exit(1);
}

static void print_clip(const berth_content *content, uint32_t clip) {
    berth_error error;
    berth_keys *keys = berth_read_keys(content, clip, &error);
    if (!keys)
        give_up(&error);
    text("name", content->clips[clip].name), FLOATS(&content->clips[clip], seconds);
    text("extras", content->clips[clip].extras);
    EACH ("channels", keys->channel_count) {
        const berth_channel *channel = &keys->channels[i];
        size_t values = channel->interpolation == BERTH_INTERPOLATION_CUBIC ? 3 : 1;
        NUMBER(channel, node), NUMBER(channel, property), NUMBER(channel, interpolation);
        floats("times", channel->times, channel->key_count);
        floats("values", channel->values, values * channel->key_count * channel->components);
    }
    berth_keys_free(keys);
}

// Unskinned geometry is summed up, to keep the output small.
static void print_mesh(const berth_content *content, uint32_t mesh) {
    floats("morph", content->meshes[mesh].weights, content->meshes[mesh].target_count);
    text("extras", content->meshes[mesh].extras);
    berth_error error;
    berth_geometry *geometry = berth_read_geometry(content, mesh, &error);
    if (!geometry) {
        text("error", error.message);
        return;
    }
    double sum = 0;
    for (uint32_t i = 0; i < geometry->index_count; i++)
        sum += fabsf(geometry->positions[geometry->indices[i] * (size_t)3 + i % 3]);
    printf("\"sum\":%.9g,", sum);
    size_t skinned = geometry->joints ? geometry->vertex_count : 0;
    floats("positions", geometry->positions, skinned * 3);
    floats("weights", geometry->weights, skinned * 4);
    printf("\"joints\":[");
    for (size_t i = 0; i < skinned * 4; i++)
        printf("%s%u", i ? "," : "", geometry->joints[i]);
    printf("],");
    berth_geometry_free(geometry);
}

int main(int argc, char **argv) {
    berth_error error = {.message = "usage: content_describe FILE"};
    berth_content *content = argc == 2 ? berth_content_open(NULL, argv[1], NULL, &error) : NULL;
    if (!content)
        give_up(&error);
    printf("{");
    EACH ("nodes", content->node_count) {
        print_node(&content->nodes[i]);
    }
    EACH ("materials", content->material_count) {
        print_material(&content->materials[i]);
    }
    EACH ("meshes", content->mesh_count) {
        print_mesh(content, i);
    }
    EACH ("clips", content->clip_count) {
        print_clip(content, i);
    }
    EACH ("skins", content->skin_count) {
        const berth_skin *skin = &content->skins[i];
        numbers("joints", skin->joints, skin->joint_count);
        floats("inverse_binds", (const float *)skin->inverse_binds, (size_t)skin->joint_count * 12);
    }
    EACH ("cameras", content->camera_count) {
        const berth_camera *camera = &content->cameras[i];
        FLOATS(camera, fov_y), FLOATS(camera, half_height), FLOATS(camera, near_distance);
    }
    EACH ("lights", content->light_count) {
        const berth_light *light = &content->lights[i];
        NUMBER(light, kind), FLOATS(light, color), FLOATS(light, intensity), FLOATS(light, range);
    }
    printf("\"_\":0}\n");
    berth_content_close(content);
    return 0;
}
