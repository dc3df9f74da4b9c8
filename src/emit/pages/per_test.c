#include "emit/pages/per_test.h"

#include "base/number.h"
#include "emit/site/site.h"

enum { MAX_TESTS = 10000 };

/* The places that the page lists are shared out among the tests, but each gets a few. */
enum { PLACES_OF_PAGE = 20000, LEAST_PLACES_OF_TEST = 10 };

static void set_figures(Value *values, const TestResults *results) {
    value_set_count(values, "test_count", results->tests.count);
    value_set_count(values, "subset_size", results->subset_size);
    value_set_count(values, "redundant_count", results->redundant_count);
}

static void set_subset(Value *page, const TestResults *results) {
    Str *names = allocate_zeroed(results->subset_size, sizeof *names);
    VECTOR_EACH (const TestResult, test, &results->tests)
        if (test->subset_rank > 0)
            names[test->subset_rank - 1] = name_str(test->name);
    Value *subset = value_set_list(page, "subset");
    for (size_t i = 0; i < results->subset_size; i++)
        value_set_text(value_add_object(subset), "name", names[i]);
    free(names);
}

static void set_places(Site *site, Value *owner, const UniqueRuns *runs, size_t most) {
    Value *files = value_set_list(owner, "files"), *places = NULL;
    size_t shown = LESSER(runs->count, most);
    for (size_t i = 0; i < shown; i++) {
        const UniqueRun *run = &runs->items[i];
        if (i == 0 || run->file != run[-1].file) {
            Value *file = value_add_object(files);
            value_set_text(file, "file", run->file->name);
            places = value_set_list(file, "places");
        }
        site_set_line_range(site, value_add_object(places), run->file->path, run->lines);
    }
    if (shown < runs->count)
        value_set_count(owner, "more_places", runs->count - shown);
}

static void set_owners(Site *site, Value *page, const TestResults *results) {
    size_t owner_count = 0;
    VECTOR_EACH (const TestResult, test, &results->tests)
        owner_count += test->unique_lines > 0;
    value_set_flag(page, "has_owners", owner_count > 0);
    if (owner_count == 0)
        return;
    Value *owners = value_set_list(page, "owners");
    VECTOR_EACH (const TestResult, test, &results->tests) {
        if (test->unique_lines == 0)
            continue;
        Value *owner = value_add_object(owners);
        value_set_text(owner, "name", name_str(test->name));
        value_set_count(owner, "line_count", test->unique_lines);
        set_places(site, owner, &test->unique_runs,
                   GREATER(PLACES_OF_PAGE / owner_count, LEAST_PLACES_OF_TEST));
    }
}

static void set_branch_owners(Site *site, Value *page, const TestResults *results) {
    value_set_flag(page, "has_branch_owners", results->branches_only_count > 0);
    Value *owners = value_set_list(page, "branch_owners");
    VECTOR_EACH (const TestResult, test, &results->tests) {
        if (test->unique_branches.count == 0)
            continue;
        Value *owner = value_add_object(owners);
        value_set_text(owner, "name", name_str(test->name));
        value_set_count(owner, "line_count", test->unique_branches.count);
        set_places(site, owner, &test->unique_branches, LEAST_PLACES_OF_TEST);
    }
}

void tests_add_page(Site *site, const TestResults *results) {
    set_figures(site_add_card(site, "tests-card.html", ORDER_TESTS), results);
    SitePage where = {"tests.html", "tests.html", "Tests", "Tests", NULL, ORDER_TESTS};
    Value *page = site_add_page(site, where);
    set_figures(page, results);
    Table table = tests_table(results);
    value_set(page, "table",
              site_table(site, &table,
                         (SiteTableStyle){.max_rows = MAX_TESTS,
                                          .bar_columns = "lines_percent",
                                          .searched_page = &where}));
    table_free(&table);
    set_subset(page, results);
    set_owners(site, page, results);
    set_branch_owners(site, page, results);
}
