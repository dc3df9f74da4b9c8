#include "run/build/compilers.h"

#include "base/file.h"
#include "base/path.h"
#include "run/build/steps.h"

typedef struct {
    const char *variable, *cmake_name;
    const char *usual, *gcc, *clang;
} Language;

static const Language languages[] = {{"CC", "C", "cc", "gcc", "clang"},
                                     {"CXX", "CXX", "c++", "g++", "clang++"}};

static const char *chosen_compiler(Build *build, const Language *language) {
    const char *chosen = build_get(build, language->variable);
    const char *pattern = build_text(build, "^(%s|(-D)?CMAKE_%s_COMPILER(:\\w+)?)=.",
                                     language->variable, language->cmake_name);
    VECTOR_EACH (const char *const, argument, &build->arguments)
        if (text_matches(str_from(*argument), pattern))
            chosen = *argument + str_find_byte(str_from(*argument), '=') + 1;
    return chosen;
}

/* g++-13 for gcc-13; NULL if it is not installed. */
static const char *sibling_of(Build *build, const char *command, const Language *from,
                              const Language *to) {
    const char *sibling = NULL;
    for (Str word, rest = str_from(command); !sibling && str_next_field(&rest, ' ', &word);) {
        Str name = path_base_name(word);
        bool is_clang = str_contains(name, str_from(from->clang));
        Str stem = str_from(is_clang ? from->clang : from->gcc);
        size_t at = str_find(name, stem);
        if (at == STR_NOT_FOUND)
            continue;
        Str before = str_between(word.data, name.data + at), after = str_drop(name, at + stem.size);
        sibling = build_text(build, "%.*s%s%.*s", (int)before.size, before.data,
                             is_clang ? to->clang : to->gcc, (int)after.size, after.data);
    }
    return sibling && program_find(&build->arena, sibling, getenv("PATH")) ? sibling : NULL;
}

/* GCC replaces these calls with libgcov's, but not under -std=c99 and the like. A child would then
 * lose its counts at exec, or write its parent's a second time. */
static const char gcc_header[] = "#if defined __STRICT_ANSI__ && !defined __ASSEMBLER__\n"
                                 "#pragma redefine_extname fork __gcov_fork\n"
                                 "#pragma redefine_extname execl __gcov_execl\n"
                                 "#pragma redefine_extname execle __gcov_execle\n"
                                 "#pragma redefine_extname execlp __gcov_execlp\n"
                                 "#pragma redefine_extname execv __gcov_execv\n"
                                 "#pragma redefine_extname execve __gcov_execve\n"
                                 "#pragma redefine_extname execvp __gcov_execvp\n"
                                 "#endif\n";

bool compilers_prepare(Build *build) {
    const char *chosen[] = {chosen_compiler(build, &languages[0]),
                            chosen_compiler(build, &languages[1])};
    for (size_t i = 0; i < COUNT_OF(languages); i++)
        build_set(build, languages[i].variable,
                  chosen[i] ? chosen[i]
                            : sibling_of(build, chosen[!i], &languages[!i], &languages[i]));
    return build_write(build, own_path(build, GCC_HEADER), gcc_header);
}

typedef enum { COMPILER_UNKNOWN, COMPILER_GCC, COMPILER_CLANG } CompilerKind;

/* cc and c++ are links to a name that tells. Starting clang would take far longer. */
static CompilerKind kind_by_name(Build *build, const char *compiler) {
    const char *path = program_find(&build->arena, compiler, getenv("PATH"));
    Str name = path_base_name(str_from(file_real_path(&build->arena, path)));
    return text_matches(name, "(^|-)clang(\\+\\+)?(-[\\d.]+)?$") ? COMPILER_CLANG
           : text_matches(name, "-(gcc|g\\+\\+)(-[\\d.]+)?$")    ? COMPILER_GCC
                                                                 : COMPILER_UNKNOWN;
}

/* It is named after the compiler, as configure scripts look for "clang" or "gcc" in $CC. */
static bool wrap_compiler(Build *build, const Language *language) {
    const char *chosen = build_get(build, language->variable);
    const char *compiler = chosen ? chosen : language->usual;
    for (Str word, rest = str_from(compiler); str_next_field(&rest, ' ', &word);)
        if (word.size > 0)
            COMMAND_ADD(build, arena_copy(&build->arena, word).data);
    const char *command = shell_joined(build, build->command.items, build->command.count);
    CompilerKind kind = kind_by_name(build, compiler);
    if (kind == COMPILER_UNKNOWN) {
        COMMAND_ADD(build, "-dM", "-E", "-x", "c", "/dev/null");
        Str macros = command_ask(build);
        kind = str_contains(macros, STR("#define __clang__ ")) ? COMPILER_CLANG : COMPILER_GCC;
        if (!str_contains(macros, STR("#define __GNUC__ ")))
            return !chosen ||
                   FAIL(build->error, "%s=%s is not a GCC or clang that works: %.*s",
                        language->variable, chosen,
                        STR_SHOWN(macros.size > 0 ? str_trim(macros) : STR("not found")));
    }
    build->command.count = 0;
    bool is_clang = kind == COMPILER_CLANG;
    const char *name = build_text(build, "covlap-%s", is_clang ? language->clang : language->gcc);
    const char *script = own_path(build, build_text(build, "bin/%s", name));
    const char *flags = is_clang ? EXACT_FLAGS " " CLANG_FLAGS : EXACT_FLAGS " " GCC_FLAGS;
    /* Makefiles cannot cope with a space in $CC. */
    build_set(build, language->variable, shell_quoted(build, script)[0] == '/' ? script : name);
    if (build_read(build, script).size == 0)
        build->say(str_from(build_text(build, "%s is %s with %s", name, command, flags)));
    const char *header = shell_quoted(build, own_path(build, GCC_HEADER));
    return build_write(build, script,
                       build_text(build,
                                  "#!/bin/sh\n"
                                  "case \" $* \" in\n"
                                  "*conftest* | *meson-private* | *' -E '*) ;;\n"
                                  "*) set -- \"$@\" " NO_WARNINGS " %s%s ;;\n"
                                  "esac\n"
                                  "exec %s \"$@\" %s\n",
                                  is_clang ? "" : "-include ", is_clang ? "" : header, command,
                                  flags));
}

bool compilers_wrap(Build *build) {
    build_set(build, "PATH",
              build_text(build, "%s:%s", getenv("PATH") ? getenv("PATH") : "/usr/bin:/bin",
                         own_path(build, "bin")));
    return compilers_prepare(build) && wrap_compiler(build, &languages[0]) &&
           wrap_compiler(build, &languages[1]);
}
