/* What causes need of a file's text, taken while its tokens are at hand. */
#include <math.h>

#include "analyze/causes/steps.h"
#include "source/defensive.h"

typedef struct {
    const FileGaps *file;
    uint32_t *gap_numbers; /* for each line record: 1 + the index of its gap, or 0 */
} GapIndex;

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
        const FunctionCount *holder =
            tried[i] < records->lines.count
                ? function_around(records, records->lines.items[tried[i]].line)
                : NULL;
        if (!holder || holder->line > lambda->line ||
            (holder->end_line && holder->end_line < lambda->line))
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

static void place_mentions(const GapIndex *index, Unit *unit) {
    const FileGaps *file = index->file;
    Outline *outline = &unit->outline;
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

void project_read_file(void *context, const FileGaps *file) {
    Project *project = context;
    Unit *unit = &project->units.items[file->index];
    const LineCounts *lines = &file->coverage->records.lines;
    GapIndex index = {file, allocate_zeroed(lines->count, sizeof(uint32_t))};
    GapNode *nodes = ARENA_NEW(file->arena, GapNode, file->count);
    for (uint32_t i = 0; i < file->count; i++) {
        Gap *gap = &file->gaps[i];
        for (size_t k = 0, at = 0; k < gap->line_count; k++)
            index.gap_numbers[at = lines_from_near(lines, at, gap->lines[k])] = i + 1;
        nodes[i] = (GapNode){
            .self_percent = NAN, .listed = true, .defensive = gap_is_defensive(file->tokens, gap)};
        gap->node = &nodes[i];
    }
    unit->path = file->coverage->path;
    unit->name = file->coverage->name;
    unit->file = file->coverage;
    unit->is_unread =
        source_line_count(file->source) == 0 && !is_system_header(name_str(unit->path));
    if (source_line_count(file->source) > 0)
        unit_read_outline(unit, file, project->for_explaining);
    place_mentions(&index, unit);
    free(index.gap_numbers);
}
