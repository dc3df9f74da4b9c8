/* Compares two versions of a source, item by item. */
#include "analyze/affected/difference.h"
#include "base/path.h"

/* One version of the source. */
typedef struct {
    const Snapshot *snapshot, *other;
    const Entry *entry;
    uint64_t *keys; /* for each item: its head, and how often that stood before */
    Map by_key;
    uint64_t outline, spacing; /* of all but the bodies and what the other version lacks */
    bool quotes;
} Version;

static Version index_version(const Snapshot *snapshot, const Snapshot *other, const Entry *entry) {
    Version version = {snapshot, other, entry,
                       .keys = allocate(entry->items.count, sizeof(uint64_t))};
    for (size_t i = 0; i < entry->items.count; i++) {
        const Item *item = &entry->items.items[i];
        version.keys[i] = hash_mix(item->head, item->kind);
        while (item->kind > ITEM_MACRO && map_index(&version.by_key, version.keys[i], i) != i)
            version.keys[i] = hash_mix(version.keys[i], 1);
    }
    return version;
}

static const char *subject_of(Difference *difference, const Entry *entry, const Item *item) {
    return REASON(difference, "%s (%.*s:%u)", entry->titles.data + item->title,
                  STR_SHOWN(entry->path), item->line);
}

static bool is_named_in(const Snapshot *snapshot, uint32_t word) {
    VECTOR_EACH (const Entry, entry, &snapshot->entries)
        if (has_word(entry->words.items, entry->words.count, word))
            return true;
    return false;
}

static bool is_defined_in(const Snapshot *snapshot, uint32_t name) {
    VECTOR_EACH (const Entry, entry, &snapshot->entries)
        VECTOR_EACH (const Item, item, &entry->items)
            if (item->kind == ITEM_FUNCTION && item->name == name)
                return true;
    return false;
}

/* Whether the item, which the other version lacks, makes no difference to code that does not name
 * it. */
static bool stands_alone(const Difference *difference, const Version *version, const Item *item) {
    const Entry *entry = version->entry;
    if (!item->is_plain ||
        (head_traits(difference, entry, item) | body_traits(difference, entry, item)) &
            TRAIT_FAR_REACHING)
        return false;
    if (item->kind == ITEM_CASE)
        return version->snapshot == difference->in.now;
    bool interposes = language_of(entry->path)->id != LANGUAGE_RUST &&
                      (difference->in.is_library_function(entry->titles.data + item->title) ||
                       is_named_in(version->snapshot, exported_word(item->name)));
    return !interposes && !is_named_in(version->other, item->name) &&
           (item->kind == ITEM_FUNCTION || is_defined_in(version->snapshot, item->name));
}

static void add_body(Difference *difference, SourceChange *change, const Item *item,
                     const char *subject) {
    unsigned head = head_traits(difference, change->before, item);
    if (head & TRAIT_COMPILE_TIME && !difference->all)
        difference->all = REASON(difference, "%s changed, and the compiler evaluates it", subject);
    if (!change->wide && (body_traits(difference, change->before, item) & TRAIT_FAR_REACHING ||
                          item->head_traits & TRAIT_FAR_REACHING || head & TRAIT_UNCOUNTED ||
                          map_has(&difference->uncounted_names, item->name)))
        change->wide =
            REASON(difference, "%s changed, and may act where no count shows it", subject);
    VECTOR_PUSH(&change->bodies,
                (BodyChange){item, head & TRAIT_ALWAYS_INLINE,
                             is_counted_anywhere(difference, change->before->facts.id, item),
                             subject});
    change->has_tokens = true;
}

static void compare_bodies(Difference *difference, SourceChange *change, const Item *old,
                           const Entry *now, const Item *item) {
    unsigned traits = body_traits(difference, now, item);
    if (old->body == item->body &&
        (old->spacing == item->spacing || !(traits & TRAIT_QUOTES_ARGUMENT)))
        return;
    Item *both = ARENA_NEW(&difference->arena, Item, 1);
    *both = *old;
    both->body_traits |= (uint8_t)traits;
    add_body(difference, change, both, subject_of(difference, now, item));
}

