#include "analyze/conditions/scene.h"

enum { MAX_LABEL_TOKENS = 400 };

Scene scene_of(UnmetFinder *finder, const Choice *choice) {
    const Tokens *tokens = &finder->file->code;
    return (Scene){finder, tokens, choice, choice_sides(tokens, choice)};
}

Str scene_text(const Scene *scene, TokenRange range) {
    Buffer *text = &scene->finder->scratch;
    text->size = 0;
    tokens_join(text, scene->tokens, range.first, range.end);
    return arena_copy(scene->finder->arena, buffer_str(text));
}

Condition scene_condition(const Scene *scene, TokenRange text, Str needs, uint64_t evaluations) {
    return (Condition){.text = scene_text(scene, text),
                       .needs = needs,
                       .evaluations = evaluations,
                       .lines = scene->choice->lines,
                       .end_token = text.end,
                       .first_token = text.first,
                       .form = scene->choice->kind == CHOICE_RANGE_LOOP ? CONDITION_RANGE
                                                                        : CONDITION_TRUTH};
}

bool scene_has_default(const Scene *scene) {
    for (uint32_t at = scene->sides.yes.first + 1; at < scene->sides.yes.end;
         at = token_after(scene->tokens, at))
        if (TOKEN_IS(scene->tokens, at, "default"))
            return true;
    return false;
}

/* `a && b` that was never true is down to one of them. One that was never false is not. */
Goal goal_narrow(const Scene *scene, Goal goal,
                 Answer (*was_evaluated)(const Scene *, const Term *)) {
    const Term *term = goal.term;
    if (term->operation == '!') {
        Goal inner = goal_narrow(scene, (Goal){term->left, !goal.value}, was_evaluated);
        return inner.term == term->left ? goal : inner;
    }
    if (term->operation != (goal.value ? MARK_AND : MARK_OR))
        return goal;
    Answer reached = was_evaluated(scene, term->right);
    if (reached == ANSWER_UNKNOWN)
        return goal;
    return goal_narrow(scene, (Goal){reached == ANSWER_YES ? term->right : term->left, goal.value},
                       was_evaluated);
}

bool is_label(const Tokens *tokens, uint32_t at) {
    return TOKEN_IS(tokens, at, "case") ||
           (TOKEN_IS(tokens, at, "default") && token_mark(tokens, at + 1) == ':');
}

TokenRange label_at(const Tokens *tokens, uint32_t at) {
    uint32_t end = at;
    while (end - at < MAX_LABEL_TOKENS && token_mark(tokens, end) != ':' &&
           token_mark(tokens, end) != MARK_NONE)
        end = token_after(tokens, end);
    return (TokenRange){at, end};
}
