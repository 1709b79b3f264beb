// From a profile's figures to its character and loading policy.
#include "base/arith.h"
#include "profile/megabytes.h"
#include "profile/profile.h"

#include <stdarg.h>
#include <string.h>

static berth_policy_rules resolve_rules(const berth_policy_rules *rules) {
    return (berth_policy_rules){.monolithic_meshes = OR_DEFAULT(rules->monolithic_meshes, 2),
                                .dominance_percent = OR_DEFAULT(rules->dominance_percent, 75),
                                .streaming_meshes = OR_DEFAULT(rules->streaming_meshes, 50),
                                .geometry_percent = OR_DEFAULT(rules->geometry_percent, 30),
                                .texture_percent = OR_DEFAULT(rules->texture_percent, 10),
                                .texture_bytes = OR_DEFAULT(rules->texture_bytes, 32 * BERTH_MIB)};
}

static bool exceeds_share(uint64_t part, uint32_t percent, uint64_t whole) {
    return part > sat_add(sat_mul(whole / 100, percent), whole % 100 * percent / 100);
}

static berth_character character_of(const berth_profile *profile, const berth_policy_rules *rules) {
    uint64_t total = sat_add(profile->geometry_bytes, profile->texture_bytes);
    if (profile->monolithic)
        return BERTH_CHARACTER_MONOLITHIC;
    if (exceeds_share(profile->texture_bytes, rules->dominance_percent, total))
        return BERTH_CHARACTER_TEXTURE_DOMINATED;
    if (exceeds_share(profile->geometry_bytes, rules->dominance_percent, total))
        return BERTH_CHARACTER_GEOMETRY_DOMINATED;
    return BERTH_CHARACTER_MIXED;
}

enum {
    GEOMETRY,
    TEXTURES
};

PRINTF_LIKE(4)
static void decide(berth_policy *policy, int axis, bool stream, const char *reason, ...) {
    *(axis == GEOMETRY ? &policy->stream_geometry : &policy->stream_textures) = stream;
    static const char *const verdicts[][2] = {
        [GEOMETRY] = {"geometry eager: ", "geometry streaming: "},
        [TEXTURES] = {"texture eager: ", "texture streaming: "}};
    size_t length = strlen(verdicts[axis][stream]);
    memcpy(policy->reasons[axis], verdicts[axis][stream], length);
    va_list arguments;
    va_start(arguments, reason);
    vsnprintf(policy->reasons[axis] + length, sizeof policy->reasons[axis] - length, reason,
              arguments);
    va_end(arguments);
}

// Decides an axis by its share of the budget, then by the room that other assets leave.
static void decide_by_size(berth_profile *profile, int axis, uint32_t percent, uint64_t room) {
    uint64_t bytes = axis == GEOMETRY ? profile->geometry_bytes : profile->texture_bytes;
    bool large = exceeds_share(bytes, percent, profile->budget_bytes);
    if (!large && bytes > room)
        decide(&profile->policy, axis, true,
               "the assets already open leave no room for %s MB in the %s MB budget",
               megabytes(bytes).text, round_megabytes(profile->budget_bytes).text);
    else
        decide(&profile->policy, axis, large, "%s MB is %s %u%% of the %s MB budget",
               megabytes(bytes).text, large ? "more than" : "within", percent,
               round_megabytes(profile->budget_bytes).text);
}

static void decide_freely(berth_profile *profile, const berth_policy_rules *rules,
                          uint64_t taken_bytes) {
    berth_policy *policy = &profile->policy;
    uint64_t room = taken_bytes ? sat_sub(profile->budget_bytes, taken_bytes) : UINT64_MAX;
    if (profile->meshes >= rules->streaming_meshes)
        decide(policy, GEOMETRY, true, "%" PRIu64 " meshes is %u or more", profile->meshes,
               rules->streaming_meshes);
    else
        decide_by_size(profile, GEOMETRY, rules->geometry_percent, room);
    if (!policy->stream_geometry)
        room -= profile->geometry_bytes;

    if (!profile->texture_bytes)
        decide(policy, TEXTURES, false, "there are no textures to load");
    else if (profile->texture_bytes > rules->texture_bytes)
        decide(policy, TEXTURES, true, "%s MB is more than %s MB",
               megabytes(profile->texture_bytes).text, round_megabytes(rules->texture_bytes).text);
    else
        decide_by_size(profile, TEXTURES, rules->texture_percent, room);
}

uint64_t profile_budget(const berth_profile_desc *desc) {
    return OR_DEFAULT(desc->gpu_budget, berth_device_find("desktop")->gpu_budget);
}

void profile_route(berth_profile *profile, const berth_profile_desc *desc, uint64_t taken_bytes) {
    berth_policy_rules rules = resolve_rules(&desc->rules);
    profile->budget_bytes = profile_budget(desc);
    profile->monolithic = profile->meshes <= rules.monolithic_meshes;
    profile->character = character_of(profile, &rules);

    const char *preset = berth_preset_name(desc->preset);
    profile->policy.user_forced = preset && desc->preset != BERTH_PRESET_AUTO;
    if (!profile->policy.user_forced) {
        decide_freely(profile, &rules, taken_bytes);
        return;
    }
    static const berth_preset streaming_alone[] = {
        [GEOMETRY] = BERTH_PRESET_GEOMETRY_STREAMING, [TEXTURES] = BERTH_PRESET_TEXTURE_STREAMING};
    for (int axis = GEOMETRY; axis <= TEXTURES; axis++)
        decide(&profile->policy, axis,
               desc->preset == streaming_alone[axis] ||
                   desc->preset == BERTH_PRESET_COMBINED_STREAMING,
               "the %s preset was chosen", preset);
}
