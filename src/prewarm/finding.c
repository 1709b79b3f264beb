// Finding a picture's file and reading its header, and knowing when that is no longer true.
#include "base/map.h"
#include "prewarm/prewarm.h"
#include "source/files.h"

#include <string.h>

enum {
    STAMP_BYTES = 1024
};

static const berth_error unrecorded = {BERTH_ERROR_MEMORY, "out of memory"};
static const berth_error no_preview = {BERTH_ERROR_UNSUPPORTED, "it has no preview"};

// ---- What is wanted of it

berth_image_desc picture_desc(const picture *picture) {
    const berth_picture *request = &picture->request;
    const berth_target *target = &picture->owner->engine->desc.gpu.target;
    return (berth_image_desc){.usage = request->usage,
                              .premultiply = request->premultiply,
                              .orient = true,
                              .first_level = target->single_level ? picture->finding.level : 0,
                              .target = *target,
                              .file_colors = request->file_colors,
                              .in_gamma = request->in_gamma,
                              .keep_depth = request->keep_depth,
                              .keep_grey = request->keep_grey,
                              .crop = request->crop};
}

// An exact picture shares the scenes' texture, unless that has no exact rungs.
compression picture_compression(const picture *picture) {
    berth_compress scenes = picture->owner->engine->desc.compress;
    return (compression){picture->request.compress         ? BERTH_COMPRESS_ALWAYS
                         : scenes == BERTH_COMPRESS_ALWAYS ? BERTH_COMPRESS_NEVER
                                                           : scenes};
}

// The smallest level that is no smaller than the picture is drawn when fitted into its box.
static uint32_t display_level(const picture *picture, const image_header *header) {
    uint32_t width = picture->request.display_width, height = picture->request.display_height;
    berth_image_desc desc = picture_desc(picture);
    desc.first_level = 0;
    uint32_t levels = image_start_levels(header, &desc);
    for (desc.first_level = 1; desc.first_level < levels; desc.first_level++) {
        berth_shape shape = image_shape(header, &desc);
        if (!(width && shape.width >= width) && !(height && shape.height >= height))
            break;
    }
    bool stored = header->preview && header->stored.levels > 1;
    return MIN(desc.first_level - 1 + (stored ? PREVIEW_LEVELS : 0), levels - 1);
}

// ---- Forgetting and failing

void picture_forget(picture *picture) {
    finding *finding = &picture->finding;
    picture_release(picture, "its file changed");
    source_release(finding->source);
    finding->source = NULL;
    if (finding->error != &unrecorded && finding->error != &no_preview)
        mem_free(picture->owner->engine->host, finding->error);
    finding->error = NULL;
    finding->knowledge = KNOWN_NOTHING;
    finding->doubt = DOUBT_NONE;
}

void picture_forget_changed(picture *picture) {
    if (picture->claim.resource)
        texture_disown(picture->owner->engine, picture->claim.resource);
    picture_forget(picture);
    picture->finding.superseded = probe_running(&picture->finding.probe);
}

// Without its preview, a subject is the first that there is to draw, and more urgent.
static void note_failure(picture *picture, const berth_error *kept) {
    picture_forget(picture);
    picture->finding.error = kept;
    picture->finding.knowledge = KNOWN_FAILURE;
    if (picture->subject)
        prewarm_outdate(picture->subject);
}

void picture_fail(picture *picture, const berth_error *error) {
    berth_error *kept = mem_alloc(picture->owner->engine->host, sizeof *kept);
    if (kept)
        *kept = *error;
    note_failure(picture, kept ? kept : &unrecorded);
}

// A preview's subject says what is wrong with the file, if anything that matters is.
static void fail_aloud(picture *picture, const berth_error *error, const char *name) {
    berth_error named = *error;
    if (name)
        error_name(&named, name);
    picture_fail(picture, &named);
    if (!picture->is_preview)
        log_line(picture->owner->engine->host, BERTH_LOG_WARNING, "%s", named.message);
}

