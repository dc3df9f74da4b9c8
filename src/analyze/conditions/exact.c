/* Tokens give the structure and the records give the counts, since compilers cut regions
 * differently: clang's nest, and rustc's are small spans with holes between them. */
#include "analyze/conditions/exact.h"

#include "analyze/conditions/scene.h"

enum { MAX_CHOICES_BACK = 400, MAX_REGIONS_BACK = 4000, MAX_STEPS = 4000 };

static uint64_t start_of(const RegionCount *region) {
    return map_pair(region->line, region->column);
}

static uint64_t place_of(const UnmetFinder *finder, uint32_t token) {
    return map_pair(token_line(&finder->file->code, token), token_column(finder->file, token));
}

/* How many regions start at or before the token. */
static size_t regions_through(const UnmetFinder *finder, uint32_t token) {
    const RegionCounts *regions = &finder->records->regions;
    size_t end = regions_from(regions, token_line(&finder->file->code, token));
    for (uint64_t place = place_of(finder, token);
         end < regions->count && start_of(&regions->items[end]) <= place;)
        end++;
    return end;
}

/* How often the code ran: by the region around its start, or else by the first in it that ran. */
static uint64_t count_of(const UnmetFinder *finder, TokenRange range) {
    const RegionCounts *regions = &finder->records->regions;
    size_t inside = regions_through(finder, range.first);
    uint64_t place = place_of(finder, range.first), count = 0;
    for (size_t i = inside; i-- > inside - LESSER(inside, MAX_REGIONS_BACK);)
        if (map_pair(regions->items[i].end_line, regions->items[i].end_column) > place) {
            count = regions->items[i].count;
            break;
        }
    for (size_t end = regions_through(finder, range.end - 1); count == 0 && inside < end; inside++)
        count = regions->items[inside].count;
    return count;
}

/* The token at which the last region that ran starts, of those before `token`. */
static uint32_t last_that_ran(const UnmetFinder *finder, uint32_t token) {
    const RegionCount *regions = finder->records->regions.items;
    size_t end = regions_through(finder, token);
    for (size_t i = end; i-- > end - LESSER(end, MAX_REGIONS_BACK);)
        if (regions[i].count > 0)
            return token_at(finder->file, regions[i].line, regions[i].column);
    return 0;
}

typedef struct {
    const BranchCount *first, *end;
} ArmRange;

static uint32_t with_parentheses(const Tokens *tokens, uint32_t first) {
    while (token_mark(tokens, first - 1) == '(')
        first--;
    return first;
}

static ArmRange arms_in(const UnmetFinder *finder, TokenRange range) {
    const BranchCounts *all = &finder->records->branches;
    if (all->count == 0)
        return (ArmRange){0};
    uint32_t first = with_parentheses(&finder->file->code, range.first);
    const BranchCount *arm =
        all->items + branches_from(all, token_line(&finder->file->code, first));
    const BranchCount *end = all->items + all->count;
    while (arm < end && map_pair(arm->line, arm->column) < place_of(finder, first))
        arm++;
    ArmRange found = {arm, arm};
    while (found.end < end &&
           map_pair(found.end->line, found.end->column) <= place_of(finder, range.end - 1))
        found.end++;
    return found;
}

/* Arms come first, since a use of a macro has no region of its own. */
static uint64_t evaluations_of(const Scene *scene, const Term *term) {
    ArmRange arms =
        arms_in(scene->finder, scene->finder->outcomes.tree.operands[term->first]->text);
    uint64_t count = 0;
    for (const BranchCount *arm = arms.first;
         arm != arms.end && arm->line == arms.first->line && arm->block == arms.first->block; arm++)
        count = saturating_add(count, arm->taken);
    return arms.first != arms.end ? count : count_of(scene->finder, term->text);
}

static Answer was_evaluated(const Scene *scene, const Term *term) {
    return evaluations_of(scene, term) > 0 ? ANSWER_YES : ANSWER_NO;
}

static const Term *parse_condition(const Scene *scene) {
    TermTree *tree = &scene->finder->outcomes.tree;
    terms_parse(tree, scene->tokens, scene->choice->condition, false);
    return tree->root;
}

