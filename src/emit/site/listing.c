#include "emit/site/listing.h"

#include "analyze/arm_source.h"
#include "base/number.h"

/* A line with more arms or conditions than this lists the first ones. */
enum { MAX_LISTED = 256, MAX_TARGETS = 12 };

typedef struct {
    Str name;
    uint64_t index, count;
    uint32_t target;
    ArmSource source;
    uint32_t column,
        test; /* `test` numbers the conditions of one use of a macro that has several */
    bool taken, exception, unreachable;
} Arm;

typedef struct {
    Str expression;
    uint64_t term;
    bool sense, shown, unreachable;
} Outcome;

typedef struct {
    uint64_t hit, found;
} Ratio;

typedef struct {
    uint32_t target;
} Target;

/* Branches and conditions of a line. Each ratio is one item, or none if nothing was found. */
typedef struct {
    Structs branches, exceptions, conditions;
    Structs arms, outcomes;
    Structs untaken; /* the lines that untaken arms lead to */
    bool evaluated;
    uint32_t unlisted;
} Decision;

static const Field arm_fields[] = {
    FIELD(Arm, name, FIELD_TEXT),
    FIELD(Arm, index, FIELD_NUMBER),
    FIELD(Arm, count, FIELD_COUNT),
    FIELD(Arm, target, FIELD_LINE),
    FIELD(Arm, taken, FIELD_FLAG),
    FIELD(Arm, exception, FIELD_FLAG),
    FIELD(Arm, unreachable, FIELD_FLAG),
    FIELD(Arm, column, FIELD_LINE),
    FIELD(Arm, test, FIELD_LINE),
    {"condition", FIELD_TEXT, offsetof(Arm, source.text)},
    {"way", FIELD_TEXT, offsetof(Arm, source.side)},
    {"in_macro", FIELD_FLAG, offsetof(Arm, source.in_macro)},
    {"is_cut", FIELD_FLAG, offsetof(Arm, source.is_cut)},
};
static const Field outcome_fields[] = {
    FIELD(Outcome, expression, FIELD_TEXT),  FIELD(Outcome, term, FIELD_NUMBER),
    FIELD(Outcome, sense, FIELD_FLAG),       FIELD(Outcome, shown, FIELD_FLAG),
    FIELD(Outcome, unreachable, FIELD_FLAG),
};
static const Field ratio_fields[] = {
    FIELD(Ratio, hit, FIELD_NUMBER),
    FIELD(Ratio, found, FIELD_NUMBER),
};
static const Field target_fields[] = {FIELD(Target, target, FIELD_LINE)};
static const Field decision_fields[] = {
    FIELD(Decision, branches, FIELD_STRUCTS),   FIELD(Decision, exceptions, FIELD_STRUCTS),
    FIELD(Decision, conditions, FIELD_STRUCTS), FIELD(Decision, arms, FIELD_STRUCTS),
    FIELD(Decision, outcomes, FIELD_STRUCTS),   FIELD(Decision, untaken, FIELD_STRUCTS),
    FIELD(Decision, evaluated, FIELD_FLAG),     FIELD(Decision, unlisted, FIELD_LINE),
};
static const Field line_fields[] = {
    FIELD(ListedLine, number, FIELD_LINE),   FIELD(ListedLine, jump, FIELD_FLAG),
    FIELD(ListedLine, marked, FIELD_FLAG),   FIELD(ListedLine, code, FIELD_MARKUP),
    FIELD(ListedLine, state, FIELD_WORD),    FIELD(ListedLine, counted, FIELD_FLAG),
    FIELD(ListedLine, count, FIELD_COUNT),   FIELD(ListedLine, decision, FIELD_STRUCTS),
    FIELD(ListedLine, remarks, FIELD_VALUE), FIELD(ListedLine, side, FIELD_FLAG),
    FIELD(ListedLine, linked, FIELD_FLAG),
};