void picture_fail_for_memory(picture *picture) {
    fail_aloud(picture, &unrecorded, picture->request.path);
    picture->finding.mounts = files_generation(picture->owner->files);
    picture->finding.device = picture->owner->engine->device;
    groups_outdate(&picture->owner->groups, false);
}

// ---- Doubts

// What is on screen stays as it is, whatever happens to its pack.
static bool on_screen(const picture *picture) {
    return picture->claim.wish.tier == TIER_PINNED && picture->naming.shown &&
           picture->finding.doubt != DOUBT_ANEW && picture_ready(picture);
}

bool picture_outdated(const picture *picture) {
    const finding *finding = &picture->finding;
    return finding->knowledge != KNOWN_NOTHING && !on_screen(picture) &&
           (finding->doubt || finding->mounts != files_generation(picture->owner->files) ||
            finding->device != picture->owner->engine->device);
}

void picture_doubt(picture *picture, doubt doubt) {
    finding *finding = &picture->finding;
    if (doubt <= finding->doubt || source_memory(finding->source))
        return;
    finding->doubt = doubt;
    finding->superseded = probe_running(&finding->probe);
}

// ---- Learning its header

// What a probe found, or what a sibling has.
typedef struct answer {
    source *source;
    const image_header *header;
    uint64_t stamp, mounts;
    uint32_t device;
} answer;

static bool have_one_key(const source *a, const source *b) {
    return a && strcmp(source_key(a), source_key(b)) == 0;
}

static bool is_same_file(const finding *finding, const answer *answer) {
    if (!have_one_key(finding->source, answer->source))
        return false;
    return !source_changes_unseen(answer->source) ||
           (answer->stamp == finding->stamp &&
            (finding->doubt != DOUBT_ANEW || image_end_shows_changes(answer->header)));
}

static bool is_spare(const picture *sibling, const picture *of) {
    (void)of;
    return sibling->booking.account == ACCOUNT_SPARE && sibling->claim.resource;
}

// Their keys would not tell them of the change.
static void forget_with_spares(picture *picture) {
    for (struct picture *spare; (spare = picture_sibling(picture, is_spare));) {
        picture_forget_changed(spare);
        prewarm_outdate(spare);
    }
    picture_forget_changed(picture);
}

// The same file keeps its texture. False if the picture has failed.
static bool learn(picture *picture, answer answer) {
    finding *finding = &picture->finding;
    if (!is_same_file(finding, &answer)) {
        if (have_one_key(finding->source, answer.source))
            forget_with_spares(picture);
        // One that knew nothing has only what it has borrowed, which stays until its own is there.
        if (finding->knowledge != KNOWN_NOTHING)
            picture_forget(picture);
        finding->source = source_retain(answer.source);
    }
    if (answer.header != &finding->probe.header)
        finding->probe.header = *answer.header;
    finding->knowledge = KNOWN_HEADER;
    finding->doubt = DOUBT_NONE;
    finding->stamp = answer.stamp;
    finding->mounts = answer.mounts;
    finding->device = answer.device;
    finding->level = display_level(picture, answer.header);
    berth_image_desc desc = picture_desc(picture);
    berth_error cause;
    if (texture_foresee(picture->owner->engine, answer.source, answer.header, desc,
                        picture_compression(picture), finding->level - desc.first_level,
                        &finding->forecast, &cause))
        return true;
    fail_aloud(picture, &cause, source_name(answer.source));
    return false;
}

// It may be ready already, and must then be pinned.
static void learn_and_pin(picture *picture, answer answer) {
    if (learn(picture, answer) && picture->naming.shown && !picture_moot(picture))
        picture_wish(picture);
}

