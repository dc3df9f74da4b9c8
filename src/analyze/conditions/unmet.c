/* The value that a whole condition never had follows from where the gap lies in the text: in the
 * body, after `else`, or past the statement. The branch records then narrow it to one operand. */
#include "analyze/conditions/exact.h"
#include "analyze/conditions/scene.h"

#include "base/number.h"

enum { MAX_CHOICES_BACK = 24, MAX_CHOICES_INFERRED = 200, MAX_LABEL_TOKENS = 400 };

void unmet_start(UnmetFinder *finder, const FileTokens *file, const Records *records,
                 Arena *arena) {
    finder->file = file;
    finder->records = records;
    finder->arena = arena;
    choices_find(&finder->choices, file, &records->lines);
}

void unmet_free(UnmetFinder *finder) {
    VECTOR_FREE(&finder->choices);
    buffer_free(&finder->scratch);
}

/* The one statement whose header holds the line, or else the one expression; NULL if several do. */
static const Choice *choice_on_line(const Choices *choices, uint32_t line, bool statement) {
    const Choice *found = NULL;
    size_t end = choices_through(choices, line);
    for (size_t i = end - LESSER(end, MAX_CHOICES_BACK); i < end; i++) {
        const Choice *choice = &choices->items[i];
        if (choice->lines.last < line || choice_is_statement(choice) != statement)
            continue;
        if (found)
            return NULL;
        found = choice;
    }
    return found;
}

/* The first record on a line that holds nothing from before the token; NULL if there is none. */
static const LineCount *record_from(const Scene *scene, uint32_t at) {
    /* What ends the way before, as in "} else {", has no count of its own. */
    uint32_t before = at - 1;
    while (token_mark(scene->tokens, before) == '}' && TOKEN_IS(scene->tokens, at, "else") &&
           token_line(scene->tokens, before) == token_line(scene->tokens, at) &&
           TOKEN_IS(scene->tokens, at + 1, "if"))
        before--;
    if (scene->choice->kind == CHOICE_TERNARY &&
        token_line(scene->tokens, before) == token_line(scene->tokens, at))
        before--; /* a ? or : that leads its line */
    const LineCounts *lines = &scene->finder->records->lines;
    size_t index = lines_from(lines, token_line(scene->tokens, before) + 1);
    return index < lines->count ? &lines->items[index] : NULL;
}

/* The first record that is the side's own; NULL if there is none. */
static const LineCount *side_start(const Scene *scene, TokenRange side) {
    const LineCount *record = side.first < side.end ? record_from(scene, side.first) : NULL;
    if (!record)
        return NULL;
    /* A closing brace's line belongs to what follows it. */
    uint32_t last = side.end - 1 - (token_mark(scene->tokens, side.end - 1) == '}');
    return record->line <= token_line(scene->tokens, last) ? record : NULL;
}

static bool gap_holds(const Gap *gap, const LineCount *record) {
    size_t low = 0, high = gap->line_count;
    while (record && low < high) {
        size_t middle = low + (high - low) / 2;
        if (gap->lines[middle] == record->line)
            return true;
        if (gap->lines[middle] < record->line)
            low = middle + 1;
        else
            high = middle;
    }
    return false;
}

/* The value that the counts of its sides show the whole condition never to have had. */
static Answer missing_by_sides(const Scene *scene) {
    const LineCount *yes = side_start(scene, scene->sides.yes);
    const LineCount *no = side_start(scene, scene->sides.no);
    if (yes && yes->count == 0)
        return ANSWER_YES;
    return no && no->count == 0 ? ANSWER_NO : ANSWER_UNKNOWN;
}

static bool side_jumps(const Scene *scene, TokenRange side) {
    for (uint32_t at = side.first; at < side.end; at++)
        if (token_is_among(scene->tokens, at, " goto break continue "))
            return true;
    return false;
}

/* For a gap that the choice guards, but that starts in none of its sides. */
static Answer missing_for_later_gap(const Scene *scene, const Gap *gap) {
    Answer answer = missing_by_sides(scene);
    if (answer != ANSWER_UNKNOWN || !choice_is_statement(scene->choice))
        return answer;
    Sides sides = scene->sides;
    if (gap->line >= scene->choice->lines.first &&
        gap->line < token_line(scene->tokens, sides.no.end - 1))
        return ANSWER_UNKNOWN;
    bool has_else = sides.no.first < sides.no.end;
    if (side_start(scene, sides.yes))
        return side_start(scene, sides.no) ? ANSWER_UNKNOWN : ANSWER_NO;
    if (has_else)
        return side_start(scene, sides.no) ? ANSWER_YES : ANSWER_UNKNOWN;
    if (gap_holds(gap, record_from(scene, sides.no.end)))
        return ANSWER_NO;
    return scene->choice->kind == CHOICE_IF && side_jumps(scene, sides.yes) ? ANSWER_UNKNOWN
                                                                            : ANSWER_NO;
}

