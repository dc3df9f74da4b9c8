/* A C++ object has tens of thousands of sections. libelf sets up a descriptor for each, which took
 * a third of the time of reading a build, so the headers are read directly. */
#include "base/elf_objects.h"

#include <ar.h>
#include <elf.h>
#include <endian.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"

/* Little-endian; 0 past the end. */
static uint64_t number_at(Str bytes, size_t offset, size_t size) {
    uint64_t value = 0;
    if (offset + size <= bytes.size)
        memcpy(&value, bytes.data + offset, size);
    return le64toh(value);
}

#define MEMBER(bytes, Type, name) number_at(bytes, offsetof(Type, name), sizeof((Type){0}.name))
#define FIELD(is_64, bytes, Type, name)                                                            \
    ((is_64) ? MEMBER(bytes, Elf64_##Type, name) : MEMBER(bytes, Elf32_##Type, name))

static Str contents_of(Str file, bool is_64, Str header) {
    return str_take(str_drop(file, (size_t)FIELD(is_64, header, Shdr, sh_offset)),
                    (size_t)FIELD(is_64, header, Shdr, sh_size));
}

static bool join_sections(Str file, const char *name, Buffer *out) {
    bool is_64 = number_at(file, EI_CLASS, 1) == ELFCLASS64;
    if (!str_starts_with(file, STR(ELFMAG)) || number_at(file, EI_DATA, 1) != ELFDATA2LSB ||
        MEMBER(file, Elf32_Ehdr, e_type) != ET_REL)
        return false;
    size_t size = is_64 ? sizeof(Elf64_Shdr) : sizeof(Elf32_Shdr);
    Str headers = str_drop(file, (size_t)FIELD(is_64, file, Ehdr, e_shoff));
    /* Numbers too large for the file's header are in the first section's. */
    uint64_t count = FIELD(is_64, file, Ehdr, e_shnum),
             index = FIELD(is_64, file, Ehdr, e_shstrndx);
    count = count > 0 ? count : FIELD(is_64, headers, Shdr, sh_size);
    index = index != SHN_XINDEX ? index : FIELD(is_64, headers, Shdr, sh_link);
    if (count > headers.size / size || index >= count)
        return false;
    Str names = contents_of(file, is_64, str_drop(headers, (size_t)index * size));
    Str wanted = {name, strlen(name) + 1};
    for (; count > 0; count--, headers = str_drop(headers, size)) {
        if (MEMBER(headers, Elf32_Shdr, sh_type) != SHT_PROGBITS ||
            !str_starts_with(str_drop(names, (size_t)MEMBER(headers, Elf32_Shdr, sh_name)), wanted))
            continue;
        Str contents = contents_of(file, is_64, headers);
        buffer_add(out, contents);
        buffer_add_repeated(out, '\0', -contents.size % 8);
    }
    return true;
}

static bool join_members(Str file, const char *name, Buffer *out) {
    if (!str_strip_prefix(&file, STR(ARMAG)))
        return false;
    uint64_t size;
    while (file.size >= sizeof(struct ar_hdr) &&
           str_to_u64(str_trim(str_take(str_drop(file, offsetof(struct ar_hdr, ar_size)),
                                        sizeof((struct ar_hdr){0}.ar_size))),
                      &size)) {
        file = str_drop(file, sizeof(struct ar_hdr));
        join_sections(str_take(file, (size_t)size), name, out);
        file = str_drop(file, (size_t)(size + size % 2));
    }
    return true;
}

bool elf_objects_join(const char *path, const char *name, Buffer *out) {
    int descriptor = is_regular_file(path) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return false;
    size_t size = (size_t)lseek(descriptor, 0, SEEK_END);
    void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    close(descriptor);
    if (bytes == MAP_FAILED)
        return false;
    Str file = {bytes, size};
    bool ok = join_members(file, name, out) || join_sections(file, name, out);
    munmap(bytes, size);
    return ok;
}
