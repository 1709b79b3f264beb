// Which of USD's variants get an edition, and every way to ask for each. Those that change only
// materials are all within one.
#include "base/arith.h"
#include "cook/cooking.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_EDITIONS = 64
};

static int compare_texts(const char *a, const char *b) {
    return a && b ? strcmp(a, b) : (a != NULL) - (b != NULL);
}

static int compare_offers(const void *left, const void *right) {
    const berth_variant *a = left, *b = right;
    int order = compare_texts(a->name, b->name);
    order = OR_DEFAULT(order, compare_texts(a->set, b->set));
    return OR_DEFAULT(order, compare_texts(a->prim, b->prim));
}

// Sorted and distinct. Those that say which prim has a set come first.
typedef struct offers {
    const berth_variant *items;
    size_t prim_count, count;
} offers;

static offers sort_offers(asset *asset) {
    berth_variant *items = asset->offers.items;
    offers sorted = {items};
    if (items)
        qsort(items, asset->offers.count, sizeof *items, compare_offers);
    for (size_t i = 0; items && i < asset->offers.count; i++) {
        if (sorted.count && compare_offers(&items[sorted.count - 1], &items[i]) == 0)
            continue;
        sorted.prim_count += !items[i].name;
        items[sorted.count++] = items[i];
    }
    return sorted;
}

// How many prims have the set, up to 2, and the first of them.
static size_t count_prims(const offers *all, const char *set, const char **prim) {
    size_t low = 0, count = 0;
    for (size_t high = all->prim_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (compare_texts(all->items[middle].set, set) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    while (count < 2 && low + count < all->prim_count &&
           compare_texts(all->items[low + count].set, set) == 0)
        count++;
    *prim = count ? all->items[low].prim : NULL;
    return count;
}

// For the newest edition. The texts must last.
static bool add_choice(cooking *self, const berth_variant *variants, size_t count) {
    berth_variant *kept = arena_alloc(&self->arena, count * sizeof *kept);
    return kept && array_push(self->host, &self->choices,
                              (form_choice){memcpy(kept, variants, count * sizeof *kept),
                                            (uint32_t)count, (uint32_t)self->editions.count - 1});
}

// A choice that cannot be opened is left out, with a warning.
static bool add_edition(cooking *self, const berth_variant *variants, size_t count, bool *added) {
    asset_options options = self->options;
    options.variants = variants;
    options.variant_count = count;
    berth_error cause;
    *added = cooking_add_edition(self, options, &cause);
    return *added ? add_choice(self, variants, count)
                  : cause.code != BERTH_ERROR_MEMORY &&
                        cooking_warn(self, true, "variant '%s' is left out: %s", variants->name,
                                     cause.message);
}

// `alone` if no other set that is in use has a variant of this name.
static bool add_offer(cooking *self, const offers *all, berth_variant offer, bool alone) {
    if (self->editions.count >= MOST_EDITIONS)
        return cooking_warn(self, false, "only %d of its variants are cooked", MOST_EDITIONS - 1);
    bool added;
    if (!add_edition(self, &offer, 1, &added))
        return false;
    if (!added || !offer.set)
        return true;
    const char *prim;
    if (alone && !add_choice(self, &(berth_variant){.name = offer.name}, 1))
        return false;
    return count_prims(all, offer.set, &prim) != 1 ||
           (add_choice(self, &(berth_variant){prim, offer.set, offer.name}, 1) &&
            (!alone || add_choice(self, &(berth_variant){prim, NULL, offer.name}, 1)));
}

// The offers from `first` to `end` have one name.
static bool add_name(cooking *self, const offers *all, size_t first, size_t end) {
    const char *prim;
    size_t in_use = 0;
    for (size_t i = first; i < end; i++)
        in_use += count_prims(all, all->items[i].set, &prim) > 0;
    bool added =
        in_use < 2 || add_offer(self, all, (berth_variant){.name = all->items[first].name}, false);
    for (size_t i = first; added && i < end; i++)
        if (count_prims(all, all->items[i].set, &prim))
            added = add_offer(self, all, all->items[i], in_use == 1);
    return added;
}

static bool keep_text(cooking *self, const char **text) {
    return !*text || (*text = arena_text(&self->arena, *text, strlen(*text)));
}

static bool is_offered(const offers *all, const char *name) {
    for (size_t i = all->prim_count; i < all->count; i++)
        if (compare_texts(all->items[i].name, name) == 0)
            return true;
    return false;
}

// Those that the asset lacks are left out, as they will be when it is loaded.
static bool add_combination(cooking *self, const offers *all, const berth_cook_desc *desc) {
    berth_variant *kept = arena_alloc(&self->arena, desc->variant_count * sizeof *kept);
    size_t count = 0;
    for (size_t i = 0; kept && i < desc->variant_count; i++) {
        berth_variant wish = desc->variants[i];
        if (!keep_text(self, &wish.prim) || !keep_text(self, &wish.set) ||
            !keep_text(self, &wish.name))
            return false;
        if (is_offered(all, wish.name))
            kept[count++] = wish;
    }
    bool added;
    return kept && (!count || add_edition(self, kept, count, &added));
}

bool cooking_add_variants(cooking *self, const berth_cook_desc *desc) {
    offers all = sort_offers(self->editions.items[0].asset);
    bool added = add_combination(self, &all, desc);
    for (size_t first = all.prim_count, end; added && first < all.count; first = end) {
        for (end = first + 1;
             end < all.count && strcmp(all.items[end].name, all.items[first].name) == 0;)
            end++;
        added = add_name(self, &all, first, end);
    }
    return added;
}
