#include "run/affected/ctest_dependents.h"

#include "base/map.h"
#include "run/selection.h"

/* Sets of names, by hash. */
typedef struct {
    Map tests, fixtures;
} Marks;

static void mark_all(Map *marks, Str list) {
    for (Str item; str_next_field(&list, '\0', &item);)
        map_set(marks, str_hash(item), 0);
}

static bool any_marked(const Map *marks, Str list) {
    for (Str item; str_next_field(&list, '\0', &item);)
        if (map_has(marks, str_hash(item)))
            return true;
    return false;
}

/* CTest makes a clean-up depend on every user of its fixture. */
static Str own_dependencies(const CTestTest *test) {
    return test->file.fixtures_cleaned_up.size > 0 ? STR("") : test->depends;
}

/* What an affected test leaves behind may differ, so the tests after it are affected too. */
static void spread_effects(CTestTests *tests, Marks *changed) {
    for (size_t before = SIZE_MAX; before != changed->tests.count + changed->fixtures.count;) {
        before = changed->tests.count + changed->fixtures.count;
        VECTOR_EACH (CTestTest, test, tests) {
            test->runs |=
                !test->disabled && (any_marked(&changed->fixtures, test->file.fixtures_needed) ||
                                    any_marked(&changed->tests, own_dependencies(test)));
            mark_all(&changed->tests, test->runs ? test->name : STR(""));
            mark_all(&changed->fixtures, test->runs ? test->file.fixtures_set_up : STR(""));
        }
    }
}

/* A fixture with a server counts the work of all its users, so they run together. */
static void add_needs(const Job *job, CTestTests *tests, Marks *needed, Map *servers) {
    VECTOR_EACH (const CTestTest, test, tests)
        if (test->file.fixtures_set_up.size > 0 && test_left_processes(job, &test->file))
            mark_all(servers, test->file.fixtures_set_up);
    for (size_t before = SIZE_MAX; before != needed->tests.count + needed->fixtures.count;) {
        before = needed->tests.count + needed->fixtures.count;
        VECTOR_EACH (CTestTest, test, tests) {
            const TestFile *file = &test->file;
            test->runs |= any_marked(&needed->tests, test->name) ||
                          any_marked(&needed->fixtures, file->fixtures_set_up) ||
                          any_marked(&needed->fixtures, file->fixtures_cleaned_up) ||
                          (any_marked(&needed->fixtures, file->fixtures_needed) &&
                           any_marked(servers, file->fixtures_needed));
            test->runs &= !test->disabled;
            if (!test->runs)
                continue;
            mark_all(&needed->tests, test->name); /* namesakes are hidden together */
            mark_all(&needed->tests, own_dependencies(test));
            mark_all(&needed->fixtures, file->fixtures_needed);
            mark_all(&needed->fixtures, file->fixtures_set_up);
            mark_all(&needed->fixtures, file->fixtures_cleaned_up);
        }
    }
}

void ctest_add_dependent_tests(const Job *job, CTestTests *tests) {
    Marks changed = {0}, needed = {0};
    Map servers = {0};
    spread_effects(tests, &changed);
    add_needs(job, tests, &needed, &servers);
    /* Such tests are not taken apart by case either, which a fixture's name says to their
     * processes. */
    Map awaited = {0};
    VECTOR_EACH (const CTestTest, test, tests)
        mark_all(&awaited, own_dependencies(test));
    VECTOR_EACH (CTestTest, test, tests)
        if (test->file.fixtures_needed.size == 0 &&
            (own_dependencies(test).size > 0 || any_marked(&awaited, test->name)))
            test->file.fixtures_needed = STR("DEPENDS\0");
    Map *const all[] = {&changed.tests,   &changed.fixtures, &needed.tests,
                        &needed.fixtures, &servers,          &awaited};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        map_free(all[i]);
}
