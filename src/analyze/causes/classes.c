#include "analyze/causes/classes.h"

/* Namesakes can make a class its own base, so every search has a budget. */
enum { MAX_LOOKUPS = 48, MAX_DEPTH = 10 };

void chains_add(Chains *chains, uint64_t key, const void *item, uint32_t unit) {
    size_t head = map_get(&chains->heads, key);
    VECTOR_PUSH(&chains->entries, (Chained){item, unit, head == MAP_ABSENT ? 0 : (uint32_t)head});
    map_set(&chains->heads, key, chains->entries.count);
}

const Chained *chains_first(const Chains *chains, uint64_t key) {
    size_t head = map_get(&chains->heads, key);
    return head == MAP_ABSENT ? NULL : &chains->entries.items[head - 1];
}

void chains_free(Chains *chains) {
    map_free(&chains->heads);
    VECTOR_FREE(&chains->entries);
}

void classes_add(Classes *classes, const Outline *outline, uint32_t unit) {
    VECTOR_EACH (const Declaration, declaration, &outline->declarations) {
        if (declaration->declares == DECLARES_CLASS)
            map_set(&classes->classes, declaration->word, 0);
        else if (declaration->declares != DECLARES_MACRO)
            chains_add(&classes->members, key_of(declaration->scope, declaration->word),
                       declaration, unit);
        if (declaration->declares == DECLARES_ALIAS)
            chains_add(&classes->aliases, declaration->word, declaration, unit);
        if (declaration->declares == DECLARES_VARIABLE && declaration->scope != WORD_NONE)
            chains_add(&classes->fields, declaration->word, declaration, unit);
        if (declaration->is_virtual)
            map_set(&classes->virtuals, declaration->word, 0);
        if (declaration->declares == DECLARES_VARIABLE && declaration->by_value &&
            declaration->scope != WORD_NONE)
            chains_add(&classes->members, key_of(declaration->scope, WORD_NONE), declaration, unit);
    }
}

void classes_free(Classes *classes) {
    chains_free(&classes->members);
    chains_free(&classes->aliases);
    chains_free(&classes->fields);
    map_free(&classes->classes);
    map_free(&classes->virtuals);
}

/* A class and its bases, the nearest first. */
typedef struct {
    Word words[MAX_LOOKUPS];
    size_t count, next;
} Lineage;

static void add_ancestor(Lineage *lineage, Word word) {
    for (size_t i = 0; i < lineage->count; i++)
        if (lineage->words[i] == word)
            return;
    if (lineage->count < MAX_LOOKUPS && word != WORD_NONE)
        lineage->words[lineage->count++] = word;
}

static void start_lineage(Lineage *lineage, Word class) {
    lineage->count = lineage->next = 0;
    add_ancestor(lineage, class);
}

/* WORD_NONE at the end. */
static Word next_ancestor(const Classes *classes, Lineage *lineage) {
    const Chained *base = NULL;
    if (lineage->next > 0)
        base =
            chains_first(&classes->members, key_of(lineage->words[lineage->next - 1], WORD_BASE));
    for (int i = 0; base && i < MAX_NAMESAKES; i++, base = chains_next(&classes->members, base))
        add_ancestor(lineage, ((const Declaration *)base->item)->type.name);
    return lineage->next < lineage->count ? lineage->words[lineage->next++] : WORD_NONE;
}

const Declaration *classes_find_member(const Classes *classes, Word class, Word word) {
    Lineage lineage;
    start_lineage(&lineage, class);
    while ((class = next_ancestor(classes, &lineage)) != WORD_NONE) {
        const Chained *found = chains_first(&classes->members, key_of(class, word));
        if (found)
            return found->item;
    }
    return NULL;
}

bool classes_derives(const Classes *classes, Word class, Word base) {
    Lineage lineage;
    start_lineage(&lineage, class);
    while ((class = next_ancestor(classes, &lineage)) != WORD_NONE)
        if (class == base)
            return true;
    return false;
}

