// What an entry was made from, and whether that is still so.
#pragma once

#include "asset/asset.h"
#include "derived/wire.h"
#include "source/fingerprint.h"

// Of one file. It is stored as it lies in memory.
typedef struct evidence {
    fingerprint stamp; // as source_stamp, which spares reading the file
    fingerprint content;
} evidence;

// Reads the file unless its stamp is the same.
bool evidence_holds(const evidence *kept, source *file);

// An asset's own file, or one that it looked up.
typedef struct model_input {
    uint32_t from; // an earlier input
    const char *reference;
    bool found;
    bool needed; // it is among the asset's files
    bool image;  // then only its header counts: `content` is of that, and there is no stamp
    evidence evidence;

    source *source; // borrowed from the asset
    bool read;      // `content` is known
} model_input;

typedef ARRAY(model_input) model_inputs; // the asset's own file first

// Lists those of an asset that was just imported, and reads those that have no stamp. False if the
// asset cannot be cached.
bool inputs_list(const asset *asset, model_inputs *inputs);

void inputs_pass(wire *wire, model_inputs *inputs);

// Looks each up again for an asset that is being opened, as its importer would have, and sets its
// source. False if any has changed.
bool inputs_replay(asset *asset, model_inputs *inputs);

// Sees that none has changed since it was listed, and reads those that were not read then. Zero it
// and set the first three fields.
typedef struct inputs_check {
    const asset *asset;
    const char *path; // of the asset's own file
    model_inputs *inputs;
    size_t next;
    fingerprinting reading;
} inputs_check;

step_result inputs_check_step(inputs_check *self, berth_error *error);
void inputs_check_close(inputs_check *self);

// Stands for all their content, once it is known.
fingerprint inputs_identity(const model_inputs *inputs);
