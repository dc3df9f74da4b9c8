#include "analyze/causes/candidates.h"

#include "base/path.h"

/* Where a function is looked for, if not in a file or a folder. */
enum { ANYWHERE = 1 };

static void index_callable(Project *project, Chains *chains, uint32_t number,
                           const Callable *callable, Word word) {
    const Unit *unit = &project->units.items[number];
    Word class = class_of_scope(project, callable->scope);
    uint64_t name = map_key(class, word);
    if (!callable->called || project->for_explaining)
        *map_at(&project->words, word) |= IS_SOUGHT;
    if (class && callable->called)
        *map_at(&project->words, class) |= IS_USED;
    else if (class_has_virtual(project, class, word))
        chains_add(chains, map_key(ANYWHERE, map_key(ANY_VIRTUAL, class)), callable, number);
    chains_add(chains, map_key(name_key(unit->path), name), callable, number);
    if (callable->is_static && !unit->is_header) {
        chains_add(chains, map_key(ANYWHERE, map_key(ANY_STATIC, word)), callable, number);
        return;
    }
    chains_add(chains, map_key(unit->folder, name), callable, number);
    chains_add(chains, map_key(ANYWHERE, name), callable, number);
    if (callable->scope != WORD_NONE || unit->outline.language > LANGUAGE_CXX)
        chains_add(chains, map_key(ANYWHERE, map_key(ANY_SCOPE, word)), callable, number);
}

Chains index_callables(Project *project) {
    static const char common[] =
        "size empty begin end front back at data clear find count insert erase push_back pop_back "
        "emplace emplace_back resize reserve swap get reset release length append substr compare "
        "str push pop top lock unlock wait load store value first second len map next add put set "
        "remove close read write flush open join contains iter clone new from fmt run test keys "
        "try_lock lock_shared unlock_shared allocate deallocate construct destroy rbegin rend what "
        "await_ready await_suspend await_resume await_transform get_return_object initial_suspend "
        "final_suspend return_void return_value yield_value unhandled_exception "
        "c_str capacity rfind assign replace has_value value_or lower_bound upper_bound notify_one "
        "notify_all is_empty is_some is_none is_ok is_err as_str as_ref as_bytes as_slice as_ptr "
        "to_string to_owned into into_iter iter_mut get_mut unwrap expect extend collect filter "
        "fold "
        "take skip last split trim parse starts_with ends_with chars bytes push_str entry values "
        "sort min max cmp eq hash send recv";
    for (Str word, rest = str_from(common); str_next_field(&rest, ' ', &word);)
        *map_at(&project->words, str_hash(word)) |= IS_COMMON;
    size_t declarations = 0, callables = 0;
    VECTOR_EACH (const Unit, unit, &project->units) {
        declarations += unit->outline.declarations.count;
        callables += unit->outline.callables.count;
    }
    chains_reserve(&project->declarations, declarations / 2, 2 * declarations);
    for (uint32_t i = 0; i < project->units.count; i++) {
        Unit *unit = &project->units.items[i];
        Str base_name = path_base_name(name_str(unit->path)), stem, suffix;
        unit->folder = str_hash(path_folder(name_str(unit->path)));
        unit->base_name = str_hash(base_name);
        unit->is_header = !str_cut_last(base_name, '.', &stem, &suffix) ||
                          (suffix.size > 0 && strchr("hHit", suffix.data[0]) != NULL);
        project_add_declarations(project, i);
    }
    Chains chains = {0};
    chains_reserve(&chains, 2 * callables, 3 * callables);
    for (uint32_t i = 0; i < project->units.count; i++) {
        const Outline *outline = &project->units.items[i].outline;
        WordFacts implicit = outline->language == LANGUAGE_C ? IS_VIRTUAL : IS_VIRTUAL | IS_COMMON;
        VECTOR_EACH (Callable, callable, &outline->callables) {
            callable->implicit |= callable->word <= WORD_OPERATOR || callable->by_macro ||
                                  word_is(project, callable->word, implicit);
            index_callable(project, &chains, i, callable, callable->word);
            if (callable->alias != WORD_NONE && callable->alias != callable->word)
                index_callable(project, &chains, i, callable, callable->alias);
        }
    }
    return chains;
}

/* Any declaration of the function may give its parameters defaults. */
static bool takes(const Project *project, const Callable *callable, unsigned arguments) {
    unsigned parameters = callable->parameters;
    if (arguments == ARGUMENTS_UNKNOWN || parameters == ARGUMENTS_UNKNOWN ||
        arguments == parameters)
        return true;
    if (arguments > parameters)
        return false;
    EACH_DECLARED(entry, project, class_of_scope(project, callable->scope), callable->word) {
        const Declaration *function = entry->item;
        if (function->parameters == parameters && arguments + function->defaults >= parameters)
            return true;
    }
    return false;
}

static size_t shared_folder_size(Str a, Str b) {
    size_t shared = 0;
    for (size_t i = 0; i < LESSER(a.size, b.size) && a.data[i] == b.data[i]; i++)
        shared = a.data[i] == '/' ? i : shared;
    return shared;
}

/* A tree may hold several copies of a library, and a call means the one closest to it. Links to
 * all of them would grow with the square of their number. */
static void answer(Candidates *found, uint64_t key, unsigned arguments) {
    const Unit *units = found->project->units.items;
    size_t closeness[MAX_NAMESAKES], count = 0;
    uint64_t places[MAX_NAMESAKES]; /* equal for copies */
    const Chained *rest = NULL;
    CHAIN_SOME (entry, found->callables, key, MAX_NAMESAKES) {
        const Callable *callable = entry->item;
        rest = chains_next(found->callables, entry);
        if (!takes(found->project, callable, arguments))
            continue;
        closeness[count] = shared_folder_size(name_str(units[found->unit].path),
                                              name_str(units[entry->unit].path));
        places[count] = units[entry->unit].base_name + callable->line;
        found->items[count++] = entry;
    }
    for (size_t i = 0; i < count; i++) {
        size_t k = 0;
        while (k < count && (places[k] != places[i] || closeness[k] <= closeness[i]))
            k++;
        if (k == count)
            VECTOR_PUSH(&found->answered, found->items[i]);
    }
    VECTOR_PUSH(&found->answered, NULL);
    VECTOR_PUSH(&found->answered, rest);
}

static bool gather(Candidates *found, uint64_t where, uint64_t name, unsigned arguments) {
    uint64_t key = map_key(where, name);
    const Chained *first = found->items[0] = chains_first(found->callables, key);
    found->cut = false;
    found->count = first && !first->next && takes(found->project, first->item, arguments);
    if (!first || !first->next)
        return found->count > 0;
    size_t next = found->answered.count,
           start = map_index(&found->answers, map_key(key, arguments), next);
    if (start == next)
        answer(found, key, arguments);
    for (; found->answered.items[start]; start++)
        found->items[found->count++] = found->answered.items[start];
    found->cut = found->answered.items[start + 1] != NULL;
    return found->count > 0;
}

bool candidates_anywhere(Candidates *found, Word scope, Word word, unsigned arguments) {
    return gather(found, ANYWHERE, map_key(scope, word), arguments);
}

bool candidates_near(Candidates *found, Word scope, Word word, unsigned arguments) {
    const Unit *unit = &found->project->units.items[found->unit];
    uint64_t name = map_key(scope, word);
    return gather(found, name_key(unit->path), name, arguments) ||
           (gather(found, ANYWHERE, name, arguments) &&
            (found->count == 1 || gather(found, unit->folder, name, arguments) ||
             gather(found, ANYWHERE, name, arguments)));
}
