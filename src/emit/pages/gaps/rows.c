/* The values of each cause and gap, and the index by which a script filters them. */
#include "analyze/function_names.h"
#include "base/escape.h"
#include "base/path.h"
#include "emit/gaps/phrases.h"
#include "emit/pages/gaps/builder.h"

enum {
    EXCERPT_LINES = 14,
    MAX_HEAD_LINES = 8,
    MAX_BRIDGED = 3,
    LEAD_IN_LINES = 4,
    MAX_CALLERS = 5,
    MAX_OTHER_CAUSES = 3,
    MAX_CALLERS_SEARCHED = 200,
    MAX_INDENT = 8,
};

typedef struct {
    Str url;
    uint64_t rank;
} CauseLink;

typedef struct {
    Str location, url, function, via, via_url;
    uint64_t lines, depth, hits;
    bool ran, has_others, in_other_file;
    Structs others;
} PlaceRow;

static const Field link_fields[] = {FIELD(CauseLink, url, FIELD_TEXT),
                                    FIELD(CauseLink, rank, FIELD_NUMBER)};
static const Field place_fields[] = {
    FIELD(PlaceRow, location, FIELD_TEXT),  FIELD(PlaceRow, url, FIELD_TEXT),
    FIELD(PlaceRow, function, FIELD_TEXT),  FIELD(PlaceRow, via, FIELD_TEXT),
    FIELD(PlaceRow, via_url, FIELD_TEXT),   FIELD(PlaceRow, lines, FIELD_COUNT),
    FIELD(PlaceRow, depth, FIELD_NUMBER),   FIELD(PlaceRow, hits, FIELD_COUNT),
    FIELD(PlaceRow, ran, FIELD_FLAG),       FIELD(PlaceRow, has_others, FIELD_FLAG),
    FIELD(PlaceRow, others, FIELD_STRUCTS), FIELD(PlaceRow, in_other_file, FIELD_FLAG),
};
static const Field gap_fields[] = {
    FIELD(GapRow, id, FIELD_TEXT),       FIELD(GapRow, kind, FIELD_TEXT),
    FIELD(GapRow, location, FIELD_TEXT), FIELD(GapRow, url, FIELD_TEXT),
    FIELD(GapRow, function, FIELD_TEXT), FIELD(GapRow, reason, FIELD_TEXT),
    FIELD(GapRow, guard, FIELD_TEXT),    FIELD(GapRow, share, FIELD_TEXT),
    FIELD(GapRow, rank, FIELD_NUMBER),   FIELD(GapRow, lines, FIELD_COUNT),
    FIELD(GapRow, excerpt, FIELD_VALUE), FIELD(GapRow, far_guard, FIELD_VALUE),
    FIELD(GapRow, extent, FIELD_TEXT),
};
static const Field cause_fields[] = {
    FIELD(CauseRow, id, FIELD_TEXT),
    FIELD(CauseRow, kind, FIELD_TEXT),
    FIELD(CauseRow, location, FIELD_TEXT),
    FIELD(CauseRow, url, FIELD_TEXT),
    FIELD(CauseRow, page_url, FIELD_TEXT),
    FIELD(CauseRow, function, FIELD_TEXT),
    FIELD(CauseRow, extent, FIELD_TEXT),
    FIELD(CauseRow, share, FIELD_TEXT),
    FIELD(CauseRow, condition, FIELD_TEXT),
    FIELD(CauseRow, verdict, FIELD_TEXT),
    FIELD(CauseRow, guard, FIELD_TEXT),
    FIELD(CauseRow, nearest_test, FIELD_TEXT),
    FIELD(CauseRow, test_location, FIELD_TEXT),
    FIELD(CauseRow, test_url, FIELD_TEXT),
    FIELD(CauseRow, test_command, FIELD_TEXT),
    FIELD(CauseRow, explain_command, FIELD_TEXT),
    FIELD(CauseRow, origins, FIELD_STRUCTS),
    FIELD(CauseRow, in_group, FIELD_FLAG),
    FIELD(CauseRow, author, FIELD_TEXT),
    FIELD(CauseRow, age, FIELD_TEXT),
    FIELD(CauseRow, is_new, FIELD_FLAG),
    FIELD(CauseRow, rank, FIELD_NUMBER),
    FIELD(CauseRow, lines, FIELD_COUNT),
    FIELD(CauseRow, behind_count, FIELD_COUNT),
    FIELD(CauseRow, caller_count, FIELD_COUNT),
    FIELD(CauseRow, more_behind, FIELD_LINE),
    FIELD(CauseRow, more_callers, FIELD_LINE),
    FIELD(CauseRow, defensive, FIELD_FLAG),
    FIELD(CauseRow, sampled, FIELD_FLAG),
    FIELD(CauseRow, has_behind, FIELD_FLAG),
    FIELD(CauseRow, has_callers, FIELD_FLAG),
    FIELD(CauseRow, behind, FIELD_STRUCTS),
    FIELD(CauseRow, callers, FIELD_STRUCTS),
    FIELD(CauseRow, stack, FIELD_STRUCTS),
    FIELD(CauseRow, excerpt, FIELD_VALUE),
    FIELD(CauseRow, far_guard, FIELD_VALUE),
};
static const Shape link_shape = SHAPE(CauseLink, link_fields);
static const Shape place_shape = SHAPE(PlaceRow, place_fields);
const Shape gap_row_shape = SHAPE(GapRow, gap_fields);
const Shape cause_row_shape = SHAPE(CauseRow, cause_fields);

