/* Finds the names in code that may be functions, with what can be seen of their receivers. */
#include "source/scanner.h"

enum { MAX_LOCALS_SEARCHED = 200, MAX_STEPS = 8 };

/* A name after one of these words is used, and not declared. */
static inline bool leads_expression(const Tokens *tokens, uint32_t at) {
    switch (token_text(tokens, at).size) {
    case 2:
        return TOKEN_IS(tokens, at, "if") || TOKEN_IS(tokens, at, "do") ||
               TOKEN_IS(tokens, at, "or");
    case 3:
        return TOKEN_IS(tokens, at, "for") || TOKEN_IS(tokens, at, "new") ||
               TOKEN_IS(tokens, at, "and") || TOKEN_IS(tokens, at, "not");
    case 4:
        return TOKEN_IS(tokens, at, "else") || TOKEN_IS(tokens, at, "case") ||
               TOKEN_IS(tokens, at, "goto");
    case 5:
        return TOKEN_IS(tokens, at, "while") || TOKEN_IS(tokens, at, "throw");
    case 6:
        return TOKEN_IS(tokens, at, "return") || TOKEN_IS(tokens, at, "switch") ||
               TOKEN_IS(tokens, at, "sizeof") || TOKEN_IS(tokens, at, "delete");
    default:
        return str_starts_with(token_text(tokens, at), STR("co_")) &&
               TOKEN_IS_AMONG(tokens, at, " co_return co_await co_yield ");
    }
}

/* The word before any template arguments that end here. */
static uint32_t before_angles(const Tokens *tokens, uint32_t at) {
    uint32_t open = token_mark(tokens, at) == '>' ? token_angle_partner(tokens, at) : at;
    return open < at ? open - 1 : at;
}

static uint32_t after_angles(const Tokens *tokens, uint32_t at) {
    uint32_t close = token_mark(tokens, at) == '<' ? token_angle_partner(tokens, at) : at;
    return close > at ? close + 1 : at;
}

/* NULL unless the function has a typedef of that name. */
static const TypeName *find_alias(const Scanner *scanner, Word word) {
    size_t count = scanner->aliases.count;
    for (size_t i = count; i-- > count - LESSER(count, MAX_LOCALS_SEARCHED);)
        if (scanner->aliases.items[i].word == word)
            return &scanner->outline->steps.items[scanner->aliases.items[i].step - 1].type;
    return NULL;
}

static WrittenType type_within(const Scanner *scanner, uint32_t at, int depth) {
    const Tokens *tokens = scanner->tokens;
    WrittenType type = {0};
    for (;; at--) {
        unsigned mark = token_mark(tokens, at);
        if (mark == '*' || mark == '&' || mark == MARK_AND)
            type.indirect = true;
        else if (!TOKEN_IS(tokens, at, "const") && !TOKEN_IS(tokens, at, "volatile"))
            break;
    }
    uint32_t name = before_angles(tokens, at);
    if (token_mark(tokens, name) != MARK_WORD || depth > MAX_STEPS)
        return type;
    bool scoped = token_mark(tokens, name - 1) == MARK_SCOPE;
    type.first = name;
    type.name.name = word_at(scanner, name);
    const TypeName *alias = scoped ? NULL : find_alias(scanner, type.name.name);
    if (alias) {
        type.name = *alias;
    } else if (name < at) {
        TypeName last = type_within(scanner, at - 1, depth + 1).name;
        type.name.element = last.element ? last.element : last.name;
    }
    WrittenType outer = scoped ? type_within(scanner, name - 2, depth + 1) : (WrittenType){0};
    if (outer.name.name != WORD_NONE) {
        type.first = outer.first;
        type.name.scope = outer.name.name;
        /* An iterator leads to what its container holds. */
        if (str_ends_with(token_text(tokens, name), STR("iterator")))
            type = (WrittenType){outer.name, outer.first, true};
    }
    return type;
}

WrittenType type_ending_at(const Scanner *scanner, uint32_t at) {
    return type_within(scanner, at, 0);
}

