#include <inttypes.h>

#include "base/limits.h"
#include "read/lcov/tracefile.h"

#define REJECT(file, ...) FAIL_AT_LINE((file)->reading->input, (file)->error, __VA_ARGS__)

static void note(const Tracefile *file, size_t kind) {
    Oddity *oddity = &file->oddities[kind];
    if (oddity->count++ == 0)
        oddity->first_line = input_line_number(file->reading->input);
}

/* Takes the text up to the next comma. */
static bool take_field(Tracefile *file, Str *rest, Str *field) {
    return str_cut(*rest, ',', field, rest) ||
           REJECT(file, "the record is cut short: expected a comma after '%.*s'", STR_SHOWN(*rest));
}

static bool parse_number(Tracefile *file, Str text, const char *what, uint32_t limit,
                         uint32_t *number) {
    uint64_t value;
    if (!str_to_u64(str_trim(text), &value))
        return REJECT(file, "bad %s '%.*s'", what, STR_SHOWN(text));
    *number = (uint32_t)value;
    return value <= limit ||
           REJECT(file, "%s %" PRIu64 " is past the limit of %" PRIu32, what, value, limit);
}

static bool parse_line_number(Tracefile *file, Str text, uint32_t *line) {
    return parse_number(file, text, "line number", LIMIT_LINE_NUMBER, line);
}

static bool take_line_number(Tracefile *file, Str *rest, uint32_t *line) {
    Str field;
    return take_field(file, rest, &field) && parse_line_number(file, field, line);
}

/* Perl writes counts past 64 bits as 1.84467440737096e+19. */
static bool parse_count(Tracefile *file, Str text, uint64_t *count) {
    text = str_trim(text);
    if (str_to_u64(text, count))
        return true;
    double real;
    if (!str_to_double(text, &real) ||
        (real > -0x1p53 && real < 0x1p53 && real != (double)(int64_t)real))
        return REJECT(file, "bad count '%.*s'", STR_SHOWN(text));
    if (real < 0)
        note(file, ODD_NEGATIVE);
    *count = real < 0 ? 0 : real >= 0x1p64 ? UINT64_MAX : (uint64_t)real;
    return true;
}

static bool take_count(Tracefile *file, Str *rest, uint64_t *count) {
    Str field;
    return take_field(file, rest, &field) && parse_count(file, field, count);
}

static bool parse_name(Tracefile *file, Str text, const Name **name) {
    text = str_trim(text);
    if (text.size == 0)
        note(file, ODD_NAME);
    if (text.size > LIMIT_NAME_BYTES)
        return REJECT(file, "a name is longer than the limit of %d bytes", LIMIT_NAME_BYTES);
    *name = name_intern(file->reading->names, text);
    return true;
}

static void close_section(Tracefile *file) {
    if (file->fragment.path != NULL)
        file->reading->sink->add_coverage(file->reading->sink, &file->fragment);
    file->fragment.path = file->fragment.version = NULL;
    file->next_function = file->positions.count = 0;
    map_clear(&file->position_by_index);
}

void tracefile_close_open_section(Tracefile *file) {
    if (file->fragment.path != NULL)
        note(file, ODD_OPEN);
    close_section(file);
}

static bool read_source(Tracefile *file, Str path) {
    tracefile_close_open_section(file);
    if (path.size > LIMIT_PATH_BYTES && path.size <= LIMIT_NAME_BYTES)
        path = STR("");
    if (str_find_byte(path, '\0') != STR_NOT_FOUND)
        return REJECT(file, "the path holds a NUL byte");
    bool ok = parse_name(file, path, &file->fragment.path);
    file->last_symbol = file->fragment.path;
    return ok;
}

static bool read_test(Tracefile *file, Str name) {
    if (!records_empty(&file->fragment.records))
        file->reading->sink->add_coverage(file->reading->sink, &file->fragment);
    file->next_function = 0;
    str_strip_suffix(&name, STR(",diff"));
    file->fragment.test = NULL;
    return str_trim(name).size == 0 || parse_name(file, name, &file->fragment.test);
}

static bool read_version(Tracefile *file, Str version) {
    return version.size == 0 || parse_name(file, version, &file->fragment.version);
}

