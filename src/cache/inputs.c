#include "cache/inputs.h"

#include "asset/importer.h"
#include "base/arith.h"
#include "image/stored/cooked.h"

#include <string.h>

// An asset is not cached if so much would have to be read at every opening.
#define MOST_UNSTAMPED_BYTES (256 * BERTH_MIB)

static const fingerprint no_print;

static bool same_stamp(const evidence *kept, const source *file) {
    fingerprint stamp = source_stamp(file);
    return !fingerprints_equal(&stamp, &no_print) && fingerprints_equal(&stamp, &kept->stamp);
}

bool evidence_holds(const evidence *kept, source *file) {
    fingerprint content;
    return same_stamp(kept, file) || (fingerprint_source(file, &content, NULL) &&
                                      fingerprints_equal(&content, &kept->content));
}

// All that an importer can learn from it. Zeros for one that cannot be probed.
static fingerprint print_of_header(const image_header *header) {
    if (!header)
        return no_print;
    cooked_picture picture = cooked_picture_of(header, &(berth_image_desc){0});
    uint8_t description[COOKED_DESCRIPTION_BYTES];
    cooked_describe(&picture, description);
    fingerprint print = no_print;
    fingerprint_add(&print, description, sizeof description);
    fingerprint_add_text(&print, header->format);
    fingerprint_add_text(&print, header->flaw);
    fingerprint_add_number(&print, header->basis | (uint64_t)image_has_color_mips(header) << 1);
    return print;
}

// ---- Listing

typedef struct lister {
    const asset *asset;
    model_inputs *inputs;
    map by_source;  // an input's number, from 1
    map headers;    // of the asset's images, by key
    map referenced; // by name
} lister;

static bool index_asset(lister *self) {
    const asset *asset = self->asset;
    for (size_t i = 0; i < asset->images.count; i++) {
        const asset_image *image = &asset->images.items[i];
        const char *key = image->source ? source_key(image->source) : "";
        map_value *slot = map_insert(asset->host, &self->headers, key, strlen(key));
        if (!slot)
            return false;
        slot->pointer = (void *)&image->header;
    }
    for (size_t i = 0; i < asset->referenced.count; i++)
        if (!map_insert(asset->host, &self->referenced, asset->referenced.items[i],
                        strlen(asset->referenced.items[i])))
            return false;
    return true;
}

static bool add_input(lister *self, model_input input) {
    const berth_host *host = self->asset->host;
    if (input.source) {
        const char *name = source_name(input.source), *key = source_key(input.source);
        const map_value *header = map_find(&self->headers, key, strlen(key));
        input.found = true;
        input.needed = map_find(&self->referenced, name, strlen(name));
        input.read = input.image = input.image && header;
        input.evidence = input.image ? (evidence){.content = print_of_header(header->pointer)}
                                     : (evidence){source_stamp(input.source)};
    }
    map_value *number = map_insert(host, &self->by_source, (void *)&input.source, sizeof(source *));
    if (!number || !array_push(host, self->inputs, input))
        return false;
    number->number = self->inputs->count;
    return true;
}

// A reference from an entry of a package never leaves it, so the package stands for all of those.
static bool add_lookup(lister *self, const asset_lookup *lookup) {
    const map_value *from =
        map_find(&self->by_source, (const void *)&lookup->from, sizeof(source *));
    const char *name = source_name(lookup->from);
    if (!from)
        return *name && name[strlen(name) - 1] == ']';
    return add_input(self, (model_input){(uint32_t)from->number - 1, lookup->reference,
                                         .image = lookup->image, .source = lookup->found});
}

static bool lacks_stamp(const model_input *input) {
    return input->found && !input->image && fingerprints_equal(&input->evidence.stamp, &no_print);
}

static bool read_unstamped(model_inputs *inputs) {
    uint64_t bytes = 0;
    for (size_t i = 0; i < inputs->count; i++)
        bytes = sat_add(bytes,
                        lacks_stamp(&inputs->items[i]) ? source_size(inputs->items[i].source) : 0);
    bool read = bytes <= MOST_UNSTAMPED_BYTES;
    for (model_input *input = inputs->items; read && input < inputs->items + inputs->count; input++)
        if (lacks_stamp(input))
            read = input->read = fingerprint_source(input->source, &input->evidence.content, NULL);
    return read;
}

