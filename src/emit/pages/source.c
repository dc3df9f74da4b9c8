/* A file's text with its counts, and what features say about its lines. */
#include "analyze/owners.h"
#include "analyze/per_test/per_test.h"
#include "base/number.h"
#include "base/path.h"
#include "emit/pages/source_lines.h"
#include "emit/pages/standard.h"

enum {
    MAX_TESTS_NAMED = 100,
    MAX_TEST_SETS = 2000,
    NAMES_OF_PAGE = 10000, /* shared out among the sets of tests */
};

typedef struct {
    PageWriter *writer;
    const SiteFile *file;
    Value *values;
    SourceLines *lines;
} SourcePage;

static void set_heat(PageWriter *writer, Value *remarks, double percent) {
    Value *heat = value_set_object(remarks, "heat");
    value_set_text(heat, "percent", page_percent(writer, percent, percent < 1 ? 2 : 1));
    value_set_number(heat, "degree", percent >= 5 ? 3 : percent >= 1 ? 2 : 1);
}

static int compare_marks(const void *a, const void *b) {
    const LineMark *left = a, *right = b;
    return left->line != right->line ? ORDER_OF(left->line, right->line)
                                     : ORDER_OF(left->sequence, right->sequence);
}

static void add_note(const SourcePage *page, Value *list, LineNote note) {
    Value *values = value_add_object(list);
    value_set_text(values, "condition", note.condition);
    value_set_text(values, "verdict", note.text);
    if (!note.kind)
        return;
    Buffer *text = &page->writer->text;
    text->size = 0;
    buffer_add(text, note.condition);
    buffer_add(text, note.text);
    value_set_text(values, "text", buffer_str(text));
    value_set_text(values, "kind", str_from(note.kind));
    value_set_text(values, "url", page_link(page->writer, page->file->url, note.url));
}

/* Takes the marks of one line, and returns those of the next. */
static const LineMark *add_line_marks(const SourcePage *page, Value *remarks, const LineMark *mark,
                                      const LineMark *end) {
    Value *notes = value_set_list(remarks, "notes"), *unmet = value_set_list(remarks, "unmet");
    double heat = 0;
    for (uint32_t line = mark->line; mark < end && mark->line == line; mark++) {
        if (mark->type == MARK_HEAT) {
            heat += mark->percent;
        } else if (mark->type == MARK_CHANGE) {
            Value *change = value_set_object(remarks, "change");
            value_set_text(change, "words", mark->note.text);
            value_set_flag(change, "bad", mark->bad);
        } else {
            add_note(page, mark->type == MARK_NOTE ? notes : unmet, mark->note);
        }
    }
    if (heat > 0) {
        set_heat(page->writer, remarks, heat);
        value_set_flag(page->values, "sampled", true);
    }
    return mark;
}

static void add_marks(const SourcePage *page) {
    const LineMark *marks = page->file->marks.items;
    size_t count = page->file->marks.count;
    for (const LineMark *mark = marks; count > 0 && mark < marks + count;)
        mark = add_line_marks(page, source_lines_remarks(page->lines, mark->line), mark,
                              marks + count);
}

static void add_unsteady(const SourcePage *page) {
    for (size_t i = 0; page->file->coverage && i < page->file->coverage->unsteady.count; i++) {
        const LineCount *line = &page->file->coverage->unsteady.items[i];
        Value *unsteady =
            value_set_object(source_lines_remarks(page->lines, line->line), "unsteady");
        value_set_number(unsteady, "runs_hit", line->count);
        value_set_number(unsteady, "runs", page->writer->site->options.dataset->coverage.run_count);
    }
}

static void add_owners(const SourcePage *page) {
    const Blame *blame = page->writer->site->options.blame;
    if (!blame || !page->file->coverage)
        return;
    const AuthoredLines *all = blame_of_file(blame, page->file->coverage);
    Buffer *age = &page->writer->text;
    value_set_flag(page->values, "blamed", true);
    VECTOR_EACH (const Authored, authored, all) {
        if (authored->line > source_lines_last(page->lines) ||
            (authored > all->items && authored[-1].author == authored->author &&
             authored[-1].time == authored->time))
            continue;
        Value *owner = value_set_object(source_lines_remarks(page->lines, authored->line), "owner");
        age->size = 0;
        add_age(age, authored->time, blame->now);
        value_set_text(owner, "author", name_str(authored->author));
        value_set_text(owner, "age", buffer_str(age));
    }
}