uint8_t count_arguments(const Tokens *tokens, uint32_t open, uint8_t *defaults) {
    uint32_t close = token_partner(tokens, open);
    if (close <= open || token_mark(tokens, close - 1) == '.' ||
        TOKEN_IS(tokens, close - 1, "__VA_ARGS__"))
        return ARGUMENTS_UNKNOWN;
    if (close == open + 1 || (close == open + 2 && TOKEN_IS(tokens, open + 1, "void")))
        return 0;
    uint8_t count = 1;
    for (uint32_t at = open + 1; at < close && count < ARGUMENTS_UNKNOWN;) {
        unsigned mark = token_mark(tokens, at);
        count = (uint8_t)(count + (mark == ','));
        if (defaults && mark == '=')
            ++*defaults;
        at = GREATER(after_angles(tokens, at), token_after(tokens, at));
    }
    return count;
}

uint32_t add_step(Scanner *scanner, Step step) {
    uint64_t hash = step.type.name + 3 * step.member + step.of;
    uint32_t *recent = &scanner->recent_steps[hash % COUNT_OF(scanner->recent_steps)];
    const Step *known = *recent ? &scanner->outline->steps.items[*recent - 1] : NULL;
    if (!known || known->member != step.member || known->of != step.of ||
        memcmp(&known->type, &step.type, sizeof step.type) != 0) {
        VECTOR_PUSH(&scanner->outline->steps, step);
        *recent = (uint32_t)scanner->outline->steps.count;
    }
    return *recent;
}

uint32_t type_step(Scanner *scanner, uint32_t last) {
    return add_step(scanner, (Step){.type = type_ending_at(scanner, last).name});
}

Local *find_local(const Scanner *scanner, Word word) {
    size_t count = scanner->locals.count;
    for (size_t i = count; i-- > count - LESSER(count, MAX_LOCALS_SEARCHED);)
        if (scanner->locals.items[i].word == word)
            return &scanner->locals.items[i];
    return NULL;
}

static bool makes_its_argument(const Tokens *tokens, uint32_t at) {
    return TOKEN_IS_AMONG(tokens, at, " make_unique make_shared ");
}

static uint32_t step_of_word(Scanner *scanner, uint32_t at, int depth) {
    const Tokens *tokens = scanner->tokens;
    Word word = word_at(scanner, at);
    unsigned before = token_mark(tokens, at - 1);
    if (before == '.' || before == MARK_ARROW || before == MARK_SCOPE) {
        uint32_t of = before == MARK_SCOPE ? type_step(scanner, at - 2)
                                           : step_ending_at(scanner, at - 2, depth + 1);
        return add_step(scanner, (Step){.member = word, .of = of});
    }
    if (TOKEN_IS(tokens, at, "this") || TOKEN_IS(tokens, at, "self"))
        return add_step(scanner,
                        (Step){.type = {.scope = scanner->self_type, .name = scanner->context}});
    Local *local = find_local(scanner, word);
    if (local && local->step == 0)
        local->step = type_step(scanner, local->type_end - 1);
    return local ? local->step : add_step(scanner, (Step){.member = word});
}

uint32_t step_ending_at(Scanner *scanner, uint32_t at, int depth) {
    const Tokens *tokens = scanner->tokens;
    unsigned mark = depth < MAX_STEPS ? token_mark(tokens, at) : MARK_NONE;
    uint32_t open = token_partner(tokens, at), name = before_angles(tokens, open - 1);
    if (mark == MARK_WORD)
        return step_of_word(scanner, at, depth);
    if (mark == ']' && open < at)
        return step_ending_at(scanner, open - 1, depth + 1);
    if (mark != ')' || open >= at)
        return add_step(scanner, (Step){0});
    if (token_mark(tokens, name) == MARK_WORD && !leads_expression(tokens, name)) {
        bool converts = str_ends_with(token_text(tokens, name), STR("cast")) ||
                        makes_its_argument(tokens, name);
        return converts && name < open - 1 ? type_step(scanner, open - 2)
                                           : step_of_word(scanner, name, depth);
    }
    uint32_t inner = token_partner(tokens, open + 1);
    if (inner > open + 1 && token_mark(tokens, inner - 1) == '*') /* ((T *)p) */
        return type_step(scanner, inner - 1);
    return step_ending_at(scanner, at - 1, depth + 1);
}

