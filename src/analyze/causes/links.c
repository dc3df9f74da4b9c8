#include "analyze/causes/links.h"

#include "base/path.h"

enum { MAX_MACRO_DEPTH = 6, MAX_MACRO_MENTIONS = 200 };

/* Beside a file's or a folder's key, these say where a function is looked for; and beside a class,
 * what it is a member of. */
enum { ANYWHERE = 1, ANY_SCOPE = 1, ANY_STATIC = 2, ANY_VIRTUAL = 3 };

typedef struct {
    uint64_t folder, base_name;
    bool is_header;
} UnitPlace;

typedef struct {
    Units *units;
    UnitPlace *places; /* of each unit */
    Map known_words;   /* of every function, macro and class */
    Classes classes;
    Chains callables, macros;
    Map library_words;
    Map used_classes; /* of which some function ran */
} Index;

/* A mention being followed. One in a macro counts for the place that uses the macro. */
typedef struct {
    const Index *index;
    uint32_t unit;
    const Mention *site;
    int budget;
    bool in_doubt; /* within a macro that has several definitions */
} Seeker;

static uint64_t file_key(const Index *index, uint32_t unit) {
    return name_key(index->units->items[unit].path);
}

static uint64_t folder_key(const Index *index, uint32_t unit) {
    return index->places[unit].folder;
}

static bool is_header(const Index *index, uint32_t unit) {
    return index->places[unit].is_header;
}

static UnitPlace place_of(Str path) {
    Str stem, suffix;
    return (UnitPlace){str_hash(path_folder(path)), str_hash(path_base_name(path)),
                       !str_cut_last(path_base_name(path), '.', &stem, &suffix) ||
                           (suffix.size > 0 && strchr("hHit", suffix.data[0]) != NULL)};
}

static void index_callable(Index *index, uint32_t unit, const Callable *callable, Word word) {
    Word scope = is_class(&index->classes, callable->scope) ? callable->scope : WORD_NONE;
    uint64_t name = key_of(scope, word);
    Chains *chains = &index->callables;
    map_set(&index->known_words, word, 0);
    chains_add(chains, key_of(file_key(index, unit), name), callable, unit);
    if (scope && callable->called)
        map_set(&index->used_classes, scope, 0);
    if (scope && !callable->called && classes_is_virtual(&index->classes, scope, word))
        chains_add(chains, key_of(ANY_VIRTUAL, scope), callable, unit);
    if (callable->is_static && !is_header(index, unit)) {
        chains_add(chains, key_of(ANYWHERE, key_of(ANY_STATIC, word)), callable, unit);
        return;
    }
    chains_add(chains, key_of(folder_key(index, unit), name), callable, unit);
    chains_add(chains, key_of(ANYWHERE, name), callable, unit);
    if (callable->scope != WORD_NONE || index->units->items[unit].outline.language > LANGUAGE_CXX)
        chains_add(chains, key_of(ANYWHERE, key_of(ANY_SCOPE, word)), callable, unit);
}

static void build_index(Index *index) {
    static const char library[] =
        "size empty begin end front back at data clear find count insert erase push_back pop_back "
        "emplace emplace_back resize reserve swap get reset release length append substr compare "
        "str push pop top lock unlock wait load store value first second len map next add put set "
        "remove close read write flush open join contains iter clone new from fmt run test keys "
        "try_lock lock_shared unlock_shared allocate deallocate construct destroy rbegin rend what "
        "await_ready await_suspend await_resume await_transform get_return_object initial_suspend "
        "final_suspend return_void return_value yield_value unhandled_exception";
    for (Str word, rest = str_from(library); str_next_field(&rest, ' ', &word);)
        map_set(&index->library_words, str_hash(word), 0);
    for (uint32_t unit = 0; unit < index->units->count; unit++) {
        index->places[unit] = place_of(name_str(index->units->items[unit].path));
        classes_add(&index->classes, &index->units->items[unit].outline, unit);
    }
    for (uint32_t unit = 0; unit < index->units->count; unit++) {
        const Outline *outline = &index->units->items[unit].outline;
        VECTOR_EACH (Callable, callable, &outline->callables) {
            callable->implicit |= callable->word <= WORD_OPERATOR || callable->by_macro ||
                                  (outline->language != LANGUAGE_C &&
                                   map_get(&index->library_words, callable->word) != MAP_ABSENT) ||
                                  map_get(&index->classes.virtuals, callable->word) != MAP_ABSENT;
            index_callable(index, unit, callable, callable->word);
            if (callable->alias != WORD_NONE && callable->alias != callable->word)
                index_callable(index, unit, callable, callable->alias);
        }
        VECTOR_EACH (const Declaration, declared, &outline->declarations)
            if (declared->declares == DECLARES_CLASS || declared->declares == DECLARES_ALIAS) {
                map_set(&index->known_words, declared->word, 0);
            } else if (declared->declares == DECLARES_MACRO) {
                if (declared->mention_count > 0 || declared->sets_member)
                    map_set(&index->known_words, declared->word, 0);
                chains_add(&index->macros, key_of(file_key(index, unit), declared->word), declared,
                           unit);
                if (is_header(index, unit))
                    chains_add(&index->macros, declared->word, declared, unit);
            }
    }
}

