/* lcov tracefiles. `lcov` is the dialect that every consumer reads; `lcov2` is that of lcov 2.2 on,
 * which keeps end lines, arm tags, text branch ids and conditions. */
#include "analyze/totals.h"
#include "emit/export_formats.h"
#include "emit/ordered_output.h"

/* Enough records that threads rarely wait for their turn to write. */
enum { RECORDS_PER_PIECE = 8000, NUMERIC_RECORD_BYTES = 16 + 4 * U64_DIGITS };

enum { RECORDS_PER_FUNCTION = 8 }; /* that are as long as a C++ function's two */

/* Some whole files, or a part of a header with megabytes of instances. */
typedef struct {
    size_t first_file, end_file;
    size_t from, to; /* among the FN and then the FNDA records; the last part goes to SIZE_MAX */
} Piece;

typedef struct {
    const Export *export;
    bool modern;
    VECTOR(Piece) pieces;
} Writer;

static char *put_tag(Buffer *out, Str tag) {
    return (char *)memcpy(buffer_reserve(out, NUMERIC_RECORD_BYTES), tag.data, tag.size) + tag.size;
}

static char *put_field(char *at, uint64_t number, char end) {
    at = put_u64(at, number);
    *at = end;
    return at + 1;
}

static void end_at(Buffer *out, const char *at) {
    out->size = (size_t)(at - out->data);
}

static void add_numbers(Buffer *out, Str tag, uint64_t first, uint64_t second, char end) {
    end_at(out, put_field(put_field(put_tag(out, tag), first, ','), second, end));
}

static void add_number(Buffer *out, Str tag, uint64_t number, char end) {
    end_at(out, put_field(put_tag(out, tag), number, end));
}

/* The format has no escapes, so a line break in a name would start a record. */
static void add_text(Buffer *out, Str text, char end) {
    size_t start = out->size;
    buffer_add(out, text);
    if (str_find_byte(text, '\n') != STR_NOT_FOUND || str_find_byte(text, '\r') != STR_NOT_FOUND)
        for (size_t i = start; i < out->size; i++)
            if (out->data[i] == '\n' || out->data[i] == '\r')
                out->data[i] = '?';
    buffer_add_byte(out, end);
}

static void add_tally(Buffer *out, Str found_tag, Str hit_tag, Tally tally) {
    add_number(out, found_tag, tally.found, '\n');
    add_number(out, hit_tag, tally.hit, '\n');
}

static void add_classic_functions(Buffer *out, const FunctionCounts *functions,
                                  const Piece *piece) {
    for (size_t i = piece->from; i < LESSER(piece->to, 2 * functions->count); i++) {
        bool is_count = i >= functions->count;
        const FunctionCount *function = &functions->items[is_count ? i - functions->count : i];
        if (is_count)
            add_number(out, STR("FNDA:"), function->hits, ',');
        else
            add_number(out, STR("FN:"), function->line, ',');
        add_text(out, name_str(function->symbol), '\n');
    }
}

/* lcov stops if functions start on one line and end on different ones, as a lambda and the function
 * around it may. They share the latest end, and a comment keeps each other one. */
static void add_modern_functions(Buffer *out, const FunctionCounts *functions) {
    size_t positions = 0;
    uint32_t end_line = 0;
    VECTOR_EACH (const FunctionCount, function, functions) {
        if (positions == 0 || function->line != function[-1].line) {
            end_line = 0;
            for (const FunctionCount *same = function;
                 same <= &VECTOR_LAST(functions) && same->line == function->line; same++)
                end_line = GREATER(end_line, same->end_line);
            add_numbers(out, STR("FNL:"), positions++, function->line, end_line ? ',' : '\n');
            if (end_line != 0)
                add_number(out, STR(""), end_line, '\n');
        }
        add_numbers(out, STR("FNA:"), positions - 1, function->hits, ',');
        add_text(out, name_str(function->symbol), '\n');
        if (function->end_line != end_line)
            add_number(out, STR(TRACEFILE_END_LINE), function->end_line, '\n');
    }
}

