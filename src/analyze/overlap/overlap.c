#include "analyze/overlap/methods.h"
#include "model/symbol.h"
#include "source/language.h"

static bool has_samples(const Dataset *dataset) {
    return dataset->profile || dataset->sites;
}

static bool has_coverage(const Dataset *dataset) {
    return dataset->coverage.files.count > 0;
}

OverlapMethod overlap_method(const Dataset *base, const Dataset *test) {
    if (base->sites && test->sites)
        return OVERLAP_SITES;
    if (base->instrumented && test->instrumented)
        return OVERLAP_INSTRUMENTED;
    if (has_samples(base) && has_samples(test))
        return OVERLAP_STACKS;
    if (has_coverage(base) && has_coverage(test))
        return OVERLAP_COVERAGE;
    if ((has_coverage(base) && has_samples(test)) || (has_samples(base) && has_coverage(test)))
        return OVERLAP_TESTED;
    return OVERLAP_IMPOSSIBLE;
}

static const char *kind_of(const Dataset *dataset) {
    if (dataset->instrumented)
        return "an LLVM instrumented profile";
    if (has_samples(dataset))
        return "a sampled profile";
    if (has_coverage(dataset))
        return "coverage";
    return dataset->counters ? "periodic counters" : "nothing";
}

static bool refuse(OverlapInput base, OverlapInput test, const char *base_kind,
                   const char *test_kind, const char *remedy, Error *error) {
    return FAIL(error, "cannot compare %s (%s) with %s (%s)%s", base_kind, base.name, test_kind,
                test.name, remedy);
}

static bool refuse_kinds(OverlapInput base, OverlapInput test, Error *error) {
    const char *remedy = "";
    if (base.dataset->counters || test.dataset->counters)
        remedy = ": counters have no functions; covlap diff compares them";
    else if (base.dataset->instrumented || test.dataset->instrumented)
        remedy = ": its counters have no lines; with --binary it is read as coverage";
    return refuse(base, test, kind_of(base.dataset), kind_of(test.dataset), remedy, error);
}

static bool measure_sites(Overlap *overlap, OverlapInput base, OverlapInput test, Error *error) {
    static const char *const probes[] = {"a non-probe-based profile", "a probe-based profile"};
    static const char *const contexts[] = {"a non-CS profile", "a context-sensitive (CS) profile"};
    const SiteProfile *a = base.dataset->sites, *b = test.dataset->sites;
    if (a->probe_based != b->probe_based)
        return refuse(base, test, probes[a->probe_based], probes[b->probe_based], "", error);
    if (a->context_sensitive != b->context_sensitive)
        return refuse(base, test, contexts[a->context_sensitive], contexts[b->context_sensitive],
                      "", error);
    overlap->has_lines = true;
    overlap->has_contexts = a->context_sensitive;
    overlap_of_sites(overlap, a, b);
    return true;
}

static bool measure_instrumented(Overlap *overlap, OverlapInput base, OverlapInput test,
                                 bool context_counts, Error *error) {
    static const char *const levels[] = {"a front-end profile", "an IR-level profile"};
    const InstrProfile *a = base.dataset->instrumented, *b = test.dataset->instrumented;
    if (a->ir_level != b->ir_level)
        return refuse(base, test, levels[a->ir_level], levels[b->ir_level],
                      ": their counters count different things", error);
    overlap_of_instrumented(overlap, a, b, context_counts);
    return true;
}

static int compare_origin_keys(const void *left, const void *right) {
    const KnownOrigin *a = left, *b = right;
    int order = name_compare(a->symbol, b->symbol);
    return order ? order : name_compare(a->scope, b->scope);
}

static int compare_origins(const void *left, const void *right) {
    const KnownOrigin *a = left, *b = right;
    int order = compare_origin_keys(a, b);
    order = order ? order : ORDER_OF(!a->origin.path, !b->origin.path);
    /* Where runs disagree, the one that names a header has probably seen only inlined code. */
    order =
        order ? order : ORDER_OF(path_is_header(a->origin.name), path_is_header(b->origin.name));
    order = order ? order : ORDER_OF(a->origin.line, b->origin.line);
    return order ? order : str_compare(a->origin.name, b->origin.name);
}

