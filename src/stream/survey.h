// Walks the world's tree and each asset's, what may look largest first, and notes each mesh that
// the cameras see. It can pause anywhere, and instances may move or close meanwhile.
#pragma once

#include "stream/instance.h"
#include "stream/lens.h"

// A part of a tree: of one copy's, or with no handle of the world's.
typedef struct branch {
    uint64_t handle;
    uint32_t copy, node;
    float promise; // the most pixels that anything in it can span
} branch;

// What is left of a branch that is walked in order.
typedef struct walk {
    branch at;
    uint32_t end;
} walk;

enum {
    MOST_BRANCHES = 1024 // with more, the best are walked whole, and not split further
};

typedef struct survey {
    world *world;
    sightings *sightings;
    uint32_t round;
    bool is_lookout;
    branch branches[MOST_BRANCHES]; // a heap
    uint32_t branch_count;
    walk in_copy, in_world;
    walk in_strays;               // its nodes are the instance's strays
    uint32_t next_item, end_item; // of a leaf of the world's tree
    branch loose;                 // the next copy of a loose instance
} survey;

void survey_begin(survey *survey, world *world, sightings *sightings, uint32_t round);

// A lookout runs beside a round, and only raises the wishes for what has come near since that saw
// it. Of many loose copies it takes only the first few.
void survey_begin_lookout(survey *lookout, world *world, sightings *sightings, uint32_t round);

// Takes what it does from `*effort`, and returns true when it is done.
bool survey_continue(survey *survey, const views *views, int64_t *effort);
