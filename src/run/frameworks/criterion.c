/* Criterion lists all its cases as a tree, whatever the filter, and without their places. */
#include <fnmatch.h>

#include "base/elf_data.h"
#include "run/frameworks/framework.h"

/* Each case has a variable SUITE_NAME_extra, in which "SUITE/NAME" is followed by a pointer to its
 * file's name, and then its line. */
static void find_places(CaseQuery *query) {
    enum { MAX_POINTERS_BEFORE = 8 };
    Arena *arena = &query->scratch.arena;
    ElfData data;
    if (!elf_data_open(&data, query->program))
        return;
    VECTOR_EACH (TestCase, found, &query->cases) {
        Str suite, name;
        str_cut(found->name, '/', &suite, &name);
        uint64_t at = elf_data_variable(
            &data, arena_format(arena, "%.*s_%s_extra", (int)suite.size, suite.data, name.data));
        for (int i = 0; at != 0 && i < MAX_POINTERS_BEFORE && found->line == 0; i++) {
            bool is_name = str_equal(elf_data_text(&data, at), found->name);
            at += data.pointer_size;
            if (is_name) {
                found->source = arena_copy(arena, elf_data_text(&data, at));
                found->line = elf_data_number(&data, at + data.pointer_size, sizeof(uint32_t));
            }
        }
    }
    elf_data_close(&data);
}

/* "SUITE: 2 tests", and then "|-- NAME" or "`-- NAME (skipped)", or the same in Unicode. */
static void read_tree(CaseQuery *query, Str printed, const char *filter) {
    Arena *arena = &query->scratch.arena;
    Str suite = {0};
    for (Str line, first, rest; str_next_line(&printed, &line);) {
        if (!str_cut(line, ' ', &first, &rest))
            continue;
        if (str_strip_suffix(&first, STR(":")) && str_contains(rest, STR(" test"))) {
            suite = first;
        } else if (suite.size > 0 && str_find_byte(rest, ' ') == STR_NOT_FOUND &&
                   (str_ends_with(first, STR("--")) || str_ends_with(first, STR("\u2500")))) {
            Str name = arena_format(arena, "%.*s/%.*s", (int)suite.size, suite.data, (int)rest.size,
                                    rest.data);
            if (!filter || fnmatch(filter, name.data, FNM_EXTMATCH) == 0)
                VECTOR_PUSH(&query->cases,
                            (TestCase){name, .selector = arena_format(arena, "--filter%c%s%c", '\0',
                                                                      name.data, '\0')});
        }
    }
}

static void list(CaseQuery *query) {
    static const char *const whole_run[] = {"CRITERION_OUTPUTS", "CRITERION_ENABLE_TAP"};
    const char *filter = getenv("CRITERION_TEST_PATTERN");
    for (size_t i = 0; i < COUNT_OF(whole_run); i++)
        if (getenv(whole_run[i]))
            query->indivisible = whole_run[i];
    for (const char *const *word = query->arguments; *word; word++) {
        if (is_option_among(*word, "-l --list -h --help -v --version"))
            return;
        if (is_option_among(*word, "--tap --xml --json --output --debug") ||
            str_starts_with(str_from(*word), STR("-O")))
            query->indivisible = *word;
        if (!is_option_among(*word, "--filter --pattern"))
            VECTOR_PUSH(&query->kept, *word);
        else if (strchr(*word, '='))
            filter = strchr(*word, '=') + 1;
        else if (word[1])
            filter = *++word;
    }
    query->selects = filter != NULL;
    if (query->indivisible)
        return;
    read_tree(query, query_run(query, &query->kept, (const char *[]){"--list", NULL}, NULL),
              filter);
    find_places(query);
}

const Framework criterion_framework = {"Criterion", "criterion_internal_test_main", NULL,
                                       .list = list};