static void note_lone_item(Difference *difference, SourceChange *change, const Version *version,
                           const Item *item) {
    bool is_new = version->snapshot == difference->in.now;
    const char *subject = subject_of(difference, version->entry, item);
    change->has_tokens = true;
    if (!change->wide && !stands_alone(difference, version, item))
        change->wide =
            REASON(difference, "%s is %s", subject,
                   is_new ? "new or declared differently, and other code may pick it" : "gone");
    if (is_new)
        change->has_new_case |= item->kind == ITEM_CASE;
    else if (item->kind != ITEM_PROTOTYPE)
        add_body(difference, change, item, subject);
}

/* In C and Rust, functions that follow each other may come in any order. */
static void walk_version(Difference *difference, SourceChange *change, Version *version,
                         const Version *other) {
    const Entry *entry = version->entry;
    bool ordered = language_of(entry->path)->id == LANGUAGE_CXX;
    for (size_t i = 0; i < entry->items.count; i++) {
        const Item *item = &entry->items.items[i];
        size_t twin = map_get(&other->by_key, version->keys[i]);
        if (item->kind <= ITEM_MACRO) {
            version->outline = item_chain(version->outline, item);
            version->spacing += item->spacing;
            version->quotes |=
                (head_traits(difference, entry, item) | body_traits(difference, entry, item)) &
                TRAIT_QUOTES_ARGUMENT;
        } else if (twin == MAP_ABSENT) {
            note_lone_item(difference, change, version, item);
        } else {
            version->outline = ordered || (item->kind == ITEM_CASE && item->name == 0) ||
                                       head_traits(difference, entry, item) & TRAIT_FAR_REACHING
                                   ? hash_mix(version->outline, version->keys[i])
                                   : version->outline + version->keys[i];
            if (version->snapshot == difference->in.now)
                compare_bodies(difference, change, &other->entry->items.items[twin], entry, item);
        }
    }
}

static SourceChange *add_change(Difference *difference, const Entry *entry) {
    size_t count = difference->changes.count;
    size_t index = map_index(&difference->change_by_id, entry->facts.id, count);
    if (index == count)
        VECTOR_PUSH(&difference->changes, (SourceChange){.before = entry});
    return &difference->changes.items[index];
}

void compare_source(Difference *difference, const Entry *before, const Entry *now) {
    SourceChange *change = add_change(difference, before ? before : now);
    Str path = change->before->path;
    if (!before || !now) {
        change->wide = REASON(difference, "%.*s is %s", STR_SHOWN(path), now ? "new" : "gone");
        change->has_tokens = true;
        return;
    }
    Version old = index_version(difference->in.before, difference->in.now, before),
            new = index_version(difference->in.now, difference->in.before, now);
    walk_version(difference, change, &new, &old);
    walk_version(difference, change, &old, &new);
    if (old.outline != new.outline || (new.quotes &&old.spacing != new.spacing)) {
        change->wide = REASON(difference, "%.*s changed outside its functions", STR_SHOWN(path));
        change->has_tokens = true;
    }
    free(old.keys);
    free(new.keys);
    map_free(&old.by_key);
    map_free(&new.by_key);
}

static void add_reader(Difference *difference, const Entry *source, const Item *item, Str read) {
    if (item->kind >= ITEM_FUNCTION)
        add_body(difference, add_change(difference, source), item,
                 REASON(difference, "%s, whose input %.*s", subject_of(difference, source, item),
                        STR_SHOWN(read)));
    else if (!difference->all)
        difference->all = REASON(difference, "%.*s changed, and a string in %.*s names it",
                                 STR_SHOWN(read), STR_SHOWN(source->path));
}

void add_readers_of_sources(Difference *difference) {
    for (size_t i = 0, count = difference->changes.count; i < count && !difference->all; i++) {
        Str path = difference->changes.items[i].before->path;
        uint32_t word = quoted_word(path_base_name(path));
        VECTOR_EACH (const Entry, source, &difference->in.before->entries)
            VECTOR_EACH (const Item, item, &source->items)
                if (has_word(source->words.items + item->first_word, item->word_count, word))
                    add_reader(difference, source, item, path);
    }
}
