#include "read/perf/program.h"

#include <zlib.h>

#include "base/elf_file.h"
#include "base/file.h"
#include "base/path.h"
#include "model/symbol.h"
#include "model/symbol_match.h"
#include "model/symbol_parts.h"
#include "read/perf/line.h"

#define SYSTEM_DEBUG_FOLDER "/usr/lib/debug"

static const NoticeKind other_build = {
    "other-build",
    "files are not of the build that was recorded, so their source lines are not used",
    "name the recorded program with --binary", NOTICE_EXPECTED};

typedef struct {
    const Name *path;
    bool expected; /* it has the module's name, so it is worth saying that it does not fit */
} Copy;

typedef struct {
    uint32_t first, count;
} FrameRun;

struct Program {
    const Reading *reading;
    const char *cache;
    const Name *id; /* as recorded, or NULL */
    VECTOR(Copy) copies;
    size_t tried;
    TextList rejected; /* what to tell the user, in the arena */
    NoLines reason;
    /* The copy in use, if `debug` is not NULL */
    DebugInfo *debug;
    ElfFile image, debug_file;
    ElfSymbols symbols; /* ordered by place in the page, then by address */
    uint64_t highest, load_address;
    VECTOR(SampledAddress) addresses;
    VECTOR(FrameRun) runs; /* one for each address that has been looked up */
    DebugFrames frames;
    Arena arena;
    Buffer text, other_text;
};

static const Name *id_of(const ElfFile *file, NamePool *names) {
    Str id = elf_file_build_id(file);
    Buffer hex = {0};
    for (size_t i = 0; i < id.size; i++)
        buffer_format(&hex, "%02x", (unsigned char)id.data[i]);
    const Name *name = id.size > 0 ? name_intern(names, buffer_str(&hex)) : NULL;
    buffer_free(&hex);
    return name;
}

static bool open_elf(ElfFile *file, const char *path) {
    Error ignored;
    return is_elf_file(path) && elf_file_open(file, path, &ignored);
}

static bool has_section(const ElfFile *file, const char *name) {
    Error ignored;
    Str contents;
    return elf_file_section(file, name, &contents, &ignored) && contents.size > 0;
}

const Name *build_id_of_file(const char *path, NamePool *names, bool *has_code) {
    ElfFile file;
    if (!open_elf(&file, path))
        return NULL;
    const Name *id = id_of(&file, names);
    *has_code = has_section(&file, ".text");
    elf_file_close(&file);
    return id;
}

const char *build_id_path(Buffer *out, const char *folder, const Name *id, const char *suffix) {
    out->size = 0;
    buffer_format(out, "%s/.build-id/%.2s/%s%s", folder, id->text, id->text + 2, suffix);
    return buffer_text(out);
}

/* A program that was rebuilt during a recording has several, and none of them proves anything. */
static const Name *recorded_id(const ProgramHints *hints, const Name *module) {
    const Name *id = NULL;
    VECTOR_EACH (const BuildId, known, &hints->ids) {
        if (known->module == module && id && id != known->id)
            return NULL;
        id = known->module == module ? known->id : id;
    }
    return id;
}

static void add_copy(Program *program, Str path, bool expected) {
    VECTOR_PUSH(&program->copies, (Copy){name_intern(program->reading->names, path), expected});
}

static void add_binaries(Program *program, Str module, bool namesakes) {
    const TextList *binaries = &program->reading->options->binaries;
    for (size_t i = 0; i < binaries->count; i++) {
        Str path = str_from(binaries->items[i]);
        if (is_folder(path.data))
            path = arena_format(&program->arena, "%s/%.*s", path.data,
                                STR_SHOWN(path_base_name(module)));
        if (str_equal(path_base_name(path), path_base_name(module)) == namesakes)
            add_copy(program, path, namesakes);
    }
}

Program *program_new(const Reading *reading, const ProgramHints *hints, const Name *module) {
    Program *program = allocate(1, sizeof *program);
    *program =
        (Program){.reading = reading, .cache = hints->cache, .id = recorded_id(hints, module)};
    Str path = name_str(module);
    str_strip_suffix(&path, STR(" (deleted)"));
    add_binaries(program, path, true);
    /* Text is often from another machine, and nothing proves that its system's libraries are ours.
     */
    bool of_system = str_starts_with(path, STR("/usr/lib")) || str_starts_with(path, STR("/lib"));
    if (path_is_absolute(path) && (program->id || !of_system))
        add_copy(program, path, true);
    if (program->id && program->cache) {
        /* Older versions of perf keep the file itself there. */
        add_copy(program,
                 str_from(build_id_path(&program->text, program->cache, program->id, "/elf")),
                 false);
        add_copy(program, str_from(build_id_path(&program->text, program->cache, program->id, "")),
                 false);
    }
    add_binaries(program, path, false);
    return program;
}