static Str name_of(Builder *builder, const FileCoverage *file, const FunctionCount *function) {
    function_add_name(&builder->text, file, function);
    return keep_text(builder);
}

static Str place_name(Builder *builder, Str file, uint32_t line) {
    buffer_add(&builder->text, file);
    buffer_add_byte(&builder->text, ':');
    buffer_add_u64(&builder->text, line);
    return keep_text(builder);
}

void fill_gap(Builder *builder, const Gap *gap, GapRow *row) {
    *row = (GapRow){.id = str_from(gap->id),
                    .kind = str_from(gap_kind_name(gap->kind)),
                    .url = source_url(builder, gap->file->path, gap->line),
                    .function = name_of(builder, gap->function_file, gap->function),
                    .guard = gap->guard.statement,
                    .lines = gap->line_count};
    gap_location(&builder->text, gap);
    row->location = keep_text(builder);
    if (!builder->gap_ranks) /* the built-in templates show only causes */
        return;
    row->rank = builder->gap_ranks[gap - builder->list->found.items];
    gap_extent(&builder->text, gap);
    row->extent = keep_text(builder);
    gap_reason(&builder->text, gap);
    row->reason = keep_text(builder);
    if (gap->node->self_percent > 0)
        buffer_add_percent(&builder->text, gap->node->self_percent, 1);
    row->share = keep_text(builder);
}

static Structs other_causes(Builder *builder, const Gap *gap) {
    CauseLink links[MAX_OTHER_CAUSES];
    size_t count = 0;
    for (size_t i = 0; i < LESSER(gap->node->callers.count, MAX_CALLERS_SEARCHED); i++) {
        const Caller *caller = &gap->node->callers.items[i];
        const Cause *cause = caller->gap ? caller->gap->node->cause : NULL;
        if (!cause || cause == gap->node->cause || !naming_ties(caller->naming))
            continue;
        size_t at = 0;
        while (at < count && links[at].rank != rank_of(builder, cause))
            at++;
        if (at == count && count < MAX_OTHER_CAUSES)
            links[count++] = (CauseLink){page_url_of(builder, cause), rank_of(builder, cause)};
    }
    CauseLink *kept = ARENA_NEW(builder->arena, CauseLink, count);
    memcpy(kept, links, count * sizeof *links);
    return (Structs){&link_shape, kept, count};
}

