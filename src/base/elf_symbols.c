#include "base/elf_symbols.h"

#include <endian.h>
#include <gelf.h>

#include "base/map.h"

/* An assembler's labels have no type. On Arm, "$x" and "$d" only tell code from data. */
static bool names_code(const GElf_Sym *symbol, const char *name) {
    int type = GELF_ST_TYPE(symbol->st_info), visibility = GELF_ST_VISIBILITY(symbol->st_other);
    if (!name || !name[0] || symbol->st_shndx == SHN_UNDEF)
        return false;
    return type == STT_FUNC || type == STT_GNU_IFUNC ||
           (type == STT_NOTYPE && name[0] != '$' && visibility != STV_HIDDEN &&
            visibility != STV_INTERNAL);
}

static void add_table(const ElfFile *file, Elf_Scn *table, size_t names, ElfSymbols *symbols) {
    GElf_Ehdr header;
    bool has_thumb_bit = gelf_getehdr(file->elf, &header) && header.e_machine == EM_ARM;
    Elf_Data *data = elf_getdata(table, NULL);
    GElf_Sym symbol;
    for (int i = 0; data && gelf_getsym(data, i, &symbol) != NULL; i++) {
        const char *name = elf_strptr(file->elf, names, symbol.st_name);
        GElf_Shdr home;
        if (!names_code(&symbol, name) ||
            !gelf_getshdr(elf_getscn(file->elf, symbol.st_shndx), &home) ||
            !(home.sh_flags & SHF_EXECINSTR))
            continue;
        int binding = GELF_ST_BIND(symbol.st_info);
        VECTOR_PUSH(symbols, (ElfSymbol){.name = name,
                                         .address = symbol.st_value & ~(uint64_t)has_thumb_bit,
                                         .size = symbol.st_size,
                                         .limit = home.sh_addr + home.sh_size,
                                         .binding = binding == STB_WEAK     ? BINDING_WEAK
                                                    : binding == STB_GLOBAL ? BINDING_GLOBAL
                                                                            : BINDING_LOCAL});
    }
}

void elf_file_add_code_symbols(const ElfFile *file, ElfSymbols *symbols) {
    static const unsigned tables[] = {SHT_SYMTAB, SHT_DYNSYM};
    for (size_t i = 0; file->elf && i < COUNT_OF(tables); i++)
        for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section)) != NULL;) {
            GElf_Shdr header;
            if (gelf_getshdr(section, &header) && header.sh_type == tables[i])
                add_table(file, section, header.sh_link, symbols);
        }
}

/* A place in the global offset table, through which a stub jumps. */
typedef struct {
    const char *name;  /* NULL if the loader picks the function */
    uint64_t resolver; /* then the address of what picks it */
} Slot;

typedef struct {
    const ElfFile *file;
    VECTOR(Slot) slots, in_plt_order;
    Map slot_by_address;
    Arena *names;
    ElfSymbols *symbols;
    size_t function_count; /* of the symbols */
} Stubs;

static bool get_relocation(Elf_Data *data, unsigned type, int index, GElf_Rela *relocation) {
    GElf_Rel plain;
    if (type == SHT_RELA || !gelf_getrel(data, index, &plain))
        return type == SHT_RELA && gelf_getrela(data, index, relocation);
    *relocation = (GElf_Rela){plain.r_offset, plain.r_info, 0};
    return true;
}

static void add_slots(Stubs *stubs, Elf_Scn *section, const GElf_Shdr *header, bool of_plt) {
    Elf *elf = stubs->file->elf;
    Elf_Scn *table = elf_getscn(elf, header->sh_link);
    GElf_Shdr table_header = {0};
    gelf_getshdr(table, &table_header);
    Elf_Data *data = elf_getdata(section, NULL), *targets = elf_getdata(table, NULL);
    GElf_Rela relocation;
    for (int i = 0; data && get_relocation(data, header->sh_type, i, &relocation); i++) {
        int target = (int)GELF_R_SYM(relocation.r_info);
        GElf_Sym symbol;
        Slot slot = {.resolver = (uint64_t)relocation.r_addend};
        if (target != 0 && gelf_getsym(targets, target, &symbol))
            slot.name = elf_strptr(elf, table_header.sh_link, symbol.st_name);
        if (of_plt)
            VECTOR_PUSH(&stubs->in_plt_order, slot);
        if (of_plt || slot.name) {
            map_set(&stubs->slot_by_address, relocation.r_offset, stubs->slots.count);
            VECTOR_PUSH(&stubs->slots, slot);
        }
    }
}