/* Each definition of a macro gives the same links again. */
static bool is_recent_link(const Unit *unit, const Link *link) {
    const Link *links = unit->links.items;
    for (size_t i = unit->links.count;
         i-- > 0 && unit->links.count - i <= MAX_NAMESAKES && links[i].line == link->line;)
        if (memcmp(&links[i], link, sizeof *link) == 0)
            return true;
    return false;
}

static void add_link(Seeker *seeker, const Chained *target, Naming naming) {
    Unit *units = seeker->index->units->items;
    const Callable *callable = target->item;
    const Mention *site = seeker->site;
    /* Where there are no declarations to tell by, a definition looks like a call. */
    if (target->unit == seeker->unit && callable->line == site->line &&
        units[seeker->unit].outline.language > LANGUAGE_CXX)
        return;
    if (site->record == 0 && !site->in_table) {
        if (!naming_ties(naming) || naming == NAMING_CONSTRUCTS)
            return;
        naming = NAMING_UNMEASURED;
    } else if (site->record == 0 && naming < NAMING_CONSTRUCTS) {
        naming = NAMING_TABLE;
    }
    if (seeker->in_doubt && naming_ties(naming))
        naming = NAMING_PERHAPS;
    uint32_t number = (uint32_t)(callable - units[target->unit].outline.callables.items);
    Link link = {target->unit, number, site->line, site->record, site->gap, naming};
    if (!is_recent_link(&units[seeker->unit], &link))
        VECTOR_PUSH(&units[seeker->unit].links, link);
}

static bool takes(const Index *index, const Callable *callable, unsigned arguments) {
    unsigned parameters = callable->parameters;
    if (arguments == ARGUMENTS_UNKNOWN || parameters == ARGUMENTS_UNKNOWN ||
        arguments == parameters)
        return true;
    Word scope = is_class(&index->classes, callable->scope) ? callable->scope : WORD_NONE;
    return arguments < parameters &&
           arguments + classes_defaults(&index->classes, scope, callable->word, parameters) >=
               parameters;
}

typedef struct {
    const Chained *items[MAX_NAMESAKES];
    size_t count;
    bool cut;
} Candidates;

static bool gather(const Index *index, uint64_t key, unsigned arguments, Candidates *found) {
    const Chained *entry = chains_first(&index->callables, key);
    found->count = 0;
    for (int i = 0; entry && i < MAX_NAMESAKES; i++, entry = chains_next(&index->callables, entry))
        if (takes(index, entry->item, arguments))
            found->items[found->count++] = entry;
    found->cut = entry != NULL;
    return found->count > 0;
}

static size_t shared_folder_size(Str a, Str b) {
    size_t shared = 0;
    for (size_t i = 0; i < LESSER(a.size, b.size) && a.data[i] == b.data[i]; i++)
        shared = a.data[i] == '/' ? i : shared;
    return shared;
}

static bool are_copies(const Index *index, const Chained *a, const Chained *b) {
    return ((const Callable *)a->item)->line == ((const Callable *)b->item)->line &&
           index->places[a->unit].base_name == index->places[b->unit].base_name;
}

/* A tree may hold several copies of a library, and a call means the one closest to it. Links to
 * all of them would grow with the square of their number. */
static void drop_far_copies(const Seeker *seeker, Candidates *found) {
    const Unit *units = seeker->index->units->items;
    size_t closeness[MAX_NAMESAKES] = {0}, closest = 0, kept = 0;
    const Candidates all = *found;
    for (size_t i = 0; i < all.count; i++) {
        closeness[i] = shared_folder_size(name_str(units[seeker->unit].path),
                                          name_str(units[found->items[i]->unit].path));
        closest = GREATER(closest, closeness[i]);
    }
    for (size_t i = 0; i < all.count; i++) {
        bool is_far_copy = false;
        for (size_t k = 0; k < all.count && closeness[i] < closest && !is_far_copy; k++)
            is_far_copy =
                closeness[k] == closest && are_copies(seeker->index, all.items[i], all.items[k]);
        if (!is_far_copy)
            found->items[kept++] = all.items[i];
    }
    found->count = kept;
}

