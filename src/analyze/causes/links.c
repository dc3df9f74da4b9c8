/* Ties the mentions in outlines to the functions that they mean. Where several may be meant, it
 * says so and picks none. */
#include "analyze/causes/candidates.h"
#include "analyze/causes/steps.h"

enum { MAX_MACRO_DEPTH = 6, MAX_MACRO_MENTIONS = 200 };

/* Follows the mentions of one file. One in a macro counts for the place that uses the macro. */
typedef struct {
    const Project *project;
    Unit *unit;
    const Mention *site;
    int budget;
    bool in_doubt; /* within a macro that has several definitions */
    Candidates found;
} Linker;

/* Each definition of a macro gives the same links again. */
static bool is_recent_link(const Unit *unit, const Link *link) {
    const Link *links = unit->links.items;
    for (size_t i = unit->links.count;
         i-- > 0 && unit->links.count - i <= MAX_NAMESAKES && links[i].line == link->line;)
        if (memcmp(&links[i], link, sizeof *link) == 0)
            return true;
    return false;
}

static void add_link(Linker *linker, const Chained *target, Naming naming) {
    const Unit *unit = &linker->project->units.items[target->unit];
    const Callable *callable = target->item;
    const Mention *site = linker->site;
    if (callable->called && !linker->project->for_explaining)
        return;
    /* Where there are no declarations to tell by, a definition looks like a call. */
    if (unit == linker->unit && callable->line == site->line &&
        unit->outline.language > LANGUAGE_CXX)
        return;
    if (site->record == 0 && naming >= NAMING_CONSTRUCTS && !site->in_table)
        return;
    if (site->record == 0 && naming < NAMING_CONSTRUCTS)
        naming = site->in_table ? NAMING_TABLE : NAMING_UNMEASURED;
    if (linker->in_doubt && naming_ties(naming))
        naming = NAMING_PERHAPS;
    uint32_t number = (uint32_t)(callable - unit->outline.callables.items);
    Link link = {target->unit, number, site->line, site->record, site->gap, naming};
    if (!is_recent_link(linker->unit, &link))
        VECTOR_PUSH(&linker->unit->links, link);
}

static bool has_run(const Mention *site) {
    return site->record != 0 && site->gap == 0;
}

/* A call that was made cannot mean an overload that was never called, nor a mere namesake. */
static void link_found(Linker *linker, Naming naming) {
    Candidates *found = &linker->found;
    bool ran = naming == NAMING_CALL && has_run(linker->site),
         made = naming == NAMING_PERHAPS && has_run(linker->site);
    for (size_t i = 0; ran && i < found->count; i++)
        made |= candidate(found, i)->called;
    if (found->count > 1 || found->cut)
        naming = GREATER(naming, NAMING_PERHAPS);
    for (size_t i = 0; i < found->count; i++)
        if (!made || candidate(found, i)->called)
            add_link(linker, found->items[i], naming);
}

/* Keeps the members of the scope, and of the classes below `base`. False, and nothing is lost, if
 * there is none. */
static bool keep_members(Candidates *found, Word scope, Word base) {
    size_t kept = 0;
    for (size_t i = 0; i < found->count; i++)
        if (candidate(found, i)->scope == scope ||
            class_derives(found->project, candidate(found, i)->scope, base))
            found->items[kept++] = found->items[i];
    found->count = kept > 0 ? kept : found->count;
    return kept > 0;
}

static Naming naming_of(const Mention *mention) {
    return mention->use == USE_NAME ? NAMING_PASSED : NAMING_CALL;
}

/* False if the class has no such member. A call through a base may go to any class below it. */
static bool link_member(Linker *linker, const Mention *mention, Word class) {
    const Declaration *member = class_member(linker->project, class, mention->word);
    Word owner = member ? member->scope : class;
    if (member && member->declares != DECLARES_FUNCTION)
        return member->declares == DECLARES_VARIABLE;
    if (member && mention->access != ACCESS_SCOPE &&
        class_has_virtual(linker->project, class, mention->word)) {
        candidates_anywhere(&linker->found, ANY_SCOPE, mention->word, mention->arguments);
        if (keep_members(&linker->found, owner, class))
            link_found(linker, NAMING_VIRTUAL);
        return true;
    }
    if (!candidates_near(&linker->found, owner, mention->word, mention->arguments))
        return member != NULL;
    link_found(linker, naming_of(mention));
    return true;
}

static void link_special(Linker *linker, Class class, Word word, unsigned arguments,
                         Naming naming) {
    if (class.word != WORD_NONE && !class.wrapped &&
        candidates_near(&linker->found, class.word, word, arguments))
        link_found(linker, naming);
}

