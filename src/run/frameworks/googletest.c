/* GoogleTest lists its cases, with their places, in the file of results. */
#include <fnmatch.h>
#include <inttypes.h>

#include "base/file.h"
#include "base/json.h"
#include "base/limits.h"
#include "base/output.h"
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

/* Only XML in a named file can be put together. */
static void note_output(CaseQuery *query, const char *option, Str value) {
    if (str_strip_prefix(&value, STR("xml:")) && value.size > 0 && !str_ends_with(value, STR("/")))
        query->report = value.data;
    else if (value.size > 0)
        query->indivisible = option;
}

static void list(CaseQuery *query) {
    Listing listing = {query, NULL, is_true(getenv("GTEST_ALSO_RUN_DISABLED_TESTS"))};
    TextList all = {0};
    query->selects = getenv("GTEST_FILTER") != NULL;
    query->indivisible = getenv("GTEST_TOTAL_SHARDS") ? "GTEST_TOTAL_SHARDS" : NULL;
    note_output(query, "GTEST_OUTPUT", str_from(getenv("GTEST_OUTPUT")));
    for (const char *const *word = query->arguments; *word; word++) {
        const char *value = strchr(*word, '=') ? strchr(*word, '=') + 1 : NULL;
        if (is_option_among(*word, "--gtest_list_tests --help -h")) {
            VECTOR_FREE(&all);
            return;
        }
        VECTOR_PUSH(&all, *word);
        if (is_option_among(*word, "--gtest_flagfile"))
            query->indivisible = *word;
        if (is_option_among(*word, "--gtest_also_run_disabled_tests"))
            listing.runs_disabled = !value || is_true(value);
        if (is_option_among(*word, "--gtest_filter"))
            query->selects = true;
        else if (is_option_among(*word, "--gtest_output"))
            note_output(query, *word, str_from(value));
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

static Variable ask_for_part(const char *path, Arena *arena) {
    return (Variable){"GTEST_OUTPUT", arena_format(arena, "xml:%s", path).data};
}

/* The first such attribute is the root element's. */
static uint64_t count_in(Str xml, Str attribute) {
    Str value = str_drop(str_drop(xml, str_find(xml, attribute)), attribute.size);
    uint64_t count = 0;
    str_to_u64(str_take(value, str_find_byte(value, '"')), &count);
    return count;
}

static bool join_report(const char *path, const TextList *parts, Error *error) {
    Buffer part = {0}, suites = {0}, all = {0};
    uint64_t tests = 0, failures = 0;
    Error ignored; /* a case that crashed wrote none */
    VECTOR_EACH (const char *const, name, parts) {
        if (!file_read(*name, LIMIT_WHOLE_INPUT_BYTES, &part, &ignored))
            continue;
        Str xml = buffer_str(&part), inner = str_drop(xml, str_find(xml, STR("  <testsuite ")));
        tests += count_in(xml, STR(" tests=\""));
        failures += count_in(xml, STR(" failures=\""));
        if (str_strip_suffix(&inner, STR("</testsuites>\n")))
            buffer_add(&suites, inner);
    }
    buffer_format(&all,
                  "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites tests=\"%" PRIu64
                  "\" failures=\"%" PRIu64 "\" errors=\"0\" name=\"AllTests\">\n%s</testsuites>\n",
                  tests, failures, buffer_text(&suites));
    bool ok = output_replace(path, buffer_str(&all), error);
    buffer_free(&part);
    buffer_free(&suites);
    buffer_free(&all);
    return ok;
}

const Framework googletest_framework = {"GoogleTest",
                                        "_ZN7testing8internal23MakeAndRegisterTestInfo",
                                        "N7testing8internal12UnitTestImplE",
                                        list,
                                        ask_for_part,
                                        join_report};