bool inputs_list(const asset *asset, model_inputs *inputs) {
    lister self = {asset, inputs};
    bool listed = index_asset(&self) && add_input(&self, (model_input){.source = asset->source});
    for (size_t i = 0; listed && i < asset->lookups.count; i++)
        listed = add_lookup(&self, &asset->lookups.items[i]);
    map_free(asset->host, &self.by_source);
    map_free(asset->host, &self.headers);
    map_free(asset->host, &self.referenced);
    return listed && read_unstamped(inputs);
}

void inputs_pass(wire *wire, model_inputs *inputs) {
    WIRE_ARRAY(wire, inputs, sizeof(evidence));
    wire_expect(wire, inputs->count);
    for (size_t i = 0; i < inputs->count; i++) {
        model_input *input = &inputs->items[i];
        wire_index(wire, &input->from, MAX(i, 1));
        wire_text(wire, &input->reference);
        wire_bool(wire, &input->found);
        wire_bool(wire, &input->needed);
        wire_bool(wire, &input->image);
        wire_bytes(wire, &input->evidence, sizeof input->evidence);
    }
}

fingerprint inputs_identity(const model_inputs *inputs) {
    fingerprint identity = no_print;
    for (size_t i = 0; i < inputs->count; i++)
        fingerprint_add(&identity, &inputs->items[i].evidence.content, sizeof(fingerprint));
    return identity;
}

// ---- Replaying

static bool is_same(model_input *input) {
    if (!input->source || !input->found)
        return !input->source && !input->found;
    input->read = true;
    if (!input->image)
        return evidence_holds(&input->evidence, input->source);
    image_header header;
    berth_error ignored;
    fingerprint print =
        print_of_header(image_probe(input->source, &header, &ignored) ? &header : NULL);
    return fingerprints_equal(&print, &input->evidence.content);
}

// The asset's look-ups keep each source alive.
bool inputs_replay(asset *asset, model_inputs *inputs) {
    inputs->items[0].source = asset->source;
    bool same = is_same(inputs->items);
    for (model_input *input = inputs->items + 1; same && input < inputs->items + inputs->count;
         input++) {
        source *from = inputs->items[input->from].source;
        berth_error cause = {0};
        if (!from)
            return false;
        input->source = input->needed ? asset_find_file(asset, from, input->reference, &cause)
                                      : asset_look_up(asset, from, input->reference, NULL, &cause);
        source_release(input->source);
        same = (input->source || cause.code != BERTH_ERROR_MEMORY) && is_same(input);
        if (same)
            asset->lookups.items[asset->lookups.count - 1].image = input->image;
    }
    return same && !asset->read_failed;
}

// ---- Checking

static source *find_again(const inputs_check *self, const model_input *input, berth_error *error) {
    return input == self->inputs->items
               ? files_find(self->asset->files, self->path, error)
               : files_resolve(self->asset->files, self->inputs->items[input->from].source,
                               input->reference, NULL, error);
}

step_result inputs_check_step(inputs_check *self, berth_error *error) {
    if (self->next == self->inputs->count)
        return STEP_DONE;
    model_input *input = &self->inputs->items[self->next];
    bool done = !input->found || input->image;
    if (!done && !self->reading.source) {
        if (!(self->reading.source = find_again(self, input, error)))
            return STEP_FAILED;
        bool stamped = same_stamp(&input->evidence, self->reading.source);
        if (!stamped && !input->read)
            return STEP_FAILED;
        done = stamped && input->read;
    }
    if (!done) {
        if (!fingerprinting_step(&self->reading, &done, error) ||
            (done && input->read &&
             !fingerprints_equal(&self->reading.print, &input->evidence.content)))
            return STEP_FAILED;
        if (!done)
            return STEP_PAUSED;
        input->evidence = (evidence){source_stamp(self->reading.source), self->reading.print};
        input->read = true;
    }
    inputs_check_close(self);
    self->next++;
    return STEP_PAUSED;
}

void inputs_check_close(inputs_check *self) {
    fingerprinting_close(&self->reading);
    source_release(self->reading.source);
    self->reading = (fingerprinting){0};
}