/* The overrides of a class of which nothing ran wait for an object. */
static void link_new_object(Linker *linker, Class class, unsigned arguments) {
    const Unit *units = linker->project->units.items;
    Candidates *found = &linker->found;
    link_special(linker, class, WORD_CONSTRUCTOR, arguments, NAMING_CALL);
    if (class.wrapped || word_is(linker->project, class.word, IS_USED) ||
        !candidates_anywhere(found, ANY_VIRTUAL, class.word, ARGUMENTS_UNKNOWN) ||
        class_derives(linker->project, linker->site->context, class.word))
        return;
    uint32_t nearest = found->items[0]->unit; /* classes in several files may share the name */
    for (size_t i = 0; i < found->count; i++)
        nearest = found->items[i]->unit == found->unit ? found->unit : nearest;
    for (size_t i = 0; i < found->count; i++)
        if (found->items[i]->unit == nearest || units[found->items[i]->unit].is_header ||
            units[nearest].is_header)
            add_link(linker, found->items[i], NAMING_CONSTRUCTS);
}

/* A constructor or destructor also runs those of its bases and members. Which constructor that is
 * can only be told if the class has no other. */
static void link_parts(Linker *linker, Word class, Word special, Word parts) {
    const Project *project = linker->project;
    EACH_DECLARED(entry, project, class, parts) {
        Class part = class_of_type(project, ((const Declaration *)entry->item)->type, class);
        if ((entry->unit == linker->found.unit || project->units.items[entry->unit].is_header) &&
            candidates_anywhere(&linker->found, part.word, special, ARGUMENTS_UNKNOWN) &&
            linker->found.count == 1)
            link_special(linker, part, special, 0, NAMING_CALL);
    }
}

static void link_lifetime(Linker *linker, const Outline *outline, const Mention *mention) {
    Word context = linker->site->context;
    Class class = class_of_step(linker->project, outline, mention->step, context);
    if (mention->use == USE_DESTROY) {
        bool indirect = mention->access == ACCESS_ARROW &&
                        class_has_virtual(linker->project, class.word, WORD_DESTRUCTOR);
        link_special(linker, class, WORD_DESTRUCTOR, 0, indirect ? NAMING_VIRTUAL : NAMING_CALL);
        return;
    }
    Word name = outline->steps.items[mention->step - 1].member;
    const Declaration *member = name ? class_member(linker->project, context, name) : NULL;
    if (!member || member->declares != DECLARES_VARIABLE || member->by_value)
        link_new_object(linker, class, mention->arguments);
}

static void link_access(Linker *linker, const Outline *outline, const Mention *mention) {
    const Project *project = linker->project;
    Class class = class_of_step(project, outline, mention->step, linker->site->context);
    bool common = word_is(project, mention->word, IS_COMMON);
    if (class.foreign || (class.wrapped && common && mention->access == ACCESS_DOT) ||
        (class.word != WORD_NONE && link_member(linker, mention, class.word)) ||
        mention->use == USE_ITERATE)
        return;
    Candidates *found = &linker->found;
    if (!candidates_anywhere(found, ANY_SCOPE, mention->word, mention->arguments))
        return;
    Word rust_type = outline->language == LANGUAGE_RUST
                         ? outline->steps.items[mention->step - 1].type.scope
                         : WORD_NONE;
    /* With a receiver of unknown type, only a name that one class has, and no library, will do. A
     * call that was made, but not to that class, shows that a library has it, and code that was
     * not compiled may mean a class that was not either. */
    bool doubtful = !(rust_type && keep_members(found, rust_type, WORD_NONE)) &&
                    (common || linker->site->record == 0 ||
                     (has_run(linker->site) && found->count == 1 && !candidate(found, 0)->called));
    link_found(linker, word_is(project, mention->word, IS_VIRTUAL) ? NAMING_VIRTUAL
                       : doubtful                                  ? NAMING_PERHAPS
                                                                   : NAMING_CALL);
}

/* False if there is no function of that name. */
static bool link_free(Linker *linker, const Mention *mention, Word scope) {
    Candidates *found = &linker->found;
    if (!candidates_near(found, WORD_NONE, mention->word, mention->arguments) &&
        !(linker->unit->is_header &&
          candidates_anywhere(found, ANY_STATIC, mention->word, mention->arguments)))
        return false;
    /* Rust's `Vec::f` is not the project's `f`, but `Self::f` and `super::f` are. */
    bool is_relative = scope == str_hash(STR("Self")) || scope == str_hash(STR("self")) ||
                       scope == str_hash(STR("super")) || scope == str_hash(STR("crate"));
    bool elsewhere = !keep_members(found, scope, WORD_NONE) && mention->access == ACCESS_SCOPE &&
                     linker->unit->outline.language == LANGUAGE_RUST &&
                     (!is_relative || word_is(linker->project, mention->word, IS_COMMON));
    link_found(linker, elsewhere ? NAMING_PERHAPS : naming_of(mention));
    return true;
}