static void fill_behind(Builder *builder, const Cause *cause, const GapRow *gaps, bool detailed) {
    CauseRow *row = row_of_cause(builder, cause);
    size_t first = cause->gaps[0] == cause->head && !cause->head->node->whole_file;
    size_t count = LESSER(cause->gap_count - first, (size_t)MAX_BEHIND);
    PlaceRow *places = ARENA_NEW(builder->arena, PlaceRow, count);
    for (size_t i = 0; i < count; i++) {
        const Gap *gap = cause->gaps[first + i];
        const GapRow *known = &gaps[first + i];
        places[i] = (PlaceRow){.location = known->location,
                               .url = known->url,
                               .function = known->function,
                               .lines = gap->line_count,
                               .in_other_file = gap->file != gap_place(cause->head).file,
                               .depth = LESSER(GREATER(gap->node->depth, 1), MAX_INDENT)};
        if (detailed && gap->node->caller) {
            places[i].via = place_name(builder, path_base_name(gap->node->caller->name),
                                       gap->node->caller->line);
            places[i].via_url =
                source_url(builder, gap->node->caller->path, gap->node->caller->line);
        }
        places[i].others = other_causes(builder, gap);
        places[i].has_others = places[i].others.count > 0;
    }
    row->behind = (Structs){&place_shape, places, count};
    row->behind_count = cause->gap_count - first;
    row->more_behind = (uint32_t)(row->behind_count - count);
    row->has_behind = count > 0;
}

static void fill_callers(Builder *builder, const Gap *head, CauseRow *row) {
    Callers callers = builder->cards[row->rank - 1].callers;
    size_t total = callers.count, count = LESSER(total, MAX_CALLERS);
    PlaceRow *places = ARENA_NEW(builder->arena, PlaceRow, count);
    for (size_t i = 0; i < count; i++) {
        const Caller *caller = &callers.items[i];
        bool in_code = caller->file && caller->naming != NAMING_TABLE;
        const FunctionCount *function =
            in_code ? function_around(&caller->file->records, caller->line) : NULL;
        places[i] = (PlaceRow){.location = place_name(builder, caller->name, caller->line),
                               .url = source_url(builder, caller->path, caller->line),
                               .function = name_of(builder, caller->file, function),
                               .via = str_from(naming_label(caller->naming)),
                               .hits = caller->hits,
                               .ran = caller->hits > 0};
        if (caller->gap && caller->gap->node->cause &&
            caller->gap->node->cause != head->node->cause) {
            const Cause *other = caller->gap->node->cause;
            CauseLink *link = ARENA_NEW(builder->arena, CauseLink, 1);
            *link = (CauseLink){page_url_of(builder, other), rank_of(builder, other)};
            places[i].others = (Structs){&link_shape, link, 1};
        }
    }
    row->callers = (Structs){&place_shape, places, count};
    row->caller_count = total;
    row->more_callers = (uint32_t)(total - count);
    row->has_callers = count > 0;
}

static Structs stack_rows(Builder *builder, Str stack) {
    PlaceRow *places = ARENA_NEW(builder->arena, PlaceRow, str_count_byte(stack, '\n'));
    size_t count = 0;
    for (Str name; str_next_line(&stack, &name);)
        places[count++].function = name;
    return (Structs){&place_shape, places, count};
}

