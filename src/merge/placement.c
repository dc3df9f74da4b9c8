#include "merge/placement.h"

#include "base/path.h"

/* More spellings of one file than this are not compared in pairs. */
enum { MAX_RIVALS = 64 };

typedef struct {
    const Assembly *assembly;
    Placements placements;
} Search;

static bool resolve_one(void *context, size_t index, unsigned worker, Error *error) {
    (void)worker, (void)error;
    const Search *search = context;
    Placement *placement = &search->placements.items[index];
    const FilterOptions *filter = search->assembly->filter;
    Buffer text = {0};
    Str path = name_str(placement->sum->path);
    if (filter->substitutions.count > 0)
        path_normalise(&text, STR(""), path);
    VECTOR_EACH (const Substitution, rule, &filter->substitutions) {
        regex_replace(rule->pattern, rule->replacement, rule->everywhere, &text);
        path = buffer_str(&text);
    }
    placement->resolved = source_resolve(search->assembly->finder, path, !filter->paths_as_given);
    buffer_free(&text);
    return true;
}

static int order_placements(const void *left, const void *right) {
    const Placement *a = left, *b = right;
    int order = name_compare(a->resolved.path, b->resolved.path);
    return order != 0 ? order : name_compare(a->sum->path, b->sum->path);
}

size_t placements_group_end(const Placements *placements, size_t first) {
    size_t end = first + 1;
    while (end < placements->count &&
           placements->items[end].resolved.path == placements->items[first].resolved.path)
        end++;
    return end;
}

static size_t matched_components(const Placement *placement) {
    Str given = name_str(placement->resolved.given), found = name_str(placement->resolved.path);
    return path_strip_shared_suffix(&given, &found);
}

/* Two paths that lead to one file are mostly two checkouts. But if one input holds both, they are
 * two files when the other was found as it is, or `guess` rests on a base name alone, or lies
 * inside the other's checkout. */
static bool rules_out(const Placement *other, const Placement *guess) {
    if (other->resolved.given == guess->resolved.given ||
        other->sum->first_input != guess->sum->first_input)
        return false;
    if (other->resolved.outcome == PATH_FOUND && !(other->sum->origins & FROM_NOTES))
        return true;
    Str guess_top = name_str(guess->resolved.given), other_top = name_str(other->resolved.given);
    path_strip_shared_suffix(&guess_top, &other_top);
    if (guess_top.size > 1 && path_is_within(other_top, guess_top, NULL))
        return false;
    return matched_components(guess) == 1 ||
           (other_top.size == 0 ? !path_is_absolute(guess_top)
                                : other_top.size > 1 && path_is_within(guess_top, other_top, NULL));
}

static void withdraw_doubtful_guesses(Placement *group, size_t count) {
    bool doubtful[MAX_RIVALS] = {0};
    count = LESSER(count, MAX_RIVALS);
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < count && group[i].resolved.outcome == PATH_BY_SUFFIX; j++)
            doubtful[i] |= rules_out(&group[j], &group[i]);
    for (size_t i = 0; i < count; i++)
        if (doubtful[i])
            group[i].resolved =
                (ResolvedPath){PATH_AMBIGUOUS, group[i].resolved.given, group[i].resolved.given};
}

Placements placements_find(const Assembly *assembly, const CoverageSum *sum) {
    Search search = {.assembly = assembly};
    Placements *placements = &search.placements;
    for (size_t i = 0; i < sum->files.count; i++)
        VECTOR_PUSH(placements, (Placement){.sum = sum->files.items[i]});
    Error unused;
    parallel_for(assembly->workers, NULL, placements->count, resolve_one, &search, &unused);
    VECTOR_SORT(placements, order_placements);
    for (size_t first = 0, end; first < placements->count; first = end) {
        end = placements_group_end(placements, first);
        withdraw_doubtful_guesses(&placements->items[first], end - first);
    }
    VECTOR_SORT(placements, order_placements);
    return search.placements;
}

TextList placements_aliases(const Assembly *assembly, const Placement *group, size_t count) {
    const FilterOptions *filter = assembly->filter;
    TextList aliases = {0};
    if (filter->include.count + filter->exclude.count == 0 || filter->whole_path_globs)
        return aliases;
    const Name *path = group->resolved.path;
    for (size_t i = 0; i < count; i++)
        if (group[i].resolved.outcome == PATH_FOUND && group[i].resolved.given != path)
            VECTOR_PUSH(&aliases, group[i].resolved.given->text);
    char *real = path->text[0] == '/' ? realpath(path->text, NULL) : NULL;
    if (real && strcmp(real, path->text) != 0)
        VECTOR_PUSH(&aliases, name_intern(assembly->names, str_from(real))->text);
    free(real);
    return aliases;
}