static void close_copy(Program *program) {
    debug_info_close(program->debug);
    program->debug = NULL;
    elf_file_close(&program->image);
    elf_file_close(&program->debug_file);
    program->symbols.count = program->runs.count = program->frames.count = 0;
    program->highest = program->load_address = 0;
}

void program_free(Program *program) {
    close_copy(program);
    VECTOR_FREE(&program->copies);
    VECTOR_FREE(&program->rejected);
    VECTOR_FREE(&program->symbols);
    VECTOR_FREE(&program->addresses);
    VECTOR_FREE(&program->runs);
    VECTOR_FREE(&program->frames);
    arena_free(&program->arena);
    buffer_free(&program->text);
    buffer_free(&program->other_text);
    free(program);
}

static void reject(Program *program, const char *path, bool expected, const char *why) {
    if (!expected)
        return;
    VECTOR_PUSH(&program->rejected, arena_format(&program->arena, "%s: %s", path, why).data);
    program->reason = GREATER(program->reason, NO_LINES_OTHER_BUILD);
}

/* Without a build id, the checksum of the debug link decides. */
static bool use_debug_file(Program *program, const char *path, const Name *id, uint32_t checksum) {
    ElfFile *file = &program->debug_file;
    path = arena_copy(&program->arena, str_from(path)).data;
    if (!open_elf(file, path))
        return false;
    if (id ? id_of(file, program->reading->names) == id
           : crc32_z(0, (const Bytef *)file->bytes.data, file->bytes.size) == checksum)
        program->debug = debug_info_open(path, program->reading->names);
    else
        reject(program, path, true, "it holds the debug information of another build");
    if (!program->debug)
        elf_file_close(file);
    return program->debug != NULL;
}

/* Looks where gdb does, and in perf's cache. */
static bool find_debug_info(Program *program, const Name *id) {
    const char *image = program->image.path;
    Buffer *path = &program->text;
    program->debug = debug_info_open(image, program->reading->names);
    if (program->debug ||
        (id &&
         use_debug_file(program, build_id_path(path, SYSTEM_DEBUG_FOLDER, id, ".debug"), id, 0)) ||
        (id && program->cache &&
         use_debug_file(program, build_id_path(path, program->cache, id, "/debug"), id, 0)))
        return true;
    static const char *const places[][2] = {{"", ""}, {"", "/.debug"}, {SYSTEM_DEBUG_FOLDER, ""}};
    uint32_t checksum = 0;
    const char *link = elf_file_debug_link(&program->image, &checksum);
    Str folder = path_folder(str_from(image));
    folder = folder.size > 0 ? folder : STR(".");
    for (size_t i = 0; link && i < COUNT_OF(places); i++) {
        path->size = 0;
        buffer_format(path, "%s%.*s%s/%s", places[i][0], (int)folder.size, folder.data,
                      places[i][1], link);
        if (use_debug_file(program, buffer_text(path), id, checksum))
            return true;
    }
    return false;
}

static uint64_t page_order(uint64_t address) {
    return address >> PERF_PAGE_BITS | address << (64 - PERF_PAGE_BITS);
}

static int compare_symbols(const void *left, const void *right) {
    const ElfSymbol *a = left, *b = right;
    return ORDER_OF(page_order(a->address), page_order(b->address));
}

static bool open_copy(Program *program, Copy copy) {
    if (!open_elf(&program->image, copy.path->text))
        return false;
    const Name *id = id_of(&program->image, program->reading->names);
    if (program->id && id != program->id) {
        reject(program, copy.path->text, copy.expected, "its build id is not the recorded one");
        return false;
    }
    if (!find_debug_info(program, id)) {
        if (copy.expected || program->id)
            program->reason = NO_LINES_NO_DEBUG_INFO;
        return false;
    }
    elf_file_add_code_symbols(&program->image, &program->symbols);
    if (program->debug_file.elf)
        elf_file_add_code_symbols(&program->debug_file, &program->symbols);
    VECTOR_SORT(&program->symbols, compare_symbols);
    VECTOR_EACH (const ElfSymbol, symbol, &program->symbols)
        program->highest = GREATER(program->highest, symbol->address + symbol->size);
    return true;
}

static void open_next_copy(Program *program) {
    do
        close_copy(program);
    while (program->tried < program->copies.count &&
           !open_copy(program, program->copies.items[program->tried++]));
}

static Str own_word(Buffer *text, Str symbol) {
    text->size = 0;
    symbol_demangle(text, symbol_strip_clone(symbol, NULL), SYMBOL_BRIEF, NULL);
    return symbol_own_word(buffer_str(text));
}

/* Text may be demangled, and by another demangler than ours. */
static bool is_named(Program *program, const ElfSymbol *symbol, const SampledAddress *sampled) {
    Str ours = str_from(symbol->name), theirs = name_str(sampled->symbol);
    if (symbol->size > 0 && sampled->offset > symbol->size)
        return false;
    if (str_equal(symbol_strip_clone(ours, NULL), symbol_strip_clone(theirs, NULL)))
        return true;
    return (sampled->guessed || !str_starts_with(theirs, STR("_Z"))) &&
           str_equal(own_word(&program->text, ours), own_word(&program->other_text, theirs));
}

