#include "base/debug_sections.h"

#include <gelf.h>
#include <zstd.h>

enum { COMPRESSED_BY_ZSTD = 2, MAX_ZSTD_RATIO = 1000 };

static bool is_needless(Str name) {
    static const char *const prefixes[] = {".debug_loc",   ".debug_mac",   ".debug_pub",
                                           ".debug_frame", ".debug_names", ".debug_aranges"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (str_starts_with(name, str_from(prefixes[i])))
            return true;
    return false;
}

static void unpack_zstd(Elf *elf, Elf_Scn *section, GElf_Shdr *header, Arena *arena) {
    GElf_Chdr packing;
    Elf_Data *data = elf_getdata(section, NULL);
    if (!gelf_getchdr(section, &packing) || packing.ch_type != COMPRESSED_BY_ZSTD ||
        packing.ch_size / MAX_ZSTD_RATIO > data->d_size)
        return;
    Str packed =
        str_drop((Str){data->d_buf, data->d_size}, gelf_fsize(elf, ELF_T_CHDR, 1, EV_CURRENT));
    size_t size = (size_t)packing.ch_size;
    char *bytes = arena_allocate(arena, size, 1);
    if (ZSTD_decompress(bytes, size, packed.data, packed.size) != size)
        return;
    data->d_buf = bytes;
    data->d_size = size;
    data->d_type = ELF_T_BYTE;
    header->sh_flags &= ~(uint64_t)SHF_COMPRESSED;
}

void debug_sections_prepare(Elf *elf, Arena *arena) {
    size_t names = 0;
    elf_getshdrstrndx(elf, &names);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section)) != NULL;) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_COMPRESSED))
            continue;
        if (is_needless(str_from(elf_strptr(elf, names, header.sh_name))))
            header.sh_type = SHT_NOBITS;
        else
            unpack_zstd(elf, section, &header, arena);
        gelf_update_shdr(section, &header);
    }
}
