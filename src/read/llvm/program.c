/* __llvm_covmap holds each translation unit's list of files, __llvm_covfun a record for each
 * function, and __llvm_prf_names their names. Records refer to lists and names by MD5. */
#include "read/llvm/program.h"

#include "base/elf_objects.h"
#include "base/file.h"
#include "base/limits.h"
#include "base/map.h"
#include "base/path.h"
#include "model/source.h"
#include "read/llvm/names.h"

enum { OLDEST_MAPPING = 3, WITH_COMPILE_DIR = 5, WITH_MCDC = 6, NEWEST_MAPPING = 6 };

typedef struct {
    LlvmProgram *program;
    NamePool *names;
    Map units; /* by the MD5 of their lists */
    VECTOR(const UnitFiles *) lists;
    Buffer inflated, path;
    Error *error;
} Opener;

static uint64_t version_of(Str covmap) {
    return bytes_number(&(Bytes){.rest = str_drop(covmap, 12)}, 4);
}

/* The sections of an object file or static library have to be joined, in the arena. */
static bool take_section(LlvmProgram *program, const char *path, const char *name, Str *contents,
                         Error *error) {
    if (!program->unlinked)
        return elf_file_section(&program->elf, name, contents, error);
    Buffer joined = {0};
    bool ok = elf_objects_join(path, name, &joined);
    *contents = arena_copy(&program->arena, buffer_str(&joined));
    buffer_free(&joined);
    return ok || FAIL(error, "%s: byte 0: not an ELF file that covlap reads", path);
}

/* `units` is empty if the file has no mapping. */
static bool open_units(LlvmProgram *program, const char *path, Str *units, Error *error) {
    program->unlinked = true;
    if (take_section(program, path, "__llvm_covmap", units, error))
        return true;
    bool ok = elf_file_open(&program->elf, path, error);
    program->unlinked = false;
    return ok && take_section(program, path, "__llvm_covmap", units, error);
}

MappingVersion llvm_program_probe(const char *path, bool named) {
    LlvmProgram program = {0};
    Error ignored;
    Str units;
    open_units(&program, path, &units, &ignored);
    uint64_t version = version_of(units);
    bool known = !program.elf.big_endian && !(named && program.unlinked) &&
                 version >= OLDEST_MAPPING && version <= NEWEST_MAPPING;
    llvm_program_close(&program);
    return units.size == 0 ? MAPPING_NONE : known ? MAPPING_KNOWN : MAPPING_UNKNOWN;
}

/* Gives its list of files, as stored. */
static Str take_unit(Bytes *bytes, Str section, uint64_t *version) {
    bytes_number(bytes, 4);
    uint64_t size = bytes_number(bytes, 4);
    bytes_number(bytes, 4);
    *version = bytes_number(bytes, 4);
    Str stored = bytes_take(bytes, size, 1);
    bytes_align(bytes, section.data);
    return stored;
}

void llvm_program_list_units(const char *path, UnitKeys *units) {
    LlvmProgram program = {0};
    Error ignored;
    Str section;
    open_units(&program, path, &section, &ignored);
    uint64_t version;
    for (Bytes bytes = {.rest = section}; bytes.rest.size > 0;)
        VECTOR_PUSH(units, str_hash(take_unit(&bytes, section, &version)));
    llvm_program_close(&program);
}

bool llvm_program_damaged(const LlvmProgram *program, const char *at, const char *what,
                          Error *error) {
    if (program->unlinked)
        return FAIL(error, "%s: %s", program->path->text, what);
    return FAIL(error, "%s: byte %td: %s", program->path->text, at - program->elf.bytes.data, what);
}

