#include "shapes.h"

#include "detail/cut.h"
#include "support/drain.h"
#include "support/heap.h"

#include <math.h>

static shape shape_with(uint32_t vertices, uint32_t indices) {
    shape made = {calloc(vertices + 1, sizeof(shape_vertex)),
                  calloc(indices + 1, sizeof(uint32_t))};
    require(made.vertices && made.indices);
    return made;
}

void shape_free(shape *shape) {
    free(shape->vertices);
    free(shape->indices);
}

static void add_quad(shape *shape, uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
    memcpy(shape->indices + shape->index_count, (uint32_t[]){a, b, c, a, c, d}, 6 * sizeof a);
    shape->index_count += 6;
}

static shape shape_of_grid(uint32_t columns, uint32_t rows) {
    uint32_t width = columns + 1;
    shape made = shape_with(width * (rows + 1), 6 * columns * rows);
    for (; made.vertex_count < width * (rows + 1); made.vertex_count++) {
        uint32_t at = made.vertex_count, column = at % width, row = at / width;
        made.vertices[at].uv[0] = (float)column / (float)columns;
        made.vertices[at].uv[1] = (float)row / (float)rows;
        if (column < columns && row < rows)
            add_quad(&made, at, at + 1, at + width + 1, at + width);
    }
    return made;
}

shape shape_torus(uint32_t around, uint32_t across, uint64_t seed) {
    rng dice = {seed};
    shape made = shape_of_grid(around, across);
    float waves[3], phase = rng_between(&dice, 0, 6);
    for (int i = 0; i < 3; i++)
        waves[i] = (float)(2 + rng_below(&dice, 4U << 2 * i));
    for (shape_vertex *at = made.vertices; at < made.vertices + made.vertex_count; at++) {
        float a = 6.2831853F * fmodf(at->uv[0], 1), b = 6.2831853F * fmodf(at->uv[1], 1), tube = 1;
        for (int i = 0; i < 3; i++)
            tube += 0.4F / waves[i] * sinf(waves[i] * a + phase) * cosf(waves[i] * b);
        at->normal = (vec3){{cosf(a) * cosf(b), sinf(a) * cosf(b), sinf(b)}};
        at->position = vec_step((vec3){{3 * cosf(a), 3 * sinf(a), 0}}, at->normal, tube);
    }
    return made;
}

shape shape_sheet(uint32_t side, float height) {
    rng dice = {side};
    shape made = shape_of_grid(side, side);
    for (shape_vertex *at = made.vertices; at < made.vertices + made.vertex_count; at++) {
        at->position = (vec3){{at->uv[0], at->uv[1], rng_between(&dice, 0, 1) * height}};
        at->normal = (vec3){{0, 0, 1}};
    }
    return made;
}

shape shape_boxes(uint32_t count, uint64_t seed) {
    rng dice = {seed};
    shape made = shape_with(24 * count, 36 * count);
    for (uint32_t box = 0; box < count; box++) {
        float ends[3][2];
        for (int axis = 0; axis < 3; axis++) {
            ends[axis][0] = rng_between(&dice, 0, 40);
            ends[axis][1] = ends[axis][0] + expf(rng_between(&dice, -2, 2.5F));
        }
        for (int face = 0; face < 6; face++) {
            int axis = face / 2, far = face % 2, u = (axis + 2 - far) % 3, v = (axis + 1 + far) % 3;
            uint32_t first = made.vertex_count;
            for (int corner = 0; corner < 4; corner++) {
                shape_vertex *at = &made.vertices[made.vertex_count++];
                at->position.at[axis] = ends[axis][far];
                at->position.at[u] = ends[u][corner == 1 || corner == 2];
                at->position.at[v] = ends[v][corner >= 2];
                at->normal.at[axis] = far ? 1 : -1;
                at->uv[0] = (float)face;
            }
            add_quad(&made, first, first + 1, first + 2, first + 3);
        }
    }
    return made;
}

static vec3 corner_of(const shape *shape, size_t corner) {
    return shape->vertices[shape->index_count ? shape->indices[corner] : corner].position;
}

static vec3 facing_of(const shape *shape, size_t first) {
    return vec_facing(corner_of(shape, first), corner_of(shape, first + 1),
                      corner_of(shape, first + 2));
}