/* An operand that starts a line which never ran was not evaluated, whatever the branches say. */
static Answer was_evaluated(const Scene *scene, const Term *term) {
    Answer answer = outcomes_evaluated(&scene->finder->outcomes, term->first);
    if (answer != ANSWER_UNKNOWN)
        return answer;
    const Term *before = scene->finder->outcomes.tree.operands[term->first - 1];
    uint32_t line = token_line(scene->tokens, term->text.first);
    const LineCount *record = line_find(&scene->finder->records->lines, line);
    return record && record->count == 0 && token_line(scene->tokens, before->text.end - 1) < line
               ? ANSWER_NO
               : ANSWER_UNKNOWN;
}

/* For a gap that starts within the condition: what would lead to the operand on its first line. */
static Goal goal_within(const Scene *scene, const Term *term, uint32_t line) {
    while (term->operation != 0) {
        if (term->operation == '!' || token_line(scene->tokens, term->left->text.end - 1) >= line)
            term = term->left;
        else if (token_line(scene->tokens, term->right->text.first) < line &&
                 (term->right->operation != 0 || was_evaluated(scene, term->right) != ANSWER_NO))
            term = term->right;
        else
            return (Goal){term->left, term->operation == MARK_AND};
    }
    return (Goal){0};
}

/* Whether the first arm of a two-way test is known to be the true one. GCC turns `c ? 1 : x` round,
 * and clang's notes, which mark no fall-through, `!c`. */
static bool true_arm_is_first(const Scene *scene, Fork fork) {
    uint32_t flags = fork.arms[0]->flags | fork.arms[1]->flags;
    return (flags & BRANCH_FALLTHROUGH) && choice_is_statement(scene->choice) &&
           token_mark(scene->tokens, scene->sides.yes.first) != ';';
}

static bool leads_into(const Scene *scene, const BranchCount *arm, TokenRange side) {
    const LineCount *start = side_start(scene, side);
    return start && arm->target_line >= start->line &&
           arm->target_line <= token_line(scene->tokens, side.end - 1);
}

/* The value of the whole condition that an untaken arm of its last operand stands for. */
static Answer missing_at_last_fork(const Scene *scene, Fork fork) {
    bool second = fork.arms[0]->taken > 0;
    Answer answer = missing_by_sides(scene);
    if (answer != ANSWER_UNKNOWN)
        return answer;
    const BranchCount *untaken = fork.arms[second], *taken = fork.arms[!second];
    bool untaken_enters = leads_into(scene, untaken, scene->sides.yes);
    if (untaken_enters != leads_into(scene, taken, scene->sides.yes))
        return untaken_enters ? ANSWER_YES : ANSWER_NO;
    if (scene->finder->outcomes.fork_count == 1 && side_start(scene, scene->sides.yes))
        return ANSWER_NO;
    if (true_arm_is_first(scene, fork))
        return second ? ANSWER_NO : ANSWER_YES;
    return ANSWER_UNKNOWN;
}

static Goal goal_of_gap(const Scene *scene, const Gap *gap) {
    const Outcomes *outcomes = &scene->finder->outcomes;
    const Term *root = outcomes->tree.root;
    if (gap->line > token_line(scene->tokens, root->text.first) &&
        gap->line <= token_line(scene->tokens, root->text.end - 1))
        return goal_within(scene, root, gap->line);
    Answer answer = gap_holds(gap, side_start(scene, scene->sides.yes)) ? ANSWER_YES
                    : gap_holds(gap, side_start(scene, scene->sides.no))
                        ? ANSWER_NO
                        : missing_for_later_gap(scene, gap);
    /* `if (c) break;` on one line leaves only the order of the arms. */
    if (answer == ANSWER_UNKNOWN && outcomes->matched && outcomes->fork_count == 1 &&
        !gap->guard.inferred &&
        (outcomes->forks[0].arms[0]->taken == 0) != (outcomes->forks[0].arms[1]->taken == 0))
        answer = missing_at_last_fork(scene, outcomes->forks[0]);
    return answer == ANSWER_UNKNOWN ? (Goal){0} : (Goal){root, answer == ANSWER_YES};
}