static bool read_file_list(Opener *opener, Str stored, uint64_t version) {
    Bytes bytes = {.rest = stored};
    uint64_t count = bytes_leb(&bytes);
    NameChunk chunk;
    Bytes list = {0};
    if (!chunk_next(&bytes, &chunk) || !chunk_inflate(chunk, &opener->inflated, &list.rest) ||
        count > list.rest.size)
        return false;
    Arena *arena = &opener->program->arena;
    UnitFiles *files = ARENA_NEW(arena, UnitFiles, 1);
    *files = (UnitFiles){ARENA_NEW(arena, const Name *, (size_t)count),
                         ARENA_NEW(arena, bool, (size_t)count), (size_t)count};
    Str folder = {0};
    for (size_t i = 0; i < count; i++) {
        Str name = bytes_take(&list, bytes_leb(&list), 1);
        if (name.size > LIMIT_PATH_BYTES || str_find_byte(name, '\0') != STR_NOT_FOUND)
            return false;
        files->paths[i] = name_intern(opener->names, path_normalise(&opener->path, folder, name));
        files->is_system[i] = is_system_header(name_str(files->paths[i]));
        folder = i == 0 && version >= WITH_COMPILE_DIR ? name : folder;
    }
    map_set(&opener->units, name_reference(stored), opener->lists.count);
    VECTOR_PUSH(&opener->lists, files);
    return !list.overrun;
}

static bool read_units(Opener *opener, Str section) {
    for (Bytes bytes = {.rest = section}; bytes.rest.size > 0;) {
        const char *start = bytes.rest.data;
        uint64_t version;
        Str stored = take_unit(&bytes, section, &version);
        if (bytes.overrun || version < OLDEST_MAPPING || version > NEWEST_MAPPING ||
            !read_file_list(opener, stored, version))
            return llvm_program_damaged(opener->program, start, "a list of source files is damaged",
                                        opener->error);
        opener->program->since_llvm_18 |= version >= WITH_MCDC;
    }
    return true;
}

static bool note_files(MappedFunction *function) {
    Bytes bytes = {.rest = function->mapping};
    function->in_system = true;
    for (size_t left = bytes_count(&bytes); left > 0; left--) {
        uint64_t index = bytes_leb(&bytes);
        if (index >= function->files->count)
            return false;
        const Name *path = function->files->paths[index];
        function->path = function->path ? function->path : path;
        function->files_key = (function->files_key + name_key(path)) * 0x9e3779b97f4a7c15;
        function->files_key ^= function->files_key >> 31;
        function->in_system &= function->files->is_system[index];
    }
    /* No expressions, one region, no counter. */
    function->is_placeholder = function->hash == 0 && str_starts_with(bytes.rest, STR("\0\1\0"));
    return !bytes.overrun;
}

static bool read_functions(Opener *opener, Str section) {
    LlvmProgram *program = opener->program;
    for (Bytes bytes = {.rest = section}; bytes.rest.size > 0; bytes_align(&bytes, section.data)) {
        const char *start = bytes.rest.data;
        MappedFunction function = {.name = bytes_number(&bytes, 8), .program = program};
        uint64_t size = bytes_number(&bytes, 4);
        function.hash = bytes_number(&bytes, 8);
        size_t unit = map_get(&opener->units, bytes_number(&bytes, 8));
        function.mapping = bytes_take(&bytes, size, 1);
        function.files = unit == MAP_ABSENT ? NULL : opener->lists.items[unit];
        if (bytes.overrun || !function.files || !note_files(&function))
            return llvm_program_damaged(program, start, "a function's record is damaged",
                                        opener->error);
        if (function.path)
            VECTOR_PUSH(&program->functions, function);
    }
    return true;
}

/* LLVM 18 to 22 write one version of the mapping, so only the compiler's own note tells. */
static bool folds_halves(const LlvmProgram *program, Str comment) {
    Str mark = STR("clang version ");
    size_t at = str_find(comment, mark);
    Str version = str_drop(str_drop(comment, at), mark.size);
    uint64_t major = 0;
    return program->since_llvm_18 &&
           (at == STR_NOT_FOUND ||
            !str_to_u64(str_take(version, str_find_byte(version, '.')), &major) || major >= 20);
}

/* Cargo's names for the one, and the symbol by which rustc finds the other. */
static bool runs_while_building(const LlvmProgram *program, Str exported) {
    Str name = path_base_name(name_str(program->path));
    return str_starts_with(name, STR("build_script_")) ||
           str_starts_with(name, STR("build-script-")) ||
           str_contains(exported, STR("__rustc_proc_macro_decls_"));
}

