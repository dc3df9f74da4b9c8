/* The code and data that an ELF file loads, by section and by symbol. */
#ifndef COVLAP_BASE_ELF_CONTENTS_H
#define COVLAP_BASE_ELF_CONTENTS_H

#include "base/elf_file.h"

typedef enum {
    PART_CODE,      /* a section */
    PART_CONSTANTS, /* a section */
    PART_FUNCTION,
    PART_VARIABLE,
    PART_EXPORT, /* a function that the dynamic linker offers to other files */
    PART_NAME,   /* any other symbol: one that is undefined, or the name of a source */
} ElfPartKind;

typedef struct {
    ElfPartKind kind;
    Str name;
    uint64_t size;
    Str bytes; /* empty if the file holds none for it */
} ElfPart;

void elf_file_each_part(const ElfFile *file, void (*visit)(void *context, const ElfPart *part),
                        void *context);
bool elf_file_is_x86_64(const ElfFile *file);

#endif
