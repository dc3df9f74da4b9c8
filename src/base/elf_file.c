#include "base/elf_file.h"

#include <elfutils/libdwelf.h>
#include <endian.h>
#include <fcntl.h>
#include <gelf.h>
#include <link.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "base/vector.h"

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

static void set_libelf_version(void) {
    elf_version(EV_CURRENT);
}

static void start_libelf(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_libelf_version);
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
    start_libelf();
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

bool elf_file_open_vdso(ElfFile *file) {
    start_libelf();
    ElfW(Ehdr) *image = (void *)getauxval(AT_SYSINFO_EHDR); // NOLINT(performance-no-int-to-ptr)
    *file = (ElfFile){.path = "[vdso]"};
    if (image) /* its section headers come last */
        file->elf =
            elf_memory((char *)image, image->e_shoff + (size_t)image->e_shnum * image->e_shentsize);
    Error ignored;
    if (file->elf && !read_header(file, &ignored))
        elf_file_close(file);
    return file->elf != NULL;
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

bool elf_file_has_section(const ElfFile *file, const char *name) {
    Error ignored;
    Str contents;
    return elf_file_section(file, name, &contents, &ignored) && contents.size > 0;
}

bool elf_file_has_code(const ElfFile *file) {
    return elf_file_has_section(file, ".text");
}

Str elf_file_build_id(const ElfFile *file) {
    const void *id = NULL;
    ssize_t size = dwelf_elf_gnu_build_id(file->elf, &id);
    return size > 0 ? (Str){id, (size_t)size} : STR("");
}

const char *elf_file_debug_link(const ElfFile *file, uint32_t *checksum) {
    return dwelf_elf_gnu_debuglink(file->elf, checksum);
}

bool elf_file_address_at(const ElfFile *file, uint64_t offset, uint64_t *address) {
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(file->elf, i, &segment) != NULL; i++)
        if (segment.p_type == PT_LOAD && offset - segment.p_offset < segment.p_filesz) {
            *address = offset - segment.p_offset + segment.p_vaddr;
            return true;
        }
    return false;
}

bool elf_file_code_start(const ElfFile *file, uint64_t size, uint64_t *start) {
    static const uint64_t page_sizes[] = {4 << 10, 16 << 10, 64 << 10};
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(file->elf, i, &segment) != NULL; i++)
        for (size_t k = 0; k < COUNT_OF(page_sizes); k++) {
            uint64_t mask = page_sizes[k] - 1;
            *start = segment.p_vaddr & ~mask;
            if (segment.p_type == PT_LOAD && segment.p_flags & PF_X &&
                ((segment.p_vaddr + segment.p_memsz + mask) & ~mask) - *start == size)
                return true;
        }
    return false;
}

static uint64_t add_aligned(Buffer *out, size_t start, const void *bytes, size_t size) {
    while ((out->size - start) % 8 != 0)
        buffer_add_byte(out, '\0');
    buffer_add(out, (Str){bytes, size});
    return out->size - start - size;
}

bool elf_file_extract(const ElfFile *file, const char *const *names, size_t count, Buffer *out,
                      Error *error) {
    size_t start = out->size;
    Elf64_Ehdr head = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64,
                                   htole16(1) == 1 ? ELFDATA2LSB : ELFDATA2MSB, EV_CURRENT},
                       .e_type = ET_DYN,
                       .e_version = EV_CURRENT,
                       .e_ehsize = sizeof head,
                       .e_shentsize = sizeof(Elf64_Shdr)};
    add_aligned(out, start, &head, sizeof head);
    VECTOR(Elf64_Shdr) sections = {0};
    Buffer strings = {0};
    VECTOR_PUSH(&sections, (Elf64_Shdr){0});
    buffer_add_byte(&strings, '\0');
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        Str bytes;
        ok = elf_file_section(file, names[i], &bytes, error);
        if (!ok || bytes.size == 0)
            continue;
        bool note = str_starts_with(str_from(names[i]), STR(".note"));
        VECTOR_PUSH(&sections,
                    (Elf64_Shdr){.sh_name = (uint32_t)strings.size,
                                 .sh_type = note ? SHT_NOTE : SHT_PROGBITS,
                                 .sh_offset = add_aligned(out, start, bytes.data, bytes.size),
                                 .sh_size = bytes.size,
                                 .sh_addralign = 4});
        buffer_add(&strings, (Str){names[i], strlen(names[i]) + 1});
    }
    VECTOR_PUSH(&sections,
                (Elf64_Shdr){.sh_type = SHT_STRTAB,
                             .sh_offset = add_aligned(out, start, strings.data, strings.size),
                             .sh_size = strings.size});
    head.e_shoff = add_aligned(out, start, sections.items, sections.count * sizeof(Elf64_Shdr));
    head.e_shnum = (uint16_t)sections.count;
    head.e_shstrndx = (uint16_t)(sections.count - 1);
    memcpy(out->data + start, &head, sizeof head);
    VECTOR_FREE(&sections);
    buffer_free(&strings);
    return ok;
}
