/* An ELF file, mapped into memory through libelf. One thread at a time. */
#ifndef COVLAP_BASE_ELF_FILE_H
#define COVLAP_BASE_ELF_FILE_H

#include "base/buffer.h"
#include "base/error.h"
#include "base/str.h"

#include "base/vector.h"

typedef struct {
    struct Elf *elf;
    const char *path; /* borrowed */
    Str bytes;        /* the whole file */
    bool linked;      /* a program or a shared library, and no object file */
    bool big_endian;
} ElfFile;

/* Whether it is a regular file that starts as ELF does. */
bool is_elf_file(const char *path);

/* Fails if the file is not ELF, or is cut short of its section headers. */
bool elf_file_open(ElfFile *file, const char *path, Error *error);
/* The library that the kernel puts into every process. */
bool elf_file_open_vdso(ElfFile *file);
/* Accepts a zeroed one. It ends every Str that was taken from the file. */
void elf_file_close(ElfFile *file);

/* A part of `bytes`; empty if there is no such section, or it has no contents. */
bool elf_file_section(const ElfFile *file, const char *name, Str *contents, Error *error);
bool elf_file_has_section(const ElfFile *file, const char *name);
/* False for a separate debug file. */
bool elf_file_has_code(const ElfFile *file);
/* In binary; empty if there is none. */
Str elf_file_build_id(const ElfFile *file);

/* The name of the file with its debug information, or NULL. */
const char *elf_file_debug_link(const ElfFile *file, uint32_t *checksum);
/* The address that a place in the file is loaded at. */
bool elf_file_address_at(const ElfFile *file, uint64_t offset, uint64_t *address);

/* The first address of the pages that hold its code, if they are `size` bytes in all. */
bool elf_file_code_start(const ElfFile *file, uint64_t size, uint64_t *start);

/* Appends an ELF file that holds only those of the named sections that this one has. */
bool elf_file_extract(const ElfFile *file, const char *const *names, size_t count, Buffer *out,
                      Error *error);

#endif