static void fill_cause(Builder *builder, const Cause *cause, const GapRow *gaps, bool detailed) {
    const Gap *head = cause->head;
    CauseRow *row = row_of_cause(builder, cause);
    GapPlace place = gap_place(head);
    row->rank = rank_of(builder, cause);
    row->page_url = page_url_of(builder, cause);
    row->id = str_from(head->id);
    row->kind = str_from(cause_kind_name(cause));
    row->url = source_url(builder, place.file->path, head->node->whole_file ? 0 : place.line);
    if (!head->node->whole_file)
        row->function = head->node->listed ? gaps->function
                                           : name_of(builder, head->function_file, head->function);
    row->lines = cause->lines;
    row->condition = head->guard.condition.text;
    row->guard = row->condition.size > 0 ? STR("") : head->guard.statement;
    row->nearest_test = name_str(cause->nearest_test);
    row->author = name_str(cause->author);
    row->age = cause->age;
    row->is_new = cause->is_new;
    row->defensive = cause_is_defensive(cause);
    row->in_group = cause->group && cause->group != cause;
    row->sampled = cause->sampled_percent > 0;
    row->stack = stack_rows(builder, cause->heaviest_stack);
    cause_location(&builder->text, cause);
    row->location = keep_text(builder);
    cause_entry_extent(&builder->text, cause);
    row->extent = keep_text(builder);
    cause_share(&builder->text, cause);
    row->share = keep_text(builder);
    cause_reason_after_condition(&builder->text, cause);
    row->verdict = keep_text(builder);
    fill_behind(builder, cause, gaps, detailed);
    if (detailed)
        fill_callers(builder, head, row);
}

static bool any_ran(const FileCoverage *file, uint32_t first, uint32_t last) {
    const LineCounts *lines = &file->records.lines;
    for (size_t i = lines_from(lines, first); i < lines->count && lines->items[i].line <= last; i++)
        if (lines->items[i].count > 0)
            return true;
    return false;
}

/* Lines come in order. What lies between two is shown if it is short, and either did not run or
 * takes no uncovered line's place. */
static void add_lines(LineRanges *ranges, const Gap *gap, LineRange lines) {
    LineRange *last = ranges->count > 0 ? &VECTOR_LAST(ranges) : NULL;
    if (last && lines.first <= last->last + MAX_BRIDGED + 1 &&
        (gap->line_count <= EXCERPT_LINES || !any_ran(gap->file, last->last + 1, lines.first - 1)))
        last->last = GREATER(last->last, lines.last);
    else
        VECTOR_PUSH(ranges, lines);
}

static void add_excerpts(Builder *builder, const Gap *gap, const Value **excerpt,
                         const Value **far_guard) {
    const Condition *condition = &gap->guard.condition;
    LineRange guard =
        condition->text.size > 0 ? condition->lines : (LineRange){gap->guard.line, gap->guard.line};
    guard.last = LESSER(guard.last, guard.first + MAX_HEAD_LINES);
    ExcerptPlan plan = {.marked = guard};
    if (gap->guard.file == gap->file && guard.first <= gap->line) {
        /* What the condition tests is often worked out just above it. */
        uint32_t top =
            gap->function && gap->line_count <= EXCERPT_LINES ? gap->function->line : guard.first;
        if (top <= guard.first && top != 0)
            guard.first -= LESSER(guard.first - top, LEAD_IN_LINES);
        add_lines(&plan.ranges, gap, guard);
    } else if (gap->guard.file) {
        *far_guard = site_excerpt(builder->site, gap->guard.file->path, guard, guard.first, 0);
        plan.marked = (LineRange){0};
    }
    if (gap->guard.file && gap->line_count > 0 && gap->kind == GAP_BRANCH)
        plan.side = condition->side_line ? condition->side_line : gap->line;
    if (plan.side != 0 && plan.side < gap->line)
        add_lines(&plan.ranges, gap, (LineRange){plan.side, plan.side});
    uint32_t shown = gap->line_count <= EXCERPT_LINES + 2 ? gap->line_count : EXCERPT_LINES;
    for (uint32_t i = 0; i < shown; i++)
        add_lines(&plan.ranges, gap, (LineRange){gap->lines[i], gap->lines[i]});
    if (shown < gap->line_count)
        plan.more = gap->last_line - gap->lines[shown - 1];
    *excerpt = site_excerpt_by_plan(builder->site, gap->file->path, &plan);
    VECTOR_FREE(&plan.ranges);
}

