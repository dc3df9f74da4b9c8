#include "base/elf_objects.h"

#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

#include "base/elf_file.h"
#include "base/file.h"

static bool join_sections(Elf *elf, const char *name, Buffer *out) {
    GElf_Ehdr head;
    size_t names;
    if (gelf_getehdr(elf, &head) == NULL || head.e_type != ET_REL ||
        head.e_ident[EI_DATA] != ELFDATA2LSB || elf_getshdrstrndx(elf, &names) != 0)
        return false;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section)) != NULL;) {
        GElf_Shdr header;
        const char *found =
            gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;
        const Elf_Data *data =
            found && strcmp(found, name) == 0 ? elf_rawdata(section, NULL) : NULL;
        if (data && data->d_buf) {
            buffer_add(out, (Str){data->d_buf, data->d_size});
            buffer_add_repeated(out, '\0', -data->d_size % 8);
        }
    }
    return true;
}

bool elf_objects_join(const char *path, const char *name, Buffer *out) {
    start_libelf();
    int descriptor = is_regular_file(path) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return false;
    Elf *file = elf_begin(descriptor, ELF_C_READ_MMAP, NULL), *member;
    bool is_archive = elf_kind(file) == ELF_K_AR;
    for (Elf_Cmd next = ELF_C_READ_MMAP;
         is_archive && (member = elf_begin(descriptor, next, file)) != NULL; elf_end(member)) {
        join_sections(member, name, out);
        next = elf_next(member);
    }
    bool ok = is_archive || join_sections(file, name, out);
    elf_end(file);
    close(descriptor);
    return ok;
}
