#include "read/llvm/selection.h"

#include "base/file.h"
#include "base/path.h"
#include "model/symbol_match.h"

static const NoticeKind idle_program = {
    "program-left-out",
    "code of programs from an earlier build was left out, as its source has changed or gone",
    "build them again or delete them; to count one as it is, name it with --binary",
    NOTICE_EXPECTED};
static const NoticeKind old_program = {
    "old-program",
    "programs that ran were built from an earlier version of a source; their counts for that "
    "source are not used",
    "delete them and their profiles, or build them and run them again", NOTICE_FAILS_GATES};

/* A source file, over all programs. */
typedef struct {
    uint64_t modified;       /* 0 if it is not there */
    uint64_t newest_program; /* the time of the latest that has it */
    bool ran;                /* a program that ran has it */
    bool has_counts;
} Source;

typedef struct {
    Catalogue *catalogue;
    const Reading *reading;
    VECTOR(Source) sources;
    Map source_by_path;
    /* For each function, 1 + the one that the latest program has by its name in its file. */
    uint32_t *newest;
    Map newest_by_place;
    Map rust_extents; /* extent_key of the functions in programs that are newer than their source */
    Map cargo_targets; /* of the programs that ran */
    bool sources_are_here;
} Selection;

static SharedFunction *shared_of(const Selection *selection, const MappedFunction *function) {
    return &selection->catalogue->functions.items[function->shared];
}

static Source *source_of(Selection *selection, const Name *path) {
    size_t index = map_index(&selection->source_by_path, name_key(path), selection->sources.count);
    bool is_today = !selection->reading->options->earlier_build;
    if (index == selection->sources.count)
        VECTOR_PUSH(&selection->sources,
                    (Source){.modified = is_today ? file_modified(path->text) : 0});
    return &selection->sources.items[index];
}

static uint64_t place_key(const MappedFunction *function) {
    return run_key(function->name, name_key(function->path));
}

/* A Rust function's name changes with each build of its crate, so only its lines tell. 0 for other
 * languages. */
static uint64_t extent_key(const MappedFunction *function) {
    if (!str_ends_with(name_str(function->path), STR(".rs")))
        return 0;
    BodyLines lines = llvm_mapping_lines(function);
    return run_key(name_key(function->path), lines.first << 32 | lines.last);
}

/* Cargo names each build of a target NAME-HASH. 0 for any other name. */
static uint64_t cargo_target(const LlvmProgram *program) {
    Str stem, hash;
    uint64_t number;
    return str_cut_last(name_str(program->path), '-', &stem, &hash) && hash.size == 16 &&
                   str_to_hex(hash, &number)
               ? str_hash(stem)
               : 0;
}

static int oldest_first(const void *left, const void *right) {
    const LlvmProgram *a = *(const LlvmProgram *const *)left,
                      *b = *(const LlvmProgram *const *)right;
    return a->modified != b->modified ? ORDER_OF(a->modified, b->modified)
                                      : name_compare(a->path, b->path);
}

/* The latest program comes first. */
static void survey(Selection *selection, const LlvmProgram *program) {
    if (program->ran && cargo_target(program) != 0)
        map_set(&selection->cargo_targets, cargo_target(program), 0);
    const Name *path = NULL;
    Source *source = NULL;
    VECTOR_EACH (const MappedFunction, function, &program->functions) {
        if (function->in_system && !selection->reading->options->system_headers)
            continue;
        source = source && function->path == path ? source : source_of(selection, function->path);
        path = function->path;
        source->newest_program = GREATER(source->newest_program, program->modified);
        source->ran |= program->ran;
        source->has_counts |= shared_of(selection, function)->total.counter_count > 0;
        selection->sources_are_here |= source->has_counts && source->modified > 0;
        if (program->modified >= source->modified && extent_key(function) != 0)
            map_set(&selection->rust_extents, extent_key(function), 0);
        uint32_t *newest = &selection->newest[function->shared];
        if (!function->is_placeholder && *newest == 0)
            *newest = 1 + (uint32_t)map_index(&selection->newest_by_place, place_key(function),
                                              function->shared);
    }
}