static size_t symbols_from(const Program *program, uint64_t address) {
    size_t low = 0, high = program->symbols.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (page_order(program->symbols.items[middle].address) < page_order(address))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool starts_at(Program *program, const SampledAddress *sampled, uint64_t start) {
    const ElfSymbols *symbols = &program->symbols;
    for (size_t i = symbols_from(program, start);
         i < symbols->count && symbols->items[i].address == start; i++)
        if (is_named(program, &symbols->items[i], sampled))
            return true;
    return false;
}

typedef enum { FITS, FITS_SEVERAL, FITS_NOWHERE } Fit;

/* A program is loaded a whole number of pages away, so a function keeps its place in the page. */
static Fit search_pages(Program *program, const SampledAddress *sampled, uint64_t *start) {
    uint64_t printed = sampled->address - sampled->offset, place = printed & PERF_PAGE_MASK;
    const ElfSymbols *symbols = &program->symbols;
    Fit fit = FITS_NOWHERE;
    for (size_t i = symbols_from(program, place);
         i < symbols->count && (symbols->items[i].address & PERF_PAGE_MASK) == place; i++) {
        if (!is_named(program, &symbols->items[i], sampled))
            continue;
        if (fit == FITS && *start != symbols->items[i].address)
            return FITS_SEVERAL;
        fit = FITS;
        *start = symbols->items[i].address;
    }
    if (fit == FITS)
        program->load_address = printed - *start;
    return fit;
}

/* Finds where the sampled function starts, among the addresses that the file was linked for. */
static Fit find_start(Program *program, const SampledAddress *sampled, uint64_t *start) {
    uint64_t printed = sampled->address - sampled->offset;
    if (elf_file_address_at(&program->image, printed, start) && starts_at(program, sampled, *start))
        return FITS;
    const uint64_t guesses[] = {printed, printed - program->load_address};
    for (size_t i = 0; i < COUNT_OF(guesses); i++) {
        *start = guesses[i];
        if (starts_at(program, sampled, *start))
            return FITS;
    }
    /* A separate debug file does not say where in the program's file its code lay. */
    bool may_have_moved = printed > program->highest || !has_section(&program->image, ".text");
    return may_have_moved && !sampled->guessed ? search_pages(program, sampled, start)
                                               : FITS_NOWHERE;
}

/* False if the address shows that the copy is of another build. */
static bool look_up(Program *program, const SampledAddress *sampled) {
    size_t first = program->frames.count;
    uint64_t start = 0;
    /* perf makes up the names of stubs. */
    if (sampled->symbol && !str_ends_with(name_str(sampled->symbol), STR("@plt"))) {
        Fit fit = find_start(program, sampled, &start);
        if (fit == FITS_NOWHERE && !program->id && !sampled->guessed)
            return false;
        if (fit == FITS)
            debug_info_find(program->debug,
                            start + sampled->offset - (sampled->is_return && sampled->offset > 0),
                            &program->frames);
    }
    VECTOR_PUSH(&program->runs,
                (FrameRun){(uint32_t)first, (uint32_t)(program->frames.count - first)});
    return true;
}

void program_add(Program *program, const SampledAddress *addresses, size_t count) {
    VECTOR_APPEND(&program->addresses, addresses, count);
    if (program->tried == 0)
        open_next_copy(program);
    while (program->debug && program->runs.count < program->addresses.count) {
        const SampledAddress *sampled = &program->addresses.items[program->runs.count];
        if (look_up(program, sampled))
            continue;
        Copy copy = program->copies.items[program->tried - 1];
        reject(program, copy.path->text, copy.expected,
               arena_format(&program->arena, "%.*s is not where the recording has it",
                            STR_SHOWN(name_str(sampled->symbol)))
                   .data);
        open_next_copy(program);
    }
}

const DebugFrame *program_frames(const Program *program, size_t address, size_t *count) {
    *count = program->debug ? program->runs.items[address].count : 0;
    return *count > 0 ? &program->frames.items[program->runs.items[address].first] : NULL;
}

bool program_has_lines(const Program *program, NoLines *reason) {
    *reason = program->reason;
    if (program->debug) {
        *reason = NO_LINES_NO_SYMBOLS;
        VECTOR_EACH (const SampledAddress, sampled, &program->addresses)
            *reason = sampled->symbol ? NO_LINES_NO_DEBUG_INFO : *reason;
    }
    return program->frames.count > 0;
}

void program_notice_other_builds(const Program *program) {
    for (size_t i = 0; i < program->rejected.count; i++)
        notices_add(program->reading->notices, &other_build, 1, "%s", program->rejected.items[i]);
}