/* DA:line,count[,checksum] */
static bool read_line(Tracefile *file, Str rest) {
    LineCount line = {0};
    Str checksum = {0};
    if (!take_line_number(file, &rest, &line.line))
        return false;
    if (str_cut(rest, ',', &rest, &checksum) && checksum.size > 0) /* base 64 or hexadecimal */
        line.checksum = ((uint32_t)str_hash(checksum) & ~1U) | 2 | (checksum.size == 32);
    if (!parse_count(file, rest, &line.count))
        return false;
    VECTOR_PUSH(&file->fragment.records.lines, line);
    return true;
}

static bool add_function(Tracefile *file, FunctionCount function, Str name) {
    if (!parse_name(file, name, &function.symbol))
        return false;
    VECTOR_PUSH(&file->fragment.records.functions, function);
    return true;
}

/* FN:start[,end],name */
static bool read_function(Tracefile *file, Str rest) {
    FunctionCount function = {0};
    Str end, name;
    uint64_t number;
    if (!take_line_number(file, &rest, &function.line))
        return false;
    rest = str_trim(rest);
    if (rest.size == 0 || !is_digit(rest.data[0]) || !str_cut(rest, ',', &end, &name) ||
        !str_to_u64(end, &number))
        return add_function(file, function, rest);
    return parse_line_number(file, end, &function.end_line) && add_function(file, function, name);
}

/* FNDA:count,name */
static bool read_function_count(Tracefile *file, Str rest) {
    FunctionCount function = {0};
    if (!take_count(file, &rest, &function.hits))
        return false;
    FunctionCounts *functions = &file->fragment.records.functions;
    if (file->next_function < functions->count) {
        FunctionCount *expected = &functions->items[file->next_function];
        if (str_equal(name_str(expected->symbol), rest)) {
            expected->hits = saturating_add(expected->hits, function.hits);
            file->next_function++;
            return true;
        }
    }
    return add_function(file, function, rest);
}

/* FNL:index,start[,end] */
static bool read_position(Tracefile *file, Str rest) {
    LineRange position = {0};
    uint32_t index;
    Str field, end;
    if (!take_field(file, &rest, &field) ||
        !parse_number(file, field, "index", UINT32_MAX, &index) ||
        (str_cut(rest, ',', &rest, &end) && !parse_line_number(file, end, &position.last)) ||
        !parse_line_number(file, rest, &position.first))
        return false;
    map_set(&file->position_by_index, index, file->positions.count);
    VECTOR_PUSH(&file->positions, position);
    return true;
}

/* FNA:index,count,name */
static bool read_alias(Tracefile *file, Str rest) {
    FunctionCount function = {0};
    uint32_t index;
    Str field;
    if (!take_field(file, &rest, &field) ||
        !parse_number(file, field, "index", UINT32_MAX, &index) ||
        !take_count(file, &rest, &function.hits))
        return false;
    size_t at = map_get(&file->position_by_index, index);
    if (at == MAP_ABSENT)
        return REJECT(file, "FNA refers to position %" PRIu32 ", which no FNL has given", index);
    function.line = file->positions.items[at].first;
    function.end_line = file->positions.items[at].last;
    return add_function(file, function, rest);
}

/* BRDA:line,[e|f][U]block,branch,taken. The branch may be text with commas in it. */
static bool read_branch(Tracefile *file, Str rest) {
    BranchCount arm = {0};
    Str block, id, taken;
    if (!take_line_number(file, &rest, &arm.line) || !take_field(file, &rest, &block))
        return false;
    if (!str_cut_last(rest, ',', &id, &taken))
        return REJECT(file, "the record is cut short: BRDA has four fields");
    block = str_trim(block);
    arm.flags |= str_strip_prefix(&block, STR("e")) ? BRANCH_EXCEPTION : 0;
    arm.flags |= str_strip_prefix(&block, STR("f")) ? BRANCH_FALLTHROUGH | BRANCH_TAGGED_F : 0;
    arm.flags |= str_strip_prefix(&block, STR("U")) ? BRANCH_UNREACHABLE : 0;
    uint64_t number;
    if (str_trim(id).size == 0 || (block.size > 0 && !is_digit(block.data[0]))) {
        note(file, ODD_NAME);
        return str_equal(str_trim(taken), STR("-")) || parse_count(file, taken, &number);
    }
    if (str_to_u64(str_trim(id), &number) && number <= UINT32_MAX)
        arm.id = (uint32_t)number;
    else if (!parse_name(file, id, &arm.label))
        return false;
    arm.flags |= str_equal(str_trim(taken), STR("-")) ? 0 : BRANCH_EVALUATED;
    if (!parse_number(file, block, "block number", UINT32_MAX, &arm.block) ||
        (arm.flags & BRANCH_EVALUATED && !parse_count(file, taken, &arm.taken)))
        return false;
    VECTOR_PUSH(&file->fragment.records.branches, arm);
    return true;
}

