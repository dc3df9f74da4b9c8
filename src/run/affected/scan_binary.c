/* What a snapshot keeps of an object, a library or a program. */
#include "base/elf_contents.h"
#include "base/number.h"
#include "base/path.h"
#include "read/gcov/pairing.h"
#include "run/affected/scan.h"

typedef struct {
    Scanning *scanning;
    const ElfFile *elf;
    Map seen; /* words */
    uint64_t constants;
    WordHashes exports;
    bool exports_all, is_machinery;
} BinaryScan;

static void add_word(BinaryScan *scan, Str text) {
    size_t count = scan->seen.count;
    if (map_index(&scan->seen, word_hash(text), count) == count)
        VECTOR_PUSH(&scan->scanning->entry->words, word_hash(text));
}

/* A mangled name puts a length before each identifier. Any digit may start one, which finds some
 * that are none and misses none. */
static void add_identifiers(BinaryScan *scan, Str symbol) {
    if (!str_starts_with(symbol, STR("_Z")) && !str_starts_with(symbol, STR("_R"))) {
        add_word(scan, path_base_name(symbol));
        add_word(scan, str_take(str_take(symbol, str_find_byte(symbol, '@')),
                                str_find_byte(symbol, '.')));
        return;
    }
    for (size_t at = 3; at < symbol.size; at++) {
        const char *text = symbol.data + at;
        if (is_digit(*text) || !is_digit(text[-1]))
            continue;
        size_t size = (size_t)(text[-1] - '0');
        add_word(scan, str_take(str_drop(symbol, at), size));
        if (is_digit(text[-2]))
            add_word(scan, str_take(str_drop(symbol, at), size + 10 * (size_t)(text[-2] - '0')));
    }
}

/* GCC compiles the constructor that registers an object's counters with that object's flags.
 * Without optimisation it starts with `push %rbp`. */
static bool shows_optimisation(const ElfFile *elf, const ElfPart *function) {
    Str code = function->bytes;
    str_strip_prefix(&code, STR("\xf3\x0f\x1e\xfa")); /* endbr64 */
    return str_starts_with(function->name, STR("_sub_I_00100_")) && elf_file_is_x86_64(elf) &&
           !str_starts_with(code, STR("\x55"));
}

/* Each object holds the path that it writes its counters to. */
static void find_objects(Scanning *scanning, Str constants) {
    Buffer path = {0}, plain = {0};
    for (size_t end; (end = str_find(constants, STR(".gcda\0"))) != STR_NOT_FOUND;
         constants = str_drop(constants, end + 1)) {
        Str stem = str_take(constants, end);
        stem = str_drop(stem, str_find_last_byte(stem, '\0') + 1);
        stem = str_drop(stem, str_find_byte(stem, '/'));
        if (str_find_byte(stem, '#') != STR_NOT_FOUND)
            stem = counters_unmangled(&plain, stem);
        path.size = 0;
        buffer_add(&path, stem);
        buffer_add_text(&path, ".gcno");
        if (compiler_data_stamp(buffer_text(&path)) != 0)
            VECTOR_PUSH(&scanning->entry->links, file_id_of(&scanning->ids, buffer_str(&path)));
    }
    buffer_free(&path);
    buffer_free(&plain);
}

/* The counters' own tables hold stamps and checksums of lines. */
static bool is_instrumentation(Str name) {
    return str_starts_with(name, STR("__gcov")) || str_starts_with(name, STR("__llvm")) ||
           str_starts_with(name, STR("__prof")) || str_starts_with(name, STR("__cov"));
}

static void visit_part(void *context, const ElfPart *part) {
    BinaryScan *scan = context;
    EntryFacts *facts = &scan->scanning->entry->facts;
    if (part->kind == PART_CONSTANTS) {
        scan->constants += str_hash(part->bytes);
        if (scan->elf->linked)
            find_objects(scan->scanning, part->bytes);
        return;
    }
    if (part->kind == PART_CODE || (part->kind == PART_VARIABLE && !is_instrumentation(part->name)))
        facts->code += hash_mix(str_hash(part->bytes), part->size);
    if (part->kind == PART_FUNCTION && !is_instrumentation(part->name)) {
        facts->sizes += hash_mix(0, part->size);
        facts->flags |= shows_optimisation(scan->elf, part) ? BINARY_OPTIMISED : 0;
    }
    if (str_equal(part->name, STR("__gcov_init")) || str_equal(part->name, STR("llvm_gcov_init")))
        facts->flags |= BINARY_MEASURED;
    if (part->kind == PART_CODE || !scan->elf->linked)
        return;
    add_identifiers(scan, part->name);
    scan->is_machinery |= str_starts_with(part->name, STR("__rustc_proc_macro_decls"));
    if (part->kind == PART_EXPORT)
        VECTOR_PUSH(&scan->exports, exported_word(word_hash(part->name)));
    scan->exports_all |= part->kind == PART_EXPORT && str_equal(part->name, STR("main"));
}