bool classes_is_virtual(const Classes *classes, Word class, Word word) {
    if (map_get(&classes->virtuals, word) == MAP_ABSENT)
        return false;
    Lineage lineage;
    start_lineage(&lineage, class);
    while ((class = next_ancestor(classes, &lineage)) != WORD_NONE) {
        const Chained *entry = chains_first(&classes->members, key_of(class, word));
        for (int i = 0; entry && i < MAX_NAMESAKES; i++) {
            if (((const Declaration *)entry->item)->is_virtual)
                return true;
            entry = chains_next(&classes->members, entry);
        }
    }
    return false;
}

unsigned classes_defaults(const Classes *classes, Word scope, Word word, unsigned parameters) {
    unsigned defaults = 0;
    const Chained *entry = chains_first(&classes->members, key_of(scope, word));
    for (int i = 0; entry && i < MAX_NAMESAKES;
         i++, entry = chains_next(&classes->members, entry)) {
        const Declaration *function = entry->item;
        if (function->parameters == parameters)
            defaults = GREATER(defaults, function->defaults);
    }
    return defaults;
}

/* The alias of that name, if all that have it agree. */
static const Declaration *lone_alias(const Classes *classes, Word word) {
    const Chained *entry = chains_first(&classes->aliases, word);
    const Declaration *alias = entry ? entry->item : NULL;
    for (int i = 0; entry; i++, entry = chains_next(&classes->aliases, entry)) {
        const Declaration *other = entry->item;
        if (i == MAX_NAMESAKES || other->type.name != alias->type.name ||
            other->type.element != alias->type.element)
            return NULL;
    }
    return alias;
}

static Class class_of_type(const Classes *classes, TypeName type, Word context, int depth) {
    if (type.name == WORD_NONE || depth > MAX_DEPTH)
        return (Class){0};
    bool standard = type.scope == str_hash(STR("std"));
    if (!standard && chains_first(&classes->aliases, type.name)) {
        const Declaration *alias =
            classes_find_member(classes, type.scope ? type.scope : context, type.name);
        if (!alias && !is_class(classes, type.name))
            alias = lone_alias(classes, type.name);
        if (alias && alias->declares == DECLARES_ALIAS && alias->type.name != type.name)
            return class_of_type(classes, alias->type, alias->scope, depth + 1);
    }
    if (!standard && is_class(classes, type.name))
        return (Class){.word = type.name};
    Class held = class_of_type(classes, (TypeName){.name = type.element}, context, depth + 1);
    return (Class){held.word, true, standard && (type.element == WORD_NONE || held.foreign)};
}

Class classes_of_type(const Classes *classes, TypeName type, Word context) {
    return class_of_type(classes, type, context, 0);
}

static Class class_of_step(const Classes *classes, const Outline *outline, uint32_t number,
                           Word context, int depth) {
    const Step *step = &outline->steps.items[number - 1];
    if (step->member == WORD_NONE || depth > 2 * MAX_DEPTH)
        return classes_of_type(classes, step->type, context);
    Class owner = step->of ? class_of_step(classes, outline, step->of, context, depth + 1)
                           : (Class){.word = context};
    const Declaration *member = classes_find_member(classes, owner.word, step->member);
    if (!member && owner.wrapped) /* front(), get(), second */
        return owner;
    if (!member && (!step->of || outline->steps.items[step->of - 1].type.name != WORD_NONE)) {
        if (is_class(classes, step->member))
            return (Class){.word = step->member};
        const Chained *global = chains_first(&classes->members, key_of(WORD_NONE, step->member));
        member = global && owner.word == (step->of ? WORD_NONE : context) ? global->item : NULL;
    }
    return member ? classes_of_type(classes, member->type, member->scope) : (Class){0};
}

Class classes_of_step(const Classes *classes, const Outline *outline, uint32_t step, Word context) {
    return class_of_step(classes, outline, step, context, 0);
}