/* The first of the labels that lead to the line with no code between; 0 if there is none. */
static uint32_t label_above(const Scene *scene, uint32_t line) {
    const LineCounts *lines = &scene->finder->records->lines;
    size_t index = lines_from(lines, line);
    uint32_t at = tokens_from_line(scene->finder->file, line), found = 0;
    uint32_t floor = index > 0 ? lines->items[index - 1].line : 0;
    if (is_label(scene->tokens, at))
        found = at;
    for (int step = 0; step < MAX_LABEL_TOKENS && --at > scene->sides.yes.first; step++) {
        unsigned mark = token_mark(scene->tokens, at);
        if (token_line(scene->tokens, at) <= floor || (found && (mark == ';' || mark == '}')))
            break;
        found = is_label(scene->tokens, at) ? at : found;
    }
    return found;
}

static Condition unmet_of_switch(const Scene *scene, uint32_t line, uint64_t hits) {
    Condition condition = {0};
    uint32_t last = token_line(scene->tokens, scene->sides.yes.end - 1);
    if (line > scene->choice->lines.last && line < last) {
        uint32_t label = label_above(scene, line);
        if (label != 0) {
            Str needs = scene_text(scene, label_at(scene->tokens, label));
            condition = scene_condition(scene, scene->choice->condition, needs, hits);
            condition.side_line = token_line(scene->tokens, label);
        }
    } else if (line >= last && last > scene->choice->lines.last &&
               scene->finder->file->language->id != LANGUAGE_RUST && !scene_has_default(scene)) {
        condition = scene_condition(scene, scene->choice->condition, STR("default"), hits);
    }
    return condition;
}

static bool explain_gap(UnmetFinder *finder, const Choice *choice, Gap *gap, uint64_t hits) {
    Scene scene = scene_of(finder, choice);
    if (choice->kind == CHOICE_SWITCH) {
        gap->guard.condition = unmet_of_switch(&scene, gap->line, hits);
        return gap->guard.condition.text.size > 0;
    }
    const Outcomes *outcomes = &finder->outcomes;
    outcomes_find(&finder->outcomes, scene.tokens, choice, &finder->records->branches);
    Goal goal = goal_of_gap(&scene, gap);
    if (!goal.term)
        return false;
    bool in_else = goal.term == outcomes->tree.root && !goal.value &&
                   gap_holds(gap, side_start(&scene, scene.sides.no));
    goal = goal_narrow(&scene, goal, was_evaluated);
    bool has_own_fork = outcomes->matched || (goal.term->first == 0 && outcomes->fork_count > 0);
    if (has_own_fork && (gap->guard.inferred || outcomes->tree.operand_count > 1))
        hits = fork_evaluations(outcomes->forks[goal.term->first]);
    gap->guard.condition = scene_condition(&scene, goal.term->text, truth_name(goal.value), hits);
    gap->guard.condition.side_line = in_else ? token_line(scene.tokens, scene.sides.no.first) : 0;
    return true;
}

static bool starts_a_side(const Scene *scene, uint32_t line) {
    if (scene->choice->kind == CHOICE_SWITCH) {
        uint32_t label = label_above(scene, line), at = scene->sides.yes.first + 1;
        while (at < label && at < scene->sides.yes.end)
            at = token_after(scene->tokens, at);
        return at == label && at < scene->sides.yes.end;
    }
    const LineCount *yes = side_start(scene, scene->sides.yes);
    const LineCount *no = side_start(scene, scene->sides.no);
    return (yes && yes->line == line) || (no && no->line == line);
}

/* A statement that ran, and one of whose sides the gap starts, is its guard for certain. */
static bool explain_by_place(UnmetFinder *finder, Gap *gap) {
    const LineCounts *lines = &finder->records->lines;
    size_t end = choices_through(&finder->choices, gap->line - 1);
    uint32_t top = gap->function ? gap->function->line : 0;
    for (size_t i = end; i-- > end - LESSER(end, MAX_CHOICES_INFERRED);) {
        const Choice *choice = &finder->choices.items[i];
        if (choice->lines.first < top)
            break;
        const LineCount *header = &lines->items[lines_from(lines, choice->lines.first)];
        if (!choice_is_statement(choice) || header->line > choice->lines.last || header->count == 0)
            continue;
        Scene scene = scene_of(finder, choice);
        if (!starts_a_side(&scene, gap->line))
            continue;
        if (gap->guard.line < choice->lines.first || gap->guard.line > choice->lines.last)
            gap->guard =
                (Guard){gap->file, .hits = header->count, .line = header->line, .inferred = true};
        explain_gap(finder, choice, gap, header->count);
        return true;
    }
    return false;
}

