#include "stream/tally.h"

#include "stream/gpu_asset.h"

void tally_failure(gpu_asset *asset, tally *tally, const berth_error *error) {
    if (tally->failed == (error != NULL))
        return;
    tally->failed = error != NULL;
    if (!error) {
        asset->failures--;
        return;
    }
    berth_error named = *error;
    error_name(&named, source_name(asset->model->asset->source));
    if (!asset->failures++)
        asset->error = named;
    // What is wrong before anything is loaded, its profile has warned of.
    if (asset->precedence)
        log_line(asset->owner->engine->host, BERTH_LOG_WARNING, "%s", named.message);
}

void tally_progress(gpu_asset *asset, tally *tally, const interest *interest) {
    *(tally->there ? &asset->there_bytes : &asset->coming_bytes) -= tally->bytes;
    standing standing = interest_standing(interest);
    const bid *bid = &interest->view.resource->bid;
    uint64_t bytes = standing == STANDING_COMING || standing == STANDING_THERE
                         ? sat_sub(bid->wanted_bytes, bid->short_bytes) + 1
                         : 0;
    tally->bytes = bytes & (2 * LARGEST_COST - 1);
    tally->there = standing == STANDING_THERE;
    *(tally->there ? &asset->there_bytes : &asset->coming_bytes) += tally->bytes;
}
