#include "read/perf/program.h"

#include "base/limits.h"
#include "read/perf/printed.h"
#include "read/perf/symbols.h"

static const NoticeKind split_debug_info = {
    "split-debug-info",
    "a program was built with -gsplit-dwarf, and its .dwo files were not found; a .dwp file is not "
    "read before elfutils 0.191. Its samples have lines, but no inlined calls",
    "keep the .dwo files where they were built, or build without -gsplit-dwarf", NOTICE_EXPECTED};

typedef struct {
    const Name *symbol;
    uint64_t start;
    uint32_t first_frame, frame_count;
} Answer;

struct Program {
    Copies copies;
    bool opened;
    /* `image` is the copy that says where code was loaded. Debug information and symbols may come
     * from another copy, and from the debug file of either. */
    ElfFile image, other_copy, debug_file;
    DebugInfo *debug;
    SymbolTable table;   /* for addresses from perf.data */
    SymbolFinder finder; /* for printed ones */
    VECTOR(SampledAddress) addresses;
    VECTOR(Answer) answers; /* one for each address that has been looked up */
    DebugFrames frames;
};

Program *program_new(const Reading *reading, const ProgramHints *hints, RecordedModule module) {
    return duplicate(&(Program){.copies = copies_of(reading, hints, module)}, 1, sizeof(Program));
}

static void close_files(Program *program) {
    symbol_finder_free(&program->finder);
    debug_info_close(program->debug);
    program->debug = NULL;
    elf_file_close(&program->image);
    elf_file_close(&program->other_copy);
    elf_file_close(&program->debug_file);
}

void program_free(Program *program) {
    close_files(program);
    copies_free(&program->copies);
    symbol_table_free(&program->table);
    VECTOR_FREE(&program->addresses);
    VECTOR_FREE(&program->answers);
    VECTOR_FREE(&program->frames);
    free(program);
}

static void add_answer(Program *program, Answer answer, bool has_address, uint64_t address) {
    answer.first_frame = (uint32_t)program->frames.count;
    if (has_address && program->debug)
        debug_info_find(program->debug, address, &program->frames);
    answer.frame_count = (uint32_t)(program->frames.count - answer.first_frame);
    VECTOR_PUSH(&program->answers, answer);
}

/* Printed frames have their symbols already, so only a copy with debug information is of use. */
static void open_next_for_printed(Program *program) {
    if (program->copies.reading->options->symbols_only)
        return;
    program->answers.count = program->frames.count = 0;
    do
        close_files(program);
    while (copies_next(&program->copies, &program->image) &&
           !(program->debug =
                 copies_debug_info(&program->copies, &program->image, &program->debug_file)));
    if (program->debug)
        program->finder = symbol_finder_of(&program->image, &program->debug_file);
}

/* Without a build id, a copy is used only if every symbol lies in it where the text says. */
static void look_up_printed(Program *program, const SampledAddress *sampled) {
    uint64_t start = 0;
    Fit fit = FITS_SEVERAL;
    /* perf makes up the names of stubs. */
    if (program->debug && sampled->symbol && !str_ends_with(name_str(sampled->symbol), STR("@plt")))
        fit = symbol_finder_find(&program->finder, sampled, &start);
    Copies *copies = &program->copies;
    if (fit != FITS_NOWHERE || copies->module.id || sampled->guessed) {
        add_answer(program, (Answer){0}, fit == FITS,
                   start + sampled->offset - (sampled->is_return && sampled->offset > 0));
        return;
    }
    Str why = arena_format(&copies->arena, "%.*s is not where the recording has it",
                           STR_SHOWN(name_str(sampled->symbol)));
    copies_reject_last(copies, why.data);
    open_next_for_printed(program);
}

static void open_own_vdso(Program *program) {
    Copies *copies = &program->copies;
    if (elf_file_open_vdso(&program->image) &&
        !is_of_running_kernel(
            copies, build_id_name(copies->reading->names, elf_file_build_id(&program->image))))
        elf_file_close(&program->image);
}

static bool has_more_symbols(const ElfFile *file, const ElfFile *than) {
    return !than->elf || (elf_file_has_section(file, ".symtab") && //
                          !elf_file_has_section(than, ".symtab"));
}

static bool open_debug_info(Program *program, const ElfFile *copy) {
    elf_file_close(&program->debug_file);
    if (program->copies.reading->options->symbols_only)
        return copies_have_debug_info(&program->copies, copy, &program->debug_file);
    program->debug = copies_debug_info(&program->copies, copy, &program->debug_file);
    return program->debug != NULL;
}