/* The nearest that fit: in the file, in its folder, or anywhere. */
static bool gather_near(const Seeker *seeker, uint64_t name, unsigned arguments,
                        Candidates *found) {
    const Index *index = seeker->index;
    return gather(index, key_of(file_key(index, seeker->unit), name), arguments, found) ||
           (gather(index, key_of(ANYWHERE, name), arguments, found) && found->count == 1) ||
           (found->count > 0 &&
            (gather(index, key_of(folder_key(index, seeker->unit), name), arguments, found) ||
             gather(index, key_of(ANYWHERE, name), arguments, found)));
}

static void keep_scope(Candidates *found, Word scope) {
    size_t kept = 0;
    for (size_t i = 0; i < found->count; i++)
        if (((const Callable *)found->items[i]->item)->scope == scope)
            found->items[kept++] = found->items[i];
    found->count = kept > 0 ? kept : found->count;
}

static bool was_called(const Chained *entry) {
    return ((const Callable *)entry->item)->called;
}

/* A call that was made cannot mean an overload that was never called. */
static void link_candidates(Seeker *seeker, Candidates *found, Naming naming) {
    if (found->count > 1)
        drop_far_copies(seeker, found);
    bool made = false;
    for (size_t i = 0; i < found->count && naming == NAMING_CALL && seeker->site->record != 0 &&
                       seeker->site->gap == 0;
         i++)
        made |= was_called(found->items[i]);
    for (size_t i = 0; i < found->count; i++)
        if (!made || was_called(found->items[i]))
            add_link(seeker, found->items[i],
                     (found->count == 1 && !found->cut) || naming > NAMING_PERHAPS
                         ? naming
                         : NAMING_PERHAPS);
}

static Naming naming_of(const Mention *mention) {
    return mention->use == USE_NAME ? NAMING_PASSED : NAMING_CALL;
}

/* A call through a base may go to any class below it. */
static void link_overrides(Seeker *seeker, const Mention *mention, Word class, Word owner) {
    const Index *index = seeker->index;
    Candidates found;
    gather(index, key_of(ANYWHERE, key_of(ANY_SCOPE, mention->word)), mention->arguments, &found);
    size_t kept = 0;
    for (size_t i = 0; i < found.count; i++) {
        Word scope = ((const Callable *)found.items[i]->item)->scope;
        if (scope == owner || classes_derives(&index->classes, scope, class))
            found.items[kept++] = found.items[i];
    }
    found.count = kept;
    link_candidates(seeker, &found, NAMING_VIRTUAL);
}

/* False if the class has no such member. */
static bool link_member(Seeker *seeker, const Mention *mention, Word class) {
    const Classes *classes = &seeker->index->classes;
    const Declaration *member = classes_find_member(classes, class, mention->word);
    Word owner = member ? member->scope : class;
    Candidates found;
    if (member && member->declares != DECLARES_FUNCTION)
        return member->declares == DECLARES_VARIABLE;
    if (member && mention->access != ACCESS_SCOPE &&
        classes_is_virtual(classes, class, mention->word)) {
        link_overrides(seeker, mention, class, owner);
        return true;
    }
    if (!gather_near(seeker, key_of(owner, mention->word), mention->arguments, &found))
        return member != NULL;
    link_candidates(seeker, &found, naming_of(mention));
    return true;
}

static void link_special(Seeker *seeker, Class class, Word word, unsigned arguments,
                         Naming naming) {
    Candidates found;
    if (class.word != WORD_NONE && !class.wrapped &&
        gather_near(seeker, key_of(class.word, word), arguments, &found))
        link_candidates(seeker, &found, naming);
}

/* The overrides of a class of which nothing ran wait for an object. */
static void link_new_object(Seeker *seeker, Class class, unsigned arguments) {
    const Index *index = seeker->index;
    link_special(seeker, class, WORD_CONSTRUCTOR, arguments, NAMING_CALL);
    Candidates found;
    if (class.wrapped || map_get(&index->used_classes, class.word) != MAP_ABSENT ||
        !gather(index, key_of(ANY_VIRTUAL, class.word), ARGUMENTS_UNKNOWN, &found) ||
        classes_derives(&index->classes, seeker->site->context, class.word))
        return;
    const Chained *nearest = found.items[0]; /* classes in several files may share the name */
    for (size_t i = 0; i < found.count; i++)
        nearest = found.items[i]->unit == seeker->unit ? found.items[i] : nearest;
    for (size_t i = 0; i < found.count; i++)
        if (found.items[i]->unit == nearest->unit || is_header(index, found.items[i]->unit) ||
            is_header(index, nearest->unit))
            add_link(seeker, found.items[i], NAMING_CONSTRUCTS);
}

