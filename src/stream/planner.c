#include "stream/planner.h"

#include "base/arith.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// Work is counted, not timed, so that a run can be repeated. One unit is about what it takes to
// look at one placement.
enum {
    EFFORT_PER_UPDATE = 20000,
    RANK_EFFORT = 3,
    SORT_EFFORT = 1,
    CHOOSE_EFFORT = 8,
    WISH_EFFORT = 6,
};

enum {
    PRIORITY_LARGE = PRIORITY_SEEN + 3 * PRIORITY_STEPS_PER_OCTAVE, // 8 pixels
    PRIORITY_TOP_STREAMED = 235,
    PRIORITY_EAGER = 248,
    // Hysteresis: a size must change by this much to count, and a chosen mesh has this lead.
    CLEAR_STEP = 3,
    INCUMBENT_LEAD = 3,
};

// Buffers are too many to ask the host about each, so this much padding is assumed.
enum {
    BUFFER_PADDING = 256
};

enum {
    MOST_LEVELS_SHED = 3
};

// ---- Rank

static int size_steps(float pixels) {
    float steps = log2f(pixels) * (float)PRIORITY_STEPS_PER_OCTAVE;
    return (int)MIN(MAX(steps, 1), PRIORITY_TOP_STREAMED - PRIORITY_SEEN);
}

// Whatever is on screen outranks whatever is not. Every threshold is lower for staying than for
// coming, so a camera that trembles changes nothing.
static uint8_t size_of(const stream_planner *planner, const stream_mesh *mesh,
                       const sighting *sighting) {
    const stream_scene *scene = mesh->scene;
    if (sighting->round != planner->round)
        return 0;
    float reach =
        mesh->size ? MAX(scene->unload_radius, scene->load_radius * 1.1F) : scene->load_radius;
    if (scene->load_radius > 0 && sighting->nearest > reach)
        return 0;

    bool was_seen = mesh->size >= PRIORITY_SEEN;
    float seen = (was_seen ? sighting->edge : sighting->seen) * scene->priority;
    float around = sighting->around * scene->priority;
    int size = 0;
    if (seen >= SMALLEST_SEEN_PIXELS * (was_seen ? KEEPING : 1))
        size = PRIORITY_SEEN + size_steps(seen);
    else if (around >= SMALLEST_UNSEEN_PIXELS * (mesh->size ? KEEPING : 1))
        size = size_steps(around);
    if (!size || !mesh->size || was_seen != (size >= PRIORITY_SEEN))
        return (uint8_t)size;
    return abs(size - mesh->size) >= CLEAR_STEP ? (uint8_t)size : mesh->size;
}

static void set_area(stream_mesh *mesh, uint32_t area) {
    mesh->scene->wanted_area += (uint64_t)area - mesh->area;
    if (!mesh->missing)
        mesh->scene->resident_area += (uint64_t)area - mesh->area;
    mesh->area = area;
}

static void rank_mesh(stream_planner *planner, stream_mesh *mesh) {
    const stream_scene *scene = mesh->scene;
    const sighting *sighting = &scene->sightings[mesh_index(mesh)];
    bool viewed = planner->views.count > 0;
    mesh->size = size_of(planner, mesh, sighting);
    bool seen = mesh->size >= PRIORITY_SEEN;
    mesh->too_far = viewed && scene->unload_radius > 0 && !scene->eager_geometry &&
                    (sighting->round != planner->round || sighting->nearest > scene->unload_radius);

    bool shed = planner->conditions.pressure >= PRESSURE_SHEDS_GEOMETRY && viewed && !seen;
    if (shed || mesh->too_far || !mesh->buffer_count)
        mesh->priority = 0;
    else if (scene->eager_geometry)
        mesh->priority = (uint8_t)(PRIORITY_EAGER + mesh->size / 32);
    else
        mesh->priority = (uint8_t)(mesh->size + (mesh->size && mesh->chosen ? INCUMBENT_LEAD : 0));
    planner->priority_starts[mesh->priority]++;
    if (mesh->priority >= PRIORITY_SEEN && !mesh->too_large)
        planner->seen_bytes += mesh->share_bytes;

    if (!viewed)
        set_area(mesh, mesh->priority > 0);
    else
        set_area(mesh, seen && mesh->priority ? (uint32_t)MIN(sighting->area, 1e9F) : 0);
}

