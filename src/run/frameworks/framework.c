#include "run/frameworks/framework.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/elf_file.h"
#include "base/file.h"
#include "base/limits.h"
#include "run/counts.h"
#include "run/suite.h"

static Str section_of(const ElfFile *elf, const char *name) {
    Str contents = {0};
    Error ignored;
    elf_file_section(elf, name, &contents, &ignored);
    return contents;
}

const Framework *framework_of(const char *path) {
    /* GoogleTest comes last, since programs of the others link it for its mocks. */
    static const Framework *const frameworks[] = {&catch3_framework,  &catch2_framework,
                                                  &doctest_framework, &criterion_framework,
                                                  &libtest_framework, &googletest_framework};
    ElfFile elf = {0};
    Error ignored;
    const Framework *found = NULL;
    if (is_elf_file(path) && elf_file_open(&elf, path, &ignored) && elf.linked) {
        Str shared = section_of(&elf, ".dynstr"), own = section_of(&elf, ".strtab");
        /* A C program that only mentions the text has no such table. */
        Str constants = own.size == 0 && section_of(&elf, ".gcc_except_table").size > 0
                            ? section_of(&elf, ".rodata")
                            : STR("");
        for (size_t i = 0; i < COUNT_OF(frameworks) && !found; i++) {
            Str symbol = str_from(frameworks[i]->symbol), text = str_from(frameworks[i]->text);
            if (str_contains(shared, symbol) || str_contains(own, symbol) ||
                (text.size > 0 && str_contains(constants, text)))
                found = frameworks[i];
        }
    }
    elf_file_close(&elf);
    return found;
}

Str query_run(CaseQuery *query, const TextList *arguments, const char *const *words,
              const Variable *variable) {
    TextList argv = {0};
    for (const char *const *word = query->launch.argv; *word; word++)
        VECTOR_PUSH(&argv, *word);
    VECTOR_APPEND(&argv, arguments->items, arguments->count);
    for (; *words; words++)
        VECTOR_PUSH(&argv, *words);
    VECTOR_PUSH(&argv, NULL);
    const Variable variables[] = {{SUITE_VARIABLE, NULL}, variable ? *variable : (Variable){0}};
    const char *path = scratch_path(&query->scratch, "printed");
    Launch launch = {query->launch.program,
                     argv.items,
                     variables,
                     variable ? 2 : 1,
                     .output = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600),
                     .errors = open("/dev/null", O_WRONLY | O_CLOEXEC),
                     .without_waiting = true};
    Buffer printed = {0};
    Ending ending;
    Error ignored; /* running the program as one test will say what is wrong */
    if (counts_run_without(query->launcher, launch, &ending, &ignored) && ending.signal == 0)
        file_read(path, LIMIT_WHOLE_INPUT_BYTES, &printed, &ignored);
    close(launch.output);
    close(launch.errors);
    VECTOR_FREE(&argv);
    return arena_take(&query->scratch.arena, &printed);
}
