/* Catch2, versions 2 and 3. A name selects without regard to letter case and outer spaces, and a
 * star at either end of it is a wildcard that cannot be escaped. */
#include <ctype.h>

#include "base/map.h"
#include "base/number.h"
#include "base/xml.h"
#include "run/frameworks/framework.h"

#define FLAGS                                                                                      \
    "-s --success -b --break -e --nothrow -i --invisibles -a --abort -# --filenames-as-tags "      \
    "--skip-benchmarks --allow-running-no-tests"

/* All patterns on a command line must hold, unless a comma offers a choice. */
static bool sort_arguments(CaseQuery *query, TextList *for_listing) {
    for (const char *const *word = query->arguments; *word; word++) {
        bool has_next = !strchr(*word, '=') && word[1];
        bool may_be_value = word > query->arguments && word[-1][0] == '-' &&
                            !strchr(word[-1], '=') && !is_option_among(word[-1], FLAGS);
        if (str_starts_with(str_from(*word), STR("--list")) ||
            is_option_among(*word, "-l -t -h -? --help --libidentify"))
            return false;
        if (is_option_among(*word, "-o --out -f --input-file --shard-count") ||
            (may_be_value && strchr(*word, ',')))
            query->indivisible = *word;
        if (is_option_among(*word, "-r --reporter -v --verbosity -o --out")) {
            const char *value = has_next ? word[1] : *word;
            if (!is_option_among(*word, "-v --verbosity") &&
                !str_ends_with(str_from(value), STR("compact")) &&
                !str_ends_with(str_from(value), STR("console")))
                query->indivisible = *word;
            VECTOR_APPEND(&query->kept, word, has_next ? 2 : 1);
            word += has_next;
            continue;
        }
        VECTOR_PUSH(for_listing, *word);
        query->selects |= (*word)[0] != '-';
        if ((*word)[0] == '-' || !strchr(*word, ','))
            VECTOR_PUSH(&query->kept, *word);
    }
    return true;
}

