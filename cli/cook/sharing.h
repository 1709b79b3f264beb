// Decides which files the models take in, and which textures are stored apart from them.
//
// A texture whose image is one of the listed files is stored at that file's path, and beside it if
// the image is cooked in a second way. One that several models hold is stored once, in the deepest
// folder that they share. Any other stays within its model.
#pragma once

#include "cook/sources.h"

// A cooked picture that models refer to.
typedef struct shared_picture {
    char *packed;
    listed_file *model; // the first to use it, which writes it
    size_t texture;     // of that model's
    listed_file *file;  // whose path it takes, or NULL
    outcome outcome;
} shared_picture;

// One of a model's textures.
typedef struct texture_use {
    berth_cook_texture chosen; // without its texts
    listed_file *model, *file; // the second is NULL unless its image is a listed file
    shared_picture *shared;    // or NULL
} texture_use;

typedef ARRAY(shared_picture *) shared_pictures; // by their models

// Fills in a model's needs, bytes and uses from its open cooking. Safe on any thread.
void sharing_note(const sources *sources, const arguments *arguments, listed_file *model);

// Once all models are noted.
shared_pictures sharing_decide(sources *sources);
void sharing_free(shared_pictures *pictures);

// From one path in the pack to another. From malloc.
char *sharing_reference(const char *from, const char *to);
