/* A file's text with its counts, and what features say about its lines. */
#include "analyze/owners.h"
#include "analyze/per_test/per_test.h"
#include "base/number.h"
#include "base/path.h"
#include "emit/pages/standard.h"
#include "emit/site/listing.h"

enum {
    BLOCK_LINES = 1000, /* browsers lay out only the blocks in view */
    MAP_WIDTH = 200,    /* cells in the strip that shows where the uncovered lines are */
    MAX_TESTS_NAMED = 100,
    MAX_TEST_SETS = 2000,
    NAMES_OF_PAGE = 10000, /* shared out among the sets of tests */
    /* Above this many lines in the project, links on all of them would grow the site by a third. */
    MAX_LINES_LINKED = 10000,
};

typedef struct {
    PageWriter *writer;
    const SiteFile *file;
    Value *values;
    ListedLine *lines;
    size_t count;
} SourcePage;

typedef VECTOR(uint32_t) LineNumbers;

static int compare_numbers(const void *a, const void *b) {
    return ORDER_OF(*(const uint32_t *)a, *(const uint32_t *)b);
}

static void add_number(LineNumbers *numbers, uint32_t number, size_t text_lines) {
    if (number > text_lines)
        VECTOR_PUSH(numbers, number);
}

/* The lines past the end of the text that there is something to say about, or a link to. */
static LineNumbers lines_without_text(const SiteFile *file, size_t text_lines) {
    LineNumbers numbers = {0};
    if (file->coverage) {
        const Records *records = &file->coverage->records;
        VECTOR_EACH (const LineCount, line, &records->lines)
            add_number(&numbers, line->line, text_lines);
        VECTOR_EACH (const LineCount, line, &file->coverage->excluded)
            add_number(&numbers, line->line, text_lines);
        VECTOR_EACH (const FunctionCount, function, &records->functions)
            add_number(&numbers, function->line, text_lines);
        VECTOR_EACH (const BranchCount, arm, &records->branches) {
            add_number(&numbers, arm->line, text_lines);
            add_number(&numbers, arm->target_line, text_lines);
        }
        VECTOR_EACH (const ConditionCount, outcome, &records->conditions)
            add_number(&numbers, outcome->line, text_lines);
    }
    VECTOR_EACH (const LineMark, mark, &file->marks)
        add_number(&numbers, mark->line, text_lines);
    VECTOR_SORT(&numbers, compare_numbers);
    return numbers;
}

static void colour_lines(SourcePage *page, size_t text_lines) {
    PageWriter *writer = page->writer;
    Buffer *code = &writer->code;
    LineSpans unrun = {0};
    if (page->file->coverage)
        unrun_spans_find(&unrun, &page->file->coverage->records);
    SyntaxState state = syntax_start(name_str(page->file->path), &unrun);
    code->size = 0;
    memset(page->lines, 0, text_lines * sizeof *page->lines);
    for (uint32_t i = 0; i < text_lines; i++) {
        size_t start = code->size;
        page->lines[i].has_unrun_part = syntax_add_line(&writer->site->syntax, &state, i + 1,
                                                        source_line(&writer->source, i + 1), code);
        page->lines[i].number = i + 1;
        page->lines[i].code.size = code->size - start;
    }
    value_set_flag(page->values, "has_unrun_parts", unrun.count > 0);
    VECTOR_FREE(&unrun);
    /* Only now has the buffer stopped moving. */
    const char *next = buffer_text(code);
    for (size_t i = 0; i < text_lines; i++) {
        page->lines[i].code.data = next;
        next += page->lines[i].code.size;
    }
    page->count = text_lines;
}

static void list_lines(SourcePage *page) {
    PageWriter *writer = page->writer;
    const SiteOptions *options = &writer->site->options;
    bool has_text =
        !options->no_source && options->sources.load &&
        options->sources.load(options->sources.context, page->file->path, &writer->source);
    size_t text_lines = has_text ? source_line_count(&writer->source) : 0;
    LineNumbers others = lines_without_text(page->file, text_lines);
    VECTOR_RESERVE(&writer->lines, text_lines + others.count + 1);
    page->lines = writer->lines.items;
    colour_lines(page, text_lines);
    uint32_t last = (uint32_t)text_lines;
    VECTOR_EACH (const uint32_t, number, &others) {
        if (*number > last)
            page->lines[page->count++] =
                (ListedLine){.number = *number, .jump = *number > last + 1};
        last = *number;
    }
    value_set_flag(page->values, "withheld", options->no_source);
    value_set_flag(page->values, "missing", !has_text && !options->no_source);
    value_set_flag(page->values, "too_short", has_text && others.count > 0);
    VECTOR_FREE(&others);
    listing_add_counts(&writer->arena, page->file->coverage, page->lines, page->count,
                       has_text ? &writer->source : &(SourceText){0});
}