/* The `?:` one of whose sides starts the gap. A chain of them may put any one's test on a line. */
static bool explain_alternative(UnmetFinder *finder, Gap *gap) {
    size_t end = choices_through(&finder->choices, gap->line - 1);
    for (size_t i = end; i-- > end - LESSER(end, MAX_CHOICES_BACK);) {
        const Choice *choice = &finder->choices.items[i];
        if (choice->kind != CHOICE_TERNARY)
            continue;
        Scene scene = scene_of(finder, choice);
        if (starts_a_side(&scene, gap->line) &&
            gap->guard.line <= token_line(scene.tokens, scene.sides.no.end - 1) &&
            gap->guard.line >= choice->lines.first)
            return explain_gap(finder, choice, gap, gap->guard.hits);
    }
    return false;
}

void unmet_of_gap(UnmetFinder *finder, Gap *gap) {
    if (gap->kind != GAP_BRANCH || (gap->guard.inferred && explain_by_place(finder, gap)) ||
        gap->guard.file != gap->file || explain_alternative(finder, gap))
        return;
    const Choice *choice = choice_on_line(&finder->choices, gap->guard.line, true);
    choice = choice ? choice : choice_on_line(&finder->choices, gap->guard.line, false);
    if (!choice)
        return;
    Scene scene = scene_of(finder, choice);
    /* An inferred guard is a guess, which holds only for the code that comes right after it. */
    if (!gap->guard.inferred || gap->line <= choice->lines.last ||
        gap_holds(gap, record_from(&scene, scene.sides.no.end)))
        explain_gap(finder, choice, gap, gap->guard.hits);
}

/* Instances add their arms by position, so where only some can throw, different tests mix. */
static bool arms_may_be_mixed(const Scene *scene, const BranchCount *arm) {
    const Records *records = scene->finder->records;
    const FunctionCount *function = function_around(records, arm->line);
    if (!function || function == &VECTOR_LAST(&records->functions) ||
        function[1].line != function->line)
        return false;
    const LineCount *line = line_find(&records->lines, arm->line);
    return arm_group_at(&records->branches, branches_from(&records->branches, arm->line))
                   .exceptions > 0 &&
           !(line && scene->choice->kind == CHOICE_IF &&
             fork_evaluations(scene->finder->outcomes.forks[0]) == line->count);
}

Condition unmet_of_arm(UnmetFinder *finder, const BranchCount *arm) {
    if (arm->column != 0)
        return unmet_of_positioned_arm(finder, arm);
    const Choice *choice = choice_on_line(&finder->choices, arm->line, true);
    choice = choice ? choice : choice_on_line(&finder->choices, arm->line, false);
    if (!choice)
        return (Condition){0};
    Scene scene = scene_of(finder, choice);
    if (choice->kind == CHOICE_SWITCH) {
        const LineCount *line = line_find(&finder->records->lines, arm->line);
        return unmet_of_switch(&scene, arm->target_line, line ? line->count : 0);
    }
    const Outcomes *outcomes = &finder->outcomes;
    outcomes_find(&finder->outcomes, scene.tokens, choice, &finder->records->branches);
    if (!outcomes->matched || arms_may_be_mixed(&scene, arm))
        return (Condition){0};
    for (unsigned i = 0; i < outcomes->fork_count; i++) {
        Fork fork = outcomes->forks[i];
        if ((fork.arms[0] != arm && fork.arms[1] != arm) || fork_evaluations(fork) == 0)
            continue;
        bool value = outcomes->missing[i];
        if (i + 1 == outcomes->fork_count) {
            Answer whole = missing_at_last_fork(&scene, fork);
            if (whole == ANSWER_UNKNOWN)
                break;
            value = (whole == ANSWER_YES) != outcomes->negated;
        }
        return scene_condition(&scene, outcomes->tree.operands[i]->text, truth_name(value),
                               fork_evaluations(fork));
    }
    return (Condition){0};
}