static void add_stub(Stubs *stubs, Slot slot, uint64_t address, uint64_t size) {
    const ElfSymbol *best = NULL;
    for (size_t i = 0; !slot.name && i < stubs->function_count; i++) {
        const ElfSymbol *symbol = &stubs->symbols->items[i];
        if (symbol->address == slot.resolver &&
            (!best || strlen(symbol->name) < strlen(best->name)))
            best = symbol;
    }
    if (!slot.name && !best)
        return;
    Str name = arena_format(stubs->names, "%s@plt", best ? best->name : slot.name);
    VECTOR_PUSH(stubs->symbols, (ElfSymbol){name.data, address, size, .binding = BINDING_GLOBAL});
}

/* Each holds `jmp *SLOT(%rip)`, perhaps after `endbr64` and with a prefix. */
static void add_x86_64_stubs(Stubs *stubs, const GElf_Shdr *header, Str code) {
    enum { JUMP_BYTES = 6, USUAL_BYTES = 16 };
    size_t size = header->sh_entsize == 8 ? 8 : USUAL_BYTES;
    for (size_t at = 0; at + size <= code.size; at += size) {
        Str stub = str_take(str_drop(code, at), size);
        size_t jump = str_find(stub, STR("\xff\x25"));
        if (jump > size - JUMP_BYTES)
            continue;
        uint32_t distance;
        memcpy(&distance, stub.data + jump + 2, sizeof distance);
        uint64_t after = header->sh_addr + at + jump + JUMP_BYTES;
        size_t slot =
            map_get(&stubs->slot_by_address, after + (uint64_t)(int64_t)(int32_t)le32toh(distance));
        if (slot != MAP_ABSENT)
            add_stub(stubs, stubs->slots.items[slot], header->sh_addr + at, size);
    }
}

/* Elsewhere they follow the section's first code, in the order of their relocations. */
static void add_stubs_in_order(Stubs *stubs, const GElf_Shdr *header, unsigned machine) {
    uint64_t first = machine == EM_ARM ? 20 : machine == EM_386 ? 16 : 32;
    uint64_t size = machine == EM_ARM ? 12 : 16;
    if (header->sh_size != first + size * stubs->in_plt_order.count)
        return;
    for (size_t i = 0; i < stubs->in_plt_order.count; i++)
        add_stub(stubs, stubs->in_plt_order.items[i], header->sh_addr + first + i * size, size);
}

static Str section_name(const ElfFile *file, Elf_Scn *section, GElf_Shdr *header) {
    size_t names = 0;
    bool known = elf_getshdrstrndx(file->elf, &names) == 0 && gelf_getshdr(section, header);
    return str_from(known ? elf_strptr(file->elf, names, header->sh_name) : NULL);
}

void elf_file_add_stubs(const ElfFile *file, Arena *names, ElfSymbols *symbols) {
    GElf_Ehdr head;
    if (!file->elf || !gelf_getehdr(file->elf, &head))
        return;
    Stubs stubs = {
        .file = file, .names = names, .symbols = symbols, .function_count = symbols->count};
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section)) != NULL;) {
        Str name = section_name(file, section, &header);
        if (name.size > 0 && (header.sh_type == SHT_RELA || header.sh_type == SHT_REL) &&
            header.sh_flags & SHF_ALLOC)
            add_slots(&stubs, section, &header, str_ends_with(name, STR(".plt")));
    }
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section)) != NULL;) {
        Str name = section_name(file, section, &header);
        if (!str_starts_with(name, STR(".plt")) || header.sh_type != SHT_PROGBITS)
            continue;
        Str code =
            str_take(str_drop(file->bytes, (size_t)header.sh_offset), (size_t)header.sh_size);
        if (head.e_machine == EM_X86_64)
            add_x86_64_stubs(&stubs, &header, code);
        else if (str_equal(name, STR(".plt")))
            add_stubs_in_order(&stubs, &header, head.e_machine);
    }
    VECTOR_FREE(&stubs.slots);
    VECTOR_FREE(&stubs.in_plt_order);
    map_free(&stubs.slot_by_address);
}