static bool bounds_statement(const Scanner *scanner, uint32_t at) {
    const Tokens *tokens = scanner->tokens;
    unsigned mark = token_mark(tokens, at);
    if (mark == ')')
        return TOKEN_IS_AMONG(tokens, token_before(tokens, at), " if while for ");
    return mark == ';' || mark == MARK_NONE || TOKEN_IS(tokens, at, "else") ||
           ((mark == '{' || mark == '}') && at >= scanner->table_end);
}

/* A statement may have a count on only one of its lines. With none, it was not compiled. */
static uint32_t record_for(Scanner *scanner, uint32_t at) {
    const LineCounts *lines = &scanner->records->lines;
    const Tokens *tokens = scanner->tokens;
    uint32_t next = scanner->near_record =
        (uint32_t)lines_from_near(lines, scanner->near_record, token_line(tokens, at));
    if (next < lines->count && lines->items[next].line == token_line(tokens, at))
        return next + 1;
    if (!scanner->has_declarations || lines->count == 0 || at < scanner->table_end)
        return 0;
    for (uint32_t i = at; next > 0 && at - i < MAX_STATEMENT_TOKENS; i--) {
        if (i < at && bounds_statement(scanner, i))
            break;
        if (token_line(tokens, i) <= lines->items[next - 1].line)
            return next;
    }
    for (uint32_t i = at; next < lines->count && i - at < MAX_STATEMENT_TOKENS; i++) {
        if (token_line(tokens, i) >= lines->items[next].line)
            return next + 1;
        if (bounds_statement(scanner, i))
            break;
    }
    return 0;
}

/* Generated tables name the same things thousands of times, and the first says all. */
static bool repeats_in_table(Scanner *scanner, const Mention *mention) {
    if (!mention->in_table || mention->record != 0 || mention->step != 0 ||
        scanner->target != &scanner->outline->mentions)
        return false;
    uint64_t key = mention->word + ((uint64_t)scanner->table_end << 16 |
                                    (uint64_t)mention->use << 8 | mention->arguments);
    uint64_t *slot = &scanner->table_words[key % COUNT_OF(scanner->table_words)];
    bool repeats = *slot == key;
    *slot = key;
    return repeats;
}

void add_mention(Scanner *scanner, uint32_t at, Word word, uint32_t step, Manner manner) {
    Mentions *target = scanner->target;
    VECTOR_RESERVE(target, target->count + 1);
    Mention *mention = &target->items[target->count];
    *mention =
        (Mention){word,
                  scanner->context,
                  step,
                  token_line(scanner->tokens, at),
                  at,
                  .record = target == &scanner->outline->mentions ? record_for(scanner, at) : 0,
                  .use = manner.use,
                  .access = manner.access,
                  .arguments = manner.arguments,
                  .in_table = at < scanner->table_end && !scanner->unmeasured};
    target->count += !repeats_in_table(scanner, mention);
}

/* `open` is the token after the type or the variable. */
static void add_construction(Scanner *scanner, uint32_t at, uint32_t step, uint32_t open) {
    unsigned mark = token_mark(scanner->tokens, open);
    uint8_t count = mark == '(' || mark == '{' ? count_arguments(scanner->tokens, open, NULL) : 0;
    add_mention(scanner, at, WORD_NONE, step, (Manner){USE_CONSTRUCT, .arguments = count});
}

/* The last token of the expression that starts here. */
static uint32_t expression_last(const Tokens *tokens, uint32_t at) {
    for (uint32_t first = at; at - first < MAX_STATEMENT_TOKENS; at = token_after(tokens, at)) {
        unsigned mark = token_mark(tokens, at);
        if (mark == ';' || mark == ')' || mark == '}' || mark == MARK_NONE)
            break;
    }
    return at - 1;
}

/* The last token of the type that follows `new`. */
static uint32_t new_type_last(const Tokens *tokens, uint32_t at) {
    at = token_mark(tokens, at) == '(' ? token_after(tokens, at) : at;
    while (token_mark(tokens, at) == MARK_WORD || token_mark(tokens, at) == MARK_SCOPE)
        at = after_angles(tokens, at + 1);
    return at - 1;
}