void shape_facet(shape *old) {
    shape made = shape_with(old->index_count, old->index_count);
    made.vertex_count = made.index_count = old->index_count;
    for (uint32_t i = 0; i < old->index_count; i++) {
        vec3 facing = facing_of(old, i - i % 3);
        made.indices[i] = i;
        made.vertices[i].position = corner_of(old, i);
        made.vertices[i].normal = vec_step((vec3){0}, facing, 1 / sqrtf(vec_dot(facing, facing)));
    }
    shape_free(old);
    *old = made;
}

static uint32_t *shuffled(uint32_t count, rng *dice) {
    uint32_t *order = calloc(count + 1, sizeof *order);
    require(order);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t other = rng_below(dice, i + 1);
        order[i] = order[other];
        order[other] = i;
    }
    return order;
}

void shape_shuffle(shape *old, uint64_t seed) {
    rng dice = {seed};
    shape made = shape_with(old->vertex_count, old->index_count);
    uint32_t *vertices = shuffled(old->vertex_count, &dice),
             *triangles = shuffled(old->index_count / 3, &dice);
    for (; made.vertex_count < old->vertex_count; made.vertex_count++)
        made.vertices[vertices[made.vertex_count]] = old->vertices[made.vertex_count];
    for (uint32_t i = 0; i < old->index_count; i++)
        made.indices[made.index_count++] = vertices[old->indices[3 * triangles[i / 3] + i % 3]];
    free(vertices);
    free(triangles);
    shape_free(old);
    *old = made;
}

static const char *fresh_name(const char *extension) {
    static char name[32];
    static unsigned number;
    snprintf(name, sizeof name, "shape-%u.%s", number++, extension);
    return name;
}

void shape_add_accessors(const shape *shape, glb *file) {
    uint32_t count = shape->vertex_count;
    uint32_t view =
        glb_view(file, shape->vertices, count * sizeof(shape_vertex), sizeof(shape_vertex));
    static const char *const kinds[] = {"\"type\":\"VEC3\",\"min\":[-5,-5,-5],\"max\":[5,5,5]",
                                        "\"type\":\"VEC3\",\"byteOffset\":12",
                                        "\"type\":\"VEC2\",\"byteOffset\":24"};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        glb_add(file, "accessors", "{\"bufferView\":%u,\"componentType\":5126,\"count\":%u,%s}",
                view, count, kinds[i]);
    if (shape->index_count)
        glb_accessor(file, shape->indices, shape->index_count * sizeof(uint32_t), 5125,
                     shape->index_count, "SCALAR");
}

const char *shape_write(const shape *shape, int mode) {
    glb *file = glb_create();
    shape_add_accessors(shape, file);
    glb_add(file, "meshes",
            "{\"name\":\"shape\",\"primitives\":[{\"mode\":%d,%s" SHAPE_ATTRIBUTES "}]}", mode,
            shape->index_count ? "\"indices\":3," : "");
    glb_root(file, glb_add(file, "nodes", "{\"mesh\":0}"));
    return glb_write(file, fresh_name("glb"));
}

const char *shape_write_obj(const shape *shape) {
    char *text;
    size_t size;
    FILE *file = open_memstream(&text, &size);
    require(file);
    for (const shape_vertex *at = shape->vertices; at < shape->vertices + shape->vertex_count; at++)
        fprintf(file, "v %.9g %.9g %.9g\n", at->position.at[0], at->position.at[1],
                at->position.at[2]);
    for (const uint32_t *at = shape->indices; at < shape->indices + shape->index_count; at += 3)
        fprintf(file, "f %u %u %u\n", at[0] + 1, at[1] + 1, at[2] + 1);
    fclose(file);
    const char *path = scratch_write(fresh_name("obj"), text, size);
    free(text);
    return path;
}

static void check_rungs(const asset *asset, const detail *detail) {
    for (const detail_rung *rung = detail->rungs; rung < detail->rungs + detail->rung_count;
         rung++) {
        require(rung->error > 0 && rung->size.vertices > 0);
        require(rung->convex_error <= rung->error * 1.001);
        require(rung->bytes < asset_mesh_bytes(asset, asset->meshes.items));
        require(rung == detail->rungs ||
                (rung->bytes > rung[-1].bytes && rung->error < rung[-1].error));
    }
}