/* Bazel's BA:line,state: 0 not evaluated, 1 not taken, 2 taken. A line's arms follow each other. */
static bool read_legacy_branch(Tracefile *file, Str rest) {
    BranchCounts *branches = &file->fragment.records.branches;
    BranchCount arm = {0};
    uint32_t state;
    if (!take_line_number(file, &rest, &arm.line) || !parse_number(file, rest, "state", 2, &state))
        return false;
    if (branches->count > 0 && VECTOR_LAST(branches).line == arm.line)
        arm.id = VECTOR_LAST(branches).id + 1;
    arm.flags = state > 0 ? BRANCH_EVALUATED : 0;
    arm.taken = state == 2;
    VECTOR_PUSH(branches, arm);
    return true;
}

/* The format cannot tell apart decisions of one size on one line, so covlap's own tracefiles start
 * the expression with "#DECISION ", or with "#DECISION.TERM " if the index is not the term's. */
static Str take_decision(Str expression, ConditionCount *condition) {
    Str rest = expression, digits, term_digits, text = {0};
    uint64_t decision, term = condition->term;
    if (!str_strip_prefix(&rest, STR("#")))
        return expression;
    if (!str_cut(rest, ' ', &digits, &text))
        digits = rest;
    if ((str_cut(digits, '.', &digits, &term_digits) && !str_to_u64(term_digits, &term)) ||
        !str_to_u64(digits, &decision) || GREATER(decision, term) > UINT32_MAX)
        return expression;
    condition->decision = (uint32_t)decision;
    condition->term = (uint32_t)term;
    return text;
}

/* MCDC:line,[U]size,sense,count,index,expression */
static bool read_condition(Tracefile *file, Str rest) {
    ConditionCount condition = {0};
    Str size, sense, term;
    if (!take_line_number(file, &rest, &condition.line) || !take_field(file, &rest, &size) ||
        !take_field(file, &rest, &sense) || !take_count(file, &rest, &condition.count) ||
        !take_field(file, &rest, &term))
        return false;
    condition.unreachable = str_strip_prefix(&size, STR("U"));
    condition.sense = str_equal_ignoring_case(str_trim(sense), STR("t"));
    if (!condition.sense && !str_equal_ignoring_case(str_trim(sense), STR("f")))
        return REJECT(file, "bad sense '%.*s': expected t or f", STR_SHOWN(sense));
    if (!parse_number(file, size, "decision size", UINT32_MAX, &condition.terms) ||
        !parse_number(file, term, "condition index", UINT32_MAX, &condition.term))
        return false;
    rest = str_trim(take_decision(rest, &condition));
    if (rest.size > 0 && !parse_name(file, rest, &condition.expression))
        return false;
    VECTOR_PUSH(&file->fragment.records.conditions, condition);
    return true;
}

/* Totals come from the records, but a summary that is no number shows that the file is damaged. */
static bool read_summary(Tracefile *file, Str number) {
    uint64_t ignored;
    return parse_count(file, number, &ignored);
}