// A file that cannot be read gets a stamp that the next one will not have.
// 0 if the read fails.
static uint64_t read_stamp(source *file) {
    uint8_t end[STAMP_BYTES];
    size_t size = (size_t)MIN(source_size(file), sizeof end);
    reader *reader = reader_open(file, NULL);
    bool read = reader && reader_read(reader, source_size(file) - size, end, size, NULL);
    reader_close(reader);
    return read ? hash_bytes(end, size) : 0;
}

static void examine(probe *probe, source *found) {
    picture *picture = CONTAINER_OF(probe, struct picture, finding.probe);
    finding *finding = &picture->finding;
    finding->probed_stamp = source_changes_unseen(found) ? read_stamp(found) : 0;
    finding->probed_preview = picture->is_preview && image_probe_preview(found, &probe->header);
}

// Without an answer, each goes on to a probe of its own.
static void answer_waiters(picture *picture, const answer *answer) {
    for (list_node *node; (node = list_pop(&picture->finding.waiters));) {
        struct picture *waiter = CONTAINER_OF(node, struct picture, finding.waiting);
        prewarm_outdate(waiter);
        if (answer && waiter->finding.knowledge == KNOWN_NOTHING)
            learn_and_pin(waiter, *answer);
    }
}

// A probe that fails as the load did proves nothing, and the load is still being tried again.
static void take_failure(picture *picture, const berth_error *error) {
    finding *finding = &picture->finding;
    if (error && error->code == BERTH_ERROR_IO && finding->doubt == DOUBT_UNREAD) {
        finding->doubt = DOUBT_NONE;
        return;
    }
    finding->mounts = finding->probe.mounts;
    finding->device = picture->owner->engine->device;
    if (error)
        fail_aloud(picture, error, NULL);
    else
        note_failure(picture, &no_preview);
}

static bool waits_for_header(const picture *sibling, const picture *of) {
    (void)of;
    return sibling->finding.knowledge == KNOWN_NOTHING && picture_tier(sibling) &&
           !probe_running(&sibling->finding.probe) && !list_linked(&sibling->finding.waiting);
}

static void probed(probe *probe, source *found, const berth_error *error) {
    picture *picture = CONTAINER_OF(probe, struct picture, finding.probe);
    finding *finding = &picture->finding;
    prewarm_outdate(picture);
    groups_outdate(&picture->owner->groups, false);
    answer answer = {found, &probe->header, finding->probed_stamp, probe->mounts,
                     picture->owner->engine->device};
    bool counts = (found || error) && !finding->superseded;
    bool usable = counts && found && picture->is_preview == finding->probed_preview;
    finding->superseded = false;
    if (usable && probe->header.flaw && !picture->is_preview &&
        !have_one_key(finding->source, found))
        log_line(picture->owner->engine->host, BERTH_LOG_WARNING, "%s: %s", source_name(found),
                 probe->header.flaw);
    // Those named since the last update have yet to begin waiting.
    for (struct picture *named; usable && (named = picture_sibling(picture, waits_for_header));)
        list_append(&finding->waiters, &named->finding.waiting);
    // It may have come on screen since the probe began.
    if (counts && on_screen(picture))
        finding->doubt = DOUBT_NONE;
    else if (usable)
        learn_and_pin(picture, answer);
    else if (counts)
        take_failure(picture, error);
    answer_waiters(picture, usable ? &answer : NULL);
    source_release(found);
}

void finding_init(picture *picture) {
    prewarmer *owner = picture->owner;
    picture->finding.probe =
        (probe){owner->engine, owner->files, picture->request.path, probed, examine};
    list_init(&picture->finding.waiters);
}

static bool is_probing(const picture *sibling, const picture *of) {
    (void)of;
    const probe *probe = &sibling->finding.probe;
    return probe_running(probe) && !probe->cancelled;
}