static Obstacle obstacle_of(const Scene *scene, Condition condition, TokenRange arms,
                            uint32_t sense) {
    const FileTokens *file = scene->finder->file;
    uint32_t first = with_parentheses(scene->tokens, arms.first);
    return (Obstacle){
        condition,
        .guard_line = token_line(scene->tokens, scene->choice->condition.first),
        .key = map_pair(arms.first, arms.end * 2 + (sense == BRANCH_IF_TRUE)),
        .lines = {token_line(scene->tokens, first), token_line(scene->tokens, arms.end - 1)},
        .column = token_column(file, first),
        .end_column = token_column(file, arms.end - 1),
        .sense = sense};
}

static Obstacle never_was(const Scene *scene, Goal goal) {
    goal = goal_narrow(scene, goal, was_evaluated);
    Condition condition = scene_condition(scene, goal.term->text, truth_name(goal.value),
                                          evaluations_of(scene, goal.term));
    Obstacle obstacle =
        obstacle_of(scene, condition, goal.term->text,
                    goal.value != (goal.term->operation == '!') ? BRANCH_IF_TRUE : BRANCH_IF_FALSE);
    obstacle.guard_line = token_line(scene->tokens, goal.term->text.first);
    return obstacle;
}

/* An empty label stands for a `default` that is not written. */
static Obstacle never_chose(const Scene *scene, TokenRange label) {
    TokenRange subject = scene->choice->condition;
    bool written = label.first < label.end;
    Condition condition =
        scene_condition(scene, subject, written ? scene_text(scene, label) : STR("default"),
                        count_of(scene->finder, subject));
    condition.side_line = written ? token_line(scene->tokens, label.first) : 0;
    condition.form =
        scene->finder->file->language->id == LANGUAGE_RUST ? CONDITION_PATTERN : CONDITION_LABEL;
    return obstacle_of(scene, condition, written ? label : subject, BRANCH_IF_TRUE);
}

/* The first of the labels that lead to the token with no code between them. */
static TokenRange label_before(const Scene *scene, uint32_t token, uint32_t ran) {
    TokenRange found = {0};
    uint32_t code = 0; /* where that of the labels so far starts */
    for (uint32_t at = scene->sides.yes.first + 1; at <= token;
         at = token_after(scene->tokens, at)) {
        if (!is_label(scene->tokens, at) || at <= ran)
            continue;
        TokenRange label = label_at(scene->tokens, at);
        found = at == code ? found : label;
        code = label.end + 1;
    }
    return found;
}

/* The pattern of the arm of a `match` that holds the token, unless the arm was entered. */
static TokenRange pattern_before(const Scene *scene, uint32_t token, uint32_t ran) {
    const Tokens *tokens = scene->tokens;
    uint32_t end = scene->sides.yes.end - 1;
    for (uint32_t at = scene->sides.yes.first + 1; at <= token && at < end;) {
        TokenRange pattern = {at, at};
        while (pattern.end < end && token_mark(tokens, pattern.end) != MARK_FAT_ARROW)
            pattern.end = token_after(tokens, pattern.end);
        /* An arm ends at a comma, or at the last block before the next arrow. */
        uint32_t after_block = 0;
        for (at = pattern.end + 1; at < end && token_mark(tokens, at) != ',';
             at = token_after(tokens, at)) {
            if (token_mark(tokens, at) == MARK_FAT_ARROW && after_block != 0)
                break;
            bool ends =
                token_mark(tokens, at) == '{' && !TOKEN_IS(tokens, token_after(tokens, at), "else");
            after_block = after_block == 0 && ends ? token_after(tokens, at) : after_block;
            if (after_block != 0 && at == pattern.end + 1 && token_mark(tokens, after_block) != ',')
                break;
        }
        at = token_mark(tokens, at) == ',' || after_block == 0 ? at + 1 : after_block;
        if (token < at)
            return ran < pattern.end ? pattern : (TokenRange){0};
    }
    return (TokenRange){0};
}

static bool holds(TokenRange range, uint32_t token) {
    return token >= range.first && token < range.end;
}

/* The token lies in an operand that was never evaluated. */
static Obstacle within_condition(const Scene *scene, const Term *term, uint32_t token) {
    while (term->operation != 0) {
        if (term->operation == '!' || token < term->left->text.end)
            term = term->left;
        else if (was_evaluated(scene, term->right) == ANSWER_YES)
            term = term->right;
        else
            return never_was(scene, (Goal){term->left, term->operation == MARK_AND});
    }
    return (Obstacle){0};
}

