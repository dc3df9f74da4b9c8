/* Tells whether two references mean one variable. */
#include "analyze/causes/classes.h"

/* A source file's own statics and types hide their namesakes elsewhere. */
static Variable declared_in(const Project *project, uint32_t unit, Word scope, Word word) {
    const Chained *first = first_declared(project, scope, word);
    if (scope != WORD_NONE && first && !first->next) /* one type, whoever uses it */
        return (Variable){map_key(scope, word), word};
    bool is_shared = scope != WORD_NONE;
    EACH_DECLARED(entry, project, scope, word) {
        const Declaration *declared = entry->item;
        bool in_header = project->units.items[entry->unit].is_header;
        if (declared->declares != DECLARES_VARIABLE)
            continue;
        if (entry->unit == unit && !in_header && (scope != WORD_NONE || declared->is_static))
            return (Variable){map_key(map_key(scope, word), unit + 1), word};
        is_shared |= !declared->is_static || in_header;
    }
    return (Variable){is_shared ? map_key(scope, word) : 0, word};
}

/* NULL unless all the functions of that name return one member. */
static const Declaration *member_of_getter(const Project *project, const Declaration *function) {
    Word returned = WORD_NONE;
    EACH_DECLARED(entry, project, function->scope, function->word) {
        const Declaration *other = entry->item;
        if (other->is_virtual || other->parameters > 0)
            return NULL;
        returned = other->returned ? other->returned : returned;
    }
    return returned ? class_member(project, function->scope, returned) : NULL;
}

Variable variable_of(const Project *project, uint32_t unit, const Outline *outline,
                     const Reference *reference) {
    Word word = reference->word;
    if (reference->refers >= REFERS_TO_LOCAL)
        return (Variable){0};
    Class owner = {.word = reference->context};
    if (reference->refers == REFERS_TO_MEMBER)
        owner = class_of_step(project, outline, reference->of, reference->context);
    if (reference->refers == REFERS_TO_MEMBER && outline->language == LANGUAGE_RUST &&
        !reference->is_call && !reference->in_scope)
        owner = (Class){.word = outline->steps.items[reference->of - 1].type.scope};
    const Declaration *member = class_member(project, owner.word, word);
    if (member) {
        member = member->declares == DECLARES_FUNCTION ? member_of_getter(project, member) : member;
        return member && member->declares == DECLARES_VARIABLE
                   ? declared_in(project, unit, member->scope, member->word)
                   : (Variable){0};
    }
    if (reference->refers == REFERS_BY_NAME || (reference->in_scope && owner.word == WORD_NONE))
        return declared_in(project, unit, WORD_NONE, word);
    if (owner.wrapped || reference->in_scope ||
        (reference->is_call && outline->language != LANGUAGE_C && !owner.word))
        return (Variable){0};
    /* A macro may have declared it. With an owner of unknown type, one class must have it. */
    const Chained *field = first_declared(project, ANY_FIELD, word);
    if (!owner.word && field && !field->next)
        owner.word = ((const Declaration *)field->item)->scope;
    return owner.word ? declared_in(project, unit, owner.word, word) : (Variable){0};
}