/* `*at` is the index to search on from; the line is among the listed ones. */
static Value *remarks_of(const SourcePage *page, size_t *at, uint32_t number) {
    while (page->lines[*at].number < number)
        ++*at;
    ListedLine *line = &page->lines[*at];
    if (!line->remarks)
        line->remarks = value_new_object(&page->writer->arena);
    return line->remarks;
}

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
    size_t count = page->file->marks.count, at = 0;
    for (const LineMark *mark = marks; count > 0 && mark < marks + count;)
        mark = add_line_marks(page, remarks_of(page, &at, mark->line), mark, marks + count);
}

static void add_unsteady(const SourcePage *page) {
    size_t at = 0;
    for (size_t i = 0; page->file->coverage && i < page->file->coverage->unsteady.count; i++) {
        const LineCount *line = &page->file->coverage->unsteady.items[i];
        Value *unsteady = value_set_object(remarks_of(page, &at, line->line), "unsteady");
        value_set_number(unsteady, "runs_hit", line->count);
        value_set_number(unsteady, "runs", page->writer->site->options.dataset->coverage.run_count);
    }
}

static void add_owners(const SourcePage *page) {
    const Blame *blame = page->writer->site->options.blame;
    if (!blame || !page->file->coverage || page->count == 0)
        return;
    const AuthoredLines *all = blame_of_file(blame, page->file->coverage);
    Buffer *age = &page->writer->text;
    value_set_flag(page->values, "blamed", true);
    size_t at = 0;
    VECTOR_EACH (const Authored, authored, all) {
        if (authored->line > page->lines[page->count - 1].number ||
            (authored > all->items && authored[-1].author == authored->author &&
             authored[-1].time == authored->time))
            continue;
        Value *owner = value_set_object(remarks_of(page, &at, authored->line), "owner");
        age->size = 0;
        add_age(age, authored->time, blame->now);
        value_set_text(owner, "author", name_str(authored->author));
        value_set_text(owner, "age", buffer_str(age));
    }
}

/* With scripts off, only these give a line's address, or lead to the first that is uncovered. */
static void add_links(const SourcePage *page) {
    bool all = page->writer->site->totals.of[METRIC_LINES].found <= MAX_LINES_LINKED,
         any_missed = false;
    LineStatus before = LINE_PLAIN;
    for (ListedLine *line = page->lines; line < page->lines + page->count; line++) {
        line->linked = all || (line->status == LINE_MISSED && before != LINE_MISSED);
        before = line->status == LINE_PLAIN ? before : line->status;
        if (line->status == LINE_MISSED && !any_missed)
            value_set_number(page->values, "first_uncovered", line->number);
        any_missed |= line->status == LINE_MISSED;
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
    size_t at = 0;
    for (size_t i = 0; i < reach.set_of_line.count; i++) {
        uint32_t id = reach.set_of_line.items[i], number = coverage->records.lines.items[i].line;
        if (id != 0 && number != 0)
            value_set(remarks_of(page, &at, number), "tests", sets[id]);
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

static void set_blocks(const SourcePage *page) {
    Value *blocks = value_set_list(page->values, "blocks");
    for (size_t first = 0; first < page->count; first += BLOCK_LINES) {
        Value *block = value_add_object(blocks);
        size_t count = LESSER(page->count - first, (size_t)BLOCK_LINES);
        value_set_number(block, "start", page->lines[first].number);
        value_set_flag(block, "deferred", first > 0 && count == BLOCK_LINES);
        value_set_structs(block, "lines",
                          (Structs){&listed_line_shape, page->lines + first, count});
    }
}

/* The worst line among those of one cell of the map; NULL if all are plain or excluded. */
static const ListedLine *worst_line(const SourcePage *page, size_t cell, size_t cells) {
    const ListedLine *worst = NULL;
    for (size_t i = cell * page->count / cells; i < (cell + 1) * page->count / cells; i++) {
        const ListedLine *line = &page->lines[i];
        if (line->status != LINE_EXCLUDED && line->status > (worst ? worst->status : LINE_PLAIN))
            worst = line;
    }
    return worst;
}

static void set_map(const SourcePage *page) {
    size_t cells = LESSER(page->count, (size_t)MAP_WIDTH);
    Value *map = value_new_object(&page->writer->arena), *stretch = NULL;
    Value *stretches = value_set_list(map, "stretches");
    value_set_number(map, "cells", cells);
    LineStatus status = LINE_PLAIN;
    size_t start = 0;
    for (size_t cell = 0; cell < cells; cell++) {
        const ListedLine *line = worst_line(page, cell, cells);
        if (!line)
            continue;
        if (line->status != status) {
            status = line->status;
            start = cell;
            stretch = value_add_object(stretches);
            value_set_text(stretch, "state", listing_state(status));
            value_set_number(stretch, "number", line->number);
            value_set_number(stretch, "x", cell);
        }
        value_set_number(stretch, "width", cell + 1 - start);
    }
    value_set(page->values, "map", stretch ? map : NULL);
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
    SourcePage page = {writer, file, file_page_values(writer, file, true), NULL, 0};
    list_lines(&page);
    add_marks(&page);
    add_tests(&page);
    add_unsteady(&page);
    add_owners(&page);
    add_links(&page);
    set_causes(&page);
    set_blocks(&page);
    set_map(&page);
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
    return page_write(writer, &head, page.values, error);
}
