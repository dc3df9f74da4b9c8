/* GoogleTest lists its cases, with their places, in the file of results. */
#include <fnmatch.h>

#include "base/json.h"
#include "run/frameworks/framework.h"

typedef struct {
    CaseQuery *query;
    JsonReader *json;
    bool runs_disabled;
} Listing;

static bool is_disabled(Str name) {
    return str_starts_with(name, STR("DISABLED_")) || str_contains(name, STR("/DISABLED_"));
}

static void read_case(Listing *listing, Str suite) {
    JsonReader *json = listing->json;
    Arena *arena = &listing->query->scratch.arena;
    TestCase found = {0};
    Str key, name = {0};
    for (json_enter_object(json); json_next_key(json, &key);)
        if (str_equal(key, STR("name")))
            name = arena_copy(arena, json_read_string(json));
        else if (str_equal(key, STR("file")))
            found.source = arena_copy(arena, json_read_string(json));
        else if (str_equal(key, STR("line")))
            str_to_u64(json_read_scalar(json), &found.line);
        else
            json_skip(json);
    found.name = arena_format(arena, "%s.%s", suite.data, name.data ? name.data : "");
    if (listing->runs_disabled || !(is_disabled(suite) || is_disabled(name)))
        VECTOR_PUSH(&listing->query->cases, found);
}

static void read_suite(Listing *listing) {
    JsonReader *json = listing->json;
    Str key, name = STR("");
    for (json_enter_object(json); json_next_key(json, &key);)
        if (str_equal(key, STR("name")))
            name = arena_copy(&listing->query->scratch.arena, json_read_string(json));
        else if (str_equal(key, STR("testsuite")))
            for (json_enter_array(json); json_next_item(json);)
                read_case(listing, name);
        else
            json_skip(json);
}

static void read_listing(Listing *listing, const char *path) {
    Error ignored;
    Input *input = input_open(path, &ignored);
    if (!input)
        return;
    JsonReader *json = listing->json = json_reader_open(input);
    Str key;
    for (json_enter_object(json); json_next_key(json, &key);)
        if (str_equal(key, STR("testsuites")))
            for (json_enter_array(json); json_next_item(json);)
                read_suite(listing);
        else
            json_skip(json);
    if (!input_finish(input, json_reader_close(json, &ignored), &ignored))
        listing->query->cases.count = 0;
}

/* A filter has no escapes, so `?` stands for its own signs, which a name from RegisterTest may
 * have. NULL if another case matches too. */
static const char *pattern_for(CaseQuery *query, const TestCase *wanted) {
    char *pattern = (char *)arena_copy(&query->scratch.arena, wanted->name).data;
    if (!strpbrk(pattern, "*?:-"))
        return pattern;
    for (char *sign = pattern; (sign = strpbrk(sign, "*:-[")) != NULL;)
        *sign = '?';
    VECTOR_EACH (const TestCase, other, &query->cases)
        if (other != wanted && fnmatch(pattern, other->name.data, FNM_NOESCAPE) == 0)
            return NULL;
    return pattern;
}

static bool is_true(const char *value) {
    return value && !strchr("0fF", value[0]);
}

static void list(CaseQuery *query) {
    static const char *const whole_run[] = {"GTEST_OUTPUT", "GTEST_TOTAL_SHARDS"};
    Listing listing = {query, NULL, is_true(getenv("GTEST_ALSO_RUN_DISABLED_TESTS"))};
    TextList all = {0};
    query->selects = getenv("GTEST_FILTER") != NULL;
    for (size_t i = 0; i < COUNT_OF(whole_run); i++)
        if (getenv(whole_run[i]))
            query->indivisible = whole_run[i];
    for (const char *const *word = query->arguments; *word; word++) {
        if (is_option_among(*word, "--gtest_list_tests --help -h")) {
            VECTOR_FREE(&all);
            return;
        }
        VECTOR_PUSH(&all, *word);
        if (is_option_among(*word, "--gtest_output --gtest_flagfile"))
            query->indivisible = *word;
        if (is_option_among(*word, "--gtest_also_run_disabled_tests"))
            listing.runs_disabled = !strchr(*word, '=') || is_true(strchr(*word, '=') + 1);
        if (is_option_among(*word, "--gtest_filter"))
            query->selects = true;
        else
            VECTOR_PUSH(&query->kept, *word);
    }
    Arena *arena = &query->scratch.arena;
    const char *path = scratch_path(&query->scratch, "cases.json");
    query_run(query, &all,
              (const char *[]){"--gtest_list_tests",
                               arena_format(arena, "--gtest_output=json:%s", path).data, NULL},
              NULL);
    VECTOR_FREE(&all);
    read_listing(&listing, path);
    VECTOR_EACH (TestCase, found, &query->cases) {
        const char *pattern = pattern_for(query, found);
        query->indivisible = pattern ? query->indivisible : found->name.data;
        found->selector = arena_format(arena, "--gtest_filter=%s%c", pattern ? pattern : "", '\0');
    }
}

const Framework googletest_framework = {"GoogleTest",
                                        "_ZN7testing8internal23MakeAndRegisterTestInfo",
                                        "N7testing8internal12UnitTestImplE", list};
