#include "read/perf/symbols.h"

#include <sys/utsname.h>

#include "base/bytes.h"
#include "base/file.h"
#include "base/search.h"

static const NoticeKind no_kernel_symbols = {
    "no-kernel-symbols", "samples in the kernel have no function names",
    "read the recording on the machine that made it, with the right to see the addresses in "
    "/proc/kallsyms; or copy that machine's ~/.debug; or name the kernel's vmlinux with --binary",
    NOTICE_EXPECTED};

static int compare_symbols(const void *left, const void *right) {
    const ElfSymbol *a = left, *b = right;
    return a->address != b->address ? ORDER_OF(a->address, b->address)
                                    : ORDER_OF(a->order, b->order);
}

static void sort_symbols(ElfSymbols *symbols) {
    bool sorted = true;
    for (size_t i = 0; i < symbols->count; i++) {
        symbols->items[i].order = (uint32_t)i;
        sorted &= i == 0 || symbols->items[i - 1].address <= symbols->items[i].address;
    }
    if (!sorted)
        VECTOR_SORT(symbols, compare_symbols);
}

static bool is_better_name(const ElfSymbol *a, const ElfSymbol *b) {
    if ((a->size > 0) != (b->size > 0))
        return a->size > 0;
    if (a->binding != b->binding)
        return a->binding > b->binding;
    size_t a_underscores = strspn(a->name, "_"), b_underscores = strspn(b->name, "_");
    if (a_underscores != b_underscores)
        return a_underscores < b_underscores;
    return strlen(a->name) > strlen(b->name);
}

void symbol_table_finish(SymbolTable *table) {
    ElfSymbols *symbols = &table->symbols;
    sort_symbols(symbols);
    size_t kept = 0;
    for (size_t i = 0; i < symbols->count; i++) {
        ElfSymbol symbol = symbols->items[i];
        uint64_t next = i + 1 < symbols->count ? symbols->items[i + 1].address : UINT64_MAX;
        if (symbol.size == 0 && symbol.limit > symbol.address)
            symbol.size = LESSER(next, symbol.limit) - symbol.address;
        if (kept == 0 || symbols->items[kept - 1].address != symbol.address)
            symbols->items[kept++] = symbol;
        else if (is_better_name(&symbol, &symbols->items[kept - 1]))
            symbols->items[kept - 1] = symbol;
    }
    symbols->count = kept;
}

const ElfSymbol *symbol_table_find(const SymbolTable *table, uint64_t address) {
    enum { MAX_NESTED = 8 }; /* symbols inside another, as assembly code can have */
    const ElfSymbol *symbols = table->symbols.items;
    LOWER_BOUND(low, table->symbols.count, symbols[low].address <= address);
    for (size_t i = low; i-- > 0 && low - i <= MAX_NESTED;)
        if (address - symbols[i].address < symbols[i].size)
            return &symbols[i];
    return NULL;
}

void symbol_table_free(SymbolTable *table) {
    VECTOR_FREE(&table->symbols);
    arena_free(&table->names);
    table->shift = 0;
}

static Input *open_list(const char *path) {
    Error ignored;
    return is_regular_file(path) ? input_open(path, &ignored) : NULL;
}

/* Lines of "START SIZE NAME". Code that is compiled later may take the place of earlier code. */
void symbol_table_read_jit_map(SymbolTable *table, Copies *copies) {
    Input *input = NULL;
    VECTOR_EACH (const Copy, copy, &copies->list)
        if (!input && copy->expected)
            input = open_list(copy->path->text);
    Map by_address = {0};
    for (Str line, start, size, name; input && input_next_line(input, &line);) {
        ElfSymbol symbol = {0};
        if (!str_cut(line, ' ', &start, &name) || !str_cut(name, ' ', &size, &name) ||
            !str_to_hex(start, &symbol.address) || !str_to_hex(size, &symbol.size) ||
            name.size == 0)
            continue;
        symbol.name = arena_copy(&table->names, name).data;
        size_t index = map_index(&by_address, symbol.address, table->symbols.count);
        if (index == table->symbols.count)
            VECTOR_PUSH(&table->symbols, symbol);
        table->symbols.items[index] = symbol;
    }
    map_free(&by_address);
    input_close(input);
    symbol_table_finish(table);
}