/* In the order of the files, so that each is read once. `rows` has the row of each listed gap of
 * the stretch, which starts with the first cause. */
static void add_all_excerpts(Builder *builder, GapRow *const *rows) {
    const GapList *list = builder->list;
    size_t count = builder->stretch.end;
    VECTOR_EACH (const Gap, gap, &list->found) {
        if (!gap->node->cause || rank_of(builder, gap->node->cause) > count)
            continue;
        CauseRow *cause = row_of_cause(builder, gap->node->cause);
        GapRow *row = rows[gap - list->found.items];
        if (gap == gap->node->head)
            add_facts(builder, gap->node->cause);
        if (gap == gap->node->head && !gap->node->whole_file) {
            add_excerpts(builder, gap, &cause->excerpt, &cause->far_guard);
            if (row) {
                row->excerpt = cause->excerpt;
                row->far_guard = cause->far_guard;
            }
        } else if (row && builder->gap_ranks && row->rank <= MAX_CARDS) {
            add_excerpts(builder, gap, &row->excerpt, &row->far_guard);
        }
    }
}

static void add_fields(Buffer *index, const Str *fields, size_t count) {
    for (size_t i = 0; i < count; i++) {
        escape_terminal(index, fields[i]);
        buffer_add_byte(index, i + 1 < count ? '\t' : '\n');
    }
}

/* A line for each cause, and below it one that starts with a tab for each function behind it.
 * There a place in the cause's own file is only ":LINES", and a URL on the same page as the one
 * before is only its fragment, or is left out if it leads to the place's first line. */
static void add_to_index(Buffer *index, const CauseRow *row, const GapRow *gaps, size_t count) {
    /* The card tells where an uncalled function is named. Here that would double the size. */
    Str verdict = str_equal(row->kind, STR("function")) ? STR("never called") : row->verdict,
        extent = row->extent;
    str_strip_prefix(&extent, STR("hides "));
    const Str fields[] = {row->page_url, row->kind,      row->location, row->function,
                          extent,        row->condition, verdict,       row->guard};
    add_fields(index, fields, COUNT_OF(fields));
    Str page = STR("");
    for (size_t i = count - row->behind_count; i < count; i++) {
        Str url = gaps[i].url, next_page = str_take(url, str_find_byte(url, '#'));
        if (str_equal(page, next_page) && page.size < url.size)
            url = str_drop(url, page.size);
        page = next_page;
        Str place = gaps[i].location, file = row->location, line;
        str_cut_last(file, ':', &file, &line);
        str_strip_prefix(&place, file);
        place = str_starts_with(place, STR(":")) ? place : gaps[i].location;
        Str number = url;
        bool is_implied = str_strip_prefix(&number, STR("#L")) &&
                          str_cut_last(place, ':', &file, &line) &&
                          str_equal(number, str_take(line, str_find_byte(line, '-')));
        add_fields(index, (Str[]){STR(""), place, gaps[i].function, url}, is_implied ? 3 : 4);
    }
}

void fill_rows(Builder *builder) {
    const GapList *list = builder->list;
    bool detailed = builder->cards != NULL;
    GapRow **rows = allocate_zeroed(detailed ? list->found.count : 0, sizeof *rows);
    GapRow *next = builder->gaps;
    for (size_t at = builder->stretch.first; at < builder->stretch.end; at++) {
        const Cause *cause = &list->causes.items[at];
        for (size_t i = 0; i < cause->gap_count; i++) {
            fill_gap(builder, cause->gaps[i], &next[i]);
            if (detailed)
                rows[cause->gaps[i] - list->found.items] = &next[i];
        }
        fill_cause(builder, cause, next, detailed);
        if (builder->index)
            add_to_index(builder->index, row_of_cause(builder, cause), next, cause->gap_count);
        next += cause->gap_count;
    }
    if (detailed)
        add_all_excerpts(builder, rows);
    free(rows);
    buffer_free(&builder->text);
}
