// A picture's claim on its texture, and what the host is told of it.
#include "prewarm/prewarm.h"

// ---- Its texture

static texture_news news_of(const picture *picture) {
    const resource *texture = picture->claim.resource;
    if (picture_ready(picture))
        return texture->rung < picture->finding.forecast.rung ? NEWS_FINER : NEWS_READY;
    return resource_error(texture)      ? NEWS_FAILED
           : texture->failure           ? NEWS_UNREAD
           : resource_resident(texture) ? NEWS_COARSER
                                        : NEWS_NONE;
}

// Most changes of its texture, such as a grant, are nothing to a picture.
static void texture_changed(claim *claim) {
    picture *picture = CONTAINER_OF(claim, struct picture, claim);
    texture_news news = news_of(picture);
    if (news == picture->news)
        return;
    picture->news = news;
    prewarm_outdate(picture);
    if (news == NEWS_UNREAD)
        picture_doubt(picture, DOUBT_UNREAD);
    if (news == NEWS_FAILED && picture->subject)
        prewarm_outdate(picture->subject);
    if (news == NEWS_FAILED && !picture->is_preview)
        log_line(picture->owner->engine->host, BERTH_LOG_WARNING, "%s",
                 resource_error(claim->resource)->message);
}

static bool claim_texture(picture *picture) {
    const finding *finding = &picture->finding;
    picture->supply.source = finding->source;
    resource *texture =
        texture_find(picture->owner->engine, source_key(finding->source), &picture->supply,
                     &finding->probe.header, picture_desc(picture), picture_compression(picture));
    if (!texture) {
        picture_fail_for_memory(picture);
        return false;
    }
    picture->claim.changed = texture_changed;
    claim_attach(&picture->claim, texture);
    // Another request for the same image may have loaded it already.
    texture_changed(&picture->claim);
    return true;
}

// What it can be drawn with, of its own image: at any level, or at its last size.
static const resource *drawn_texture(const picture *picture) {
    const resource *own = picture->claim.resource, *former = picture->former.resource;
    return own && own->slot ? own : former && former->slot ? former : NULL;
}

// For a host that takes previews, whatever first fills an empty place goes before all refining.
static uint8_t shown_precedence(const picture *picture) {
    const struct picture *preview = picture->preview;
    bool first = picture->is_preview || (preview && preview->naming.shown &&
                                         picture_error(preview) && !drawn_texture(picture));
    return first ? TOP_PRECEDENCE : REFINING_PRECEDENCE;
}

bool picture_imminent(const picture *picture) {
    return picture->is_preview &&
           picture->naming.hint <= MIN(picture->owner->shown.count, UINT8_MAX);
}

bool picture_wish(picture *picture) {
    if (!picture->claim.resource && !claim_texture(picture))
        return false;
    uint8_t rung = (uint8_t)picture->finding.forecast.rung;
    tier tier = picture_tier(picture);
    wish wish = {(uint8_t)tier, tier ? UINT8_MAX : 0,      rung,
                 rung,          tier ? TOP_PRECEDENCE : 0, .fitted = true};
    if (tier == TIER_PINNED) {
        wish.precedence = shown_precedence(picture);
    } else if (tier == TIER_HINTED) {
        wish.priority = hint_priority(picture->naming.hint);
        wish.precedence = picture_imminent(picture) ? IMMINENT_PRECEDENCE
                                                    : USUAL_PRECEDENCE + picture->is_preview;
    }
    claim_wish(picture->owner->engine, &picture->claim, wish);
    return true;
}

void picture_borrow(picture *picture, const struct picture *sibling) {
    resource *other = (resource *)drawn_texture(sibling);
    if (!picture->naming.shown || !other || picture->former.resource || drawn_texture(picture))
        return;
    claim_attach(&picture->former, other);
    claim_wish(picture->owner->engine, &picture->former,
               (wish){TIER_PINNED, UINT8_MAX, other->rung, other->rung});
}

void picture_succeed(picture *picture, const struct picture *sibling) {
    if (picture->naming.shown ? picture_wish(picture)
                              : picture->claim.resource || claim_texture(picture))
        picture_borrow(picture, sibling);
}

