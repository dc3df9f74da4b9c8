#include "analyze/causes/mentions.h"

#include <math.h>

#include "analyze/causes/settings.h"

typedef struct {
    const FileGaps *file;
    uint32_t *gap_numbers; /* for each line record: 1 + the index of its gap, or 0 */
} GapIndex;

static bool stops_program(Str word) {
    static const char *const parts[] = {"assert", "abort", "unreachable", "panic", "builtin_trap"};
    char lower[64];
    word = str_take(word, sizeof lower);
    for (size_t i = 0; i < word.size; i++)
        lower[i] =
            (char)(word.data[i] >= 'A' && word.data[i] <= 'Z' ? word.data[i] | 0x20 : word.data[i]);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (str_contains((Str){lower, word.size}, str_from(parts[i])))
            return true;
    return str_equal(word, STR("terminate")) || str_equal(word, STR("BUG"));
}

typedef enum { LINE_IDLE, LINE_STOPS, LINE_WORKS } LineWork;

static LineWork work_of_line(const FileTokens *file, uint32_t line, bool skip_header) {
    const Tokens *tokens = &file->code;
    uint32_t at = tokens_from_line(file, line), end = tokens_from_line(file, line + 1);
    for (; at < end; at++) {
        if (token_is_among(tokens, at, " case default "))
            while (at < end && token_mark(tokens, at) != ':')
                at++;
        else if (skip_header && TOKEN_IS(tokens, at, "if"))
            at = token_after(tokens, at + 1) - 1;
        else if (token_mark(tokens, at) == MARK_WORD && token_mark(tokens, at + 1) != MARK_SCOPE &&
                 !token_is_among(tokens, at, " else break "))
            return stops_program(token_text(tokens, at)) ? LINE_STOPS : LINE_WORKS;
    }
    return LINE_IDLE;
}

static bool is_defensive(const FileTokens *file, const Gap *gap) {
    if (gap->kind == GAP_ARM)
        return work_of_line(file, gap->line, gap->guard.condition.text.size > 0) == LINE_STOPS;
    bool stops = false;
    for (uint32_t i = 0; i < gap->line_count; i++) {
        uint32_t line = gap->lines[i], first = tokens_from_line(file, line);
        unsigned before = token_mark(&file->code, first - 1);
        if ((gap->kind == GAP_FUNCTION && line == gap->function->line) ||
            (stops && (before == ',' || before == '(' || TOKEN_IS(&file->code, first, "return"))))
            continue;
        LineWork work = work_of_line(file, line, false);
        if (work == LINE_WORKS)
            return false;
        stops |= work == LINE_STOPS;
    }
    return stops;
}

/* On a line that ran, a call that was never made is behind the last test before it. */
static void give_to_guard(const GapIndex *index, Mentions *mentions, uint32_t number) {
    const Gap *gap = &index->file->gaps[number - 1];
    const Condition *condition = &gap->guard.condition;
    LineRange lines =
        condition->text.size > 0 ? condition->lines : (LineRange){gap->guard.line, gap->guard.line};
    for (size_t i = FIRST_FROM(Mention, mentions, lines.first);
         i < mentions->count && mentions->items[i].line <= lines.last; i++) {
        Mention *mention = &mentions->items[i];
        if (mention->record == 0 || mention->token < condition->end_token ||
            index->gap_numbers[mention->record - 1] != 0)
            continue;
        if (mention->gap == 0 ||
            index->file->gaps[mention->gap - 1].guard.condition.end_token <= condition->end_token)
            mention->gap = number;
    }
}

/* A lambda is named where it is written. Its first line may count for the lambda alone. */
static Link link_to_lambda(const GapIndex *index, const Callable *lambda) {
    const Records *records = &index->file->coverage->records;
    const FunctionCount *function =
        &records->functions.items[functions_from(&records->functions, lambda->line)];
    size_t at = lines_from(&records->lines, lambda->line);
    Link link = {.line = lambda->line, .naming = NAMING_PASSED};
    size_t after = lines_from(&records->lines, GREATER(function->end_line, lambda->line));
    const size_t tried[] = {at, after, after + 1, at - 1};
    for (size_t i = 0; i < COUNT_OF(tried) && link.record == 0; i++) {
        if (tried[i] >= records->lines.count)
            continue;
        uint32_t number = index->gap_numbers[tried[i]];
        const Gap *gap = number ? &index->file->gaps[number - 1] : NULL;
        bool around = !gap || !gap->function || gap->function->line < lambda->line;
        if (around && (i != 2 || (gap && gap->line < lambda->line))) {
            link.record = (uint32_t)tried[i] + 1;
            link.gap = number;
        }
    }
    return link;
}

/* Such a lambda has no gap apart from that function's, as the body of Rust's `async fn` has none.
 */
static bool shares_line_with_function(const Outline *outline, const Callable *lambda) {
    for (size_t i = callables_from(outline, lambda->line);
         i < outline->callables.count && outline->callables.items[i].line == lambda->line; i++)
        if (outline->callables.items[i].word != WORD_LAMBDA)
            return true;
    return false;
}

static void add_mentions(const GapIndex *index, Unit *unit, bool assignments) {
    const FileGaps *file = index->file;
    Outline *outline = &unit->outline;
    bool *operands = operand_tokens(file);
    outline_read(outline, file->tokens,
                 (OutlineRequest){&file->coverage->records, operands, .assignments = assignments});
    free(operands);
    unit_add_operands(unit, file);
    VECTOR_EACH (Mention, mention, &outline->mentions)
        mention->gap = mention->record ? index->gap_numbers[mention->record - 1] : 0;
    for (uint32_t i = 0; i < file->count; i++) {
        const Gap *gap = &file->gaps[i];
        if ((gap->kind == GAP_ARM || gap->kind == GAP_BRANCH) && gap->guard.file == file->coverage)
            give_to_guard(index, &outline->mentions, i + 1);
    }
    VECTOR_EACH (const Callable, callable, &outline->callables) {
        if (callable->word != WORD_LAMBDA || shares_line_with_function(outline, callable))
            continue;
        Link link = link_to_lambda(index, callable);
        link.unit = (uint32_t)file->index;
        link.callable = (uint32_t)(callable - outline->callables.items);
        if (link.record != 0)
            VECTOR_PUSH(&unit->links, link);
    }
}

void project_read_file(Project *project, const FileGaps *file) {
    Unit *unit = &project->units.items[file->index];
    const LineCounts *lines = &file->coverage->records.lines;
    GapIndex index = {file, allocate_zeroed(lines->count, sizeof(uint32_t))};
    GapNode *nodes = ARENA_NEW(file->arena, GapNode, file->count);
    for (uint32_t i = 0; i < file->count; i++) {
        Gap *gap = &file->gaps[i];
        for (uint32_t k = 0; k < gap->line_count; k++)
            index.gap_numbers[lines_from(lines, gap->lines[k])] = i + 1;
        nodes[i] = (GapNode){
            .self_percent = NAN, .listed = true, .defensive = is_defensive(file->tokens, gap)};
        gap->node = &nodes[i];
    }
    unit->path = file->coverage->path;
    unit->gap_count = file->count;
    unit->is_unread =
        source_line_count(file->source) == 0 && !is_system_header(name_str(unit->path));
    if (source_line_count(file->source) > 0)
        add_mentions(&index, unit, project->has_assignments);
    free(index.gap_numbers);
}
