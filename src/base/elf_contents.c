#include "base/elf_contents.h"

#include <gelf.h>

static Str section_bytes(const ElfFile *file, const GElf_Shdr *header) {
    return header->sh_type == SHT_NOBITS
               ? STR("")
               : str_take(str_drop(file->bytes, header->sh_offset), header->sh_size);
}

static ElfPart symbol_part(const ElfFile *file, const GElf_Shdr *table, const GElf_Sym *symbol) {
    ElfPart part = {PART_NAME, str_from(elf_strptr(file->elf, table->sh_link, symbol->st_name)),
                    .size = symbol->st_size};
    int type = GELF_ST_TYPE(symbol->st_info);
    GElf_Shdr home;
    if ((type != STT_FUNC && type != STT_OBJECT) || symbol->st_shndx == SHN_UNDEF ||
        symbol->st_shndx >= SHN_LORESERVE ||
        !gelf_getshdr(elf_getscn(file->elf, symbol->st_shndx), &home))
        return part;
    if (table->sh_type == SHT_DYNSYM)
        part.kind = type == STT_FUNC ? PART_EXPORT : PART_NAME;
    else
        part.kind = type == STT_FUNC ? PART_FUNCTION : PART_VARIABLE;
    part.bytes =
        str_take(str_drop(section_bytes(file, &home), symbol->st_value - home.sh_addr), part.size);
    return part;
}

void elf_file_each_part(const ElfFile *file, void (*visit)(void *context, const ElfPart *part),
                        void *context) {
    size_t names = 0;
    elf_getshdrstrndx(file->elf, &names);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section)) != NULL;) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header))
            continue;
        Str name = str_from(elf_strptr(file->elf, names, header.sh_name));
        if (header.sh_flags & SHF_EXECINSTR || str_starts_with(name, STR(".rodata")))
            visit(context, &(ElfPart){header.sh_flags & SHF_EXECINSTR ? PART_CODE : PART_CONSTANTS,
                                      name, header.sh_size, section_bytes(file, &header)});
        bool has_symbols = header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM;
        Elf_Data *data = has_symbols ? elf_getdata(section, NULL) : NULL;
        GElf_Sym symbol;
        for (int i = 1; data && gelf_getsym(data, i, &symbol) != NULL; i++) {
            ElfPart part = symbol_part(file, &header, &symbol);
            visit(context, &part);
        }
    }
}

bool elf_file_is_x86_64(const ElfFile *file) {
    GElf_Ehdr header;
    return gelf_getehdr(file->elf, &header) && header.e_machine == EM_X86_64;
}
