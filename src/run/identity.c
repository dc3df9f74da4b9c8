#include "run/identity.h"

#include <ctype.h>
#include <fnmatch.h>
#include <unistd.h>

#include "base/file.h"
#include "base/limits.h"
#include "base/map.h"
#include "base/path.h"
#include "read/test_data/secrets.h"
#include "read/test_data/test_name.h"
#include "run/cargo_names.h"
#include "run/suite.h"

Str list_from_words(const char *const *words, Arena *arena) {
    Buffer list = {0};
    for (; *words; words++)
        buffer_add(&list, (Str){*words, strlen(*words) + 1});
    Str copy = arena_copy(arena, buffer_str(&list));
    buffer_free(&list);
    return copy;
}

const char **words_from_list(Str list, Arena *arena) {
    const char **words = ARENA_NEW(arena, const char *, str_count_byte(list, '\0') + 2);
    size_t count = 0;
    for (Str word; str_next_field(&list, '\0', &word);)
        words[count++] = arena_copy(arena, word).data;
    return words;
}

Str list_join(Str first, Str second, Arena *arena) {
    Buffer both = {0};
    buffer_add(&both, first);
    buffer_add(&both, second);
    Str copy = arena_copy(arena, buffer_str(&both));
    buffer_free(&both);
    return copy;
}

