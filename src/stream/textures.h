// The scenes' textures, each once however many scenes use it, and the levels that they get.
#pragma once

#include "stream/scene.h"

// A priority from this one up means that the mesh is on screen. Each six steps double its size.
enum {
    PRIORITY_SEEN = 128,
    PRIORITY_STEPS_PER_OCTAVE = 6
};

enum {
    MOST_LEVELS = 17
};

typedef struct stream_texture {
    claim claim;
    list_node users;
    list_node node, asked_node;
    uint32_t eager_users;
    uint32_t asked_round;         // the last in which a chosen mesh used it
    uint8_t finest, coarse, tail; // the levels: least allowed, most asked for, and most given
    uint8_t asking;               // the finest that any mesh has asked for in this round
    uint8_t asked;                // the same, of the last whole round
    uint8_t level;                // what it is given
    uint8_t size;                 // the priority of the largest such mesh
    float side[2];                // of level 0
    uint64_t costs[MOST_LEVELS];  // 0 until asked of the host
} stream_texture;

typedef struct texture_pool {
    engine *engine;
    list_node all;
    list_node asked; // in this round: the eager ones, then the others from the largest down
    uint32_t round;
    // Of the textures that were asked for in this round:
    uint64_t tail_bytes, asked_bytes, eager_bytes;
    uint64_t given_bytes;
} texture_pool;

void textures_init(texture_pool *pool, engine *engine);

// False if memory ran out; textures_leave must still be called.
bool textures_join(texture_pool *pool, stream_scene *scene);
void textures_leave(texture_pool *pool, stream_scene *scene);

// Call once, if scene->eager_textures is set.
void textures_make_eager(stream_scene *scene);

// The bytes of the eager textures, without those that `scene` uses too.
uint64_t textures_eager_bytes(texture_pool *pool, const stream_scene *scene);

// A round of planning: begin, let each chosen mesh ask, then share out.
void textures_begin_round(texture_pool *pool, uint32_t round);

// The bytes that the tails of a mesh's textures would add to this round's.
uint64_t textures_new_tails(texture_pool *pool, const stream_mesh *mesh);
void textures_ask(texture_pool *pool, const stream_mesh *mesh);

// Gives every texture at least `least_drop` levels less than it asked, and as many more, evenly, as
// it takes to fit the room.
void textures_share_out(texture_pool *pool, uint64_t room, uint32_t least_drop);