/* Gives each function the first of its known origins. */
static void place_functions(Overlap *overlap) {
    if (overlap->origins.count == 0)
        return;
    VECTOR_SORT(&overlap->origins, compare_origins);
    KnownOrigin *origins = overlap->origins.items;
    size_t kept = 1;
    for (size_t i = 1; i < overlap->origins.count; i++)
        if (compare_origin_keys(&origins[kept - 1], &origins[i]) != 0)
            origins[kept++] = origins[i];
    overlap->origins.count = kept;
    VECTOR_EACH (OverlapFunction, function, &overlap->functions) {
        KnownOrigin key = {.symbol = function->symbol,
                           .scope = overlap->has_contexts ? NULL : function->scope};
        const KnownOrigin *found = bsearch(&key, origins, kept, sizeof key, compare_origin_keys);
        function->origin = found ? &found->origin : NULL;
    }
}

bool overlap_measure(Overlap *overlap, OverlapInput base, OverlapInput test, bool context_counts,
                     NamePool *names, Error *error) {
    *overlap = (Overlap){.method = overlap_method(base.dataset, test.dataset),
                         .names = {base.name, test.name}};
    switch (overlap->method) {
    case OVERLAP_SITES:
        return measure_sites(overlap, base, test, error);
    case OVERLAP_INSTRUMENTED:
        return measure_instrumented(overlap, base, test, context_counts, error);
    case OVERLAP_STACKS:
        overlap->other_units = base.dataset->sites || test.dataset->sites ||
                               !events_count_alike(base.event, test.event);
        overlap_of_stacks(overlap, base, test, names);
        break;
    case OVERLAP_COVERAGE:
        overlap_of_coverage(overlap, &base.dataset->coverage, &test.dataset->coverage, names);
        break;
    default:
        return refuse_kinds(base, test, error);
    }
    place_functions(overlap);
    return true;
}

void overlap_locate(Overlap *overlap, const ProfileJoin *join) {
    for (size_t i = 0; i < join->matches.count; i++) {
        const FunctionMatch *match = &join->matches.items[i];
        Origin origin = {match->place.path, name_str(match->spelled_file), match->place.line};
        if (match->share != PROFILE_NONE)
            origin.name = join->shares.items[match->share].file->name;
        const Name *symbol =
            paired_name(&overlap->pairing, join->profile->functions.items[i].symbol);
        if (origin.name.size > 0)
            VECTOR_PUSH(&overlap->origins, (KnownOrigin){symbol, NULL, origin});
    }
    place_functions(overlap);
}

bool overlap_has_similarity(const Overlap *overlap) {
    return overlap->total[BASE_RUN] > 0 && overlap->total[TEST_RUN] > 0;
}

const Name *overlap_function_name(const Overlap *overlap, const OverlapFunction *function) {
    return overlap->has_contexts ? function->scope : function->symbol;
}

/* Text that no mangled name can hold is also looked for in the demangled one. */
static bool name_contains(const Overlap *overlap, const OverlapFunction *function,
                          const char *text) {
    if (str_contains(name_str(overlap_function_name(overlap, function)), str_from(text)))
        return true;
    if (!strstr(text, "::") && !strpbrk(text, "(<"))
        return false;
    Buffer name = {0};
    symbol_demangle(&name, name_str(function->symbol), SYMBOL_FULL, NULL);
    bool found = str_contains(buffer_str(&name), str_from(text));
    buffer_free(&name);
    return found;
}

bool overlap_selects(const Overlap *overlap, const OverlapSelection *selection, size_t index) {
    const OverlapFunction *function = &overlap->functions.items[index];
    if (function->presence == PRESENCE_BASE_ONLY ||
        (overlap->method == OVERLAP_INSTRUMENTED && !overlap->details.items[index].scored))
        return false;
    if (function->test_max >= selection->value_cutoff)
        return true;
    if (function->presence != PRESENCE_SHARED)
        return false;
    return function->similarity < (double)selection->similarity_cutoff / 1000000 ||
           (selection->function && selection->function[0] != '\0' &&
            name_contains(overlap, function, selection->function));
}

void overlap_free(Overlap *overlap) {
    VECTOR_FREE(&overlap->functions);
    VECTOR_FREE(&overlap->details);
    VECTOR_FREE(&overlap->in_functions.heaviest);
    VECTOR_FREE(&overlap->in_lines.heaviest);
    VECTOR_FREE(&overlap->origins);
    name_pairing_free(&overlap->pairing);
}