void build_all(built *out, const asset *asset) {
    *out = (built){asset};
    store_init(&out->store, asset->host, BERTH_GIB);
    const asset_mesh *mesh = asset->meshes.items;
    require(detail_suits(asset, mesh));
    watched_allocator *watched = model_allocator();
    size_t before = watched->live_bytes;
    watched->peak_bytes = before;
    heap_watch();
    detail_build *build = detail_build_open(asset, mesh, &out->store);
    require(build);
    for (berth_error error; !out->detail; out->steps++) {
        detail *made;
        build_result result = detail_build_step(build, &made, &error);
        require_ok(result != BUILD_FAILED, error);
        if (result != BUILD_PAUSED) {
            check_rungs(asset, made);
            *(result == BUILD_DONE ? &out->detail : &out->stand_in) = made;
        }
    }
    detail_build_close(build);
    uint64_t estimate = detail_build_scratch_bytes(asset, mesh);
    assert_in_range(watched->peak_bytes - before, estimate / 4, estimate);
    assert_in_range(heap_peak_growth(), 0, estimate);
    assert_int_equal(out->stand_in != NULL, detail_is_large(asset, mesh));
}

void built_free(built *built) {
    detail_free(built->detail);
    detail_free(built->stand_in);
    assert_int_equal(store_used_bytes(&built->store), 0);
    store_destroy(&built->store);
}

// Takes over the producer.
static shape read_buffer(const asset *asset, producer *producer, detail_size size,
                         size_t band_bytes) {
    require(producer);
    const asset_mesh *mesh = asset->meshes.items;
    asset_array arrays[8];
    berth_error error;
    uint8_t *bytes =
        drain_producer(producer, detail_arrays(asset, mesh, size, arrays), band_bytes, &error);
    require_ok(bytes, error);
    shape made = shape_with(size.vertices, size.indices);
    made.vertex_count = size.vertices;
    uint32_t a = 0;
    for (; a < mesh->attribute_count && !asset_mesh_array(asset, mesh, a)->indices; a++) {
        size_t stride = asset_array_stride(&arrays[a]);
        for (size_t i = 0; i < size.vertices; i++)
            memcpy((uint8_t *)&made.vertices[i] + 12 * a, bytes + arrays[a].offset + i * stride,
                   stride);
    }
    for (; made.index_count < size.indices; made.index_count++) {
        made.indices[made.index_count] = drained_index(bytes, &arrays[a], made.index_count);
        require(made.indices[made.index_count] < size.vertices);
    }
    free(bytes);
    return made;
}

shape read_rung(const built *built, const detail *detail, uint32_t rung, size_t band_bytes) {
    const asset *asset = built->asset;
    return read_buffer(asset, detail_open_rung(asset, asset->meshes.items, detail, rung, NULL),
                       detail->rungs[rung].size, band_bytes);
}

shape read_cut(const built *built, const bool *in_cut) {
    const asset *asset = built->asset;
    const detail *detail = built->detail;
    detail_size all = {0};
    for (uint32_t page = 0; page < detail->page_count; page++) {
        all.vertices += detail->pages[page].size.vertices;
        all.indices += detail->pages[page].size.indices;
    }
    shape made = shape_with(all.vertices, all.indices);
    for (uint32_t page = 0; page < detail->page_count; page++) {
        if (!in_cut[page])
            continue;
        require(detail->pages[page].size.vertices <= 65535);
        shape own =
            read_buffer(asset, detail_open_page(asset, asset->meshes.items, detail, page, NULL),
                        detail->pages[page].size, 1 << 16);
        cut_range range;
        for (uint32_t patch = 0; cut_next_range(detail, in_cut, page, &patch, &range);) {
            for (uint32_t i = range.first; i < range.first + range.count; i++) {
                if (own.index_count)
                    made.indices[made.index_count++] = made.vertex_count + own.indices[i];
                else
                    made.vertices[made.vertex_count++] = own.vertices[i];
            }
        }
        if (own.index_count) {
            memcpy(made.vertices + made.vertex_count, own.vertices,
                   own.vertex_count * sizeof *own.vertices);
            made.vertex_count += own.vertex_count;
        }
        shape_free(&own);
    }
    return made;
}