void picture_review_former(picture *picture) {
    const resource *former = picture->former.resource;
    if (former && (!picture->naming.shown || drawn_texture(picture) != former))
        claim_drop(picture->owner->engine, &picture->former, "another size has come");
}

void picture_release(picture *picture, const char *reason) {
    if (picture->claim.resource)
        texture_withdraw(picture->claim.resource, &picture->supply);
    claim_drop(picture->owner->engine, &picture->claim, reason);
    claim_drop(picture->owner->engine, &picture->former, reason);
    picture->news = NEWS_NONE;
}

// ---- What the host is told

const berth_error *picture_error(const picture *picture) {
    const resource *texture = picture->claim.resource;
    return texture && !picture_ready(picture) ? resource_error(texture) : picture->finding.error;
}

bool picture_moot(const picture *picture) {
    const struct picture *subject = picture->subject;
    // Off screen it stays so, or the room that it gave up could push its subject out, over and
    // over.
    bool was_moot = picture->reckoning.moot && !picture->naming.shown;
    return subject && (was_moot || drawn_texture(subject) || picture_error(subject));
}

bool picture_drawable(const picture *picture) {
    return drawn_texture(picture) != NULL;
}

static berth_picture_state waiting_state(const picture *picture) {
    const allowances *allowances = &picture->owner->allowances;
    if (picture_in_demand(picture) || picture->booking.account)
        return BERTH_PICTURE_LOADING;
    if (!allowances->allowed.preparation_bytes)
        return BERTH_PICTURE_NO_ALLOWANCE;
    if (picture->booking.shed_epoch == allowances->epoch)
        return BERTH_PICTURE_EVICTED;
    return picture->booking.deferred && picture->naming.hint <= allowances->judged
               ? BERTH_PICTURE_DEFERRED
               : BERTH_PICTURE_LOADING;
}

berth_picture_state picture_state(const picture *picture) {
    if (!picture_tier(picture) && !picture_ready(picture))
        return BERTH_PICTURE_UNKNOWN;
    if (picture_outdated(picture))
        return waiting_state(picture);
    if (picture_ready(picture))
        return BERTH_PICTURE_READY;
    if (picture_error(picture))
        return BERTH_PICTURE_FAILED;
    const claim *claim = &picture->claim;
    if (claim->resource && claim->wish.tier == picture_tier(picture) &&
        claim_standing(claim) == STANDING_NO_ROOM &&
        engine_decided(picture->owner->engine, claim->wish.tier))
        return BERTH_PICTURE_NO_ROOM;
    return waiting_state(picture);
}

// Nothing that may be of another file, unless it is on screen already.
static const resource *trusted_texture(const picture *picture) {
    bool on_screen = picture->claim.wish.tier == TIER_PINNED || picture->former.resource;
    bool trusted =
        picture->finding.doubt != DOUBT_ANEW && (on_screen || !picture_outdated(picture));
    return trusted ? drawn_texture(picture) : NULL;
}

static berth_shape held_shape(const picture *picture, const resource *texture) {
    return commands_slot(&picture->owner->engine->commands, texture->slot)->desc.shape;
}

berth_picture_status picture_status(const picture *picture) {
    const finding *finding = &picture->finding;
    berth_picture_status status = {picture_state(picture)};
    if (status.state == BERTH_PICTURE_UNKNOWN)
        return status;
    if (status.state == BERTH_PICTURE_FAILED)
        status.error = picture_error(picture);
    if (finding->knowledge == KNOWN_HEADER) {
        status.shape = finding->forecast.shape;
        status.reduced = finding->forecast.reduced;
        status.peak_bytes = finding->forecast.peak;
    }
    const resource *texture = picture->claim.resource;
    if (status.state == BERTH_PICTURE_READY) {
        status.slot = texture->slot;
        status.shape = held_shape(picture, texture);
        return status;
    }
    texture = trusted_texture(picture);
    if (!texture && picture->preview && picture_tier(picture->preview))
        texture = trusted_texture(picture->preview);
    if (texture) {
        status.preview = texture->slot;
        status.preview_shape = held_shape(picture, texture);
    }
    return status;
}