/* The program that ran is often stripped, and a copy that has debug information may lack code. */
static void open_files(Program *program) {
    Copies *copies = &program->copies;
    bool has_debug = false;
    for (ElfFile file; !(program->image.elf && has_debug) && copies_next(copies, &file);) {
        has_debug = has_debug || open_debug_info(program, &file);
        if (!copies->module.id) /* any other copy has to be of this build */
            copies->module.id = build_id_name(copies->reading->names, elf_file_build_id(&file));
        ElfFile *place = !program->image.elf && elf_file_has_code(&file) ? &program->image
                         : has_more_symbols(&file, &program->other_copy) ? &program->other_copy
                                                                         : &file;
        if (place != &program->image)
            elf_file_close(place);
        *place = file;
        if (!copies->module.id)
            break;
    }
    if (!program->image.elf && copies->module.kind == MODULE_VDSO)
        open_own_vdso(program);
    elf_file_add_code_symbols(&program->debug_file, &program->table.symbols);
    elf_file_add_code_symbols(&program->other_copy, &program->table.symbols);
    elf_file_add_code_symbols(&program->image, &program->table.symbols);
    elf_file_add_stubs(&program->image, &program->table.names, &program->table.symbols);
    symbol_table_finish(&program->table);
}

/* From a place in the file to the address that it was linked for. */
static bool linked_address(const Program *program, uint64_t offset, uint64_t *address) {
    if (program->image.elf)
        return elf_file_address_at(&program->image, offset, address);
    const RecordedModule *module = &program->copies.module;
    if (!program->other_copy.elf) {
        *address = offset + program->table.shift;
        return true;
    }
    /* A debug file does not say where in the program's file its code lay. */
    uint64_t start = 0;
    if (!elf_file_code_start(&program->other_copy, module->code_size, &start))
        return false;
    *address = start + offset - module->code_offset;
    return true;
}

/* The line of a caller is that of the call, just before the address to return to. */
static void look_up_sampled(Program *program, const SampledAddress *sampled) {
    uint64_t address = 0;
    const ElfSymbol *symbol = linked_address(program, sampled->address, &address)
                                  ? symbol_table_find(&program->table, address)
                                  : NULL;
    Answer answer = {0};
    if (symbol)
        answer = (Answer){.symbol = name_intern(program->copies.reading->names,
                                                str_take(str_from(symbol->name), LIMIT_NAME_BYTES)),
                          .start = symbol->address};
    add_answer(program, answer, symbol != NULL,
               address - (symbol && sampled->is_return && address > symbol->address));
}

static void open_module(Program *program) {
    ModuleKind kind = program->copies.module.kind;
    if (kind == MODULE_PRINTED)
        open_next_for_printed(program);
    else if (kind == MODULE_JIT)
        symbol_table_read_jit_map(&program->table, &program->copies);
    else if (kind == MODULE_KERNEL || kind == MODULE_KERNEL_EXTRAS)
        symbol_table_read_kernel(&program->table, &program->copies);
    else
        open_files(program);
    program->opened = true;
}

void program_add(Program *program, const SampledAddress *addresses, size_t count) {
    VECTOR_APPEND(&program->addresses, addresses, count);
    if (!program->opened)
        open_module(program);
    while (program->answers.count < program->addresses.count) {
        const SampledAddress *sampled = &program->addresses.items[program->answers.count];
        if (program->copies.module.kind == MODULE_PRINTED)
            look_up_printed(program, sampled);
        else
            look_up_sampled(program, sampled);
    }
}

ResolvedAddress program_resolved(const Program *program, size_t address) {
    Answer answer = program->answers.items[address];
    return (ResolvedAddress){answer.symbol, answer.start,
                             answer.frame_count > 0 ? &program->frames.items[answer.first_frame]
                                                    : NULL,
                             answer.frame_count};
}

void program_report(const Program *program, bool has_printed_lines, Profile *profile) {
    const RecordedModule *module = &program->copies.module;
    if (module->kind != MODULE_PRINTED && module->kind != MODULE_FILE)
        return;
    if (!has_printed_lines)
        copies_notice_other_builds(&program->copies);
    if (program->frames.count > 0) {
        const CodePositions *positions = debug_info_positions(program->debug);
        VECTOR_APPEND(&profile->code_positions, positions->items, positions->count);
        notices_add(program->copies.reading->notices, &split_debug_info,
                    debug_info_lacks_split_units(program->debug), "%s", module->name->text);
        return;
    }
    NoLines reason = program->debug ? NO_LINES_NO_DEBUG_INFO : program->copies.reason;
    bool has_symbols = module->kind != MODULE_PRINTED;
    VECTOR_EACH (const SampledAddress, sampled, &program->addresses)
        has_symbols |= sampled->symbol != NULL;
    if (program->debug && !has_symbols)
        reason = NO_LINES_NO_SYMBOLS;
    if (!has_printed_lines)
        VECTOR_PUSH(&profile->lineless, (LinelessModule){module->name, reason});
}