static const Shape arm_shape = SHAPE(Arm, arm_fields);
static const Shape outcome_shape = SHAPE(Outcome, outcome_fields);
static const Shape ratio_shape = SHAPE(Ratio, ratio_fields);
static const Shape target_shape = SHAPE(Target, target_fields);
static const Shape decision_shape = SHAPE(Decision, decision_fields);
const Shape listed_line_shape = SHAPE(ListedLine, line_fields);

/* The records of one line. */
typedef struct {
    const Records *records;
    Str text;
    const LineCount *line;
    const BranchCount *arms;
    const ConditionCount *outcomes;
    size_t arm_count, outcome_count;
    Ratio branches, exceptions, conditions;
    bool evaluated;
    bool decides; /* it has arms that have nothing to do with exceptions */
} LineRecords;

static void count_point(Ratio *ratio, bool hit) {
    ratio->found++;
    ratio->hit += hit;
}

static void take_arms(Listing *listing, uint32_t number, LineRecords *found) {
    const BranchCounts *branches = &listing->file->records.branches;
    while (listing->branch < branches->count && branches->items[listing->branch].line <= number) {
        ArmGroup group = arm_group_at(branches, listing->branch);
        listing->branch += group.count;
        for (size_t i = 0; i < group.count && group.arms->line == number; i++) {
            const BranchCount *arm = &group.arms[i];
            if (found->arm_count++ == 0)
                found->arms = arm;
            found->evaluated |= arm->taken > 0;
            bool is_real = !arm_goes_with_exceptions(group, i);
            found->decides |= is_real;
            if (!(arm->flags & BRANCH_UNREACHABLE) && (is_real || (arm->flags & BRANCH_EXCEPTION)))
                count_point(is_real ? &found->branches : &found->exceptions, arm->taken > 0);
        }
    }
}

static void take_outcomes(Listing *listing, uint32_t number, LineRecords *found) {
    const ConditionCounts *conditions = &listing->file->records.conditions;
    for (; listing->condition < conditions->count; listing->condition++) {
        const ConditionCount *outcome = &conditions->items[listing->condition];
        if (outcome->line > number)
            return;
        if (outcome->line < number)
            continue;
        if (found->outcome_count++ == 0)
            found->outcomes = outcome;
        found->evaluated |= outcome->count > 0;
        if (!outcome->unreachable)
            count_point(&found->conditions, outcome->count > 0);
    }
}

static LineRecords take_records(Listing *listing, uint32_t number) {
    LineRecords found = {.records = &listing->file->records};
    const LineCounts *lines = &listing->file->records.lines;
    for (; listing->line < lines->count && lines->items[listing->line].line <= number;
         listing->line++)
        if (lines->items[listing->line].line == number)
            found.line = &lines->items[listing->line];
    found.evaluated = found.line && found.line->count > 0;
    take_arms(listing, number, &found);
    take_outcomes(listing, number, &found);
    return found;
}

/* The first line that has a record left; UINT32_MAX if there is none. */
static uint32_t next_recorded_line(const Listing *listing) {
    const Records *records = &listing->file->records;
    uint32_t next = UINT32_MAX;
    if (listing->line < records->lines.count)
        next = records->lines.items[listing->line].line;
    if (listing->branch < records->branches.count)
        next = LESSER(next, records->branches.items[listing->branch].line);
    if (listing->condition < records->conditions.count)
        next = LESSER(next, records->conditions.items[listing->condition].line);
    return next;
}

static Structs ratio_structs(Arena *arena, Ratio ratio) {
    if (ratio.found == 0)
        return (Structs){0};
    Ratio *kept = ARENA_NEW(arena, Ratio, 1);
    *kept = ratio;
    return (Structs){&ratio_shape, kept, 1};
}

static void number_tests(Arm *arms, const BranchCount *records, size_t count) {
    for (size_t first = 0, end = 0; first < count; first = end) {
        uint32_t tests = 0;
        for (; end < count && records[end].column == records[first].column; end++)
            arms[end].test = tests += end == first || records[end].block != records[end - 1].block;
        for (size_t i = first; i < end && tests == 1; i++)
            arms[i].test = 0;
    }
}