bool picture_prepare(picture *picture, berth_need need, uint8_t precedence) {
    finding *finding = &picture->finding;
    list_remove(&finding->waiting);
    bool running = probe_running(&finding->probe);
    if (!running && finding->knowledge != KNOWN_NOTHING && !picture_outdated(picture))
        return finding->knowledge == KNOWN_HEADER;
    struct picture *sibling = running || finding->knowledge != KNOWN_NOTHING
                                  ? NULL
                                  : picture_sibling(picture, is_probing);
    if (sibling)
        list_append(&sibling->finding.waiters, &finding->waiting);
    if (!probe_start(&OR_DEFAULT(sibling, picture)->finding.probe, need, precedence))
        picture_fail_for_memory(picture);
    return false;
}

bool picture_stop_preparing(picture *picture) {
    finding *finding = &picture->finding;
    list_remove(&finding->waiting);
    if (!list_empty(&finding->waiters) || !probe_cancel(&finding->probe))
        return false;
    finding->superseded = false;
    return true;
}

// ---- Being named

// NULL if it has none, or a worker is writing it.
static const image_header *header_of(const picture *picture) {
    const finding *finding = &picture->finding;
    if (picture->claim.resource)
        return texture_header(picture->claim.resource);
    return finding->knowledge == KNOWN_HEADER && !probe_running(&finding->probe)
               ? &finding->probe.header
               : NULL;
}

static bool has_header(const picture *sibling, const picture *of) {
    (void)of;
    return header_of(sibling) &&
           (sibling->finding.doubt || sibling->claim.wish.tier == TIER_PINNED ||
            !picture_outdated(sibling));
}

// Its file has been in use without a break, as of the last update.
static bool vouches(const picture *sibling, const picture *of) {
    const finding *its = &sibling->finding, *own = &of->finding;
    bool stamps_agree = own->stamp == its->stamp || !own->stamp || !its->stamp;
    return has_header(sibling, of) && sibling->booking.account != ACCOUNT_SPARE &&
           its->doubt != DOUBT_ANEW &&
           (!own->source || (have_one_key(own->source, its->source) && stamps_agree));
}

static bool vouches_on_screen(const picture *sibling, const picture *of) {
    return sibling->claim.wish.tier == TIER_PINNED && vouches(sibling, of);
}

static bool vouches_and_is_drawn(const picture *sibling, const picture *of) {
    return picture_drawable(sibling) && vouches_on_screen(sibling, of);
}

void picture_note_naming(picture *picture) {
    finding *finding = &picture->finding;
    const struct picture *voucher = picture_sibling(picture, vouches_and_is_drawn);
    // An old failure at this size must not take off the screen what is there at another.
    if (voucher && picture->naming.shown && finding->knowledge == KNOWN_FAILURE)
        picture_forget(picture);
    bool fresh = finding->knowledge == KNOWN_NOTHING && !probe_running(&finding->probe);
    bool spare = picture->booking.account == ACCOUNT_SPARE && picture->claim.resource;
    if ((!fresh && !spare && !picture->naming.shown) || picture_moot(picture))
        return;
    // While a worker reads its own header, it cannot take the sibling's.
    if (voucher && !fresh && !header_of(picture))
        picture_borrow(picture, voucher);
    if (!voucher && !(voucher = picture_sibling(picture, vouches_on_screen)))
        voucher = picture_sibling(picture, vouches);
    const struct picture *model = OR_DEFAULT(voucher, picture_sibling(picture, has_header));
    const image_header *header = fresh && model ? header_of(model) : NULL;
    if (header) {
        const struct finding *known = &model->finding;
        list_remove(&finding->waiting);
        learn(picture, (answer){known->source, header, known->stamp, known->mounts, known->device});
    }
    if (finding->knowledge != KNOWN_HEADER)
        return;
    if ((fresh || spare) && !voucher)
        picture_doubt(picture, DOUBT_ANEW);
    // It must hold the texture before the sibling lets go.
    if (model && model->claim.resource && (fresh || voucher) && header_of(picture))
        picture_succeed(picture, model);
    else if (spare && picture->naming.shown)
        picture_wish(picture);
}
