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

static void name_function(UnitFunction *function, Str symbol) {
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
    function->serial = (hash_mix(str_hash(file), str_hash(str_take(rest, size))) | 1) & INT32_MAX;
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
        name_function(&function, buffer_str(&noted->symbol));
        VECTOR_PUSH(&scanning->entry->functions, function);
    }
    scanning->entry->facts.stamp = ok ? notes.layout.stamp : UINT64_MAX;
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

/* A mapping knows a name only by its MD5, which does for all but the numbered ones. */
static void name_numbered_functions(Entry *entry, const LlvmProgram *program) {
    Map by_number = {0};
    for (size_t i = 0; i < entry->functions.count; i++)
        map_set(&by_number, entry->functions.items[i].number, i);
    Buffer inflated = {0};
    Bytes bytes = {.rest = program->names};
    Str text;
    for (NameChunk chunk; chunk_next(&bytes, &chunk) && chunk_inflate(chunk, &inflated, &text);)
        for (Str name; str_next_field(&text, NAME_SEPARATOR, &name);) {
            size_t index = find_numbered(name).size == 0
                               ? MAP_ABSENT
                               : map_get(&by_number, name_reference(name));
            if (index != MAP_ABSENT)
                name_function(&entry->functions.items[index], name);
        }
    buffer_free(&inflated);
    map_free(&by_number);
}

static bool uses_numbered_cases(const Entry *entry) {
    VECTOR_EACH (const uint32_t, word, &entry->words)
        if (*word == word_hash(STR("Catch")) || *word == word_hash(STR("doctest")))
            return true;
    return false;
}

bool scan_mapping(Scanning *scanning) {
    enum { MAX_COUNTERS = 1 << 14 };
    Entry *entry = scanning->entry;
    LlvmProgram program = {.path = name_intern(scanning->names, str_from(scanning->path))};
    Counts counts = {allocate(MAX_COUNTERS, sizeof(uint64_t)), .counter_count = MAX_COUNTERS};
    for (size_t i = 0; i < MAX_COUNTERS; i++)
        counts.counters[i] = hash_mix(hash_mix(i, 1), i);
    Mapping mapping = {0};
    Error ignored;
    bool ok = llvm_program_open(&program, scanning->names, &ignored);
    VECTOR_EACH (const MappedFunction, mapped, &program.functions) {
        ok = ok && mapping_decode(&mapping, mapped, &counts);
        if (ok && mapping.regions.count > 0)
            VECTOR_PUSH(&entry->functions,
                        (UnitFunction){mapped->name, mapped->hash, mapped->name,
                                       mapping_shape(&mapping),
                                       file_id_of(&scanning->ids, name_str(mapped->path)),
                                       .line = mapping.regions.items[0].region.line});
    }
    if (ok && uses_numbered_cases(entry))
        name_numbered_functions(entry, &program);
    entry->facts.stamp = program.names_hash;
    buffer_add(&scanning->titles, name_str(program.build_id));
    mapping_free(&mapping);
    free(counts.counters);
    llvm_program_close(&program);
    return ok;
}
