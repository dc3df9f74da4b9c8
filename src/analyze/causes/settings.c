/* Finds the guards that one setting would meet together: those with the same operand and needed
 * value, where the operand reads only globals and members. */
#include "analyze/causes/steps.h"
#include "base/byte_set.h"

/* A setting is short, and this keeps time linear in a long condition. */
enum { MAX_OPERAND_TOKENS = 48 };

typedef struct Operand {
    GapNode *node;
    uint64_t shape;      /* a hash of the value that it needs, and of all its text but the names */
    uint32_t first, end; /* its references in the outline */
} Operand;

/* Each switch has other values for its `default`. */
static bool has_operand(const FileGaps *file, const Gap *gap) {
    const Condition *condition = &gap->guard.condition;
    return gap->guard.file == file->coverage && condition->form != CONDITION_MACRO &&
           !str_equal(condition->needs, STR("default")) &&
           condition->first_token < condition->end_token &&
           condition->end_token - condition->first_token <= MAX_OPERAND_TOKENS;
}

/* Such a call only looks at its receiver, or at its arguments. */
static bool only_reads(const Tokens *tokens, const Reference *call) {
    if (call->refers == REFERS_TO_MEMBER)
        return TOKEN_IS_AMONG(
            tokens, call->token,
            " empty size length load get has_value is_empty len is_some is_none ");
    return is_in_capitals(token_text(tokens, call->token)) ||
           TOKEN_IS_AMONG(tokens, call->token, " likely unlikely __builtin_expect ");
}

static bool is_on_local(const Tokens *tokens, const Reference *reference) {
    return reference->refers >= REFERS_TO_LOCAL &&
           (!reference->has_member || (reference->refers == REFERS_TO_LOCAL &&
                                       token_mark(tokens, reference->token + 1) == '.'));
}

/* Leaves only the references that give the operand its values. False if no setting does. */
static bool describe_operand(const Tokens *tokens, const Outline *outline,
                             const Condition *condition, Operand *operand, References *values) {
    uint32_t first = condition->first_token, end = condition->end_token;
    bool named[MAX_OPERAND_TOKENS] = {0};
    const Reference *all = outline->references.items;
    for (size_t i = references_from(outline, first);
         i < outline->references.count && all[i].token < end; i++) {
        const Reference *reference = &all[i],
                        *next = i + 1 < outline->references.count ? reference + 1 : NULL;
        bool is_read = next && next->token == reference->token + 2 && next->is_call &&
                       only_reads(tokens, next);
        if (reference->is_set || is_on_local(tokens, reference) ||
            (is_read && reference->refers >= REFERS_TO_LOCAL && reference->has_member))
            return false;
        if ((reference->has_member && !is_read) ||
            (reference->is_call && only_reads(tokens, reference)))
            continue;
        if (reference->is_call && token_mark(tokens, reference->token + 2) != ')')
            return false;
        VECTOR_PUSH(values, *reference);
        for (uint32_t at = GREATER(reference->first, first);
             at <= reference->token + 2 * reference->is_call && at < end; at++)
            named[at - first] = true;
    }
    /* `!flag` that was never false is `flag` that was never true. */
    Str needs = condition->needs;
    if (token_mark(tokens, first) == '!' && condition->form == CONDITION_TRUTH &&
        !memchr(named + 1, false, end - first - 1)) {
        needs = str_equal(needs, STR("true")) ? STR("false") : STR("true");
        named[0] = true;
    }
    operand->shape = str_hash(needs);
    for (uint32_t at = first; at < end; at++)
        if (!named[at - first] || at == first || !named[at - first - 1])
            operand->shape =
                map_key(operand->shape, named[at - first] ? 0 : str_hash(token_text(tokens, at)));
    return true;
}

void unit_read_outline(Unit *unit, const FileGaps *file, bool assignments) {
    uint64_t *wanted =
        allocate_zeroed(window_count(tokens_count(&file->tokens->code)), sizeof *wanted);
    for (size_t i = 0; i < file->count; i++) {
        const Condition *condition = &file->gaps[i].guard.condition;
        if (has_operand(file, &file->gaps[i]))
            for (uint32_t at = condition->first_token; at < condition->end_token; at++)
                if (token_mark(&file->tokens->code, at) == MARK_WORD)
                    bitmap_set(wanted, at);
    }
    outline_read(&unit->outline, file->tokens,
                 (OutlineRequest){&file->coverage->records, wanted, .assignments = assignments});
    free(wanted);
    References values = {0};
    for (size_t i = 0; i < file->count; i++) {
        const Gap *gap = &file->gaps[i];
        Operand operand = {gap->node, .first = (uint32_t)values.count};
        if (has_operand(file, gap) && describe_operand(&file->tokens->code, &unit->outline,
                                                       &gap->guard.condition, &operand, &values)) {
            operand.end = (uint32_t)values.count;
            VECTOR_PUSH(&unit->operands, operand);
        } else {
            values.count = operand.first;
        }
    }
    VECTOR_FREE(&unit->outline.references);
    unit->outline.references = values;
}

/* A plain name that is no known variable is taken for a constant. */
static uint64_t setting_of(const Project *project, uint32_t unit, const Operand *operand) {
    const Outline *outline = &project->units.items[unit].outline;
    uint64_t setting = operand->shape;
    bool has_variable = false;
    for (uint32_t i = operand->first; i < operand->end; i++) {
        const Reference *reference = &outline->references.items[i];
        uint64_t key = variable_of(project, unit, outline, reference).key;
        if (reference->is_call && outline->language == LANGUAGE_C)
            return 0;
        if (key == 0 &&
            (reference->is_call || (reference->refers == REFERS_TO_MEMBER && !reference->in_scope)))
            return 0;
        has_variable |= key != 0;
        setting = map_key(setting, key ? key : reference->word);
    }
    return has_variable ? setting : 0;
}

void project_find_settings(Project *project) {
    for (uint32_t i = 0; i < project->units.count; i++) {
        Unit *unit = &project->units.items[i];
        VECTOR_EACH (const Operand, operand, &unit->operands)
            operand->node->setting = setting_of(project, i, operand);
        VECTOR_FREE(&unit->operands);
        VECTOR_FREE(&unit->outline.references);
    }
}