// ---- Sort

static void begin_sort(stream_planner *planner) {
    uint32_t start = 0;
    for (size_t priority = COUNT_OF(planner->priority_starts); priority--;) {
        uint32_t count = planner->priority_starts[priority];
        planner->priority_starts[priority] = start;
        start += count;
    }
    planner->sorted.count = start;
}

static void sort_mesh(stream_planner *planner, stream_mesh *mesh) {
    planner->sorted.items[planner->priority_starts[mesh->priority]++] = mesh;
}

// ---- Choose

// What geometry of this priority must leave for textures, beyond their tails.
static uint64_t left_for_textures(const stream_planner *planner, uint8_t priority) {
    const texture_pool *textures = &planner->textures;
    if (priority >= PRIORITY_EAGER)
        return 0;
    uint64_t eager = MIN(textures->eager_bytes, planner->room / 2);
    uint64_t fair_share = MIN(textures->asked_bytes, planner->room / 4);
    // Where the geometry on screen cannot all fit anyway, its farthest part is worth less than the
    // near textures. Their share grows with the excess, so that there is no step to flip across.
    if (priority >= PRIORITY_LARGE)
        return MAX(eager, MIN(fair_share, sat_sub(planner->seen_bytes, planner->room)));
    // However much the textures want, a little of the surroundings is there when the camera turns.
    if (priority >= PRIORITY_SEEN || planner->unseen_bytes < planner->room / 16)
        return MAX(eager, fair_share);
    return textures->asked_bytes;
}

static void report_size(stream_planner *planner, stream_mesh *mesh, uint64_t bytes) {
    bool too_large = bytes > planner->budget;
    if (too_large == mesh->too_large)
        return;
    berth_error error;
    error_set(&error, BERTH_ERROR_CANNOT_FIT,
              "mesh '%s' takes %.1f MiB, more than the whole budget of %.1f MiB",
              mesh_buffer(mesh, 0)->resource.name, (double)bytes / BERTH_MIB,
              (double)planner->budget / BERTH_MIB);
    scene_count_failure(mesh->scene, &mesh->too_large, too_large ? &error : NULL);
}

static bool choose(stream_planner *planner, stream_mesh *mesh) {
    uint64_t own = 0, added = 0;
    uint64_t padding = planner->engine->desc.gpu.measure ? BUFFER_PADDING : 1;
    for (uint32_t i = 0; i < mesh->buffer_count; i++) {
        const stream_buffer *buffer = mesh_buffer(mesh, i);
        if (buffer->failed)
            return mesh->chosen;
        own += buffer->bytes;
        added += buffer->chosen_round == planner->round ? 0 : align_up(buffer->bytes, padding);
    }
    report_size(planner, mesh, own);

    texture_pool *textures = &planner->textures;
    uint64_t tails = textures->tail_bytes + textures_new_tails(textures, mesh);
    if (planner->chosen_bytes + added + MAX(tails, left_for_textures(planner, mesh->priority)) >
        planner->room) {
        planner->refused_bytes += mesh->priority >= PRIORITY_SEEN ? added : 0;
        return false;
    }
    planner->chosen_bytes += added;
    planner->unseen_bytes += mesh->priority < PRIORITY_SEEN ? added : 0;
    textures_ask(textures, mesh);
    return true;
}

static void choose_mesh(stream_planner *planner, stream_mesh *mesh) {
    mesh->chosen = mesh->priority && choose(planner, mesh);
    for (uint32_t i = 0; mesh->chosen && i < mesh->buffer_count; i++)
        mesh_buffer(mesh, i)->chosen_round = planner->round;
}

// ---- Withdraw and wish