static uint32_t step_of_variable(Scanner *scanner, uint32_t at, WrittenType type) {
    const Tokens *tokens = scanner->tokens;
    if (!scanner->has_classes)
        return 0;
    if (!TOKEN_IS(tokens, type.first, "auto"))
        return add_step(scanner, (Step){.type = type.name});
    if (TOKEN_IS(tokens, at + 2, "new"))
        return type_step(scanner, new_type_last(tokens, at + 3));
    return step_ending_at(scanner, expression_last(tokens, at + 1), 0);
}

/* The `b` and `c` of `int a = 1, *b, c[2];` */
static void add_further_locals(Scanner *scanner, Local first) {
    const Tokens *tokens = scanner->tokens;
    uint32_t last = expression_last(tokens, first.token);
    for (uint32_t at = first.token; at < last;
         at = GREATER(after_angles(tokens, at), token_after(tokens, at))) {
        if (token_mark(tokens, at) != ',')
            continue;
        while (token_mark(tokens, at + 1) == '*' || token_mark(tokens, at + 1) == '&')
            at++;
        if (token_mark(tokens, at + 1) == MARK_WORD)
            VECTOR_PUSH(&scanner->locals, (Local){word_at(scanner, at + 1), first.step, at + 1,
                                                  first.type_end, false});
    }
}

/* `for (x : xs)` calls two members of the range without naming them. */
static void add_range_calls(Scanner *scanner, uint32_t colon) {
    uint32_t step = step_ending_at(scanner, expression_last(scanner->tokens, colon), 0);
    const Word words[] = {str_hash(STR("begin")), str_hash(STR("end"))};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        add_mention(scanner, colon, words[i], step, (Manner){USE_ITERATE, .access = ACCESS_DOT});
}

/* `a * b` and `a & b` are declarations only where a statement starts, or before `=` or `:`. */
static bool scan_variable(Scanner *scanner, uint32_t at, bool in_parameters) {
    const Tokens *tokens = scanner->tokens;
    unsigned next = token_mark(tokens, at + 1);
    if (next != '=' && next != ';' && next != ',' && next != '(' && next != ')' && next != '{' &&
        next != '[' && next != ':')
        return false;
    WrittenType type = type_ending_at(scanner, at - 1);
    if (type.name.name == WORD_NONE || leads_expression(tokens, type.first))
        return false;
    unsigned before = token_mark(tokens, type.first - 1);
    bool starts = before == ';' || before == '{' || before == '}' ||
                  (before == MARK_WORD && !leads_expression(tokens, type.first - 1));
    bool plain = token_mark(tokens, at - 1) == MARK_WORD && !type.indirect;
    if (!in_parameters && !plain && !starts && !(before == '(' && (next == '=' || next == ':')))
        return false;
    uint32_t step = step_of_variable(scanner, at, type);
    uint32_t lead = type.first - 1 - TOKEN_IS(tokens, type.first - 1, "typename");
    if (step != 0 && (TOKEN_IS(tokens, lead, "typedef") || TOKEN_IS(tokens, at - 1, "using"))) {
        step = next == '=' ? type_step(scanner, expression_last(tokens, at)) : step;
        VECTOR_PUSH(&scanner->aliases, (Local){.word = word_at(scanner, at), .step = step});
        return true;
    }
    if (step != 0 && next == ':' && !starts)
        add_range_calls(scanner, at + 1);
    Local local = {word_at(scanner, at), step, at, at, in_parameters};
    if (next != '(' || scanner->has_classes)
        VECTOR_PUSH(&scanner->locals, local);
    if (!in_parameters && next != ')' && (starts || (before == '(' && next == '=')))
        add_further_locals(scanner, local);
    if (step != 0 && starts && !in_parameters && !type.indirect && next != ')' && next != ',') {
        if (next != '=' && next != ':')
            add_construction(scanner, at, step, at + 1);
        add_mention(scanner, at, WORD_NONE, step, (Manner){.use = USE_DESTROY});
    }
    return true;
}