/* The token comes right after the statement, so every way that was taken left it early. */
static Obstacle after_statement(const Scene *scene) {
    Sides sides = scene->sides;
    if (scene->choice->kind == CHOICE_SWITCH)
        return scene_has_default(scene) || scene->finder->file->language->id == LANGUAGE_RUST
                   ? (Obstacle){0}
                   : never_chose(scene, (TokenRange){0});
    const Term *root = parse_condition(scene);
    if (token_mark(scene->tokens, root->text.first) == MARK_NUMBER ||
        TOKEN_IS(scene->tokens, root->text.first, "true"))
        return (Obstacle){0};
    if (sides.no.first == sides.no.end ||
        count_of(scene->finder, (TokenRange){sides.no.first + 1, sides.no.end}) == 0)
        return never_was(scene, (Goal){root, false});
    return count_of(scene->finder, sides.yes) == 0 ? never_was(scene, (Goal){root, true})
                                                   : (Obstacle){0};
}

static bool only_closes(const Tokens *tokens, uint32_t at, uint32_t end) {
    while (at < end && token_mark(tokens, at) == '}')
        at++;
    return at == end;
}

/* `ran` is the last token before `token` that is known to have run. */
static Obstacle examine(const Scene *scene, uint32_t token, uint32_t ran) {
    const Choice *choice = scene->choice;
    Sides sides = scene->sides;
    bool rust = scene->finder->file->language->id == LANGUAGE_RUST;
    if (token < choice->condition.first ||
        (token >= sides.no.end && !only_closes(scene->tokens, sides.no.end, token)) ||
        ran >= sides.no.end || count_of(scene->finder, choice->condition) == 0)
        return (Obstacle){0};
    if (token >= sides.no.end)
        return choice_is_statement(choice) ? after_statement(scene) : (Obstacle){0};
    if (choice->kind == CHOICE_SWITCH) {
        TokenRange label = (rust ? pattern_before : label_before)(scene, token, ran);
        return label.first < label.end ? never_chose(scene, label) : (Obstacle){0};
    }
    const Term *root = parse_condition(scene);
    if (token < choice->body) {
        Obstacle found = within_condition(scene, root, token);
        /* What a pattern binds counts with the body. */
        bool binds = rust && (choice->kind == CHOICE_RANGE_LOOP ||
                              TOKEN_IS(scene->tokens, root->text.first, "let"));
        return found.key == 0 && binds && count_of(scene->finder, sides.yes) == 0
                   ? never_was(scene, (Goal){root, true})
                   : found;
    }
    if (holds(sides.yes, token) && ran < sides.yes.first)
        return never_was(scene, (Goal){root, true});
    /* rustc counts an `else` that is not written on the closing brace. */
    bool on_brace = rust && choice->kind == CHOICE_IF && token + 1 == sides.yes.end &&
                    sides.no.first == sides.no.end;
    if (!on_brace && !(holds(sides.no, token) && ran < sides.no.first))
        return (Obstacle){0};
    Obstacle found = never_was(scene, (Goal){root, false});
    found.condition.side_line =
        choice->kind == CHOICE_IF && !on_brace ? token_line(scene->tokens, sides.no.first) : 0;
    return found;
}

/* Whether the function around the token is declared to return an Option. */
static bool returns_option(const UnmetFinder *finder, uint32_t token) {
    const Tokens *tokens = &finder->file->code;
    const FunctionCount *function = function_around(finder->records, token_line(tokens, token));
    uint32_t at = function ? tokens_from_line(finder->file, function->line) : token;
    while (at < token && token_mark(tokens, at) != MARK_ARROW && token_mark(tokens, at) != '{')
        at = token_after(tokens, at);
    return token_mark(tokens, at) == MARK_ARROW && TOKEN_IS(tokens, at + 1, "Option");
}