static void withdraw_mesh(stream_planner *planner, stream_mesh *mesh) {
    for (uint32_t i = 0; !mesh->chosen && i < mesh->buffer_count; i++) {
        stream_buffer *buffer = mesh_buffer(mesh, i);
        if (buffer->chosen_round == planner->round)
            continue;
        claim_wish(planner->engine, &buffer->claim, (wish){0});
        if (mesh->too_far)
            resource_evict(planner->engine, &buffer->resource, "beyond the unload radius");
    }
    if (!mesh->missing)
        mesh->scene->draws[mesh->draw].wanted = mesh->chosen;

    // A cached mesh must stay in sight of the planner if distance is to evict it.
    const stream_scene *scene = mesh->scene;
    mesh->listed = mesh->size || mesh->chosen || scene->eager_geometry ||
                   (scene->unload_radius > 0 && !mesh->too_far);
    if (mesh->listed)
        planner->candidates.items[planner->kept++] = mesh;
}

static void wish_mesh(stream_planner *planner, stream_mesh *mesh) {
    // The engine gets the priority without the lead, or every arrival would change it.
    uint8_t priority = mesh->priority >= PRIORITY_EAGER ? mesh->priority : mesh->size;
    for (uint32_t i = 0; mesh->chosen && i < mesh->buffer_count; i++) {
        stream_buffer *buffer = mesh_buffer(mesh, i);
        if (buffer->wished_round == planner->round)
            continue;
        buffer->wished_round = planner->round;
        claim_wish(planner->engine, &buffer->claim,
                   (wish){.need = BERTH_NEED_NOW, .priority = priority, .worth = priority});
    }
}

// ---- Rounds

static void share_out_textures(stream_planner *planner) {
    texture_pool *textures = &planner->textures;
    uint64_t room = sat_sub(planner->room, planner->chosen_bytes);
    // Textures that do not all fit will be changing levels, each beside its old self.
    if (textures->asked_bytes > room)
        room = sat_sub(room, planner->budget / 32);
    textures_share_out(textures, room, MIN(planner->conditions.pressure, MOST_LEVELS_SHED));
    planner->wanted_bytes = planner->chosen_bytes + planner->refused_bytes + textures->asked_bytes;
    planner->shortfall_bytes =
        planner->refused_bytes + sat_sub(textures->asked_bytes, textures->given_bytes);
}

static void begin_round(stream_planner *planner) {
    planner->outdated = false;
    planner->round++;
    planner->room = sat_sub(planner->budget, planner->conditions.reserved_bytes + planner->slack);
    planner->chosen_bytes = planner->unseen_bytes = planner->refused_bytes = 0;
    planner->seen_bytes = 0;
    planner->next_scene = planner->scenes.next;
    planner->survey.scene = NULL;
    memset(planner->priority_starts, 0, sizeof planner->priority_starts);
    planner->phase = PHASE_SURVEY;
}

static bool survey_scenes(stream_planner *planner, int64_t *effort) {
    for (;;) {
        if (planner->survey.scene &&
            !survey_continue(&planner->survey, &planner->candidates, effort))
            return false;
        planner->survey.scene = NULL;
        if (planner->next_scene == &planner->scenes)
            return true;
        if (*effort <= 0)
            return false;
        stream_scene *scene = CONTAINER_OF(planner->next_scene, stream_scene, node);
        planner->next_scene = scene->node.next;
        scene->surveyed_round = planner->round;
        *effort -= CHOOSE_EFFORT;
        camera ahead;
        if (planner->views.count)
            survey_begin(&planner->survey, scene, &planner->views,
                         views_ahead(&planner->views, &ahead) ? &ahead : NULL, planner->round);
    }
}

// Visits meshes from the cursor on. Returns true at the end of the list.
static inline bool visit(stream_planner *planner, const mesh_list *meshes, size_t end,
                         void (*visitor)(stream_planner *, stream_mesh *), int each,
                         int64_t *effort) {
    for (; planner->cursor < end; planner->cursor++, *effort -= each) {
        if (*effort <= 0)
            return false;
        visitor(planner, meshes->items[planner->cursor]);
    }
    return true;
}