static bool is_optimising(Str producer) {
    bool optimising = false, measuring = false;
    for (Str word; str_next_field(&producer, ' ', &word);) {
        optimising = str_starts_with(word, STR("-O")) ? !str_equal(word, STR("-O0")) : optimising;
        measuring |= str_equal(word, STR("-fprofile-arcs")) || str_equal(word, STR("--coverage"));
    }
    return optimising && measuring;
}

/* With -g, GCC writes its flags into the debug information. */
static void note_compiler(Scanning *scanning, const ElfFile *elf) {
    EntryFacts *facts = &scanning->entry->facts;
    Str comment, strings;
    Error ignored;
    Buffer portable = {0};
    elf_file_section(elf, ".comment", &comment, &ignored);
    elf_file_section(elf, ".debug_str", &strings, &ignored);
    for (Str line; str_next_field(&comment, '\0', &line);)
        facts->compiler += line.size > 0 ? str_hash(line) : 0;
    for (size_t at; (at = str_find(strings, STR("GNU C"))) != STR_NOT_FOUND;) {
        Str producer;
        strings = str_drop(strings, at);
        str_next_field(&strings, '\0', &producer);
        portable.size = 0;
        add_portable_text(&portable, scanning->ids.places, producer);
        facts->compiler += str_hash(buffer_str(&portable));
        facts->flags |= is_optimising(producer) ? BINARY_OPTIMISED : 0;
    }
    buffer_free(&portable);
}

void scan_binary(Scanning *scanning) {
    ElfFile elf;
    Error ignored;
    if (!is_elf_file(scanning->path) || !elf_file_open(&elf, scanning->path, &ignored))
        return;
    Entry *entry = scanning->entry;
    EntryFacts *facts = &entry->facts;
    Str name = path_base_name(entry->path), mapping, interpreter, start_up, imports;
    BinaryScan scan = {scanning, &elf,
                       .is_machinery = str_starts_with(name, STR("build_script_")) ||
                                       str_starts_with(name, STR("build-script-"))};
    elf_file_each_part(&elf, visit_part, &scan);
    facts->content = hash_mix(facts->code, scan.constants);
    note_compiler(scanning, &elf);
    elf_file_section(&elf, "__llvm_covmap", &mapping, &ignored);
    elf_file_section(&elf, ".interp", &interpreter, &ignored);
    elf_file_section(&elf, ".init_array", &start_up, &ignored);
    facts->start_up = start_up.size;
    elf_file_section(&elf, ".gnu.version_r", &imports, &ignored);
    facts->flags |= imports.size == 0 || facts->sizes == 0 ? BINARY_UNWATCHED : 0;
    /* A program exports a function by itself only if some library has one of that name. */
    if (interpreter.size > 0 && !scan.exports_all)
        VECTOR_APPEND(&entry->words, scan.exports.items, scan.exports.count);
    facts->flags |= (elf.linked ? BINARY_LINKED : 0) |
                    (mapping.size + entry->links.count > 0 ? BINARY_MEASURED : 0);
    elf_file_close(&elf);
    if (facts->flags & BINARY_LINKED && mapping.size > 0 && scan_mapping(scanning))
        facts->flags |= BINARY_HAS_MAPPING;
    if (scan.is_machinery)
        facts->flags &= ~(uint32_t)BINARY_MEASURED;
    map_free(&scan.seen);
    VECTOR_FREE(&scan.exports);
}

bool is_measured_program(const char *path) {
    ElfFile elf;
    Error ignored;
    Str mapping, constants;
    if (!is_elf_file(path) || !elf_file_open(&elf, path, &ignored))
        return false;
    elf_file_section(&elf, "__llvm_covmap", &mapping, &ignored);
    elf_file_section(&elf, ".rodata", &constants, &ignored);
    bool measured = mapping.size > 0 || str_contains(constants, STR("GCOV_PREFIX"));
    elf_file_close(&elf);
    return measured;
}
