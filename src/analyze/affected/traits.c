/* Follows macros, so that `API_CONSTEXPR int f()` is known for what it is. */
#include "analyze/affected/difference.h"

static unsigned traits_of_words(const Difference *difference, const uint32_t *words, size_t count) {
    unsigned traits = 0;
    for (size_t i = 0; i < count; i++)
        traits |= (unsigned)map_value(&difference->macro_traits, words[i]);
    return traits;
}

unsigned head_traits(const Difference *difference, const Entry *source, const Item *item) {
    unsigned traits =
        item->head_traits |
        traits_of_words(difference, source->words.items + item->first_word, item->head_words);
    /* A framework's macro is full of such words, and none of them is about the case's body. */
    return item->kind == ITEM_CASE ? item->head_traits | (traits & TRAIT_STARTS_PROCESS) : traits;
}

unsigned body_traits(const Difference *difference, const Entry *source, const Item *item) {
    return item->body_traits |
           traits_of_words(difference, source->words.items + item->first_word + item->head_words,
                           item->word_count - item->head_words);
}

typedef struct {
    const Entry *source;
    const Item *item;
} Placed;

typedef VECTOR(Placed) PlacedItems;

static void list_items(const Snapshot *snapshot, ItemKind kind, PlacedItems *list) {
    VECTOR_EACH (const Entry, entry, &snapshot->entries)
        VECTOR_EACH (const Item, item, &entry->items)
            if (item->kind == kind)
                VECTOR_PUSH(list, (Placed){entry, item});
}

static bool spread_once(Difference *difference, const PlacedItems *macros) {
    bool grew = false;
    VECTOR_EACH (const Placed, macro, macros) {
        unsigned known = traits_of_words(difference, &macro->item->name, 1);
        unsigned traits = known | head_traits(difference, macro->source, macro->item) |
                          body_traits(difference, macro->source, macro->item);
        if (traits != known)
            map_set(&difference->macro_traits, macro->item->name, traits);
        grew |= traits != known;
    }
    return grew;
}

/* What a function without counts calls may run after the counts are written, too. */
static void find_uncounted(Difference *difference, PlacedItems *items) {
    Map *names = &difference->uncounted_names;
    for (size_t before = SIZE_MAX; names->count != before;) {
        bool first = before == SIZE_MAX;
        before = names->count;
        VECTOR_EACH (const Placed, placed, items) {
            const Item *item = placed->item;
            if (first ? item->kind == ITEM_FUNCTION &&
                            head_traits(difference, placed->source, item) & TRAIT_UNCOUNTED
                      : map_has(names, item->name))
                for (uint32_t i = 0; i < item->word_count; i++)
                    map_set(names, placed->source->words.items[item->first_word + i], 0);
        }
    }
}

void traits_spread(Difference *difference) {
    PlacedItems items = {0};
    list_items(difference->in.before, ITEM_MACRO, &items);
    list_items(difference->in.now, ITEM_MACRO, &items);
    while (spread_once(difference, &items))
        continue;
    list_items(difference->in.before, ITEM_FUNCTION, &items);
    find_uncounted(difference, &items);
    VECTOR_FREE(&items);
}
