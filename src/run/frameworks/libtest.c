/* The harness of Rust's #[test]. Since 1.70 it can list its cases with their places, in a format
 * that it still calls unstable. */
#include "base/json.h"
#include "base/map.h"
#include "run/frameworks/framework.h"

static void read_event(CaseQuery *query, JsonReader *json, bool runs_ignored) {
    Arena *arena = &query->scratch.arena;
    TestCase found = {0};
    bool ignored = false;
    Str key;
    for (json_enter_object(json); json_next_key(json, &key);)
        if (str_equal(key, STR("name")))
            found.name = arena_copy(arena, json_read_string(json));
        else if (str_equal(key, STR("source_path")))
            found.source = arena_copy(arena, json_read_string(json));
        else if (str_equal(key, STR("start_line")))
            found.line = json_read_u64(json);
        else if (str_equal(key, STR("ignore")) && json_peek(json) == JSON_BOOL)
            ignored = json_read_bool(json);
        else
            json_skip(json);
    if (found.name.size > 0 && (runs_ignored || !ignored))
        VECTOR_PUSH(&query->cases, found);
}

static bool list_with_places(CaseQuery *query, const TextList *arguments, bool runs_ignored) {
    Str printed = query_run(query, arguments,
                            (const char *[]){"--list", "--format=json", "-Zunstable-options", NULL},
                            &(Variable){"RUSTC_BOOTSTRAP", "1"});
    Input *input = input_from_memory(printed, "the list of cases");
    JsonReader *json = json_reader_open(input);
    while (json_peek(json) == JSON_OBJECT)
        read_event(query, json, runs_ignored);
    Error ignored;
    bool ok = input_finish(input, json_reader_close(json, &ignored), &ignored) && printed.size > 0;
    query->cases.count = ok ? query->cases.count : 0;
    return ok;
}

static bool next_name(Str *printed, Str *name) {
    while (str_next_line(printed, name))
        if (str_strip_suffix(name, STR(": test")) || str_strip_suffix(name, STR(": benchmark")))
            return true;
    return false;
}

static void list_names(CaseQuery *query, const TextList *arguments, bool runs_ignored) {
    Str all = query_run(query, arguments, (const char *[]){"--list", NULL}, NULL);
    Str left_out = runs_ignored ? STR("")
                                : query_run(query, arguments,
                                            (const char *[]){"--list", "--ignored", NULL}, NULL);
    Map ignored = {0};
    Str name;
    while (next_name(&left_out, &name))
        map_set(&ignored, str_hash(name), 0);
    while (next_name(&all, &name))
        if (!map_has(&ignored, str_hash(name)))
            VECTOR_PUSH(&query->cases, (TestCase){.name = name});
    map_free(&ignored);
}

/* False if the program is only asked something. */
static bool sort_arguments(CaseQuery *query, TextList *for_listing, bool *runs_ignored) {
    for (const char *const *word = query->arguments; *word; word++) {
        if (is_option_among(*word, "--list --help -h --bench"))
            return false;
        size_t count = 1U + (!strchr(*word, '=') && word[1] &&
                             is_option_among(*word, "--skip --test-threads --format --color "
                                                    "--logfile --shuffle-seed -Z"));
        Str value = str_from(word[count - 1]);
        if (is_option_among(*word, "--logfile") ||
            (is_option_among(*word, "--format") && !str_ends_with(value, STR("terse")) &&
             !str_ends_with(value, STR("pretty"))))
            query->indivisible = *word;
        *runs_ignored |= is_option_among(*word, "--ignored --include-ignored");
        bool selects = (*word)[0] != '-' || is_option_among(*word, "--skip --exact --");
        query->selects |= selects || is_option_among(*word, "--ignored");
        if (!selects)
            VECTOR_APPEND(&query->kept, word, count);
        if (!is_option_among(*word, "--format -Z -Zunstable-options --logfile -q --quiet --"))
            VECTOR_APPEND(for_listing, word, count);
        word += count - 1;
    }
    return true;
}

static void list(CaseQuery *query) {
    TextList arguments = {0};
    bool runs_ignored = false;
    if (sort_arguments(query, &arguments, &runs_ignored) &&
        !list_with_places(query, &arguments, runs_ignored))
        list_names(query, &arguments, runs_ignored);
    VECTOR_FREE(&arguments);
    VECTOR_EACH (TestCase, found, &query->cases)
        found->selector = arena_format(&query->scratch.arena, "--exact%c%.*s%c", '\0',
                                       (int)found->name.size, found->name.data, '\0');
}

/* Both of Rust's manglings spell the function so. */
const Framework libtest_framework = {"Rust", "4test16test_main_static", "RUST_TEST_THREADS is `",
                                     .list = list};