typedef struct edge {
    uint64_t key; // the same both ways, and never 0
    uint32_t ways[2];
} edge;

closure shape_closure(const shape *shape) {
    uint32_t slots = hash_slots(shape->index_count);
    edge *edges = calloc(slots, sizeof *edges);
    require(edges && shape->index_count);
    for (uint32_t i = 0; i < shape->index_count; i++) {
        uint64_t from = hash_position(7, vec_step((vec3){0}, corner_of(shape, i), 1));
        uint64_t to =
            hash_position(7, vec_step((vec3){0}, corner_of(shape, i - i % 3 + (i + 1) % 3), 1));
        uint64_t key = hash_next(hash_next(0, MIN(from, to)), MAX(from, to)) | 1, slot = key >> 8;
        while (edges[slot % slots].key && edges[slot % slots].key != key)
            slot++;
        edges[slot % slots].key = key;
        edges[slot % slots].ways[from < to]++;
    }
    closure found = BALANCED;
    for (const edge *at = edges; at < edges + slots; at++)
        if (at->ways[0] != at->ways[1] && found != OPEN)
            found = at->ways[0] && at->ways[1] ? WATERTIGHT : OPEN;
    free(edges);
    return found;
}

double shape_area(const shape *shape) {
    double area = 0;
    for (uint32_t i = 0; i < shape->index_count; i += 3)
        area += sqrtf(vec_dot(facing_of(shape, i), facing_of(shape, i))) / 2;
    return area;
}

double shape_cover(const shape *shape) {
    double area = 0;
    for (uint32_t i = 0; i < shape->index_count; i += 3)
        area += facing_of(shape, i).at[2] / 2;
    return area;
}

// Over the triangle's plane where the point is above it, and else from the nearest edge.
static float squared_to_triangle(vec3 point, const shape *shape, size_t first) {
    vec3 facing = facing_of(shape, first);
    bool above = vec_dot(facing, facing) > 0;
    float least = INFINITY;
    for (size_t i = 0; i < 3; i++) {
        vec3 start = corner_of(shape, first + i), end = corner_of(shape, first + (i + 1) % 3);
        vec3 along = vec_minus(end, start);
        above &= vec_dot(vec_facing(start, end, point), facing) >= 0;
        float share = vec_dot(vec_minus(point, start), along) / vec_dot(along, along);
        least = fminf(
            least, vec_squared_distance(point, vec_step(start, along, fminf(fmaxf(share, 0), 1))));
    }
    float height = vec_dot(vec_minus(point, corner_of(shape, first)), facing);
    return above ? height * height / vec_dot(facing, facing) : least;
}

double farthest_from(const shape *from, bool corners, const shape *to, uint32_t count) {
    rng dice = {count};
    // A ball round each primitive, so that most can be passed over.
    size_t each = to->index_count ? 3 : 1,
           primitives = to->index_count ? to->index_count / 3 : to->vertex_count;
    struct ball {
        vec3 centre;
        float radius;
    } *balls = calloc(primitives, sizeof *balls);
    require(balls);
    for (size_t i = 0; i < primitives * each; i++) {
        struct ball *ball = &balls[i / each];
        ball->centre = corner_of(to, i - i % each);
        ball->radius =
            fmaxf(ball->radius, sqrtf(vec_squared_distance(ball->centre, corner_of(to, i))));
    }
    float farthest = 0;
    while (count--) {
        uint32_t corner = rng_below(&dice, OR_DEFAULT(from->index_count, from->vertex_count));
        vec3 point = corner_of(from, corner);
        for (uint32_t i = 1; !corners && i < 3; i++)
            point = vec_step(
                point, vec_minus(corner_of(from, corner - corner % 3 + (corner + i) % 3), point),
                rng_between(&dice, 0, 1));
        float least = INFINITY;
        for (size_t i = 0; i < primitives && least > farthest; i++) {
            float squared = vec_squared_distance(point, balls[i].centre),
                  reach = least + balls[i].radius;
            if (squared < reach * reach)
                least = fminf(least,
                              sqrtf(each == 3 ? squared_to_triangle(point, to, 3 * i) : squared));
        }
        farthest = fmaxf(farthest, least);
    }
    free(balls);
    return farthest;
}
