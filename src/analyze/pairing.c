#include "analyze/pairing.h"

#include "model/symbol.h"
#include "model/symbol_match.h"
#include "model/symbol_parts.h"

bool profile_is_anonymous(const Profile *profile) {
    return profile->events.count == 1 && profile->events.items[0]->uncounted;
}

static bool share_base_name(const ProfileEvent *a, const ProfileEvent *b) {
    return str_equal(event_base_name(name_str(a->name)), event_base_name(name_str(b->name)));
}

bool events_count_alike(const ProfileEvent *a, const ProfileEvent *b) {
    return a->unit == b->unit && (a->unit == UNIT_NANOSECONDS || share_base_name(a, b));
}

const ProfileEvent *partner_event(const Profile *base, const ProfileEvent *event,
                                  const Profile *other) {
    const ProfileEvent *best = NULL;
    int best_fit = 0;
    for (size_t i = 0; i < other->events.count; i++) {
        const ProfileEvent *candidate = other->events.items[i];
        int fit = candidate->name == event->name      ? 3
                  : share_base_name(candidate, event) ? 2
                                                      : events_count_alike(candidate, event);
        best = fit > best_fit ? candidate : best;
        best_fit = GREATER(fit, best_fit);
    }
    bool unknown = profile_is_anonymous(base) || profile_is_anonymous(other);
    return !best && unknown && event == base->events.items[0] ? other->events.items[0] : best;
}

static const Name *brief_name(NamePool *names, const Name *symbol) {
    Buffer text = {0};
    bool mangled = symbol_demangle(&text, name_str(symbol), SYMBOL_BRIEF, NULL);
    symbol =
        name_intern(names, mangled ? buffer_str(&text) : symbol_strip_parameters(name_str(symbol)));
    buffer_free(&text);
    return symbol;
}

/* A tool that demangles may fail on a few names, so the majority decides. Inlined calls are named
 * by debug information, whatever the tool did. */
static bool is_mangled(const Profile *profile) {
    size_t mangled = 0, demangled = 0;
    VECTOR_EACH (const ProfileFunction, function, &profile->functions) {
        Str symbol = symbol_strip_clone(name_str(function->symbol));
        mangled += !function->inlined &&
                   (str_starts_with(symbol, STR("_Z")) || str_starts_with(symbol, STR("_R")));
        demangled += !function->inlined && str_contains(symbol, STR("::"));
    }
    return mangled > demangled;
}

/* Whether demangling gives a name that a run without mangled names has. */
static bool demangling_pairs(const Profile *const *profiles, size_t count, NamePool *names) {
    size_t mangled = 0;
    for (size_t i = 0; i < count; i++)
        mangled += is_mangled(profiles[i]);
    if (mangled == 0 || mangled == count)
        return false;
    Map briefs = {0};
    for (size_t i = 0; i < count; i++)
        if (is_mangled(profiles[i]))
            VECTOR_EACH (const ProfileFunction, function, &profiles[i]->functions) {
                const Name *brief = brief_name(names, function->symbol);
                if (brief != function->symbol)
                    map_set(&briefs, name_key(brief), 0);
            }
    bool pairs = false;
    for (size_t i = 0; i < count; i++)
        if (!is_mangled(profiles[i]))
            VECTOR_EACH (const ProfileFunction, function, &profiles[i]->functions)
                pairs =
                    pairs || map_get(&briefs, name_key(brief_name(names, function->symbol))) == 0;
    map_free(&briefs);
    return pairs;
}

static const Name *own_name(const NamePairing *pairing, const Name *symbol) {
    return pairing->brief ? brief_name(pairing->names, symbol) : symbol;
}

/* The function of which the name is a clone, or else the name. A stub is no part of a function. */
static const Name *family_of(const NamePairing *pairing, const Name *name) {
    Str plain = symbol_strip_clone(name_str(name));
    return plain.size == name->size || str_ends_with(name_str(name), STR("@plt"))
               ? name
               : name_intern(pairing->names, plain);
}

typedef VECTOR(const Name *) NameList;

static NameList real_names(const NamePairing *pairing, const Profile *profile) {
    NameList list = {0};
    VECTOR_EACH (const ProfileFunction, function, &profile->functions)
        if (!function->inlined)
            VECTOR_PUSH(&list, own_name(pairing, function->symbol));
    return list;
}

static void find_renamed(NamePairing *pairing, const NameList *base, const NameList *other) {
    Map names = {0}, unshared = {0}; /* the second maps a family to whether it is */
    for (size_t i = 0; i < base->count; i++) {
        map_set(&names, name_key(base->items[i]), 0);
        map_set(&unshared, name_key(family_of(pairing, base->items[i])), true);
    }
    for (size_t i = 0; i < other->count; i++)
        if (map_get(&names, name_key(other->items[i])) != MAP_ABSENT)
            map_set(&unshared, name_key(family_of(pairing, other->items[i])), false);
    for (size_t i = 0; i < other->count; i++) {
        uint64_t family = name_key(family_of(pairing, other->items[i]));
        if (map_get(&unshared, family) == true)
            map_set(&pairing->renamed, family, 0);
    }
    map_free(&names);
    map_free(&unshared);
}

NamePairing name_pairing_new(const Profile *const *profiles, size_t count, NamePool *names) {
    NamePairing pairing = {.names = names, .brief = demangling_pairs(profiles, count, names)};
    NameList base = real_names(&pairing, profiles[0]);
    for (size_t i = 1; i < count; i++) {
        NameList other = real_names(&pairing, profiles[i]);
        find_renamed(&pairing, &base, &other);
        VECTOR_FREE(&other);
    }
    VECTOR_FREE(&base);
    return pairing;
}

const Name *paired_name(const NamePairing *pairing, const Name *symbol) {
    const Name *name = own_name(pairing, symbol);
    if (pairing->renamed.count == 0)
        return name;
    const Name *family = family_of(pairing, name);
    return map_get(&pairing->renamed, name_key(family)) == MAP_ABSENT ? name : family;
}

void name_pairing_free(NamePairing *pairing) {
    map_free(&pairing->renamed);
}
