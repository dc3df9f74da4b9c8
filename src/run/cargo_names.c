#include "run/cargo_names.h"

#include <inttypes.h>

#include "base/elf_file.h"
#include "base/file.h"
#include "base/limits.h"
#include "base/path.h"
#include "read/test_data/test_name.h"
#include "run/identity.h"

#define DOCTEST "doctest "

/* rustdoc wraps an example in a function _doctest_main_FILE_LINE_0, whose symbol gives the length
 * of that name first. It leaves an example with a `main` as it is, and since edition 2024 joins
 * all. */
static Str describe_doctest(const char *program, Arena *arena) {
    const Str mark = STR("_doctest_main_");
    ElfFile elf = {0};
    Error ignored;
    Str symbols = {0}, functions = {0}, name;
    if (elf_file_open(&elf, program, &ignored)) {
        elf_file_section(&elf, ".strtab", &symbols, &ignored);
        elf_file_section(&elf, "__llvm_covfun", &functions, &ignored);
    }
    size_t at = str_find(symbols, mark);
    Str before = str_take(symbols, at);
    str_strip_suffix(&before, STR("_")); /* the newer mangling parts it from the length so */
    size_t digits = before.size;
    while (digits > 0 && is_digit(before.data[digits - 1]))
        digits--;
    uint64_t size;
    if (str_contains(symbols, STR("doctest_runner_")))
        name = STR(DOCTEST "bundle");
    else if (at != STR_NOT_FOUND && str_to_u64(str_drop(before, digits), &size))
        name = arena_format(arena, DOCTEST "%.*s",
                            STR_SHOWN(str_drop(str_take(str_drop(symbols, at), size), mark.size)));
    else
        name = arena_format(arena, DOCTEST "%08" PRIx64, str_hash(functions) >> 32);
    elf_file_close(&elf);
    return name;
}

/* A library and a program of one name differ in their first source: "TARGET: SOURCE ...". */
static Str describe_target(const char *program, Str stem, Arena *arena) {
    Buffer rules = {0};
    Error ignored;
    Str line, rest, name = str_from(program);
    if (file_read(arena_format(arena, "%s.d", program).data, LIMIT_WHOLE_INPUT_BYTES, &rules,
                  &ignored) &&
        (rest = buffer_str(&rules), str_next_line(&rest, &line))) {
        Str source = str_trim(str_drop(str_drop(line, str_find(line, STR(": "))), 1));
        name = arena_format(arena, "%.*s %.*s", (int)stem.size, stem.data,
                            STR_SHOWN(str_take(source, str_find_byte(source, ' '))));
    }
    buffer_free(&rules);
    return name;
}

/* As `cargo test -q` passes them on. */
static Str without_output_options(Str command, Arena *arena) {
    Buffer kept = {0};
    for (Str word; str_next_field(&command, '\0', &word);)
        if (!is_option_among(word.data, "-q --quiet --nocapture --no-capture --show-output"))
            buffer_add(&kept, (Str){word.data, word.size + 1});
    return arena_take(arena, &kept);
}

static Str nextest_name(Str command, Arena *arena) {
    const char *program = getenv("NEXTEST_BINARY_ID");
    const Str exact = STR("\0--exact\0");
    size_t at = str_find(command, exact);
    return program && at != STR_NOT_FOUND ? arena_format(arena, "%s" CASE_SEPARATOR "%s", program,
                                                         command.data + at + exact.size)
                                          : STR("");
}

bool cargo_identify(Str command, Str *name, Str *identity, Arena *arena) {
    Str program, arguments;
    if (!str_cut(command, '\0', &program, &arguments))
        return false;
    if (str_ends_with(program, STR("/rust_out")) && str_contains(program, STR("/rustdoctest"))) {
        *name = *identity = describe_doctest(program.data, arena);
        return true;
    }
    Str stem = program;
    if (!getenv("CARGO_MANIFEST_DIR") || !strip_cargo_hash(&stem))
        return false;
    *identity = list_join(describe_target(program.data, stem, arena),
                          without_output_options(arguments, arena), arena);
    *name = nextest_name(command, arena);
    if (name->size == 0)
        *name = test_name_from_command(without_output_options(command, arena), arena);
    return true;
}