static Structs list_arms(Arena *arena, const LineRecords *found) {
    size_t count = LESSER(found->arm_count, (size_t)MAX_LISTED);
    Arm *arms = ARENA_NEW(arena, Arm, count);
    for (size_t i = 0; i < count; i++) {
        const BranchCount *arm = &found->arms[i];
        arms[i] = (Arm){.name = name_str(arm->label),
                        .index = i,
                        .count = arm->taken,
                        .target = arm->target_line == arm->line ? 0 : arm->target_line,
                        .source = arm_source(found->records, arm, found->text),
                        .column = arm->column,
                        .taken = arm->taken > 0,
                        .exception = arm->flags & BRANCH_EXCEPTION,
                        .unreachable = arm->flags & BRANCH_UNREACHABLE};
    }
    number_tests(arms, found->arms, count);
    return (Structs){&arm_shape, arms, count};
}

static Structs list_outcomes(Arena *arena, const LineRecords *found) {
    size_t count = LESSER(found->outcome_count, (size_t)MAX_LISTED);
    Outcome *outcomes = ARENA_NEW(arena, Outcome, count);
    for (size_t i = 0; i < count; i++) {
        const ConditionCount *outcome = &found->outcomes[i];
        outcomes[i] = (Outcome){name_str(outcome->expression), outcome->term, outcome->sense,
                                outcome->count > 0, outcome->unreachable};
    }
    return (Structs){&outcome_shape, outcomes, count};
}

static bool was_entered(const LineRecords *found, uint32_t line) {
    for (size_t i = 0; i < LESSER(found->arm_count, (size_t)MAX_LISTED); i++)
        if (found->arms[i].taken > 0 && found->arms[i].target_line == line)
            return true;
    return line == found->arms->line;
}

static Structs list_untaken(Arena *arena, const LineRecords *found) {
    Target *targets = ARENA_NEW(arena, Target, LESSER(found->arm_count, (size_t)MAX_TARGETS));
    size_t count = 0;
    for (size_t i = 0; i < found->arm_count && count < MAX_TARGETS; i++) {
        const BranchCount *arm = &found->arms[i];
        if (arm->taken > 0 || arm->target_line == 0 || was_entered(found, arm->target_line) ||
            (arm->flags & (BRANCH_EXCEPTION | BRANCH_UNREACHABLE | BRANCH_BESIDE_EXCEPTION)))
            continue;
        size_t at = 0;
        while (at < count && targets[at].target != arm->target_line)
            at++;
        if (at == count)
            targets[count++].target = arm->target_line;
    }
    return (Structs){&target_shape, targets, count};
}

/* Where nothing ran, every arm is untaken, and a list of them would say no more than the ratio. */
static Structs describe_decision(Arena *arena, const LineRecords *found) {
    Decision *decision = ARENA_NEW(arena, Decision, 1);
    decision->branches = ratio_structs(arena, found->branches);
    decision->exceptions = ratio_structs(arena, found->exceptions);
    decision->conditions = ratio_structs(arena, found->conditions);
    decision->evaluated = found->evaluated;
    if (found->evaluated) {
        decision->arms = list_arms(arena, found);
        decision->outcomes = list_outcomes(arena, found);
        decision->untaken = list_untaken(arena, found);
        decision->unlisted = (uint32_t)(found->arm_count - decision->arms.count +
                                        found->outcome_count - decision->outcomes.count);
    }
    return (Structs){&decision_shape, decision, 1};
}

static bool has_unrun_part(Listing *listing, uint32_t number) {
    const LineSpans *spans = listing->unrun;
    while (listing->span < spans->count && spans->items[listing->span].line < number)
        listing->span++;
    return listing->span < spans->count && spans->items[listing->span].line == number;
}