static Str folded(Str name, Arena *arena) {
    Str copy = arena_copy(arena, str_trim(name));
    for (char *c = (char *)copy.data; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    return copy;
}

static bool is_open_at_start(Str name) {
    return str_starts_with(name, STR("*")) || str_starts_with(name, STR("exclude:"));
}

static bool is_open_at_end(Str name) {
    return str_ends_with(name, STR("*"));
}

/* Both are folded. */
static bool pattern_matches(Str name, Str other) {
    bool start = is_open_at_start(name), end = is_open_at_end(name);
    return start && end ? str_contains(other, name)
           : start      ? str_ends_with(other, name)
           : end        ? str_starts_with(other, name)
                        : str_equal(other, name);
}

/* A wildcard beside the name's own star keeps that star. */
static void add_pattern(Buffer *selector, const char *prefix, Str name) {
    name = str_trim(name);
    buffer_format(selector, "%s\"%s", prefix, is_open_at_start(name) ? "*" : "");
    for (size_t i = 0; i < name.size; i++) {
        buffer_add_text(selector, strchr("\\\",[]~", name.data[i]) ? "\\" : "");
        buffer_add_byte(selector, name.data[i]);
    }
    selector_add(selector, is_open_at_end(name) ? STR("*\"") : STR("\""));
}

static int order_by_place(const void *left, const void *right) {
    const TestCase *a = left, *b = right;
    int order = str_compare(a->source, b->source);
    order = order != 0 ? order : ORDER_OF(a->line, b->line);
    return order != 0 ? order : str_compare(a->name, b->name);
}

/* Cases whose names select alike run together, under the first of those names. */
static void make_selectors(CaseQuery *query, Str flags) {
    Arena *arena = &query->scratch.arena;
    TestCases *cases = &query->cases;
    VECTOR_SORT(cases, order_by_place); /* the list may be in random order */
    Str *names = ARENA_NEW(arena, Str, cases->count);
    Map seen = {0};
    size_t count = 0;
    VECTOR_EACH (const TestCase, found, cases) {
        names[count] = folded(found->name, arena);
        if (map_index(&seen, str_hash(names[count]), count) == count)
            cases->items[count++] = *found;
    }
    cases->count = count;
    Buffer selector = {0};
    for (size_t i = 0; i < count; i++) {
        selector.size = 0;
        buffer_add(&selector, flags);
        add_pattern(&selector, "", cases->items[i].name);
        bool is_open = is_open_at_start(names[i]) || is_open_at_end(names[i]);
        for (size_t k = 0; is_open && k < count; k++)
            if (k != i && pattern_matches(names[i], names[k]))
                add_pattern(&selector, "~", cases->items[k].name);
        if (is_open && !query->selects)
            selector_add(&selector, STR("~[.]")); /* hidden cases */
        cases->items[i].selector = arena_copy(arena, buffer_str(&selector));
    }
    buffer_free(&selector);
    map_free(&seen);
}

/* NAME, a tab, and @FILE:LINE. A name that starts with # is in quotes. */
static void read_names(CaseQuery *query, Str printed) {
    for (Str line, place, number; str_next_line(&printed, &line);) {
        TestCase found = {0};
        if (!str_cut_last(line, '\t', &found.name, &place) || !str_strip_prefix(&place, STR("@")) ||
            !str_cut_last(place, ':', &found.source, &number) || !str_to_u64(number, &found.line))
            continue;
        if (str_starts_with(found.name, STR("\"#")) && str_strip_suffix(&found.name, STR("\"")))
            found.name = str_drop(found.name, 1);
        VECTOR_PUSH(&query->cases, found);
    }
}

static void list_version_2(CaseQuery *query) {
    TextList arguments = {0};
    if (sort_arguments(query, &arguments))
        read_names(query,
                   query_run(query, &arguments,
                             (const char *[]){"--list-test-names-only", "-v", "high", NULL}, NULL));
    make_selectors(query, STR("--warn\0NoTests\0"));
    VECTOR_FREE(&arguments);
}

typedef struct {
    CaseQuery *query;
    TestCase found;
    Buffer text;
} XmlListing;

static void start_element(XmlReader *reader, void *context, Str name) {
    (void)reader, (void)name;
    ((XmlListing *)context)->text.size = 0;
}

static void add_text(XmlReader *reader, void *context, Str piece) {
    (void)reader;
    buffer_add(&((XmlListing *)context)->text, piece);
}

static void end_element(XmlReader *reader, void *context, Str name) {
    (void)reader;
    XmlListing *listing = context;
    Arena *arena = &listing->query->scratch.arena;
    Str text = buffer_str(&listing->text);
    if (str_equal(name, STR("Name")))
        listing->found.name = arena_copy(arena, text);
    else if (str_equal(name, STR("File")))
        listing->found.source = arena_copy(arena, text);
    else if (str_equal(name, STR("Line")))
        str_to_u64(text, &listing->found.line);
    else if (str_equal(name, STR("TestCase")))
        VECTOR_PUSH(&listing->query->cases, listing->found);
    /* This is how it writes what XML cannot hold, and so the name is not known. */
    if (str_equal(name, STR("Name")) && str_contains(text, STR("\\x")))
        listing->query->indivisible = listing->found.name.data;
}

static void list_version_3(CaseQuery *query) {
    const char *path = scratch_path(&query->scratch, "cases.xml");
    TextList arguments = {0};
    if (sort_arguments(query, &arguments))
        query_run(query, &arguments,
                  (const char *[]){"--list-tests", "--reporter", "xml", "--out", path, NULL}, NULL);
    VECTOR_FREE(&arguments);
    Error ignored;
    Input *input = input_open(path, &ignored);
    XmlListing listing = {.query = query};
    if (input && !input_finish(input,
                               xml_read(input, &(XmlHandlers){start_element, end_element, add_text},
                                        &listing, &ignored),
                               &ignored))
        query->cases.count = 0;
    buffer_free(&listing.text);
    /* Else a case that skips itself would fail, as a run in which all were skipped. */
    make_selectors(query, STR("--allow-running-no-tests\0"));
}

const Framework catch2_framework = {"Catch2", "_ZN5Catch7AutoRegC1EPNS_12ITestInvoker",
                                    "--list-test-names-only", .list = list_version_2};
const Framework catch3_framework = {"Catch2", "_ZN5Catch7AutoRegC1ENS_6Detail10unique_ptr",
                                    "--list-listeners", .list = list_version_3};