static void link_lifetime(Seeker *seeker, const Outline *outline, const Mention *mention) {
    const Classes *classes = &seeker->index->classes;
    Word context = seeker->site->context;
    const Step *step = &outline->steps.items[mention->step - 1];
    Class class = classes_of_step(classes, outline, mention->step, context);
    if (mention->use == USE_DESTROY) {
        bool indirect = mention->access == ACCESS_ARROW &&
                        classes_is_virtual(classes, class.word, WORD_DESTRUCTOR);
        link_special(seeker, class, WORD_DESTRUCTOR, 0, indirect ? NAMING_VIRTUAL : NAMING_CALL);
        return;
    }
    const Declaration *member = classes_find_member(classes, context, step->member);
    if (step->member == WORD_NONE || !member || member->declares != DECLARES_VARIABLE ||
        member->by_value)
        link_new_object(seeker, class, mention->arguments);
}

/* With a receiver of unknown type, only a name that one class has, and no library, will do. */
static void link_by_name(Seeker *seeker, const Mention *mention) {
    const Index *index = seeker->index;
    Candidates found;
    gather(index, key_of(ANYWHERE, key_of(ANY_SCOPE, mention->word)), mention->arguments, &found);
    if (map_get(&index->classes.virtuals, mention->word) != MAP_ABSENT)
        link_candidates(seeker, &found, NAMING_VIRTUAL);
    else if (map_get(&index->library_words, mention->word) != MAP_ABSENT)
        link_candidates(seeker, &found, NAMING_PERHAPS);
    else
        link_candidates(seeker, &found, NAMING_CALL);
}

static void link_access(Seeker *seeker, const Outline *outline, const Mention *mention) {
    const Index *index = seeker->index;
    Class class = classes_of_step(&index->classes, outline, mention->step, seeker->site->context);
    bool common = map_get(&index->library_words, mention->word) != MAP_ABSENT;
    if (class.foreign || (class.wrapped && common && mention->access == ACCESS_DOT))
        return;
    if ((class.word == WORD_NONE || !link_member(seeker, mention, class.word)) &&
        mention->use != USE_ITERATE)
        link_by_name(seeker, mention);
}

/* False if there is no function of that name. */
static bool link_free(Seeker *seeker, const Mention *mention, Word scope) {
    const Index *index = seeker->index;
    Candidates found;
    if (!gather_near(seeker, key_of(WORD_NONE, mention->word), mention->arguments, &found) &&
        !(is_header(index, seeker->unit) &&
          gather(index, key_of(ANYWHERE, key_of(ANY_STATIC, mention->word)), mention->arguments,
                 &found)))
        return false;
    keep_scope(&found, scope);
    bool elsewhere = mention->access == ACCESS_SCOPE && scope != WORD_NONE &&
                     index->units->items[seeker->unit].outline.language == LANGUAGE_RUST &&
                     ((const Callable *)found.items[0]->item)->scope != scope &&
                     map_get(&index->library_words, mention->word) != MAP_ABSENT;
    link_candidates(seeker, &found, elsewhere ? NAMING_PERHAPS : naming_of(mention));
    return true;
}

static void link_mention(Seeker *seeker, const Outline *outline, const Mention *mention, int depth);

const Chained *macro_find(const Chains *macros, const Unit *unit, Word word) {
    const Chained *own = chains_first(macros, key_of(name_key(unit->path), word));
    return own ? own : chains_first(macros, word);
}

/* Of a macro that is defined in several ways, nothing tells which one was compiled. */
static bool link_macro(Seeker *seeker, Word word, int depth) {
    const Index *index = seeker->index;
    const Chained *entry = macro_find(&index->macros, &index->units->items[seeker->unit], word);
    if (!entry)
        return false;
    if (depth == 0 && seeker->site->record != 0 && ((const Declaration *)entry->item)->sets_member)
        VECTOR_PUSH(&index->units->items[seeker->unit].setter_uses,
                    (SetterUse){word, seeker->site->line});
    bool in_doubt = seeker->in_doubt;
    seeker->in_doubt |= entry->next != 0;
    for (; entry && depth < MAX_MACRO_DEPTH && seeker->budget-- > 0;
         entry = chains_next(&index->macros, entry)) {
        const Declaration *macro = entry->item;
        const Outline *outline = &index->units->items[entry->unit].outline;
        for (uint32_t i = 0; i < macro->mention_count && seeker->budget-- > 0; i++)
            link_mention(seeker, outline, &outline->macro_mentions.items[macro->first_mention + i],
                         depth + 1);
    }
    seeker->in_doubt = in_doubt;
    return true;
}

