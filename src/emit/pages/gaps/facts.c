/* What `covlap explain` would say, on the cards of the leading causes. */
#include "analyze/causes/words.h"
#include "analyze/explain/table.h"
#include "emit/pages/gaps/builder.h"

typedef struct {
    Str location, url, text, function, state;
    bool never_ran;
} AssignmentRow;

typedef struct {
    Str name, verb;
    uint32_t more;
    Structs assignments;
} OriginRow;

static const Field assignment_fields[] = {
    FIELD(AssignmentRow, location, FIELD_TEXT), FIELD(AssignmentRow, url, FIELD_TEXT),
    FIELD(AssignmentRow, text, FIELD_TEXT),     FIELD(AssignmentRow, function, FIELD_TEXT),
    FIELD(AssignmentRow, state, FIELD_TEXT),    FIELD(AssignmentRow, never_ran, FIELD_FLAG),
};
static const Field origin_fields[] = {
    FIELD(OriginRow, name, FIELD_TEXT),
    FIELD(OriginRow, verb, FIELD_TEXT),
    FIELD(OriginRow, more, FIELD_LINE),
    FIELD(OriginRow, assignments, FIELD_STRUCTS),
};
static const Shape assignment_shape = SHAPE(AssignmentRow, assignment_fields);
static const Shape origin_shape = SHAPE(OriginRow, origin_fields);

static Str location_of(Builder *builder, const SourceRow *row) {
    if (row->line != 0)
        words_add_place(&builder->text, row->file, row->line);
    else
        buffer_add(&builder->text, row->file);
    return keep_text(builder);
}

static OriginRow origin_row(Builder *builder, const ValueOrigin *origin) {
    AssignmentRow *rows = ARENA_NEW(builder->arena, AssignmentRow, origin->rows.count);
    for (size_t i = 0; i < origin->rows.count; i++) {
        const SourceRow *row = &origin->rows.items[i];
        rows[i] =
            (AssignmentRow){location_of(builder, row), source_url(builder, row->path, row->line),
                            row->text, row_function(row), .never_ran = row->gap != NULL};
        row_add_count(&builder->text, row);
        rows[i].state = keep_text(builder);
    }
    return (OriginRow){origin_name(origin),
                       str_from(origin_verb(origin->kind)),
                       (uint32_t)origin->left_out,
                       {&assignment_shape, rows, origin->rows.count}};
}

void add_facts(Builder *builder, const Cause *cause) {
    const Explanation *explanation = &builder->cards[rank_of(builder, cause) - 1].explanation;
    CauseRow *row = row_of_cause(builder, cause);
    OriginRow *origins = ARENA_NEW(builder->arena, OriginRow, explanation->origins.count);
    for (size_t i = 0; i < explanation->origins.count; i++)
        origins[i] = origin_row(builder, &explanation->origins.items[i]);
    row->origins = (Structs){&origin_shape, origins, explanation->origins.count};
    VECTOR_EACH (const TestRow, test, &explanation->tests) {
        row->test_location = location_of(builder, &test->source);
        row->test_url = source_url(builder, test->source.path, test->source.line);
        row->test_command = test->command;
    }
    row->explain_command = arena_format(builder->arena, "covlap explain %s%s", cause->head->id,
                                        builder->has_stored_tests ? "" : " INPUT...");
}