static void close_gap_in_candidates(stream_planner *planner) {
    mesh_list *candidates = &planner->candidates;
    if (planner->kept < planner->cursor)
        memmove(candidates->items + planner->kept, candidates->items + planner->cursor,
                (candidates->count - planner->cursor) * sizeof *candidates->items);
    candidates->count -= planner->cursor - planner->kept;
}

static void end_round(stream_planner *planner) {
    LIST_FOR_EACH (node, &planner->scenes) {
        stream_scene *scene = CONTAINER_OF(node, stream_scene, node);
        scene->planned |= scene->surveyed_round == planner->round;
        if (!scene->trimmed && scene->draw_count == scene->mesh_count)
            scene_trim(planner->engine, scene);
    }
    planner->interrupted = false;
}

// Returns whether the phase is over. Candidates that a new scene adds in mid-round wait for the
// next.
static bool work_on_phase(stream_planner *planner, int64_t *effort) {
    const mesh_list *candidates = &planner->candidates, *sorted = &planner->sorted;
    switch (planner->phase) {
    case PHASE_SURVEY:
        return survey_scenes(planner, effort);
    case PHASE_RANK:
        return visit(planner, candidates, candidates->count, rank_mesh, RANK_EFFORT, effort);
    case PHASE_SORT:
        return visit(planner, candidates, sorted->count, sort_mesh, SORT_EFFORT, effort);
    case PHASE_CHOOSE:
        return visit(planner, sorted, sorted->count, choose_mesh, CHOOSE_EFFORT, effort);
    case PHASE_WITHDRAW:
        return visit(planner, candidates, sorted->count, withdraw_mesh, RANK_EFFORT, effort);
    default:
        return visit(planner, sorted, sorted->count, wish_mesh, WISH_EFFORT, effort);
    }
}

static void next_phase(stream_planner *planner) {
    if (planner->phase == PHASE_RANK) {
        begin_sort(planner);
    } else if (planner->phase == PHASE_SORT) {
        textures_begin_round(&planner->textures, planner->round);
    } else if (planner->phase == PHASE_WITHDRAW) {
        close_gap_in_candidates(planner);
    } else if (planner->phase == PHASE_WISH) {
        share_out_textures(planner);
        end_round(planner);
    }
    planner->cursor = planner->kept = 0;
    planner->phase = planner->phase == PHASE_WISH ? PHASE_IDLE : planner->phase + 1;
}

static void abandon_round(stream_planner *planner) {
    if (planner->phase == PHASE_WITHDRAW)
        close_gap_in_candidates(planner);
    planner->cursor = planner->kept = 0;
    planner->phase = PHASE_IDLE;
    planner->outdated = true;
}

// The host's slack comes and goes with every load. The plan follows it only upwards, and only so
// far, unless a texture goes without because of it.
static uint64_t slack_to_assume(const stream_planner *planner) {
    const engine *engine = planner->engine;
    uint64_t slack = engine->ledger.slack;
    uint64_t step = MAX(planner->budget / 128, 1);
    slack = div_up(engine->starved ? slack : MIN(slack, planner->budget / 16), step) * step;
    return MAX(planner->slack, slack);
}

// Returns whether the plan under way is of no use any more.
static bool take_in_changes(stream_planner *planner, stream_conditions conditions) {
    motion motion = views_advance(&planner->views);
    bool new_budget = planner->engine->ledger.budget != planner->budget;
    if (new_budget) {
        planner->budget = planner->engine->ledger.budget;
        planner->slack = 0;
    }
    uint64_t slack = slack_to_assume(planner);
    planner->outdated |= motion != MOTION_NONE || new_budget || slack != planner->slack ||
                         conditions.reserved_bytes != planner->conditions.reserved_bytes ||
                         conditions.pressure != planner->conditions.pressure || planner->learnt;
    planner->slack = slack;
    planner->conditions = conditions;
    planner->learnt = false;
    return motion == MOTION_JUMP || new_budget;
}