/* Lines of "ADDRESS TYPE NAME", and for what the kernel loaded also a tab and "[MODULE]". */
static void read_kallsyms(SymbolTable *table, const char *path, bool with_extras) {
    enum { MAX_FUNCTION_BYTES = 1 << 20 };
    Input *input = open_list(path);
    for (Str line, address, name; input && input_next_line(input, &line);) {
        ElfSymbol symbol = {0};
        if (!str_cut(line, ' ', &address, &name) || name.size < 3 ||
            !str_to_hex(address, &symbol.address))
            continue;
        char type = name.data[0];
        size_t tab = str_find_byte(name, '\t');
        if (tab != STR_NOT_FOUND && !with_extras)
            break;
        if (((type | 0x20) != 't' && (type | 0x20) != 'w') || name.data[2] == '$')
            continue;
        symbol.name = arena_copy(&table->names, str_drop(str_take(name, tab), 2)).data;
        symbol.binding = type == 'W' ? BINDING_WEAK : type == 'T' ? BINDING_GLOBAL : BINDING_LOCAL;
        symbol.limit = saturating_add(symbol.address, MAX_FUNCTION_BYTES);
        VECTOR_PUSH(&table->symbols, symbol);
    }
    input_close(input);
}

static const Name *running_kernel_id(NamePool *names) {
    enum { NOTE_BUILD_ID = 3 };
    Input *input = open_list("/sys/kernel/notes");
    Bytes notes = {0};
    Error ignored;
    const Name *id = NULL;
    if (input)
        input_read_all(input, &notes.rest, &ignored);
    while (notes.rest.size > 0 && !id) {
        uint64_t owner_size = bytes_number(&notes, 4), size = bytes_number(&notes, 4);
        uint64_t type = bytes_number(&notes, 4);
        Str owner = bytes_take(&notes, (owner_size + 3) / 4, 4);
        Str contents = str_take(bytes_take(&notes, (size + 3) / 4, 4), (size_t)size);
        if (type == NOTE_BUILD_ID && str_equal(owner, STR("GNU\0")))
            id = build_id_name(names, contents);
    }
    input_close(input);
    return id;
}

bool is_of_running_kernel(const Copies *copies, const Name *id) {
    if (copies->module.id)
        return build_ids_match(copies->module.id, id);
    struct utsname system;
    return uname(&system) == 0 &&
           str_equal(copies->hints->kernel_release, str_from(system.release));
}

/* The kernel lies elsewhere after each boot, and moves as a whole. What it loads does not move
 * with it. Addresses that this user may not see are 0. A table that is no use is emptied. */
static bool align_with_recording(SymbolTable *table, const RecordedModule *module) {
    VECTOR_EACH (const ElfSymbol, symbol, &table->symbols) {
        if (!str_equal(str_from(symbol->name), name_str(module->anchor)))
            continue;
        table->shift = symbol->address - module->anchor_address;
        if (symbol->address != 0 && module->anchor_address != 0 &&
            (table->shift == 0 || module->kind == MODULE_KERNEL))
            return true;
    }
    symbol_table_free(table);
    return false;
}

static bool use_kallsyms(SymbolTable *table, const Copies *copies, const char *path) {
    read_kallsyms(table, path, copies->module.kind == MODULE_KERNEL_EXTRAS);
    return align_with_recording(table, &copies->module);
}

static bool use_cached_kallsyms(SymbolTable *table, Copies *copies) {
    const char *cache = copies->hints->cache;
    const Name *id = copies->module.id;
    return cache && id &&
           use_kallsyms(table, copies, build_id_path(&copies->text, cache, id, "/kallsyms"));
}

static bool use_vmlinux(SymbolTable *table, Copies *copies) {
    for (ElfFile file; copies->module.kind == MODULE_KERNEL && copies_next(copies, &file);) {
        elf_file_add_code_symbols(&file, &table->symbols);
        VECTOR_EACH (ElfSymbol, symbol, &table->symbols)
            symbol->name = arena_copy(&table->names, str_from(symbol->name)).data;
        elf_file_close(&file);
        if (align_with_recording(table, &copies->module))
            return true;
    }
    return false;
}

/* The cached list is much quicker to read than the kernel's own, but lacks later modules. */
void symbol_table_read_kernel(SymbolTable *table, Copies *copies) {
    Str folder = copies->hints->folder.size > 0 ? copies->hints->folder : STR(".");
    Str with_kcore =
        arena_format(&copies->arena, "%.*s/kcore_dir/kallsyms", (int)folder.size, folder.data);
    bool extras = copies->module.kind == MODULE_KERNEL_EXTRAS;
    if (use_kallsyms(table, copies, with_kcore.data) ||
        (!extras && use_cached_kallsyms(table, copies)) ||
        (is_of_running_kernel(copies, running_kernel_id(copies->reading->names)) &&
         use_kallsyms(table, copies, "/proc/kallsyms")) ||
        (extras && use_cached_kallsyms(table, copies)) || use_vmlinux(table, copies))
        symbol_table_finish(table);
    else
        notices_add(copies->reading->notices, &no_kernel_symbols, 1, "%s %s",
                    extras ? "the modules of Linux" : "Linux",
                    arena_copy(&copies->arena, copies->hints->kernel_release).data);
}