bool llvm_program_open(LlvmProgram *program, NamePool *names, Error *error) {
    Str units, functions, comment, exported;
    const char *path = program->path->text;
    if (!open_units(program, path, &units, error) ||
        !take_section(program, path, "__llvm_covfun", &functions, error) ||
        !take_section(program, path, "__llvm_prf_names", &program->names, error) ||
        !take_section(program, path, "__llvm_covnames", &program->unloaded_names, error) ||
        !take_section(program, path, ".comment", &comment, error) ||
        !take_section(program, path, ".dynstr", &exported, error))
        return false;
    if (units.size == 0)
        return FAIL(
            error,
            "%s has no coverage mapping; build it with -fcoverage-mapping, and do not strip it",
            program->path->text);
    program->modified = file_modified(path);
    program->runs_while_building = runs_while_building(program, exported);
    Str id = program->unlinked ? STR("") : elf_file_build_id(&program->elf);
    program->build_id = id.size > 0 ? name_intern(names, id) : NULL;
    program->names_hash = str_hash(program->names);
    Opener opener = {.program = program, .names = names, .error = error};
    bool ok = read_units(&opener, units) && read_functions(&opener, functions);
    program->folds_halves = folds_halves(program, comment);
    map_free(&opener.units);
    VECTOR_FREE(&opener.lists);
    buffer_free(&opener.inflated);
    buffer_free(&opener.path);
    return ok;
}

bool llvm_program_may_own(const char *path, const LlvmProfiles *profiles) {
    ElfFile elf = {0};
    Error ignored;
    Str id = elf_file_open(&elf, path, &ignored) ? elf_file_build_id(&elf) : STR("");
    bool may = id.size == 0;
    VECTOR_EACH (const LlvmProfile, profile, profiles)
        may |= profile->build_id.size == 0 || str_equal(profile->build_id, id);
    elf_file_close(&elf);
    return may;
}

bool llvm_program_extract(const char *path, Buffer *out, Error *error) {
    static const char *const sections[] = {"__llvm_covmap",    "__llvm_covfun",
                                           "__llvm_prf_names", "__llvm_covnames",
                                           ".comment",         ".note.gnu.build-id"};
    ElfFile elf = {0};
    Buffer whole = {0};
    bool ok = elf_file_open(&elf, path, error) && elf.linked
                  ? elf_file_extract(&elf, sections, COUNT_OF(sections), out, error)
                  : file_read(path, LIMIT_WHOLE_INPUT_BYTES, &whole, error);
    buffer_add(out, buffer_str(&whole));
    buffer_free(&whole);
    elf_file_close(&elf);
    return ok;
}

void llvm_program_close(LlvmProgram *program) {
    elf_file_close(&program->elf);
    VECTOR_FREE(&program->functions);
    arena_free(&program->arena);
}

static Str after_files(Str mapping) {
    Bytes bytes = {.rest = mapping};
    for (size_t left = bytes_count(&bytes); left > 0; left--)
        bytes_leb(&bytes);
    return bytes.rest;
}

bool llvm_mapping_is_same(const MappedFunction *a, const MappedFunction *b) {
    return a->hash == b->hash && str_equal(after_files(a->mapping), after_files(b->mapping));
}

uint64_t llvm_mapping_hash(const MappedFunction *function) {
    return function->hash + str_hash(after_files(function->mapping));
}

/* The first region follows the expressions and the number of regions, and starts with a counter. */
BodyLines llvm_mapping_lines(const MappedFunction *function) {
    Bytes bytes = {.rest = after_files(function->mapping)};
    for (size_t left = 2 * bytes_count(&bytes) + 2; left > 0; left--)
        bytes_leb(&bytes);
    uint64_t first = bytes_leb(&bytes);
    bytes_leb(&bytes);
    return (BodyLines){first, first + bytes_leb(&bytes)};
}
