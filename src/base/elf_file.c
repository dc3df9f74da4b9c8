#include "base/elf_file.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>
#include <pthread.h>
#include <unistd.h>

#include "base/file.h"

bool is_elf_file(const char *path) {
    int descriptor = is_regular_file(path) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return false;
    char magic[SELFMAG];
    bool is_elf = read(descriptor, magic, SELFMAG) == SELFMAG && !memcmp(magic, ELFMAG, SELFMAG);
    close(descriptor);
    return is_elf;
}

static void start_libelf(void) {
    elf_version(EV_CURRENT);
}

static bool read_header(ElfFile *file, Error *error) {
    GElf_Ehdr header;
    if (gelf_getehdr(file->elf, &header) == NULL)
        return FAIL(error, "%s: byte 0: no whole ELF header", file->path);
    file->bytes.data = elf_rawfile(file->elf, &file->bytes.size);
    file->linked = header.e_type == ET_EXEC || header.e_type == ET_DYN;
    file->big_endian = header.e_ident[EI_DATA] == ELFDATA2MSB;
    /* libelf would take such a file for one without sections. */
    if (header.e_shoff > file->bytes.size ||
        (uint64_t)header.e_shnum * header.e_shentsize > file->bytes.size - header.e_shoff)
        return FAIL(error, "%s: byte %zu: the file ends before its section headers do", file->path,
                    file->bytes.size);
    return true;
}

bool elf_file_open(ElfFile *file, const char *path, Error *error) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_libelf);
    *file = (ElfFile){.path = path};
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (descriptor < 0)
        return FAIL_ERRNO(error, "%s: cannot open", path);
    file->elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    /* Letting go of the descriptor allows any number of files to be open. */
    bool ok = (file->elf != NULL && elf_cntl(file->elf, ELF_C_FDREAD) == 0) ||
              FAIL(error, "%s: byte 0: %s", path, elf_errmsg(-1));
    close(descriptor);
    ok = ok && read_header(file, error);
    if (!ok)
        elf_file_close(file);
    return ok;
}

void elf_file_close(ElfFile *file) {
    elf_end(file->elf);
    *file = (ElfFile){0};
}

bool elf_file_section(const ElfFile *file, const char *name, Str *contents, Error *error) {
    *contents = STR("");
    size_t names;
    if (elf_getshdrstrndx(file->elf, &names) != 0)
        return FAIL(error, "%s: byte 0: %s", file->path, elf_errmsg(-1));
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section)) != NULL;) {
        GElf_Shdr header;
        const char *found =
            gelf_getshdr(section, &header) ? elf_strptr(file->elf, names, header.sh_name) : NULL;
        if (found == NULL || strcmp(found, name) != 0 || header.sh_type == SHT_NOBITS)
            continue;
        if (header.sh_offset > file->bytes.size ||
            header.sh_size > file->bytes.size - header.sh_offset)
            return FAIL(error, "%s: byte %zu: the file ends before its section %s does", file->path,
                        file->bytes.size, name);
        *contents = (Str){file->bytes.data + header.sh_offset, (size_t)header.sh_size};
        break;
    }
    return true;
}

Str elf_file_build_id(const ElfFile *file) {
    const void *id = NULL;
    ssize_t size = dwelf_elf_gnu_build_id(file->elf, &id);
    return size > 0 ? (Str){id, (size_t)size} : STR("");
}