static void add_branches(Buffer *out, const BranchCounts *branches, bool modern) {
    uint64_t next_id = 0; /* for labelled arms in the classic dialect, which come last in a block */
    VECTOR_EACH (const BranchCount, arm, branches) {
        if (arm > branches->items && (arm->line != arm[-1].line || arm->block != arm[-1].block))
            next_id = 0;
        uint64_t id = arm->label ? next_id : arm->id;
        next_id = id + 1;
        if (!modern && arm->flags & BRANCH_UNREACHABLE)
            continue;
        char *at = put_field(put_tag(out, STR("BRDA:")), arm->line, ',');
        if (modern && arm->flags & (BRANCH_EXCEPTION | BRANCH_TAGGED_F))
            *at++ = arm->flags & BRANCH_EXCEPTION ? 'e' : 'f';
        if (arm->flags & BRANCH_UNREACHABLE)
            *at++ = 'U';
        at = put_field(at, arm->block, ',');
        if (modern && arm->label != NULL) {
            end_at(out, at);
            add_text(out, name_str(arm->label), ',');
            at = put_tag(out, STR(""));
        } else {
            at = put_field(at, id, ',');
        }
        if (arm->taken > 0 || arm->flags & BRANCH_EVALUATED)
            at = put_u64(at, arm->taken);
        else
            *at++ = '-';
        *at++ = '\n';
        end_at(out, at);
    }
}

/* lcov before 2.5 stops at the tag "f", so only the arms that came with it have it. A digit for
 * each arm of the section says which of the others fall through. */
static void add_fallthroughs(Buffer *out, const BranchCounts *branches) {
    size_t start = out->size;
    bool any = false;
    buffer_add(out, STR(TRACEFILE_FALLTHROUGH));
    VECTOR_EACH (const BranchCount, arm, branches) {
        bool untagged = (arm->flags & (BRANCH_FALLTHROUGH | BRANCH_TAGGED_F | BRANCH_EXCEPTION)) ==
                        BRANCH_FALLTHROUGH;
        buffer_add_byte(out, untagged ? '1' : '0');
        any |= untagged;
    }
    buffer_add_byte(out, '\n');
    out->size = any ? out->size : start;
}

static void add_condition(Buffer *out, const ConditionCount *condition, uint32_t index) {
    add_number(out, STR("MCDC:"), condition->line, ',');
    add_number(out, condition->unreachable ? STR("U") : STR(""), condition->terms, ',');
    add_numbers(out, condition->sense ? STR("t,") : STR("f,"), condition->count, index, ',');
    if (index != condition->term) {
        add_number(out, STR("#"), condition->decision, '.');
        add_number(out, STR(""), condition->term, ' ');
    } else if (condition->decision > 0 ||
               str_starts_with(name_str(condition->expression), STR("#"))) {
        add_number(out, STR("#"), condition->decision, ' ');
    }
    if (condition->expression != NULL)
        add_text(out, name_str(condition->expression), '\n');
    else
        add_number(out, STR(""), condition->term, '\n'); /* lcov needs some text */
}

/* lcov knows a condition by its line, its decision's size and an index that has no holes. So the
 * terms of all the decisions of one size on a line are numbered through. */
static void add_conditions(Buffer *out, const ConditionCounts *conditions) {
    const ConditionCount *last = NULL;
    uint32_t index = 0;
    VECTOR_EACH (const ConditionCount, condition, conditions) {
        /* A term that the compiler folded counts for nothing, and lcov before 2.5 stops at "U". */
        if (condition->unreachable && condition->expression == NULL)
            continue;
        if (!last || last->line != condition->line || last->terms != condition->terms)
            index = 0;
        else
            index += last->decision != condition->decision || last->term != condition->term;
        add_condition(out, last = condition, index);
    }
}

static void add_test_name(Buffer *out, Str test, bool modern) {
    buffer_add(out, STR("TN:"));
    size_t start = out->size;
    add_text(out, test, '\n');
    for (char *c = out->data + start; !modern && *c != '\n'; c++) /* lcov warns about the rest */
        if (!is_digit(*c) && !((*c | 0x20) >= 'a' && (*c | 0x20) <= 'z'))
            *c = '_';
}

