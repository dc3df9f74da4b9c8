#include "analyze/causes/variables.h"

#include "source/language.h"

/* A source file's own statics and types hide their namesakes elsewhere. */
static Variable declared_in(const Project *project, uint32_t unit, Word scope, Word word) {
    const Chains *members = &project->classes.members;
    const Chained *entry = chains_first(members, key_of(scope, word));
    bool is_shared = scope != WORD_NONE,
         in_header = path_is_header(name_str(project->units.items[unit].path));
    if (scope != WORD_NONE && entry && !entry->next) { /* one type, whoever uses it */
        unit = entry->unit;
        in_header = false;
    }
    for (int i = 0; entry && i < MAX_NAMESAKES; i++, entry = chains_next(members, entry)) {
        const Declaration *declared = entry->item;
        if (declared->declares != DECLARES_VARIABLE)
            continue;
        if (entry->unit == unit && !in_header && (scope != WORD_NONE || declared->is_static))
            return (Variable){key_of(key_of(scope, word), unit + 1), word};
        is_shared |= !declared->is_static ||
                     path_is_header(name_str(project->units.items[entry->unit].path));
    }
    return (Variable){is_shared ? key_of(scope, word) : 0, word};
}

/* The one class that has a member of that name; WORD_NONE if there are more. */
static Word only_owner(const Classes *classes, Word word) {
    const Chained *entry = chains_first(&classes->fields, word);
    Word owner = entry ? ((const Declaration *)entry->item)->scope : WORD_NONE;
    for (int i = 0; entry; i++, entry = chains_next(&classes->fields, entry))
        if (i == MAX_NAMESAKES || ((const Declaration *)entry->item)->scope != owner)
            return WORD_NONE;
    return owner;
}

/* WORD_NONE unless all the functions of that name return one member. */
static Word member_of_getter(const Classes *classes, const Declaration *function) {
    const Chained *entry = chains_first(&classes->members, key_of(function->scope, function->word));
    Word returned = WORD_NONE;
    for (int i = 0; entry && i < MAX_NAMESAKES;
         i++, entry = chains_next(&classes->members, entry)) {
        const Declaration *other = entry->item;
        if (other->is_virtual || other->parameters > 0)
            return WORD_NONE;
        returned = other->returned ? other->returned : returned;
    }
    return returned;
}

Variable variable_of(const Project *project, uint32_t unit, const Outline *outline,
                     const Reference *reference) {
    const Classes *classes = &project->classes;
    Word word = reference->word;
    if (reference->refers >= REFERS_TO_LOCAL)
        return (Variable){0};
    Class owner = {.word = reference->context};
    if (reference->refers == REFERS_TO_MEMBER)
        owner = classes_of_step(classes, outline, reference->of, reference->context);
    if (reference->refers == REFERS_TO_MEMBER && outline->language == LANGUAGE_RUST &&
        !reference->is_call && !reference->in_scope)
        owner = (Class){.word = outline->steps.items[reference->of - 1].type.scope};
    const Declaration *member = classes_find_member(classes, owner.word, word);
    if (member && member->declares == DECLARES_FUNCTION) {
        word = member_of_getter(classes, member);
        member = word ? classes_find_member(classes, member->scope, word) : NULL;
        if (!member)
            return (Variable){0};
    }
    if (member)
        return member->declares == DECLARES_VARIABLE
                   ? declared_in(project, unit, member->scope, word)
                   : (Variable){0};
    if (reference->refers == REFERS_BY_NAME || (reference->in_scope && owner.word == WORD_NONE))
        return declared_in(project, unit, WORD_NONE, word);
    if (owner.wrapped || reference->in_scope ||
        (reference->is_call && outline->language != LANGUAGE_C && !owner.word))
        return (Variable){0};
    /* A macro may have declared it. */
    Word scope = owner.word ? owner.word : only_owner(classes, word);
    return scope ? declared_in(project, unit, scope, word) : (Variable){0};
}

bool project_declares(const Project *project, Word context, Word word) {
    const Classes *classes = &project->classes;
    return is_class(classes, word) || classes_find_member(classes, context, word) ||
           chains_first(&classes->members, key_of(WORD_NONE, word));
}

const Chained *project_declarations(const Project *project, const Callable *function) {
    Word scope = is_class(&project->classes, function->scope) ? function->scope : WORD_NONE;
    return chains_first(&project->classes.members, key_of(scope, function->word));
}
