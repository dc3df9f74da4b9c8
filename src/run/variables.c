#include "run/variables.h"

#include <ctype.h>
#include <fnmatch.h>
#include <unistd.h>

#include "base/elf_file.h"
#include "base/file.h"
#include "base/path.h"
#include "run/suite.h"

static bool matches_any(const char *variable, const char *globs, Arena *arena) {
    for (Str glob, rest = str_from(globs); str_next_field(&rest, ' ', &glob);)
        if (fnmatch(arena_copy(arena, glob).data, variable, 0) == 0)
            return true;
    return false;
}

/* Those that shells, terminals and runners set anew for each run, whatever the test. */
static bool changes_with_each_run(const char *variable, Arena *arena) {
    static const char globs[] =
        "_=* PWD=* OLDPWD=* SHLVL=* LINES=* COLUMNS=* LC_CTYPE=* TMPDIR=* *TTY=* SSH_* TMUX* "
        "DBUS_* XDG_* MAKE* MFLAGS=* MALLOC_PERTURB_=* MESON_TEST_ITERATION=* NEXTEST* "
        "__NEXTEST* CTEST_* DART_TEST_* DASHBOARD_TEST_* COVLAP_* covlap_* GCOV_* *LLVM_PROFILE_* "
        /* ids, a UUID, and the folders of mktemp and of covlap */
        "*_PID=* *RUN_ID=* *BUILD_ID=* *JOB_ID=* *SESSION_ID=* "
        "*=???????\?-???\?-???\?-???\?-???????????? */tmp.?????????? */tmp.?????????\?/* "
        "*/covlap-?????\?/*";
    return matches_any(variable, globs, arena);
}