/* Those that shells, terminals and runners set anew for each run, whatever the test. */
static bool changes_with_each_run(const char *variable, Arena *arena) {
    static const char globs[] =
        "_=* PWD=* OLDPWD=* SHLVL=* LINES=* COLUMNS=* LC_CTYPE=* TMPDIR=* *TTY=* SSH_* TMUX* "
        "DBUS_* XDG_* MAKE* MFLAGS=* MALLOC_PERTURB_=* MESON_TEST_ITERATION=* NEXTEST* "
        "__NEXTEST* CTEST_* DART_TEST_* DASHBOARD_TEST_* COVLAP_* GCOV_* *LLVM_PROFILE_* "
        /* ids, a UUID, and the folders of mktemp and of covlap */
        "*_PID=* *RUN_ID=* *BUILD_ID=* *JOB_ID=* *SESSION_ID=* "
        "*=???????\?-???\?-???\?-???\?-???????????? */tmp.?????????? */tmp.?????????\?/* "
        "*/covlap-?????\?/*";
    for (Str glob, rest = str_from(globs); str_next_field(&rest, ' ', &glob);)
        if (fnmatch(arena_copy(arena, glob).data, variable, 0) == 0)
            return true;
    return false;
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

/* Whether it only starts a command for the runner, whose variables it then has itself. */
static bool is_go_between(Str command) {
    Str first = {0}, second = {0};
    str_next_field(&command, '\0', &first);
    str_next_field(&command, '\0', &second);
    return str_equal(path_base_name(first), STR("timeout")) ||
           str_equal(path_base_name(first), STR("time")) ||
           str_equal(path_base_name(second), STR("test-driver"));
}

static pid_t runner_process(Buffer *scratch, Arena *arena) {
    pid_t parent = getppid();
    Str before, after, field;
    uint64_t grandparent;
    /* PID (NAME) STATE PARENT ... */
    if (read_small_file(process_file(parent, "cmdline", arena), scratch) &&
        is_go_between(buffer_str(scratch)) &&
        read_small_file(process_file(parent, "stat", arena), scratch) &&
        str_cut_last(buffer_str(scratch), ')', &before, &after) &&
        (after = str_drop(after, sizeof " S"), str_next_field(&after, ' ', &field)) &&
        str_to_u64(field, &grandparent))
        return (pid_t)grandparent;
    return parent;
}

/* Those that the suite, or else the runner, did not have itself when it started. */
static Str variables_set_by_runner(const Job *job, Arena *arena) {
    Buffer inherited = {0};
    Map known = {0};
    TextList own = {0};
    const char *path = job->suite
                           ? arena_format(arena, "%s/" SUITE_ENVIRONMENT, job->suite).data
                           : process_file(runner_process(&inherited, arena), "environ", arena);
    if (read_small_file(path, &inherited)) {
        for (Str variable, rest = buffer_str(&inherited); str_next_field(&rest, '\0', &variable);)
            map_set(&known, str_hash(variable), 0);
        for (char **variable = environ; *variable; variable++)
            if (map_get(&known, str_hash(str_from(*variable))) == MAP_ABSENT &&
                !changes_with_each_run(*variable, arena))
                VECTOR_PUSH(&own, *variable);
    }
    VECTOR_SORT(&own, order_texts);
    VECTOR_PUSH(&own, NULL);
    Str list = list_from_words(own.items, arena);
    VECTOR_FREE(&own);
    map_free(&known);
    buffer_free(&inherited);
    return list;
}

static Str current_folder(Arena *arena) {
    char *current = getcwd(NULL, 0);
    Str folder = arena_copy(arena, str_from(current));
    free(current);
    return folder;
}

void test_describe_own(const Job *job, TestFile *test, Arena *arena) {
    test->name = str_from(job->name);
    test->command = list_from_words(job->words, arena);
    test->folder = current_folder(arena);
    test->environment = variables_set_by_runner(job, arena);
}

/* Where the root next occurs as a whole path, or as the start of one. */
static size_t find_root(Str text, Str root) {
    for (size_t from = 0, at;
         root.size > 1 && (at = str_find(str_drop(text, from), root)) != STR_NOT_FOUND;
         from += at + root.size) {
        Str next = str_take(str_drop(text, from + at + root.size), 1);
        if (next.size == 0 || !(isalnum((unsigned char)next.data[0]) || next.data[0] == '-' ||
                                next.data[0] == '_' || next.data[0] == '.'))
            return from + at;
    }
    return STR_NOT_FOUND;
}

/* As key_extend, but the root's place on disk does not count. */
static uint64_t extend_without_root(uint64_t key, Str text, Str root) {
    for (size_t at; (at = find_root(text, root)) != STR_NOT_FOUND;
         text = str_drop(text, at + root.size))
        key = key_extend(key, str_take(text, at)) + 1;
    return key_extend(key, text);
}

/* A name keeps only the end of a word that is a path. In other words, a dot stands for the root. */
static Str name_without_root(Str command, Str root, Arena *arena) {
    Buffer text = {0};
    for (size_t at; (at = find_root(command, root)) != STR_NOT_FOUND;) {
        buffer_add(&text, str_take(command, at));
        command = str_drop(command, at + root.size);
        bool starts_word = text.size == 0 || text.data[text.size - 1] == '\0';
        buffer_add_text(&text, starts_word && str_starts_with(command, STR("/")) ? "" : ".");
    }
    buffer_add(&text, command);
    Str name = test_name_from_command(buffer_str(&text), arena);
    buffer_free(&text);
    return name;
}

uint64_t build_key(Str root, Str build) {
    return extend_without_root(0, build, root);
}

/* For LD_LIBRARY_PATH or PATH, what the runner only passed on differs between machines. */
static uint64_t extend_with_variables(uint64_t key, Str list, Str root) {
    for (Str variable, name, value; str_next_field(&list, '\0', &variable);) {
        if (!str_cut(variable, '=', &name, &value) || !str_ends_with(name, STR("PATH")) ||
            str_find_byte(value, ':') == STR_NOT_FOUND) {
            key = extend_without_root(key, variable, root);
            continue;
        }
        for (Str folder; str_next_field(&value, ':', &folder);)
            if (!path_is_absolute(folder) || path_is_within(folder, root, NULL))
                key = extend_without_root(key_extend(key, name), folder, root);
    }
    return key;
}

void test_identify(const Job *job, TestFile *test, Str properties, Arena *arena) {
    Str root = test->root = str_from(job->root);
    test->build = str_from(job->build);
    test->repeat = job->repeat;
    Secrets secrets = {0};
    secrets_learn_environment(&secrets);
    test_file_mask(test, &secrets, arena);
    properties = secrets_mask(&secrets, properties, arena);
    secrets_free(&secrets);

    uint64_t place = extend_without_root(build_key(root, test->build), test->folder, root);
    uint64_t whole = extend_with_variables(extend_without_root(place, test->command, root),
                                           test->environment, root);
    test->definition = extend_without_root(whole, properties, root);
    Str identity;
    if (test->name.size > 0) { /* a suite's folders may repeat a name */
        test->key = job->build ? key_extend(place, test->name) : str_hash(test->name);
    } else if (cargo_identify(test->command, &test->name, &identity, arena)) {
        test->key = extend_without_root(place, identity, root);
    } else {
        test->name = name_without_root(test->command, root, arena);
        test->key = whole;
    }
}

Str runner_name(const TestFile *test) {
    Str name = test->name;
    return test->case_name.size > 0 && str_strip_suffix(&name, test->case_name) &&
                   str_strip_suffix(&name, STR(CASE_SEPARATOR))
               ? name
               : test->name;
}

const char *test_path_in_version_1(const Job *job, const char *output, Arena *arena) {
    Str name = str_from(job->name), command = {0}, folder = current_folder(arena);
    if (!job->name) {
        command = list_from_words(job->words, arena);
        name = test_name_from_command(command, arena);
    } else if (job->build && !str_equal(folder, str_from(job->build))) {
        command = name;
        path_is_within(folder, str_from(job->build), &folder);
    }
    Buffer path = {0};
    keyed_path(&path, str_from(output), name, key_of_version_1(name, command, folder),
               TEST_DATA_SUFFIX);
    const char *copy = arena_copy(arena, buffer_str(&path)).data;
    buffer_free(&path);
    return copy;
}