void scan_parameters(Scanner *scanner, uint32_t open) {
    scanner->locals.count = scanner->aliases.count = 0;
    for (uint32_t at = open + 1; at < token_partner(scanner->tokens, open); at++)
        if (token_mark(scanner->tokens, at) == MARK_WORD)
            scan_variable(scanner, at, true);
}

void scan_initialisers(Scanner *scanner, uint32_t colon, uint32_t body) {
    const Tokens *tokens = scanner->tokens;
    for (uint32_t at = colon + 1; at < body; at = token_after(tokens, at)) {
        uint32_t name = before_angles(tokens, at - 1);
        if (token_partner(tokens, at) <= at || token_mark(tokens, name) != MARK_WORD)
            continue;
        add_construction(scanner, name, add_step(scanner, (Step){.member = word_at(scanner, name)}),
                         at);
        add_initialiser(scanner, name, scanner->context);
        scan_code(scanner, at + 1, token_partner(tokens, at));
    }
}

static void add_use(Scanner *scanner, uint32_t at, Use use, uint32_t open) {
    const Tokens *tokens = scanner->tokens;
    uint32_t before = at - 1 - TOKEN_IS(tokens, at - 1, "template");
    unsigned mark = token_mark(tokens, before);
    if ((mark == '.' || mark == MARK_ARROW) && scanner->outline->language == LANGUAGE_C)
        return;
    Word word = word_at(scanner, at);
    uint8_t access = mark == '.'          ? ACCESS_DOT
                     : mark == MARK_ARROW ? ACCESS_ARROW
                     : mark == MARK_SCOPE ? ACCESS_SCOPE
                                          : ACCESS_NONE;
    if (access == ACCESS_NONE && scanner->has_declarations && find_local(scanner, word))
        return;
    uint32_t step = access == ACCESS_NONE    ? 0
                    : access == ACCESS_SCOPE ? type_step(scanner, before - 1)
                                             : step_ending_at(scanner, before - 1, 0);
    uint8_t arguments = use == USE_CALL && scanner->has_classes
                            ? count_arguments(tokens, open, NULL)
                            : ARGUMENTS_UNKNOWN;
    add_mention(scanner, at, word, step, (Manner){(uint8_t)use, access, arguments});
}

/* These would be a fifth of all mentions. */
static bool is_lone_keyword(const Tokens *tokens, uint32_t at) {
    return TOKEN_IS(tokens, at, "break") || TOKEN_IS(tokens, at, "false") ||
           TOKEN_IS(tokens, at, "true") || TOKEN_IS(tokens, at, "continue") ||
           TOKEN_IS(tokens, at, "return") || TOKEN_IS(tokens, at, "int");
}

/* As an argument, an element or the right side of an assignment. */
static bool stands_alone(const Tokens *tokens, uint32_t at, unsigned next) {
    unsigned before = token_mark(tokens, at - 1);
    bool ends = next == ')' || next == ',' || next == ';' || next == '}' || next == MARK_NONE ||
                next == MARK_DIRECTIVE || (next == ':' && before == '?');
    bool is_statement =
        next == ';' && (before == ';' || before == '{' || before == '}'); /* a macro */
    return ends && before != '.' && before != MARK_ARROW && !TOKEN_IS(tokens, at - 1, "goto") &&
           (is_statement || !token_is_in_capitals(tokens, at)) && !is_lone_keyword(tokens, at);
}

/* Each of these returns the last token that it has dealt with. */
static uint32_t scan_allocation(Scanner *scanner, uint32_t at) {
    const Tokens *tokens = scanner->tokens;
    if (TOKEN_IS(tokens, at, "delete")) {
        uint32_t step = step_ending_at(scanner, expression_last(tokens, at + 1), 0);
        add_mention(scanner, at, WORD_NONE, step, (Manner){USE_DESTROY, .access = ACCESS_ARROW});
        return at;
    }
    uint32_t last = new_type_last(tokens, at + 1);
    if (last > at && token_mark(tokens, last + 1) != '*')
        add_construction(scanner, at, type_step(scanner, last), last + 1);
    return GREATER(last, at);
}

