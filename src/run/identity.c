#include "run/identity.h"

#include <ctype.h>

#include "base/file.h"
#include "base/path.h"
#include "read/test_data/secrets.h"
#include "read/test_data/test_name.h"
#include "run/cargo_names.h"
#include "run/variables.h"

Str list_from_words(const char *const *words, Arena *arena) {
    Buffer list = {0};
    for (; *words; words++)
        buffer_add(&list, (Str){*words, strlen(*words) + 1});
    return arena_take(arena, &list);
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
    return arena_take(arena, &both);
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

void test_describe_own(const Job *job, TestFile *test, Arena *arena) {
    test->name = str_from(job->name);
    test->command = list_from_words(job->words, arena);
    test->folder = str_from(file_real_path(arena, "."));
    Str others;
    test->environment = variables_of_test(job, &others, arena);
    Secrets secrets = {0};
    secrets_learn_environment(&secrets);
    if (others.size > 0)
        test->other_variables =
            extend_with_variables(0, secrets_mask(&secrets, others, arena), str_from(job->root));
    secrets_free(&secrets);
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
    test->definition = extend_without_root(whole + test->other_variables, properties, root);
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
    Str name = str_from(job->name), command = {0}, folder = str_from(file_real_path(arena, "."));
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
    return arena_take(arena, &path).data;
}