static void link_name(Seeker *seeker, const Outline *outline, const Mention *mention, int depth) {
    const Classes *classes = &seeker->index->classes;
    Word context = seeker->site->context;
    TypeName type = {.name = mention->word};
    Word class = is_class(classes, context) ? context : WORD_NONE;
    if (mention->access == ACCESS_SCOPE) {
        type.scope = outline->steps.items[mention->step - 1].type.name;
        Class owner = classes_of_step(classes, outline, mention->step, context);
        if (type.scope == str_hash(STR("std")))
            return;
        class = owner.wrapped ? WORD_NONE : owner.word;
    }
    if ((class != WORD_NONE && link_member(seeker, mention, class)) ||
        link_free(seeker, mention, mention->access == ACCESS_SCOPE ? type.scope : context) ||
        link_macro(seeker, mention->word, depth) || mention->use != USE_CALL)
        return;
    Class made = classes_of_type(classes, type, context);
    link_new_object(seeker, made, mention->arguments);
    link_special(seeker, made, WORD_DESTRUCTOR, 0, NAMING_CALL);
}

static void link_mention(Seeker *seeker, const Outline *outline, const Mention *mention,
                         int depth) {
    if (mention->use == USE_CONSTRUCT || mention->use == USE_DESTROY)
        link_lifetime(seeker, outline, mention);
    else if (map_get(&seeker->index->known_words, mention->word) == MAP_ABSENT)
        return;
    else if (mention->access == ACCESS_DOT || mention->access == ACCESS_ARROW)
        link_access(seeker, outline, mention);
    else
        link_name(seeker, outline, mention, depth);
}

/* A constructor or destructor also runs those of its bases and members. Which constructor that is
 * can only be told if the class has no other. */
static void link_parts(Seeker *seeker, Word class, Word special, Word parts) {
    const Index *index = seeker->index;
    const Chains *members = &index->classes.members;
    const Chained *entry = chains_first(members, key_of(class, parts));
    for (int i = 0; entry && i < MAX_NAMESAKES; i++, entry = chains_next(members, entry)) {
        Class part =
            classes_of_type(&index->classes, ((const Declaration *)entry->item)->type, class);
        const Chained *only =
            chains_first(&index->callables, key_of(ANYWHERE, key_of(part.word, special)));
        if (only && !only->next && (entry->unit == seeker->unit || is_header(index, entry->unit)))
            link_special(seeker, part, special, 0, NAMING_CALL);
    }
}

static bool link_unit(void *context, size_t unit, unsigned worker, Error *error) {
    (void)worker, (void)error;
    const Index *index = context;
    const Outline *outline = &index->units->items[unit].outline;
    VECTOR_EACH (const Mention, mention, &outline->mentions) {
        Seeker seeker = {index, (uint32_t)unit, mention, .budget = MAX_MACRO_MENTIONS};
        if (mention->step == 0 && mention->word <= WORD_DESTRUCTOR) {
            link_parts(&seeker, mention->context, mention->word, WORD_BASE);
            link_parts(&seeker, mention->context, mention->word, WORD_NONE);
        } else {
            link_mention(&seeker, outline, mention, 0);
        }
    }
    /* Tables are often filled by macros that only a header outside the coverage uses. */
    VECTOR_EACH (const Mention, mention, &outline->macro_mentions) {
        Mention site = {.line = mention->line};
        Seeker seeker = {index, (uint32_t)unit, &site, .budget = 0};
        link_mention(&seeker, outline, mention, MAX_MACRO_DEPTH);
    }
    return true;
}

void project_link(Project *project, Workers workers) {
    Units *units = &project->units;
    Index index = {.units = units, .places = allocate(units->count, sizeof(UnitPlace))};
    build_index(&index);
    Error never;
    parallel_for(workers, NULL, units->count, link_unit, &index, &never);
    project->classes = index.classes;
    map_free(&index.used_classes);
    chains_free(&index.callables);
    project->macros = index.macros;
    map_free(&index.library_words);
    map_free(&index.known_words);
    free(index.places);
}

void project_free(Project *project) {
    VECTOR_EACH (Unit, unit, &project->units) {
        outline_free(&unit->outline);
        VECTOR_FREE(&unit->links);
        VECTOR_FREE(&unit->setter_uses);
        VECTOR_FREE(&unit->operands);
    }
    VECTOR_FREE(&project->units);
    classes_free(&project->classes);
    chains_free(&project->macros);
    *project = (Project){0};
}