void stream_update(stream_planner *planner, stream_conditions conditions) {
    // A round is cut short only once, or a camera that jumps every frame would never get a plan.
    if (take_in_changes(planner, conditions) && planner->phase != PHASE_IDLE &&
        !planner->interrupted) {
        abandon_round(planner);
        planner->interrupted = true;
    }
    if (planner->phase == PHASE_IDLE && planner->outdated)
        begin_round(planner);
    int64_t effort = EFFORT_PER_UPDATE;
    while (planner->phase != PHASE_IDLE && work_on_phase(planner, &effort))
        next_phase(planner);
}

// While anything loads, the scene that keeps most is spared: a block larger than the limit would
// otherwise be decoded again for each mesh that shares it.
bool stream_limit_kept(stream_planner *planner) {
    uint64_t total = 0, most = 0;
    const stream_scene *spared = NULL;
    LIST_FOR_EACH (node, &planner->scenes) {
        const stream_scene *scene = CONTAINER_OF(node, stream_scene, node);
        uint64_t kept = scene->asset->shared->held_bytes;
        total += kept;
        if (kept > most && !list_empty(&planner->engine->loads)) {
            most = kept;
            spared = scene;
        }
    }
    if (total - most <= planner->engine->desc.preparation_limit / 2)
        return false;
    LIST_FOR_EACH (node, &planner->scenes) {
        stream_scene *scene = CONTAINER_OF(node, stream_scene, node);
        if (scene != spared && scene->asset->shared->held_bytes)
            scene_trim(planner->engine, scene);
    }
    return true;
}

bool stream_settled(const stream_planner *planner) {
    return planner->phase == PHASE_IDLE && !planner->outdated && !planner->views.changed &&
           !planner->learnt && planner->budget == planner->engine->ledger.budget &&
           planner->slack == slack_to_assume(planner);
}

// ---- Scenes

void stream_init(stream_planner *planner, engine *engine) {
    planner->engine = engine;
    planner->budget = engine->ledger.budget;
    list_init(&planner->scenes);
    textures_init(&planner->textures, engine);
}

void stream_free(stream_planner *planner) {
    array_free(planner->engine->host, &planner->candidates);
    array_free(planner->engine->host, &planner->sorted);
}

bool stream_introduce(stream_planner *planner, stream_scene *scene, uint64_t *eager_bytes) {
    const berth_host *host = planner->engine->host;
    size_t mesh_count = planner->mesh_count + scene->mesh_count;
    scene->learnt = &planner->learnt;
    if (!array_reserve(host, &planner->candidates, mesh_count) ||
        !array_reserve(host, &planner->sorted, mesh_count) ||
        !textures_join(&planner->textures, scene))
        return false;
    *eager_bytes = planner->eager_geometry_bytes + textures_eager_bytes(&planner->textures, scene);
    return true;
}

void stream_admit(stream_planner *planner, stream_scene *scene) {
    list_append(&planner->scenes, &scene->node);
    planner->mesh_count += scene->mesh_count;
    planner->outdated = true;
    if (scene->eager_textures)
        textures_make_eager(scene);
    if (!scene->eager_geometry)
        return;
    planner->eager_geometry_bytes += scene->geometry_bytes;
    for (uint32_t i = 0; i < scene->mesh_count; i++) {
        scene->meshes[i].listed = true;
        planner->candidates.items[planner->candidates.count++] = &scene->meshes[i];
    }
}

void stream_remove(stream_planner *planner, stream_scene *scene) {
    if (list_linked(&scene->node)) {
        abandon_round(planner);
        mesh_list *candidates = &planner->candidates;
        size_t kept = 0;
        for (size_t i = 0; i < candidates->count; i++)
            if (candidates->items[i]->scene != scene)
                candidates->items[kept++] = candidates->items[i];
        candidates->count = kept;
        planner->mesh_count -= scene->mesh_count;
        planner->eager_geometry_bytes -= scene->eager_geometry ? scene->geometry_bytes : 0;
        planner->slack = 0;
        list_remove(&scene->node);
    }
    textures_leave(&planner->textures, scene);
    scene_release(planner->engine, scene);
}