/* The source changed after the program was built, and another was built since. */
static bool predates(const LlvmProgram *program, const Source *source) {
    return program->modified < source->modified && source->modified <= source->newest_program;
}

static bool has_shifted(const MappedFunction *a, const MappedFunction *b) {
    BodyLines one = llvm_mapping_lines(a), other = llvm_mapping_lines(b);
    return (one.first != other.first || one.last != other.last) && one.first <= other.last &&
           other.first <= one.last;
}

/* Marks each file in which a later program has one of this one's functions in another form. Times
 * may have been lost in a copy; but under #ifdef a function at least keeps its extent. */
static void find_edited_sources(Selection *selection, const LlvmProgram *program, Map *edited) {
    VECTOR_EACH (const MappedFunction, function, &program->functions) {
        uint64_t extent = function->in_system ? 0 : extent_key(function);
        if (extent != 0 && map_get(&selection->rust_extents, extent) == MAP_ABSENT &&
            predates(program, source_of(selection, function->path)))
            map_set(edited, name_key(function->path), 0);
        uint32_t newest = selection->newest[function->shared];
        if (function->in_system || newest-- == 0 || newest == function->shared)
            continue;
        const MappedFunction *other = selection->catalogue->functions.items[newest].mapped;
        if (!llvm_mapping_is_same(function, other) &&
            (predates(program, source_of(selection, function->path)) ||
             (!program->ran && has_shifted(function, other))))
            map_set(edited, name_key(function->path), 0);
    }
}

static bool is_gone(const Selection *selection, const Source *source) {
    return source->modified == 0 && selection->sources_are_here;
}

static bool is_leftover(Selection *selection, const LlvmProgram *program,
                        const MappedFunction *function) {
    const Source *source = source_of(selection, function->path);
    if (program->ran || shared_of(selection, function)->total.counter_count > 0)
        return false;
    return predates(program, source) || (is_gone(selection, source) && !source->has_counts) ||
           (source->ran && map_get(&selection->cargo_targets, cargo_target(program)) != MAP_ABSENT);
}

static bool has_counts(const Selection *selection, const LlvmProgram *program) {
    VECTOR_EACH (const MappedFunction, function, &program->functions)
        if (shared_of(selection, function)->total.counter_count > 0)
            return true;
    return false;
}

static void select_from(Selection *selection, const LlvmProgram *program) {
    const Reading *reading = selection->reading;
    /* A merged profile does not say which programs wrote it. */
    bool may_have_run = program->ran || (selection->catalogue->has_merged_profile &&
                                         !program->unlinked && has_counts(selection, program));
    if (!may_have_run &&
        (reading->options->skip_unrun || (program->runs_while_building && !program->named)))
        return;
    Map edited = {0};
    if (!program->named)
        find_edited_sources(selection, program, &edited);
    const MappedFunction *left_out = NULL;
    bool loses_counts = false;
    VECTOR_EACH (const MappedFunction, function, &program->functions) {
        SharedFunction *shared = shared_of(selection, function);
        if (shared->counted)
            continue;
        if (!program->named && !function->in_system &&
            (map_get(&edited, name_key(function->path)) != MAP_ABSENT ||
             (edited.count > 0 && is_gone(selection, source_of(selection, function->path))) ||
             is_leftover(selection, program, function))) {
            left_out = function;
            loses_counts |= shared->total.counter_count > 0;
        } else {
            shared->counted = true;
            shared->mapped = function;
        }
    }
    if (left_out)
        notices_add(reading->notices, loses_counts ? &old_program : &idle_program, 1, "%s (%s)",
                    program->path->text, left_out->path->text);
    map_free(&edited);
}

/* Rustdoc makes a crate of one example, or two of all. In a symbol, the crate that defines the
 * function is named first, except for a trait's own method, which starts with a Y and the type. */