static void link_mention(Linker *linker, const Outline *outline, const Mention *mention, int depth);

/* Of a macro that is defined in several ways, nothing tells which one was compiled. */
static bool link_macro(Linker *linker, Word word, int depth) {
    const Chained *entry = macro_find(linker->project, linker->found.unit, word);
    if (!entry)
        return false;
    if (depth == 0 && linker->site->record != 0 && ((const Declaration *)entry->item)->sets_member)
        VECTOR_PUSH(&linker->unit->setter_uses, (SetterUse){word, linker->site->line});
    bool in_doubt = linker->in_doubt;
    linker->in_doubt |= entry->next != 0;
    for (; entry && depth < MAX_MACRO_DEPTH && linker->budget-- > 0;
         entry = chains_next(&linker->project->declarations, entry)) {
        const Declaration *macro = entry->item;
        const Outline *outline = &linker->project->units.items[entry->unit].outline;
        for (uint32_t i = 0; i < macro->mention_count && linker->budget-- > 0; i++)
            link_mention(linker, outline, &outline->macro_mentions.items[macro->first_mention + i],
                         depth + 1);
    }
    linker->in_doubt = in_doubt;
    return true;
}

static void link_name(Linker *linker, const Outline *outline, const Mention *mention, int depth) {
    Word context = linker->site->context, class = class_of_scope(linker->project, context);
    TypeName type = {.name = mention->word};
    if (mention->access == ACCESS_SCOPE) {
        type.scope = outline->steps.items[mention->step - 1].type.name;
        if (type.scope == str_hash(STR("std")))
            return;
        Class owner = class_of_step(linker->project, outline, mention->step, context);
        class = owner.wrapped ? WORD_NONE : owner.word;
    }
    if ((class != WORD_NONE && link_member(linker, mention, class)) ||
        link_free(linker, mention, mention->access == ACCESS_SCOPE ? type.scope : context) ||
        link_macro(linker, mention->word, depth) || mention->use != USE_CALL)
        return;
    Class made = class_of_type(linker->project, type, context);
    link_new_object(linker, made, mention->arguments);
    link_special(linker, made, WORD_DESTRUCTOR, 0, NAMING_CALL);
}

static void link_mention(Linker *linker, const Outline *outline, const Mention *mention,
                         int depth) {
    if (mention->step == 0 && mention->word <= WORD_DESTRUCTOR) {
        link_parts(linker, mention->context, mention->word, WORD_BASE);
        link_parts(linker, mention->context, mention->word, WORD_NONE);
    } else if (mention->use == USE_CONSTRUCT || mention->use == USE_DESTROY)
        link_lifetime(linker, outline, mention);
    else if (!word_is(linker->project, mention->word, IS_SOUGHT))
        return;
    else if (mention->access == ACCESS_DOT || mention->access == ACCESS_ARROW)
        link_access(linker, outline, mention);
    else
        link_name(linker, outline, mention, depth);
}

static bool link_unit(void *context, size_t index, unsigned worker, Error *error) {
    (void)worker, (void)error;
    const Candidates *none = context;
    Unit *unit = &none->project->units.items[index];
    Linker linker = {none->project, unit, .found = *none};
    linker.found.unit = (uint32_t)index;
    VECTOR_EACH (const Mention, mention, &unit->outline.mentions) {
        linker.site = mention;
        linker.budget = MAX_MACRO_MENTIONS;
        link_mention(&linker, &unit->outline, mention, 0);
    }
    /* Tables are often filled by macros that only a header outside the coverage uses. */
    VECTOR_EACH (const Mention, mention, &unit->outline.macro_mentions) {
        linker.site = &(Mention){.line = mention->line};
        link_mention(&linker, &unit->outline, mention, MAX_MACRO_DEPTH);
    }
    map_free(&linker.found.answers);
    VECTOR_FREE(&linker.found.answered);
    VECTOR_FREE(&unit->outline.mentions);
    VECTOR_SHRINK(&unit->links);
    return true;
}

void project_link(Project *project, Workers workers) {
    Chains callables = index_callables(project);
    parallel_for(workers, NULL, project->units.count, link_unit,
                 &(Candidates){project, .callables = &callables}, &(Error){0});
    chains_free(&callables);
}