static int order_texts(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static bool read_small_file(const char *path, Buffer *bytes) {
    Error ignored;
    Input *input = input_open(path, &ignored); /* those in /proc have no size */
    Str all;
    bool ok = input && input_read_all(input, &all, &ignored);
    bytes->size = 0;
    if (ok)
        buffer_add(bytes, all);
    input_close(input);
    return ok;
}

static const char *process_file(pid_t process, const char *name, Arena *arena) {
    return arena_format(arena, "/proc/%d/%s", process, name).data;
}

/* Whether that is the name of the process's program, or of its script. */
static bool is_called(pid_t process, const char *name, Arena *arena) {
    Buffer command = {0};
    read_small_file(process_file(process, "cmdline", arena), &command);
    Str rest = buffer_str(&command), word;
    bool is = false;
    for (int i = 0; i < 2 && str_next_field(&rest, '\0', &word); i++)
        is |= str_equal(path_base_name(word), str_from(name));
    buffer_free(&command);
    return is;
}

/* PID (NAME) STATE PARENT ... */
static pid_t parent_of(pid_t process, Arena *arena) {
    Buffer status = {0};
    Str before, after, field;
    uint64_t parent = 0;
    if (read_small_file(process_file(process, "stat", arena), &status) &&
        str_cut_last(buffer_str(&status), ')', &before, &after) &&
        (after = str_drop(after, sizeof " S"), str_next_field(&after, ' ', &field)))
        str_to_u64(field, &parent);
    buffer_free(&status);
    return (pid_t)parent;
}

/* The file of the variables that the runner had when it started. `exact` says that it sets none but
 * for its tests, which cannot be said of a shell. */
static const char *runner_environment(const Job *job, bool *exact, Arena *arena) {
    *exact = true;
    if (job->suite)
        return arena_format(arena, "%s/" SUITE_ENVIRONMENT, job->suite).data;
    pid_t runner = getppid();
    bool in_automake = is_called(runner, "test-driver", arena);
    *exact = in_automake || is_called(runner, "meson", arena) ||
             is_called(runner, "cargo", arena) || is_called(runner, "cargo-nextest", arena);
    if (in_automake || is_called(runner, "timeout", arena) || is_called(runner, "time", arena))
        runner = parent_of(runner, arena);
    return process_file(runner, "environ", arena);
}

static bool is_name_byte(char c) {
    return isupper((unsigned char)c) || c == '_';
}

static bool mentions(Str text, Str name) {
    for (size_t at = 0, step;
         text.data && (step = str_find(str_drop(text, at), name)) != STR_NOT_FOUND; at++) {
        at += step;
        size_t end = at + name.size;
        if ((at == 0 || !is_name_byte(text.data[at - 1])) &&
            (end == text.size ||
             !(isalnum((unsigned char)text.data[end]) || text.data[end] == '_')))
            return true;
    }
    return false;
}

/* Marks the variables whose names are in the word, or among the constants of its program or in the
 * text of its script. */
static void mark_mentioned(const char *word, const TextList *variables, bool *marks, Arena *arena) {
    enum { MAX_SCRIPT_BYTES = 1 << 20 };
    const char *program = program_find(arena, word, getenv("PATH"));
    ElfFile elf = {0};
    Buffer script = {0};
    Error ignored;
    Str text = STR("");
    if (program && is_elf_file(program) && elf_file_open(&elf, program, &ignored))
        elf_file_section(&elf, ".rodata", &text, &ignored);
    else if (file_read(program ? program : word, MAX_SCRIPT_BYTES, &script, &ignored))
        text = buffer_str(&script);
    for (size_t i = 0; i < variables->count; i++) {
        Str name = {variables->items[i], strcspn(variables->items[i], "=")};
        marks[i] = marks[i] || mentions(str_from(word), name) || mentions(text, name);
    }
    elf_file_close(&elf);
    buffer_free(&script);
}

static Str list_of(const TextList *variables, const bool *marks, bool wanted, Arena *arena) {
    Buffer list = {0};
    for (size_t i = 0; i < variables->count; i++)
        if (marks[i] == wanted)
            buffer_add(&list, (Str){variables->items[i], strlen(variables->items[i]) + 1});
    return arena_take(arena, &list);
}

static TextList variables_new_since(const char *path, Arena *arena) {
    Buffer inherited = {0};
    Map known = {0};
    TextList added = {0};
    if (read_small_file(path, &inherited)) {
        for (Str variable, rest = buffer_str(&inherited); str_next_field(&rest, '\0', &variable);)
            map_set(&known, str_hash(variable), 0);
        uint64_t hash;
        for (Str text, rest = str_from(getenv(COMMON_VARIABLE)); str_next_field(&rest, ' ', &text);)
            if (str_to_hex(text, &hash))
                map_set(&known, hash, 0);
        for (char **variable = environ; *variable; variable++)
            if (!map_has(&known, str_hash(str_from(*variable))) &&
                !changes_with_each_run(*variable, arena))
                VECTOR_PUSH(&added, *variable);
    }
    VECTOR_SORT(&added, order_texts);
    map_free(&known);
    buffer_free(&inherited);
    return added;
}

Str variables_of_test(const Job *job, Str *others, Arena *arena) {
    static const char read_by_libraries[] =
        "LD_* LC_* LANG=* TZ=* *SAN_OPTIONS=* GTEST_* CRITERION_*";
    static const char of_the_login[] =
        "PATH=* HOME=* SHELL=* TERM=* USER=* LOGNAME=* PS?=* EDITOR=*";
    bool exact;
    TextList added = variables_new_since(runner_environment(job, &exact, arena), arena);
    bool *own = ARENA_NEW(arena, bool, added.count);
    for (const char *const *word = job->words; *word && !exact && added.count > 0; word++)
        mark_mentioned(*word, &added, own, arena);
    for (size_t i = 0; i < added.count; i++)
        own[i] = exact || matches_any(added.items[i], read_by_libraries, arena) ||
                 (own[i] && !matches_any(added.items[i], of_the_login, arena));
    *others = list_of(&added, own, false, arena);
    Str list = list_of(&added, own, true, arena);
    VECTOR_FREE(&added);
    return list;
}