static bool is_doctest(const SharedFunction *shared) {
    Str symbol = shared->symbol ? name_str(shared->symbol) : STR(""), before, crate;
    if (!str_starts_with(symbol, STR("_R")))
        return false;
    size_t at = str_find(symbol, STR("Cs"));
    return str_find_byte(str_take(symbol, at), 'Y') == STR_NOT_FOUND &&
           str_cut(str_drop(symbol, at), '_', &before, &crate) &&
           (str_starts_with(crate, STR("8rust_out")) ||
            str_starts_with(crate, STR("19doctest_bundle_")) ||
            str_starts_with(crate, STR("19doctest_runner_")));
}

/* A static function's symbol starts with the unit that holds it. */
static uint64_t variant_key(const SharedFunction *shared) {
    Str unit, name = symbol_strip_unit(name_str(shared->symbol), &unit);
    return run_key(unit.size > 0 ? str_hash(name) : shared->mapped->name,
                   name_key(shared->mapped->path));
}

typedef struct {
    uint64_t key, form;
    SharedFunction *function;
} Variant;

static int compare_variants(const void *left, const void *right) {
    const Variant *a = left, *b = right;
    return a->key != b->key ? ORDER_OF(a->key, b->key) : ORDER_OF(a->form, b->form);
}

static void number_variants(Catalogue *catalogue) {
    Map first = {0};
    VECTOR(Variant) namesakes = {0};
    SharedFunction *all = catalogue->functions.items;
    VECTOR_EACH (SharedFunction, shared, &catalogue->functions) {
        if (!shared->counted || !shared->symbol || shared->mapped->is_placeholder)
            continue;
        uint64_t key = variant_key(shared);
        SharedFunction *other = all + map_index(&first, key, (size_t)(shared - all));
        if (other == shared)
            continue;
        VECTOR_PUSH(&namesakes, (Variant){key, llvm_mapping_hash(other->mapped), other});
        VECTOR_PUSH(&namesakes, (Variant){key, llvm_mapping_hash(shared->mapped), shared});
    }
    VECTOR_SORT(&namesakes, compare_variants);
    const Variant *items = namesakes.items;
    for (size_t start = 0, end; start < namesakes.count; start = end) {
        for (end = start + 1; end < namesakes.count && items[end].key == items[start].key;)
            end++;
        uint32_t number = 0;
        for (size_t i = start; i < end && items[start].form != items[end - 1].form; i++) {
            number += i == start || items[i].form != items[i - 1].form;
            items[i].function->variant = number;
        }
    }
    map_free(&first);
    VECTOR_FREE(&namesakes);
}

static void drop_stand_ins(Selection *selection) {
    SharedFunction *all = selection->catalogue->functions.items;
    VECTOR_EACH (SharedFunction, shared, &selection->catalogue->functions) {
        size_t real = shared->mapped->is_placeholder
                          ? map_get(&selection->newest_by_place, place_key(shared->mapped))
                          : MAP_ABSENT;
        if (is_doctest(shared) || (real != MAP_ABSENT && all[real].counted))
            shared->counted = false;
    }
}

void catalogue_select(Catalogue *catalogue, const LlvmPrograms *programs, const Reading *reading) {
    Selection selection = {catalogue, reading,
                           .newest = allocate_zeroed(catalogue->functions.count, sizeof(uint32_t))};
    VECTOR(const LlvmProgram *) by_age = {0};
    VECTOR_EACH (const LlvmProgram, program, programs)
        VECTOR_PUSH(&by_age, program);
    VECTOR_SORT(&by_age, oldest_first);
    for (size_t i = by_age.count; i-- > 0;)
        survey(&selection, by_age.items[i]);
    for (size_t i = by_age.count; i-- > 0;)
        select_from(&selection, by_age.items[i]);
    drop_stand_ins(&selection);
    number_variants(catalogue);
    VECTOR_FREE(&by_age);
    VECTOR_FREE(&selection.sources);
    map_free(&selection.source_by_path);
    map_free(&selection.newest_by_place);
    map_free(&selection.rust_extents);
    free(selection.newest);
    map_free(&selection.cargo_targets);
}
