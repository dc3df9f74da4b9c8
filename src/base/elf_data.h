/* The values that a program's variables start with, read from its file. */
#ifndef COVLAP_BASE_ELF_DATA_H
#define COVLAP_BASE_ELF_DATA_H

#include "base/elf_file.h"
#include "base/map.h"

typedef struct {
    ElfFile file;
    size_t pointer_size;
    Map variables; /* addresses, by the hash of their names */
    Map pointers;  /* what the loader would store, by address */
} ElfData;

/* On failure there is nothing to close. */
bool elf_data_open(ElfData *data, const char *path);
void elf_data_close(ElfData *data);

/* These give 0, or empty text, for what the file does not hold. */
uint64_t elf_data_variable(const ElfData *data, Str name);
uint64_t elf_data_number(const ElfData *data, uint64_t address, size_t size);
/* The C string that the pointer at this address leads to. */
Str elf_data_text(const ElfData *data, uint64_t address);

#endif
