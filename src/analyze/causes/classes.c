#include "analyze/causes/classes.h"

/* Namesakes can make a class its own base, so every search has a budget. */
enum { MAX_ANCESTORS = 48, MAX_DEPTH = 10 };

static bool differs_from_last(const Project *project, Word any, const Declaration *declared) {
    const Chained *entry = first_declared(project, any, declared->word);
    const Declaration *last = entry ? entry->item : NULL;
    return !last || (any == ANY_FIELD ? last->scope != declared->scope
                                      : last->type.name != declared->type.name ||
                                            last->type.element != declared->type.element);
}

static bool mention_the_same(const Unit *a, const Declaration *one, const Unit *b,
                             const Declaration *other) {
    bool same =
        one->mention_count == other->mention_count && one->sets_member == other->sets_member;
    for (uint32_t i = 0; same && i < one->mention_count; i++)
        same = a->outline.macro_mentions.items[one->first_mention + i].word ==
               b->outline.macro_mentions.items[other->first_mention + i].word;
    return same;
}

/* A tree may hold several copies of a header. They are one definition, and leave no doubt. */
static bool is_copy_of_macro(const Project *project, const Unit *unit, const Declaration *macro) {
    enum { MAX_COMPARED = 8 };
    CHAIN_SOME (entry, &project->declarations, map_key(ANY_MACRO, macro->word), MAX_COMPARED) {
        const Unit *other = &project->units.items[entry->unit];
        if (other != unit && other->base_name == unit->base_name &&
            mention_the_same(unit, macro, other, entry->item))
            return true;
    }
    return false;
}

void project_add_declarations(Project *project, uint32_t number) {
    const Unit *unit = &project->units.items[number];
    Chains *all = &project->declarations;
    VECTOR_EACH (const Declaration, declared, &unit->outline.declarations) {
        Word word = declared->word, scope = declared->scope;
        bool is_macro = declared->declares == DECLARES_MACRO,
             is_alias = declared->declares == DECLARES_ALIAS,
             is_class = declared->declares == DECLARES_CLASS,
             is_field = declared->declares == DECLARES_VARIABLE && scope != WORD_NONE;
        size_t facts =
            (is_class ? IS_CLASS | IS_SOUGHT : 0) | (is_alias ? IS_ALIAS | IS_SOUGHT : 0) |
            (declared->is_virtual ? IS_VIRTUAL : 0) |
            (is_macro && (declared->mention_count > 0 || declared->sets_member) ? IS_SOUGHT : 0);
        if (facts != 0)
            *map_at(&project->words, word) |= facts;
        if (is_macro && unit->is_header && !is_copy_of_macro(project, unit, declared))
            chains_add(all, map_key(ANY_MACRO, word), declared, number);
        if (!is_class)
            chains_add(all, map_key(is_macro ? name_key(unit->path) : scope, word), declared,
                       number);
        if (is_field && declared->by_value)
            chains_add(all, map_key(scope, WORD_NONE), declared, number);
        Word any = is_alias ? ANY_ALIAS : ANY_FIELD;
        if ((is_alias || is_field) && differs_from_last(project, any, declared))
            chains_add(all, map_key(any, word), declared, number);
    }
}

const Chained *macro_find(const Project *project, uint32_t unit, Word word) {
    const Chained *own = first_declared(project, name_key(project->units.items[unit].path), word);
    return own ? own : first_declared(project, ANY_MACRO, word);
}

Word class_of_scope(const Project *project, Word scope) {
    return word_is(project, scope, IS_CLASS) ? scope : WORD_NONE;
}

/* The nearest declaration of the word that is virtual, or of that type, if either is asked for. */
static const Declaration *find_inherited(const Project *project, Word class, Word word,
                                         bool is_virtual, Word type) {
    Word lineage[MAX_ANCESTORS];
    lineage[0] = class;
    for (size_t at = 0, count = class != WORD_NONE; at < count; at++) {
        EACH_DECLARED(entry, project, lineage[at], word) {
            const Declaration *found = entry->item;
            if ((!is_virtual || found->is_virtual) && (!type || found->type.name == type))
                return found;
        }
        EACH_DECLARED(entry, project, lineage[at], WORD_BASE) {
            Word base = ((const Declaration *)entry->item)->type.name;
            size_t known = 0;
            while (known < count && lineage[known] != base)
                known++;
            if (known == count && count < MAX_ANCESTORS && base != WORD_NONE)
                lineage[count++] = base;
        }
    }
    return NULL;
}

const Declaration *class_member(const Project *project, Word class, Word word) {
    return find_inherited(project, class, word, false, WORD_NONE);
}

bool class_derives(const Project *project, Word class, Word base) {
    return base != WORD_NONE &&
           (class == base || find_inherited(project, class, WORD_BASE, false, base));
}

bool class_has_virtual(const Project *project, Word class, Word word) {
    return word_is(project, word, IS_VIRTUAL) &&
           find_inherited(project, class, word, true, WORD_NONE);
}

static Class resolve_type(const Project *project, TypeName type, Word context, int depth) {
    if (type.name == WORD_NONE || depth > MAX_DEPTH)
        return (Class){0};
    bool standard = type.scope == str_hash(STR("std"));
    size_t facts = standard ? 0 : map_value(&project->words, type.name);
    if (facts & IS_ALIAS) {
        const Declaration *alias =
            class_member(project, type.scope ? type.scope : context, type.name);
        const Chained *any = first_declared(project, ANY_ALIAS, type.name);
        if (!alias && !(facts & IS_CLASS) && !any->next)
            alias = any->item;
        if (alias && alias->declares == DECLARES_ALIAS && alias->type.name != type.name)
            return resolve_type(project, alias->type, alias->scope, depth + 1);
    }
    if (facts & IS_CLASS)
        return (Class){.word = type.name};
    Class held = resolve_type(project, (TypeName){.name = type.element}, context, depth + 1);
    return (Class){held.word, true, standard && (type.element == WORD_NONE || held.foreign)};
}

Class class_of_type(const Project *project, TypeName type, Word context) {
    return resolve_type(project, type, context, 0);
}

static Class resolve_step(const Project *project, const Step *steps, uint32_t number, Word context,
                          int depth) {
    const Step *step = &steps[number - 1];
    if (step->member == WORD_NONE || depth > 2 * MAX_DEPTH)
        return class_of_type(project, step->type, context);
    Class owner = step->of ? resolve_step(project, steps, step->of, context, depth + 1)
                           : (Class){.word = context};
    const Declaration *member = class_member(project, owner.word, step->member);
    if (!member && owner.wrapped) /* front(), get(), second */
        return owner;
    if (!member && (!step->of || steps[step->of - 1].type.name != WORD_NONE)) {
        if (word_is(project, step->member, IS_CLASS))
            return (Class){.word = step->member};
        const Chained *global = first_declared(project, WORD_NONE, step->member);
        member = global && owner.word == (step->of ? WORD_NONE : context) ? global->item : NULL;
    }
    return member ? class_of_type(project, member->type, member->scope) : (Class){0};
}

Class class_of_step(const Project *project, const Outline *outline, uint32_t step, Word context) {
    return resolve_step(project, outline->steps.items, step, context, 0);
}