static LineStatus status_of(Listing *listing, uint32_t number, const LineRecords *found) {
    const FileCoverage *file = listing->file;
    if (found->line && found->line->count == 0)
        return LINE_MISSED;
    if (found->line || found->arm_count + found->outcome_count > 0)
        return found->branches.hit < found->branches.found ||
                       found->conditions.hit < found->conditions.found ||
                       has_unrun_part(listing, number)
                   ? LINE_PARTLY
                   : LINE_HIT;
    bool excluded =
        (file->excluded_ranges.count > 0 && line_ranges_contain(&file->excluded_ranges, number)) ||
        (file->excluded.count > 0 && line_find(&file->excluded, number));
    return excluded ? LINE_EXCLUDED : LINE_PLAIN;
}

Str listing_state(LineStatus status) {
    static const struct {
        char text[TEXT_SLACK];
        size_t size;
    } states[] = {{"", 0}, {"hit", 3}, {"part", 4}, {"miss", 4}, {"excluded", 8}};
    return (Str){states[status].text, states[status].size};
}

Listing listing_start(const FileCoverage *file, const LineSpans *unrun, const SourceText *source,
                      uint32_t first_line) {
    static const FileCoverage none;
    const Records *records = file ? &file->records : &none.records;
    return (Listing){file ? file : &none,
                     unrun,
                     source,
                     lines_from(&records->lines, first_line),
                     branches_from(&records->branches, first_line),
                     conditions_from(&records->conditions, first_line),
                     functions_from(&records->functions, first_line),
                     .span = FIRST_FROM(LineSpan, unrun, first_line)};
}

/* That no branch of an uncalled function was taken goes without saying. */
static bool is_in_uncalled_function(Listing *listing, uint32_t number) {
    const FunctionCounts *functions = &listing->file->records.functions;
    for (;
         listing->function < functions->count && functions->items[listing->function].line <= number;
         listing->function++) {
        const FunctionCount *started = &functions->items[listing->function];
        if (started->hits > 0)
            listing->called_line = started->line;
        listing->uncalled_until = listing->called_line == started->line ? 0 : started->end_line;
    }
    return number <= listing->uncalled_until;
}

void listing_add_counts(Listing *listing, Arena *arena, ListedLine *lines, size_t count) {
    const FileCoverage *file = listing->file;
    bool has_exclusions = file->excluded_ranges.count + file->excluded.count > 0;
    uint32_t next = 0;
    for (ListedLine *line = lines; line < lines + count; line++) {
        if (line->number < next && !has_exclusions)
            continue;
        LineRecords found = take_records(listing, line->number);
        next = next_recorded_line(listing);
        line->status = status_of(listing, line->number, &found);
        line->state = listing_state(line->status);
        line->counted = found.line != NULL;
        line->count = found.line ? found.line->count : 0;
        if (listing->source && (found.decides || found.outcome_count > 0) &&
            (found.evaluated || !is_in_uncalled_function(listing, line->number))) {
            found.text = source_line(listing->source, line->number);
            line->decision = describe_decision(arena, &found);
        }
    }
}

ListedLine listing_worst(Listing *listing, uint32_t last) {
    const Records *records = &listing->file->records;
    ListedLine worst = {0};
    while (worst.status != LINE_MISSED) {
        uint32_t number = next_recorded_line(listing);
        if (number > last)
            return worst;
        LineRecords found = take_records(listing, number);
        LineStatus status = status_of(listing, number, &found);
        if (status > worst.status)
            worst = (ListedLine){number, status, .count = 0};
        if (number == last)
            return worst;
    }
    while (listing->line < records->lines.count && records->lines.items[listing->line].line <= last)
        listing->line++;
    while (listing->branch < records->branches.count &&
           records->branches.items[listing->branch].line <= last)
        listing->branch++;
    take_outcomes(listing, last, &(LineRecords){0});
    return worst;
}

void listing_add_code(Highlighter *highlighter, ListedLine *lines, uint32_t count) {
    uint32_t first = highlighter->line;
    highlighter_advance(highlighter, count);
    const char *code = highlighter->out.data;
    const size_t *starts = highlighter->starts.items;
    for (uint32_t i = 0; i < count; i++) {
        lines[i].number = first + i;
        lines[i].code = (Str){code + starts[i], starts[i + 1] - starts[i] - 1};
    }
}
