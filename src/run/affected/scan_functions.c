/* Lists the functions of an object's notes, or of a program's LLVM mapping. */
#include "base/number.h"
#include "read/gcov/notes.h"
#include "read/gcov/pairing.h"
#include "read/llvm/mapping.h"
#include "read/llvm/names.h"
#include "run/affected/scan.h"

/* The start of an identifier that Catch2 or doctest made from __COUNTER__; empty if there is none.
 */
static Str find_numbered(Str symbol) {
    static const char *const stems[] = {"CATCH2_INTERNAL_TEST_", "____C_A_T_C_H____T_E_S_T____",
                                        "C_A_T_C_H_T_E_S_T_",    "_DOCTEST_ANON_FUNC_",
                                        "DOCTEST_ANON_FUNC_",    "DOCTEST_ANON_CLASS_"};
    for (size_t i = 0; i < COUNT_OF(stems); i++) {
        size_t at = str_find(symbol, str_from(stems[i]));
        if (at != STR_NOT_FOUND)
            return (Str){symbol.data + at, strlen(stems[i])};
    }
    return STR("");
}

static void hash_name(UnitFunction *function, Str symbol) {
    /* This name goes on with that of the file's first function. */
    bool starts_file = str_contains(symbol, STR("_GLOBAL__sub_I_"));
    function->symbol = starts_file ? 0 : str_hash(symbol);
    function->initialises = starts_file || str_contains(symbol, STR("__cxx_global_var_init")) ||
                            str_contains(symbol, STR("__static_initialization_and_destruction"));
    Str stem = find_numbered(symbol);
    size_t start = stem.size > 0 ? (size_t)(stem.data - symbol.data) : 0;
    uint64_t size;
    if (start < 2 || !str_to_u64((Str){stem.data - 2, 2}, &size))
        return;
    /* LLVM puts the name of the file first. */
    Str before = str_take(symbol, start - 2), rest = str_drop(symbol, start);
    Str file = str_take(before, str_find_last_byte(before, ':') + 1);
    function->symbol = hash_mix(str_hash(before), str_hash(str_drop(rest, size)));
    function->serial =
        (hash_mix(str_hash(file), str_hash(str_take(rest, size))) | 1) & (INT32_MAX >> 1);
}

/* clang calls a file's lambdas $_0, $_1 and so on. Those whose names differ in nothing else belong
 * to one function, and are known by their order in it. */
typedef struct {
    size_t index;
    uint64_t family, numbers;
} Lambda;

typedef VECTOR(Lambda) Lambdas;

static void name_function(Entry *entry, size_t index, Str symbol, Lambdas *lambdas) {
    Buffer plain = {0};
    Lambda lambda = {.index = index};
    for (size_t at; (at = str_find(symbol, STR("$_"))) != STR_NOT_FOUND && at > 0;) {
        uint64_t number = 0;
        size_t size =
            is_digit(symbol.data[at - 1]) ? GREATER((size_t)(symbol.data[at - 1] - '0'), 2) : 2;
        str_to_u64(str_take(str_drop(symbol, at + 2), size - 2), &number);
        lambda.numbers = lambda.numbers << 16 | number;
        buffer_add(&plain, str_take(symbol, at - 1));
        symbol = str_drop(symbol, at + size);
    }
    UnitFunction *function = &entry->functions.items[index];
    if (plain.size > 0)
        buffer_add(&plain, symbol);
    hash_name(function, plain.size > 0 ? buffer_str(&plain) : symbol);
    lambda.family = hash_mix(function->symbol, function->serial);
    if (plain.size > 0)
        VECTOR_PUSH(lambdas, lambda);
    buffer_free(&plain);
}

static int order_lambdas(const void *left, const void *right) {
    const Lambda *a = left, *b = right;
    return a->family != b->family ? ORDER_OF(a->family, b->family)
                                  : ORDER_OF(a->numbers, b->numbers);
}

static void rank_lambdas(Entry *entry, Lambdas *lambdas) {
    VECTOR_SORT(lambdas, order_lambdas);
    for (size_t i = 0, rank = 0; i < lambdas->count; i++) {
        const Lambda *lambda = &lambdas->items[i];
        rank = i > 0 && lambda[-1].family == lambda->family
                   ? rank + (lambda[-1].numbers != lambda->numbers)
                   : 0;
        UnitFunction *function = &entry->functions.items[lambda->index];
        function->symbol = hash_mix(function->symbol, rank);
    }
    VECTOR_FREE(lambdas);
}

static uint64_t graph_shape(const NotedFunction *function) {
    uint64_t shape = hash_mix(function->block_count, function->artificial);
    VECTOR_EACH (const NotedArc, arc, &function->arcs)
        shape = hash_mix(hash_mix(shape, map_pair(arc->source, arc->target)), arc->flags);
    VECTOR_EACH (const Decision, decision, &function->decisions)
        shape = hash_mix(shape, map_pair(decision->block, decision->terms));
    return shape;
}