/* covlap writes as comments what lcov has no record for, or none that all its versions read. */
static void read_comment(Tracefile *file, Str text) {
    BranchCounts *arms = &file->fragment.records.branches;
    FunctionCounts *functions = &file->fragment.records.functions;
    uint64_t line;
    if (str_equal(text, STR(TRACEFILE_INCOMPLETE)))
        notice_incomplete_input(file->reading);
    else if (str_strip_prefix(&text, STR(TRACEFILE_END_LINE)) && functions->count > 0 &&
             str_to_u64(text, &line) && line <= LIMIT_LINE_NUMBER)
        VECTOR_LAST(functions).end_line = (uint32_t)line;
    /* If a script has removed arms since, the digits no longer say which they mean. */
    else if (str_strip_prefix(&text, STR(TRACEFILE_FALLTHROUGH)) && text.size == arms->count)
        for (size_t i = 0; i < text.size; i++)
            arms->items[i].flags |= text.data[i] == '1' ? BRANCH_FALLTHROUGH : 0;
}

typedef struct {
    Str tag;
    bool (*read)(Tracefile *file, Str payload);
    bool in_section;
    bool ends_in_text; /* so that only a line end shows that it is whole */
} RecordType;

#define TAG(text)                                                                                  \
    { text, sizeof(text) - 1 }

static const RecordType record_types[] = {
    {TAG("FN"), read_function, true, true},    {TAG("FNDA"), read_function_count, true, true},
    {TAG("FNA"), read_alias, true, true},      {TAG("FNL"), read_position, true, false},
    {TAG("DA"), read_line, true, false},       {TAG("BRDA"), read_branch, true, false},
    {TAG("MCDC"), read_condition, true, true}, {TAG("BA"), read_legacy_branch, true, false},
    {TAG("SF"), read_source, false, true},     {TAG("KF"), read_source, false, true},
    {TAG("TN"), read_test, false, false},      {TAG("VER"), read_version, true, true},
    {TAG("LF"), read_summary, false, false},   {TAG("LH"), read_summary, false, false},
    {TAG("FNF"), read_summary, false, false},  {TAG("FNH"), read_summary, false, false},
    {TAG("BRF"), read_summary, false, false},  {TAG("BRH"), read_summary, false, false},
    {TAG("MCF"), read_summary, false, false},  {TAG("MCH"), read_summary, false, false},
};

static const RecordType *record_type(Str line, Str *payload) {
    Str tag;
    if (!str_cut(line, ':', &tag, payload))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(record_types); i++)
        if (str_equal_ignoring_case(tag, record_types[i].tag))
            return &record_types[i];
    return NULL;
}

bool tracefile_read_record(Tracefile *file, Str line) {
    str_strip_prefix(&line, STR("\xef\xbb\xbf")); /* from files that were concatenated */
    line = str_trim(line);
    if (line.size == 0 || line.data[0] == '#') {
        read_comment(file, line);
        return true;
    }
    Str end_mark = STR("end_of_record"), payload;
    if (str_equal_ignoring_case(str_take(line, end_mark.size), end_mark)) {
        close_section(file);
        /* Where a file without a final line end was concatenated with the next. */
        line = str_drop(line, end_mark.size);
        str_strip_prefix(&line, STR("\xef\xbb\xbf"));
        if (line.size == 0)
            return true;
    }
    if (!input_check_encoding(file->reading->input, line, file->error))
        return false;
    const RecordType *type = record_type(line, &payload);
    if (input_ended_mid_line(file->reading->input) &&
        (type ? type->ends_in_text : file->fragment.path != NULL))
        return REJECT(file, "the file ends in the middle of a record: '%.*s'", STR_SHOWN(line));
    if (type == NULL) {
        note(file, ODD_UNKNOWN);
        return input_check_line(file->reading->input, line, file->error);
    }
    if (type->in_section && file->fragment.path == NULL)
        return REJECT(file, "a %s record outside a section: SF: must come first", type->tag.data);
    return type->read(file, payload);
}

/* A title or a comment may come first. A function that happens to be called SF in an LLVM sample
 * profile ("SF:10:1") is told by the indented lines that follow it. */
bool tracefile_recognise(Str head) {
    size_t others = 0;
    for (Str line, payload; others < 20 && str_next_line(&head, &line);) {
        const RecordType *type = record_type(str_trim(line), &payload);
        if (type != NULL && (type->read == read_source || type->read == read_test))
            return !(head.size > 1 && head.data[0] == ' ' && is_digit(head.data[1]));
        if (type != NULL && type->read == read_line && others == 0)
            return true; /* so that it is refused for lacking its SF record */
        others += str_trim(line).size > 0 && line.data[0] != '#';
    }
    return false;
}
