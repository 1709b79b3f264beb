#include "cook/sharing.h"

#include "core/inputs.h"

#include <string.h>

void sharing_note(const sources *sources, const arguments *arguments, listed_file *model) {
    const berth_cooking *cooking = model->cooking;
    model->bytes = cooking->file_bytes;
    for (size_t i = 0; i < cooking->file_count; i++) {
        char *real = input_real_name(arguments, cooking->files[i]);
        if (real)
            list_push(&model->needs, real);
    }
    for (size_t i = 0; !cooking->picture && i < cooking->texture_count; i++) {
        berth_cook_texture chosen = cooking->textures[i];
        char *real = chosen.path ? input_real_name(arguments, chosen.path) : NULL;
        chosen.name = chosen.path = chosen.identity = NULL;
        list_push(&model->uses, (texture_use){chosen, model, sources_find(sources, real)});
        free(real);
    }
}

// ---- Files that are taken in

static int compare_claims(const void *left, const void *right) {
    const listed_file *a = *(listed_file *const *)left, *b = *(listed_file *const *)right;
    if (a->named != b->named)
        return b->named - a->named;
    return a->needs.count != b->needs.count ? ORDER(b->needs.count, a->needs.count) : ORDER(a, b);
}

// A model needs all that its layers do, so it takes them in before they can take it.
static void take_files_in(sources *sources) {
    ARRAY(listed_file *) models = {0};
    for (size_t i = 0; i < sources->files.count; i++)
        if (sources->files.items[i].needs.count)
            list_push(&models, &sources->files.items[i]);
    list_sort(&models, compare_claims);
    for (size_t i = 0; i < models.count; i++) {
        const listed_file *model = models.items[i];
        for (size_t n = 0; model->outcome == OUTCOME_PENDING && n < model->needs.count; n++) {
            listed_file *needed = sources_find(sources, model->needs.items[n]);
            if (needed && needed != model && !(needed->named && needed->kind != FOUND_UNKNOWN))
                needed->outcome = OUTCOME_TAKEN_IN;
        }
    }
    free((void *)models.items);
}

// ---- Textures

static bool is_data(berth_usage usage) {
    return usage == BERTH_USAGE_DATA || usage == BERTH_USAGE_NORMAL;
}

// Zero for two that are cooked to the same bytes. Colour comes first, and so keeps the file's path.
static int compare_recipes(const berth_cook_texture *a, const berth_cook_texture *b) {
    int order = memcmp(a->fingerprint, b->fingerprint, sizeof a->fingerprint);
    order = order ? order : ORDER(is_data(a->usage), is_data(b->usage));
    order = order ? order : ORDER(a->usage, b->usage);
    order = order ? order : ORDER(a->alpha_cutoff, b->alpha_cutoff);
    order = order ? order : ORDER(a->first_level, b->first_level);
    return order ? order : ORDER(a->format, b->format);
}

// Of equal recipes, those with a file come first.
static int compare_uses(const void *left, const void *right) {
    const texture_use *a = *(texture_use *const *)left, *b = *(texture_use *const *)right;
    int order = compare_recipes(&a->chosen, &b->chosen);
    order = order ? order : ORDER(!a->file, !b->file);
    order = order || !a->file ? order : ORDER(a->file, b->file);
    order = order ? order : ORDER(a->model, b->model);
    return order ? order : ORDER(a, b);
}

// The length of the folder, with its slash, that two paths share.
static size_t shared_folder(const char *a, const char *b) {
    size_t length = 0;
    for (size_t i = 0; a[i] && a[i] == b[i]; i++)
        if (a[i] == '/')
            length = i + 1;
    return length;
}

char *sharing_reference(const char *from, const char *to) {
    size_t shared = shared_folder(from, to);
    char *reference = must_have(strdup(to + shared));
    for (const char *slash = from + shared; (slash = strchr(slash, '/')); slash++) {
        char *longer = text_format("../%s", reference);
        free(reference);
        reference = longer;
    }
    return reference;
}

// `way` counts the recipes of one image. NULL if only one model uses it.
static shared_picture *make_picture(texture_use *const *uses, size_t count, size_t way) {
    listed_file *file = uses[0]->file;
    const char *first = uses[0]->model->packed, *last = uses[count - 1]->model->packed;
    if (!file && first == last)
        return NULL;
    shared_picture *made = must_have(calloc(1, sizeof *made));
    if (file && file->outcome != OUTCOME_COOKED) {
        file->outcome = OUTCOME_COOKED;
        made->file = file;
        made->packed = must_have(strdup(file->packed));
    } else if (file) {
        made->packed = text_format("%s.%zu.berth", file->packed, way);
    } else {
        char hex[2 * sizeof uses[0]->chosen.fingerprint + 1];
        for (size_t i = 0; i < sizeof hex / 2; i++)
            snprintf(hex + 2 * i, 3, "%02x", uses[0]->chosen.fingerprint[i]);
        made->packed =
            text_format("%.*s%s.%zu.berth", (int)shared_folder(first, last), first, hex, way);
    }
    return made;
}

static void give_picture(texture_use *use, shared_picture *picture) {
    use->shared = picture;
    if (!picture || (picture->model && picture->model <= use->model))
        return;
    picture->model = use->model;
    picture->texture = (size_t)(use - use->model->uses.items);
}

// The uses have one recipe. A model that holds the image refers to a file that has it too.
static void share_recipe(shared_pictures *all, texture_use *const *uses, size_t count, size_t way) {
    shared_picture *picture = NULL;
    for (size_t first = 0, end; first < count; first = end) {
        for (end = first + 1; end < count && uses[end]->file == uses[first]->file;)
            end++;
        if ((uses[first]->file || !picture) &&
            (picture = make_picture(uses + first, end - first, way)))
            list_push(all, picture);
        for (size_t i = first; i < end; i++)
            give_picture(uses[i], picture);
    }
}

static int compare_pictures(const void *left, const void *right) {
    const shared_picture *a = *(shared_picture *const *)left, *b = *(shared_picture *const *)right;
    return a->model != b->model ? ORDER(a->model, b->model) : ORDER(a->texture, b->texture);
}

shared_pictures sharing_decide(sources *sources) {
    take_files_in(sources);
    ARRAY(texture_use *) uses = {0};
    for (size_t i = 0; i < sources->files.count; i++) {
        const listed_file *model = &sources->files.items[i];
        for (size_t t = 0; model->outcome == OUTCOME_PENDING && t < model->uses.count; t++)
            list_push(&uses, &model->uses.items[t]);
    }
    list_sort(&uses, compare_uses);
    shared_pictures all = {0};
    for (size_t first = 0, end, way = 0; first < uses.count; first = end) {
        const berth_cook_texture *recipe = &uses.items[first]->chosen;
        bool again = first && memcmp(recipe->fingerprint, uses.items[first - 1]->chosen.fingerprint,
                                     sizeof recipe->fingerprint) == 0;
        way = again ? way + 1 : 1;
        for (end = first + 1;
             end < uses.count && !compare_recipes(recipe, &uses.items[end]->chosen);)
            end++;
        share_recipe(&all, uses.items + first, end - first, way);
    }
    free((void *)uses.items);
    list_sort(&all, compare_pictures);
    return all;
}

void sharing_free(shared_pictures *pictures) {
    for (size_t i = 0; i < pictures->count; i++) {
        free(pictures->items[i]->packed);
        free(pictures->items[i]);
    }
    free((void *)pictures->items);
}