void scan_notes(Scanning *scanning) {
    Error ignored;
    Reading reading = {.input = input_open(scanning->path, &ignored),
                       .options = &(ReadOptions){.system_headers = true},
                       .names = scanning->names};
    Notes notes = {.input = NULL};
    Lambdas lambdas = {0};
    bool more = false;
    bool ok = reading.input && notes_open(&notes, &reading, &more, &ignored) && more;
    while (ok && (ok = notes_next_function(&notes, &more, &ignored)) && more) {
        const NotedFunction *noted = &notes.function;
        UnitFunction function = {
            .number = noted->ident,
            .checksum = map_pair(noted->line_checksum, noted->graph_checksum),
            .shape = graph_shape(noted),
            .file =
                file_id_of(&scanning->ids, name_str(notes.sources.files.items[noted->source].path)),
            .line = noted->line};
        function.may_miss_calls = noted->counted_arcs == 0;
        VECTOR_PUSH(&scanning->entry->functions, function);
        name_function(scanning->entry, scanning->entry->functions.count - 1,
                      buffer_str(&noted->symbol), &lambdas);
    }
    rank_lambdas(scanning->entry, &lambdas);
    scanning->entry->facts.stamp = ok ? notes.layout.stamp : UINT64_MAX;
    scanning->entry->facts.flags = notes.by_clang ? NOTES_NEED_RETURNS : 0;
    notes_close(&notes);
    input_close(reading.input);
}

/* With counters that are as good as random, a region's count stands for its expression. Comments
 * and white space add regions of other kinds. */
static uint64_t mapping_shape(const Mapping *mapping) {
    uint64_t shape = 0;
    VECTOR_EACH (const MappedRegion, mapped, &mapping->regions) {
        LlvmKind kind = mapped->region.kind;
        if (kind == LLVM_GAP || kind == LLVM_SKIPPED)
            continue;
        shape =
            hash_mix(hash_mix(hash_mix(shape, kind), mapped->region.count), mapped->false_count);
        shape = hash_mix(shape, map_pair(mapped->bitmap_index, mapped->terms));
    }
    return shape;
}

enum { MAX_COUNTERS = 1 << 14 };

/* Each stand-in ends in its own index. An unused function has the constant 0. */
static bool is_one_counter(const Counts *counts, uint64_t count) {
    return count == 0 || counts->counters[count % MAX_COUNTERS] == count;
}

/* A mapping knows a name only by its MD5, which does for all but the numbered ones. */
static void name_numbered_functions(Entry *entry, const LlvmProgram *program) {
    Map by_number = {0};
    for (size_t i = 0; i < entry->functions.count; i++)
        map_set(&by_number, entry->functions.items[i].number, i);
    Lambdas lambdas = {0};
    Buffer inflated = {0};
    Bytes bytes = {.rest = program->names};
    Str text;
    for (NameChunk chunk; chunk_next(&bytes, &chunk) && chunk_inflate(chunk, &inflated, &text);)
        for (Str name; str_next_field(&text, NAME_SEPARATOR, &name);) {
            size_t index = find_numbered(name).size == 0 && !str_contains(name, STR("$_"))
                               ? MAP_ABSENT
                               : map_get(&by_number, name_reference(name));
            if (index != MAP_ABSENT)
                name_function(entry, index, name, &lambdas);
        }
    rank_lambdas(entry, &lambdas);
    buffer_free(&inflated);
    map_free(&by_number);
}

static bool has_numbered_names(const Entry *entry) {
    VECTOR_EACH (const uint32_t, word, &entry->words)
        if (*word == word_hash(STR("Catch")) || *word == word_hash(STR("doctest")) ||
            *word == word_hash(STR("$_0")))
            return true;
    return false;
}

bool scan_mapping(Scanning *scanning) {
    Entry *entry = scanning->entry;
    LlvmProgram program = {.path = name_intern(scanning->names, str_from(scanning->path))};
    Counts counts = {allocate(MAX_COUNTERS, sizeof(uint64_t)), .counter_count = MAX_COUNTERS};
    for (size_t i = 0; i < MAX_COUNTERS; i++)
        counts.counters[i] = hash_mix(hash_mix(i, 1), i) * MAX_COUNTERS + i;
    Mapping mapping = {0};
    Error ignored;
    bool ok = llvm_program_open(&program, scanning->names, &ignored);
    VECTOR_EACH (const MappedFunction, mapped, &program.functions) {
        ok = ok && mapping_decode(&mapping, mapped, &counts);
        if (ok && mapping.regions.count > 0)
            VECTOR_PUSH(&entry->functions,
                        (UnitFunction){
                            mapped->name, mapped->hash, mapped->name, mapping_shape(&mapping),
                            file_id_of(&scanning->ids, name_str(mapped->path)),
                            .line = mapping.regions.items[0].region.line,
                            .may_miss_calls =
                                !is_one_counter(&counts, mapping.regions.items[0].region.count)});
    }
    if (ok && has_numbered_names(entry))
        name_numbered_functions(entry, &program);
    entry->facts.stamp = program.names_hash;
    buffer_add(&scanning->titles, name_str(program.build_id));
    mapping_free(&mapping);
    free(counts.counters);
    llvm_program_close(&program);
    return ok;
}