static void add_section(Buffer *out, const Writer *writer, const Piece *piece,
                        const FileCoverage *file, Str test, const Records *records) {
    if (records_empty(records))
        return;
    if (piece->from == 0) {
        add_test_name(out, test, writer->modern);
        buffer_add(out, STR("SF:"));
        add_text(out, writer->export->relative ? file->name : name_str(file->path), '\n');
    }
    if (writer->modern)
        add_modern_functions(out, &records->functions);
    else
        add_classic_functions(out, &records->functions, piece);
    if (piece->to != SIZE_MAX)
        return;
    Totals totals = totals_of_records(records, writer->export->fold_instances);
    if (records->functions.count > 0)
        add_tally(out, STR("FNF:"), STR("FNH:"), totals.of[METRIC_FUNCTIONS]);
    add_branches(out, &records->branches, writer->modern);
    if (writer->modern)
        add_fallthroughs(out, &records->branches);
    if (records->branches.count > 0)
        add_tally(out, STR("BRF:"), STR("BRH:"), totals.of[METRIC_BRANCHES]);
    if (writer->modern && records->conditions.count > 0) {
        add_conditions(out, &records->conditions);
        add_tally(out, STR("MCF:"), STR("MCH:"), totals.of[METRIC_CONDITIONS]);
    }
    VECTOR_EACH (const LineCount, line, &records->lines)
        add_numbers(out, STR("DA:"), line->line, line->count, '\n');
    add_tally(out, STR("LF:"), STR("LH:"), totals.of[METRIC_LINES]);
    buffer_add(out, STR("end_of_record\n"));
}

static void add_piece(Buffer *out, const void *context, size_t index) {
    const Writer *writer = context;
    const Piece *piece = &writer->pieces.items[index];
    if (index == 0 && writer->modern && export_is_incomplete(writer->export))
        buffer_add(out, STR(TRACEFILE_INCOMPLETE "\n"));
    for (size_t i = piece->first_file; i < piece->end_file; i++) {
        const FileCoverage *file = &writer->export->dataset->coverage.files.items[i];
        if (!writer->export->tests) {
            add_section(out, writer, piece, file, STR(""), &file->records);
            continue;
        }
        VECTOR_EACH (const TestRecords, test, &file->tests)
            add_section(out, writer, piece, file, name_str(test->test), &test->records);
    }
}

static void plan_pieces(Writer *writer) {
    enum { STEP = 2 * RECORDS_PER_PIECE / RECORDS_PER_FUNCTION };
    const Coverage *coverage = &writer->export->dataset->coverage;
    size_t records = RECORDS_PER_PIECE;
    for (size_t i = 0; i < coverage->files.count; i++) {
        const Records *file = &coverage->files.items[i].records;
        size_t from = 0;
        for (; !writer->modern && !writer->export->tests && from + STEP < 2 * file->functions.count;
             from += STEP)
            VECTOR_PUSH(&writer->pieces, (Piece){i, i + 1, from, from + STEP});
        if (from > 0 || records >= RECORDS_PER_PIECE) {
            VECTOR_PUSH(&writer->pieces, (Piece){i, i, from, SIZE_MAX});
            records = 0;
        }
        VECTOR_LAST(&writer->pieces).end_file++;
        /* A file that was divided is past this, so its last part takes no other file. */
        records +=
            file->lines.count + file->branches.count + file->functions.count * RECORDS_PER_FUNCTION;
    }
}

static bool write_tracefile(const Export *export, bool modern, Error *error) {
    Writer writer = {.export = export, .modern = modern};
    plan_pieces(&writer);
    bool ok = ordered_output_write(export->path, export->workers, writer.pieces.count, add_piece,
                                   &writer, error);
    VECTOR_FREE(&writer.pieces);
    return ok;
}

static bool write_classic(const Export *export, Error *error) {
    return write_tracefile(export, false, error);
}

static bool write_modern(const Export *export, Error *error) {
    return write_tracefile(export, true, error);
}

const ExportFormat lcov_export = {"lcov", false, write_classic};
const ExportFormat lcov2_export = {"lcov2", false, write_modern};