static const Value *describe_test_set(const SourcePage *page, const LineTests *reach, size_t id) {
    Arena *arena = &page->writer->arena;
    const TestSet *set = &reach->sets.items[id];
    Value *values = value_new_object(arena);
    Value *names = value_set_list(values, "names");
    size_t named =
        LESSER(NAMES_OF_PAGE / LESSER(reach->sets.count, MAX_TEST_SETS), MAX_TESTS_NAMED);
    for (size_t i = 0; i < set->count && i < (id <= MAX_TEST_SETS ? named : 1); i++) {
        Str name =
            name_str(page->file->coverage->tests.items[reach->members.items[set->first + i]].test);
        value_add(names, value_new_text(arena, name));
        if (set->count == 1)
            value_set_text(values, "only", name);
    }
    value_set_number(values, "id", id);
    value_set_count(values, "count", set->count);
    value_set_flag(values, "is_listed", id <= MAX_TEST_SETS);
    if (set->count > named)
        value_set_count(values, "unnamed", set->count - named);
    return values;
}

/* Lines share a few sets of tests, so each set is listed once, below the source. */
static void add_tests(const SourcePage *page) {
    const FileCoverage *coverage = page->file->coverage;
    if (!coverage || coverage->tests.count == 0)
        return;
    LineTests reach = {0};
    line_tests_build(&reach, coverage);
    const Value **sets = ARENA_NEW(&page->writer->arena, const Value *, reach.sets.count);
    Value *listed = value_set_list(page->values, "test_sets");
    for (size_t id = 1; id < reach.sets.count; id++) {
        sets[id] = describe_test_set(page, &reach, id);
        if (reach.sets.items[id].count > 1 && id <= MAX_TEST_SETS)
            value_add(listed, sets[id]);
    }
    for (size_t i = 0; i < reach.set_of_line.count; i++) {
        uint32_t id = reach.set_of_line.items[i], number = coverage->records.lines.items[i].line;
        if (id != 0 && number != 0)
            value_set(source_lines_remarks(page->lines, number), "tests", sets[id]);
    }
    line_tests_free(&reach);
}

static void set_causes(const SourcePage *page) {
    enum { MAX_LISTED = 12 };
    Value *list = value_set_list(page->values, "causes");
    size_t count = 0;
    VECTOR_EACH (const FileCause, cause, &page->file->causes) {
        if ((count > 0 && cause[-1].rank == cause->rank) || count++ >= MAX_LISTED)
            continue;
        Value *item = value_add_object(list);
        Str location = cause->location, rest = location;
        if (str_strip_prefix(&rest, page->file->name) && str_strip_prefix(&rest, STR(":")))
            location = arena_format(&page->writer->arena, "line %.*s", STR_SHOWN(rest));
        value_set_number(item, "rank", cause->rank);
        value_set_count(item, "lines", cause->lines);
        value_set_text(item, "location", location);
        value_set_text(item, "url", page_link(page->writer, page->file->url, cause->url));
    }
    if (count > 0)
        value_set_count(page->values, "cause_count", count);
    value_set_flag(page->values, "more_causes", count > MAX_LISTED);
}

/* How much room the largest count needs. */
static Str count_size(const SiteFile *file) {
    uint64_t most = 0;
    for (size_t i = 0; file->coverage && i < file->coverage->records.lines.count; i++)
        most = GREATER(most, file->coverage->records.lines.items[i].count);
    return str_from(most < 100000 ? "small" : most < 1000000000 ? "large" : "huge");
}

bool write_source_page(PageWriter *writer, SiteFile *file, Error *error) {
    VECTOR_SORT(&file->marks, compare_marks);
    SourceLines lines;
    SourcePage page = {writer, file, file_page_values(writer, file, true), &lines};
    source_lines_open(&lines, writer, file, page.values);
    add_marks(&page);
    add_tests(&page);
    add_unsteady(&page);
    add_owners(&page);
    set_causes(&page);
    value_set_text(page.values, "count_size", count_size(file));
    value_set_flag(page.values, "uninstrumented",
                   !file->coverage || records_empty(&file->coverage->records));
    value_set_flag(page.values, "branching",
                   metrics_found(&file->totals) &
                       (1U << METRIC_BRANCHES | 1U << METRIC_CONDITIONS));
    PageHead head = {.url = file->url,
                     .template = "source.html",
                     .heading = file->folder ? path_base_name(file->name) : file->name,
                     .tab = file->folder ? FILES_PAGE : FRONT_PAGE,
                     .totals = file->coverage ? &file->totals : NULL,
                     .folder = file->folder};
    bool ok = page_write(writer, &head, page.values, error);
    source_lines_free(&lines);
    return ok;
}