/* Rust's `value?`: the region on the mark counts the early returns. */
static Obstacle never_failed(UnmetFinder *finder, uint32_t mark) {
    const Tokens *tokens = &finder->file->code;
    uint32_t first = mark;
    for (int step = 0; step < MAX_STEPS && first > 0; step++) {
        unsigned before = token_mark(tokens, first - 1), next = token_mark(tokens, first);
        uint32_t angle = token_angle_partner(tokens, first - 1);
        if (before == '>' && angle < first - 1 && token_mark(tokens, angle - 1) == MARK_SCOPE)
            first = angle;
        else if (before == '.' || before == MARK_SCOPE ||
                 (next != MARK_WORD &&
                  (before == ')' || before == ']' || before == '?' || before == '!' ||
                   before == MARK_STRING ||
                   (before == MARK_WORD &&
                    !token_is_among(tokens, first - 1, " return match if in while ")))))
            first = token_before(tokens, first - 1) + 1;
        else
            break;
    }
    Choice choice = {
        CHOICE_LOGIC, {first, mark}, mark, {token_line(tokens, first), token_line(tokens, mark)}};
    Scene scene = scene_of(finder, &choice);
    uint64_t count = first < mark ? count_of(finder, choice.condition) : 0;
    if (count == 0)
        return (Obstacle){0};
    Condition condition = scene_condition(
        &scene, choice.condition, returns_option(finder, mark) ? STR("None") : STR("Err"), count);
    condition.form = CONDITION_PATTERN;
    Obstacle obstacle =
        obstacle_of(&scene, condition, (TokenRange){mark, mark + 1}, BRANCH_IF_TRUE);
    obstacle.guard_line = token_line(tokens, mark);
    return obstacle;
}

Obstacle obstacle_before(UnmetFinder *finder, uint32_t token) {
    const Tokens *tokens = &finder->file->code;
    if (token >= tokens_count(tokens))
        return (Obstacle){0};
    if (finder->file->language->id == LANGUAGE_RUST && token_mark(tokens, token) == '?')
        return never_failed(finder, token);
    uint32_t line = token_line(tokens, token), ran = last_that_ran(finder, token);
    const FunctionCount *function = function_around(finder->records, line);
    size_t end = choices_through(&finder->choices, line);
    for (size_t i = end; i-- > end - LESSER(end, MAX_CHOICES_BACK);) {
        const Choice *choice = &finder->choices.items[i];
        if (function && choice->lines.first < function->line)
            break;
        Scene scene = scene_of(finder, choice);
        Obstacle found = examine(&scene, token, ran);
        if (found.key != 0)
            return found;
    }
    return (Obstacle){0};
}

static Condition unmet_of_operand(const Scene *scene, const BranchCount *arm) {
    parse_condition(scene);
    const TermTree *tree = &scene->finder->outcomes.tree;
    for (unsigned i = 0; i < tree->operand_count; i++) {
        const Term *operand = tree->operands[i];
        ArmRange arms = arms_in(scene->finder, operand->text);
        /* Other tests inside the operand, or in its macro, are not the operand's own. */
        if (arms.first == arms.end || arm < arms.first || arm >= arms.end ||
            arms.first->block != arm->block || arms.first->line != arm->line ||
            (arms.end - arms.first > 2 && arms.first[2].line == arm->line &&
             arms.first[2].column == arm->column))
            continue;
        return scene_condition(scene, operand->text, truth_name(arm->flags & BRANCH_IF_TRUE),
                               evaluations_of(scene, operand));
    }
    return (Condition){0};
}

Condition unmet_of_positioned_arm(UnmetFinder *finder, const BranchCount *arm) {
    uint32_t token = token_at(finder->file, arm->line, arm->column);
    bool labelled = is_label(&finder->file->code, token);
    size_t end = choices_through(&finder->choices, arm->line);
    for (size_t i = end; i-- > end - LESSER(end, MAX_CHOICES_BACK);) {
        const Choice *choice = &finder->choices.items[i];
        bool is_switch = choice->kind == CHOICE_SWITCH;
        if (labelled ? !is_switch : !holds(choice->condition, token))
            continue;
        Scene scene = scene_of(finder, choice);
        if (labelled && !holds(scene.sides.yes, token))
            continue;
        if (!is_switch)
            return unmet_of_operand(&scene, arm);
        if (!(arm->flags & BRANCH_IF_TRUE) ||
            (!labelled && (token != choice->condition.first || scene_has_default(&scene))))
            break;
        return never_chose(&scene, labelled ? label_at(scene.tokens, token) : (TokenRange){0})
            .condition;
    }
    return (Condition){0};
}
