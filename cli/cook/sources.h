// The files that a pack is made from, each with its path in the pack.
#pragma once

#include "core/command.h"
#include "survey/list.h"
#include "survey/walk.h"

#include <berth/cook.h>

typedef enum outcome {
    OUTCOME_PENDING,
    OUTCOME_TAKEN_IN, // by a model, and so not in the pack by itself
    OUTCOME_COOKED,
    OUTCOME_UNCHANGED,
    OUTCOME_COPIED,
    OUTCOME_FAILED,
    OUTCOME_COUNT
} outcome;

typedef ARRAY(char *) texts;

typedef struct listed_file {
    char *shown;  // as the user would type it
    char *path;   // for berth
    char *packed; // in the pack
    char *real;   // as input_real_name gives it
    found_kind kind;
    bool named; // rather than found in a folder

    outcome outcome;
    char *error;
    texts warnings;
    bool incomplete;

    // Of a model.
    berth_cooking *cooking; // while it is open
    texts needs;            // the real paths of its other files
    uint64_t bytes;         // with those
    ARRAY(struct texture_use) uses;
} listed_file;

typedef struct sources {
    ARRAY(listed_file) files;     // by their paths in the pack
    ARRAY(listed_file *) by_real; // those that have a real path
    texts places;                 // the real paths of what was named
} sources;

// Heeds --exclude. False after reporting wrong usage. Free it all the same.
bool sources_make(sources *sources, const arguments *arguments, berth_files *files);
void sources_free(sources *sources);

// The first with this real path, or NULL.
listed_file *sources_find(const sources *sources, const char *real);

void texts_free(texts *texts);
int compare_texts(const void *left, const void *right);