static uint32_t scan_word(Scanner *scanner, uint32_t at) {
    const Tokens *tokens = scanner->tokens;
    unsigned before = token_mark(tokens, at - 1);
    if (scanner->has_classes && (TOKEN_IS(tokens, at, "new") || TOKEN_IS(tokens, at, "delete")))
        return scan_allocation(scanner, at);
    bool follows_type = before == MARK_WORD || before == '*' || before == '&' || before == '>';
    /* Where a keyword starts a definition, the name after it is no use. */
    bool defined = !scanner->has_declarations && before == MARK_WORD &&
                   TOKEN_IS_AMONG(tokens, at - 1, " fn func function def ");
    if (before == '#' || defined ||
        (scanner->has_declarations && follows_type && !TOKEN_IS(tokens, at - 1, "template") &&
         scan_variable(scanner, at, false)))
        return at;
    uint32_t open = scanner->has_classes ? after_angles(tokens, at + 1) : at + 1;
    unsigned next = token_mark(tokens, open);
    if (next == '(') {
        if (TOKEN_IS(tokens, at, "sizeof") || TOKEN_IS(tokens, at, "decltype") ||
            TOKEN_IS(tokens, at, "typeof"))
            return token_partner(tokens, open);
        if (open > at + 1 && makes_its_argument(tokens, at))
            add_construction(scanner, at, type_step(scanner, open - 2), open);
        else if (scanner->aliases.count > 0 && find_alias(scanner, word_at(scanner, at)))
            add_construction(scanner, at, type_step(scanner, at), open);
        else if (before == MARK_SCOPE || before == '.' ||
                 !leads_expression(tokens, at)) /* `A::new()` */
            add_use(scanner, at, USE_CALL, open);
    } else if (stands_alone(tokens, at, next)) {
        add_use(scanner, at, USE_NAME, open);
    }
    return at;
}

static uint32_t scan_mark(Scanner *scanner, uint32_t at) {
    const Tokens *tokens = scanner->tokens;
    unsigned mark = token_mark(tokens, at);
    if (mark == '}')
        while (scanner->locals.count > 0 &&
               VECTOR_LAST(&scanner->locals).token > token_partner(tokens, at) &&
               VECTOR_LAST(&scanner->locals).token < at)
            scanner->locals.count--;
    else if (mark == '{' && token_mark(tokens, at - 1) == '=' && at >= scanner->table_end)
        scanner->table_end = token_partner(tokens, at);
    else if (mark == '#' && scanner->outline->language == LANGUAGE_OTHER) /* a comment */
        while (token_line(tokens, at + 1) == token_line(tokens, at))
            at++;
    return at;
}

void scan_code(Scanner *scanner, uint32_t first, uint32_t end) {
    const Tokens *tokens = scanner->tokens;
    const HintWindow any = {UINT64_MAX, 0, UINT64_MAX, 0};
    size_t shift = scanner->first_hint, last = LESSER(end, tokens_count(tokens)) + shift;
    for (size_t next = first + shift; next < last;) {
        size_t window = next / WINDOW_SIZE, start = window * WINDOW_SIZE;
        HintWindow hints = scanner->around_line ? any : scanner->hints.items[window];
        uint64_t wanted = scanner->wants_all ? UINT64_MAX
                          : scanner->wanted  ? scanner->wanted[window]
                                             : 0;
        for (uint64_t left =
                 (hints.all | wanted) & window_bits(start, last) & UINT64_MAX << next % WINDOW_SIZE;
             left != 0; left &= left - 1) {
            size_t bit = (size_t)__builtin_ctzll(left);
            uint32_t at = (uint32_t)(start + bit - shift);
            if (start + bit < next)
                continue;
            if (tokens->all.items[at].mark != MARK_WORD) {
                next = scan_mark(scanner, at) + shift + 1;
                continue;
            }
            if (scanner->outline->language == LANGUAGE_RUST)
                scan_rust_word(scanner, at);
            if (hints.mentioned >> bit & 1)
                next = scan_word(scanner, at) + shift + 1;
            if ((hints.set | wanted) >> bit & 1)
                scan_reference(scanner, at, wanted >> bit & 1);
        }
        next = GREATER(next, start + WINDOW_SIZE);
    }
}
