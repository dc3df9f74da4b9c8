#include "base/elf_data.h"

#include <gelf.h>

static void index_section(ElfData *data, Elf_Scn *section) {
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header))
        return;
    bool has_symbols = header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM;
    Elf_Data *entries =
        has_symbols || header.sh_type == SHT_RELA ? elf_getdata(section, NULL) : NULL;
    GElf_Sym symbol;
    GElf_Rela relocation;
    for (int i = 0; entries && has_symbols && gelf_getsym(entries, i, &symbol); i++)
        if (GELF_ST_TYPE(symbol.st_info) == STT_OBJECT)
            map_set(&data->variables,
                    str_hash(str_from(elf_strptr(data->file.elf, header.sh_link, symbol.st_name))),
                    (size_t)symbol.st_value);
    for (int i = 0; entries && !has_symbols && gelf_getrela(entries, i, &relocation); i++)
        if (GELF_R_SYM(relocation.r_info) == 0)
            map_set(&data->pointers, relocation.r_offset, (size_t)relocation.r_addend);
}

bool elf_data_open(ElfData *data, const char *path) {
    Error ignored;
    *data = (ElfData){0};
    if (!elf_file_open(&data->file, path, &ignored)) {
        elf_file_close(&data->file);
        return false;
    }
    data->pointer_size = gelf_getclass(data->file.elf) == ELFCLASS32 ? 4 : 8;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(data->file.elf, section)) != NULL;)
        index_section(data, section);
    return true;
}

void elf_data_close(ElfData *data) {
    map_free(&data->variables);
    map_free(&data->pointers);
    elf_file_close(&data->file);
}

uint64_t elf_data_variable(const ElfData *data, Str name) {
    size_t address = map_get(&data->variables, str_hash(name));
    return address == MAP_ABSENT ? 0 : address;
}

static Str bytes_from(const ElfData *data, uint64_t address) {
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(data->file.elf, i, &segment) != NULL; i++)
        if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz)
            return str_drop(data->file.bytes,
                            (size_t)(address - segment.p_vaddr + segment.p_offset));
    return STR("");
}

uint64_t elf_data_number(const ElfData *data, uint64_t address, size_t size) {
    Str bytes = str_take(bytes_from(data, address), size);
    uint64_t number = 0;
    for (size_t i = 0; i < bytes.size; i++)
        number =
            number << 8 | (unsigned char)bytes.data[data->file.big_endian ? i : bytes.size - 1 - i];
    return number;
}

Str elf_data_text(const ElfData *data, uint64_t address) {
    size_t target = map_get(&data->pointers, address);
    Str bytes = bytes_from(
        data, target != MAP_ABSENT ? target : elf_data_number(data, address, data->pointer_size));
    return str_take(bytes, str_find_byte(bytes, '\0'));
}
