/* Each read function takes the ways that lead to a statement, reads it, and returns the ways that
 * lead on from its end. */
#include "source/flow.h"

#include "source/expressions.h"
#include "source/macro_bodies.h"

/* Deeper blocks are passed over, which keeps the stack small. */
enum { MAX_NESTING = 200 };

/* A list of ways that have no target yet, by the numbers of its ends. */
typedef struct {
    uint32_t first, last;
} Ways;

/* What the statements at hand lie in. */
typedef struct {
    Ways *breaks, *continues; /* NULL outside a loop or switch */
    uint32_t switch_step;     /* 1 + its index */
    bool *has_default;
    uint32_t body;
    uint32_t end; /* no token from here on is read */
    int depth;
} Scope;

typedef struct {
    Flow *flow;
    const FileTokens *file;
    const Tokens *tokens;
    const LineCounts *lines;
    const BranchCounts *arms; /* NULL unless they are LLVM's */
    size_t next_line, next_arm;
    uint32_t at;
    bool bare; /* conditions have no parentheses */
    Map labels;
    VECTOR(Ways) gotos; /* for each label */
} Reader;

static Ways read_statement(Reader *reader, Scope scope, Ways in);

static bool is_language(const Reader *reader, LanguageId id) {
    return reader->file->language->id == id;
}

static Ways way_from(Reader *reader, uint32_t step, WayKind kind) {
    VECTOR_PUSH(&reader->flow->ways, (Way){step, kind, 0});
    return (Ways){(uint32_t)reader->flow->ways.count, (uint32_t)reader->flow->ways.count};
}

static Ways join(Reader *reader, Ways a, Ways b) {
    if (a.first == 0 || b.first == 0)
        return a.first ? a : b;
    reader->flow->ways.items[a.last - 1].next = b.first;
    return (Ways){a.first, b.last};
}

/* Of the tokens up to `end`, at which reading goes on. */
static uint32_t add_step(Reader *reader, StepKind kind, uint32_t end, Ways in) {
    Flow *flow = reader->flow;
    VECTOR_PUSH(&flow->steps,
                (FlowStep){{reader->at, end}, kind, in.first, (uint32_t)flow->decisions.count});
    reader->at = end;
    return (uint32_t)flow->steps.count - 1;
}

static Ways pass(Reader *reader, StepKind kind, uint32_t end, Ways in) {
    return way_from(reader, add_step(reader, kind, end, in), WAY_ON);
}

/* The first such mark in the range that is in no brackets; the range's end if there is none. */
static uint32_t find_mark(const Tokens *tokens, uint32_t at, uint32_t end, unsigned mark) {
    while (at < end && token_mark(tokens, at) != mark)
        at = token_after(tokens, at);
    return LESSER(at, end);
}

static Ways read_until(Reader *reader, Scope scope, uint32_t end, Ways in) {
    scope.end = LESSER(end, scope.end);
    while (reader->at < scope.end)
        in = read_statement(reader, scope, in);
    return in;
}

static Ways read_block(Reader *reader, Scope scope, StepKind kind, Ways in) {
    uint32_t close = token_partner(reader->tokens, reader->at);
    in = pass(reader, kind, reader->at + 1, in);
    in = read_until(reader, scope, close, in);
    return reader->at == close ? pass(reader, STEP_JOIN, close + 1, in) : in;
}

/* Whether a line between a brace and its partner ran. Braces come in order. */
static bool body_ran(Reader *reader, uint32_t brace) {
    const LineCounts *lines = reader->lines;
    while (reader->next_line < lines->count &&
           (lines->items[reader->next_line].count == 0 ||
            lines->items[reader->next_line].line < token_line(reader->tokens, brace)))
        reader->next_line++;
    return reader->next_line < lines->count &&
           lines->items[reader->next_line].line <=
               token_line(reader->tokens, token_partner(reader->tokens, brace));
}

/* Whether the braces hold statements, and not just values. */
static bool is_body(Reader *reader, uint32_t brace) {
    const Tokens *tokens = reader->tokens;
    uint32_t close = token_partner(tokens, brace);
    unsigned last = token_mark(tokens, close - 1);
    return close > brace && body_ran(reader, brace) &&
           (token_line(tokens, close) > token_line(tokens, brace) || reader->bare || last == ';' ||
            last == '}');
}

static bool starts_statement(const Reader *reader, uint32_t at) {
    const Tokens *tokens = reader->tokens;
    unsigned before = token_mark(tokens, at - 1);
    if (token_mark(tokens, at) != MARK_WORD || before == '.' || before == MARK_ARROW)
        return false;
    if (is_language(reader, LANGUAGE_GO) && token_line(tokens, at) > token_line(tokens, at - 1))
        return before == MARK_WORD || before == MARK_NUMBER || before == MARK_STRING ||
               before == ')' || before == ']' || before == '}' || before == MARK_INCREMENT;
    /* In C, only a macro without a semicolon leaves one in the midst of a step. */
    return (reader->bare || before == ')' || before == MARK_WORD || before == '}') &&
           (is_language(reader, LANGUAGE_RUST)
                ? TOKEN_IS_AMONG(tokens, at, " if else while for loop match return ")
                : TOKEN_IS_AMONG(tokens, at, " if else while for do switch case return goto "));
}

static void add_macro(Reader *reader, Scope scope, uint32_t step, TokenRange use) {
    LineRange lines = {token_line(reader->tokens, use.first),
                       token_line(reader->tokens, use.end - 1)};
    TokenRange none = {use.end, use.end};
    VECTOR_PUSH(&reader->flow->decisions,
                (Decision){DECISION_MACRO, use, {none, none}, lines, step, scope.body});
}

/* A loop's tests may come before or after others on its line, so it needs the line to itself. */
static void add_known_macro(Reader *reader, Scope scope, uint32_t step) {
    const Tokens *tokens = reader->tokens;
    TokenRange text = reader->flow->steps.items[step].text;
    MacroShape shape = macro_shape(&reader->flow->macros, tokens, text.first);
    uint32_t end = token_after(tokens, text.first + 1);
    if (shape.kind != MACRO_VALUE && end <= text.end &&
        (shape.kind == MACRO_IF ||
         (token_line(tokens, text.first - 1) < token_line(tokens, text.first) &&
          token_line(tokens, end + (token_mark(tokens, end) == '{')) >
              token_line(tokens, end - 1))))
        add_macro(reader, scope, step, (TokenRange){text.first, end});
}

/* In a step that shows no decision, LLVM's arms lie on the macros that have tests. */
static void add_counted_macros(Reader *reader, Scope scope, uint32_t step) {
    const Tokens *tokens = reader->tokens;
    TokenRange rest = reader->flow->steps.items[step].text;
    for (; reader->next_arm < reader->arms->count; reader->next_arm++) {
        const BranchCount *arm = &reader->arms->items[reader->next_arm];
        uint32_t word = token_at(reader->file, arm->line, arm->column);
        if (word >= rest.end)
            return;
        if (word < rest.first || token_mark(tokens, word) != MARK_WORD)
            continue;
        rest.first = word + 1;
        uint32_t end =
            token_mark(tokens, word + 1) == '(' ? token_after(tokens, word + 1) : word + 1;
        add_macro(reader, scope, step, (TokenRange){word, end});
    }
}

/* Up to a semicolon, or to where another statement starts. Bodies in it are read by themselves. */
static uint32_t read_plain(Reader *reader, Scope scope, StepKind kind, Ways in) {
    const Tokens *tokens = reader->tokens;
    for (uint32_t at = reader->at, enclosed = 0;; at++) {
        unsigned mark = at < scope.end ? token_mark(tokens, at) : MARK_NONE;
        bool nests = mark == '{' && scope.depth < MAX_NESTING && is_body(reader, at);
        bool ends = mark == MARK_NONE || (mark == ';' && at >= enclosed) ||
                    (at > reader->at && starts_statement(reader, at));
        if (!nests && !ends) {
            enclosed = GREATER(enclosed, token_partner(tokens, at));
            at = mark == '{' ? GREATER(token_partner(tokens, at), at) : at;
            continue;
        }
        uint32_t step = add_step(reader, kind, at + (mark == ';'), in);
        size_t decisions = reader->flow->decisions.count;
        add_known_macro(reader, scope, step);
        flow_add_expressions(reader->flow, reader->file, scope.body);
        if (reader->arms && reader->flow->decisions.count == decisions)
            add_counted_macros(reader, scope, step);
        if (ends)
            return step;
        read_block(reader, (Scope){.body = at, .end = scope.end, .depth = scope.depth + 1},
                   STEP_ENTRY, way_from(reader, step, WAY_ON));
        if (reader->at >= enclosed && token_mark(tokens, reader->at) == MARK_WORD)
            return step;
        in = way_from(reader, step, WAY_ON);
        at = reader->at - 1;
    }
}

static Ways *gotos_of(Reader *reader, Scope scope, uint32_t name) {
    uint64_t key = str_hash(token_text(reader->tokens, name)) + scope.body;
    size_t index = map_index(&reader->labels, key, reader->gotos.count);
    if (index == reader->gotos.count)
        VECTOR_PUSH(&reader->gotos, (Ways){0});
    return &reader->gotos.items[index];
}

static Ways read_jump(Reader *reader, Scope scope, Ways in) {
    uint32_t word = reader->at, step = read_plain(reader, scope, STEP_JUMP, in);
    Ways *target = TOKEN_IS(reader->tokens, word, "goto")       ? gotos_of(reader, scope, word + 1)
                   : TOKEN_IS(reader->tokens, word, "break")    ? scope.breaks
                   : TOKEN_IS(reader->tokens, word, "continue") ? scope.continues
                                                                : NULL;
    if (target)
        *target = join(reader, *target, way_from(reader, step, WAY_ON));
    return (Ways){0};
}

/* Past the braces of a pattern, as in `if let Point { x } = p {`. */
static uint32_t find_bare_body(const Tokens *tokens, uint32_t at, uint32_t end) {
    for (; (at = find_mark(tokens, at, end, '{')) < end; at = token_after(tokens, at))
        if (token_mark(tokens, token_after(tokens, at)) != '=' &&
            !TOKEN_IS(tokens, token_after(tokens, at), "in"))
            break;
    return at;
}

static uint32_t add_head(Reader *reader, Scope scope, Decision decision, uint32_t end, Ways in) {
    decision.lines =
        (LineRange){token_line(reader->tokens, reader->at), token_line(reader->tokens, end - 1)};
    decision.body = scope.body;
    bool decides = decision.condition.first < decision.condition.end;
    decision.step = add_step(reader, decides ? STEP_HEAD : STEP_JOIN, end, in);
    decision.sides[false] = decision.sides[true] = (TokenRange){end, end};
    if (decides)
        VECTOR_PUSH(&reader->flow->decisions, decision);
    flow_add_expressions(reader->flow, reader->file, scope.body);
    return decision.step;
}

/* A loop that never ends, or never repeats, decides nothing, so its head is a STEP_JOIN. */
static uint32_t read_head(Reader *reader, Scope scope, DecisionKind kind, Ways in) {
    const Tokens *tokens = reader->tokens;
    uint32_t word = reader->at, open = word + 1 + TOKEN_IS(tokens, word + 1, "constexpr");
    uint32_t end =
        reader->bare ? find_bare_body(tokens, open, scope.end) : token_after(tokens, open);
    TokenRange condition = {open + !reader->bare, end - !reader->bare};
    uint32_t semicolon = find_mark(tokens, condition.first, condition.end, ';');
    condition.first = semicolon < condition.end ? semicolon + 1 : condition.first;
    semicolon = find_mark(tokens, condition.first, condition.end, ';');
    if (TOKEN_IS(tokens, word, "for") && semicolon == condition.end &&
        (!is_language(reader, LANGUAGE_GO) || find_mark(tokens, open, end, '=') < end))
        kind = DECISION_RANGE_LOOP;
    condition.end = semicolon;
    if (kind == DECISION_LOOP && condition.first + 1 == condition.end &&
        (token_mark(tokens, condition.first) == MARK_NUMBER ||
         TOKEN_IS_AMONG(tokens, condition.first, " true false TRUE ")))
        condition.end = condition.first;
    return add_head(reader, scope, (Decision){kind, condition, .step = 0}, end, in);
}

static Ways way_out(Reader *reader, uint32_t head, bool value) {
    bool decides = reader->flow->steps.items[head].kind == STEP_HEAD;
    return decides || value ? way_from(reader, head, decides ? value : WAY_ON) : (Ways){0};
}

static void set_side(Reader *reader, uint32_t head, bool value, uint32_t first) {
    const FlowStep *step = &reader->flow->steps.items[head];
    if (step->kind == STEP_HEAD)
        reader->flow->decisions.items[step->first_decision].sides[value] =
            (TokenRange){first, reader->at};
}

static Ways read_side(Reader *reader, Scope scope, uint32_t head, Ways in) {
    uint32_t first = reader->at;
    in = first < scope.end ? read_statement(reader, scope, in) : in;
    set_side(reader, head, true, first);
    set_side(reader, head, false, reader->at);
    return in;
}

/* A chain of `else if` is a loop here. Each false side holds the next head, or the last body. */
static Ways read_if(Reader *reader, Scope scope, Ways in) {
    Ways out = {0};
    for (uint32_t head = read_head(reader, scope, DECISION_IF, in);;) {
        Ways yes = read_side(reader, scope, head, way_out(reader, head, true));
        Ways no = way_out(reader, head, false);
        uint32_t word = reader->at;
        if (word >= scope.end || !TOKEN_IS(reader->tokens, word, "else")) {
            /* rustc counts an `else` that is not written on the closing brace. */
            if (!is_language(reader, LANGUAGE_RUST) || no.first == 0)
                return join(reader, out, join(reader, yes, no));
            reader->at--;
            return join(reader, out, join(reader, yes, pass(reader, STEP_JOIN, word, no)));
        }
        out = join(reader, out, yes);
        no = pass(reader, STEP_JOIN, word + 1, no);
        bool chained = TOKEN_IS(reader->tokens, word + 1, "if");
        uint32_t next = chained ? read_head(reader, scope, DECISION_IF, no) : 0;
        no = chained || reader->at >= scope.end ? no : read_statement(reader, scope, no);
        set_side(reader, head, false, word);
        if (!chained)
            return join(reader, out, no);
        head = next;
    }
}

static bool is_loop_macro(const Reader *reader) {
    return macro_shape(&reader->flow->macros, reader->tokens, reader->at).kind == MACRO_LOOP_HEAD;
}

static Ways read_loop(Reader *reader, Scope scope, Ways in) {
    Ways breaks = {0}, continues = {0};
    Scope inner = scope;
    inner.breaks = &breaks;
    inner.continues = &continues;
    if (!TOKEN_IS(reader->tokens, reader->at, "do")) {
        TokenRange use = {reader->at, token_after(reader->tokens, reader->at + 1)};
        uint32_t head =
            is_loop_macro(reader)
                ? add_head(reader, scope, (Decision){DECISION_MACRO, use, .step = 0}, use.end, in)
                : read_head(reader, scope, DECISION_LOOP, in);
        read_side(reader, inner, head, way_out(reader, head, true));
        return join(reader, way_out(reader, head, false), breaks);
    }
    in = pass(reader, STEP_JOIN, reader->at + 1, in);
    in = reader->at < scope.end ? read_statement(reader, inner, in) : in;
    in = join(reader, in, continues);
    if (!TOKEN_IS(reader->tokens, reader->at, "while"))
        return join(reader, in, breaks);
    bool once = TOKEN_IS_AMONG(reader->tokens, reader->at + 2, " false ") ||
                TOKEN_IS(reader->tokens, reader->at + 2, "0");
    uint32_t head = read_head(reader, scope, DECISION_LOOP, in);
    once &= reader->flow->steps.items[head].kind == STEP_JOIN;
    reader->at += token_mark(reader->tokens, reader->at) == ';';
    return join(reader, way_out(reader, head, once), breaks);
}

static Ways read_label(Reader *reader, Scope scope, uint32_t end, Ways in) {
    const Tokens *tokens = reader->tokens;
    if (!is_language(reader, LANGUAGE_RUST) &&
        !TOKEN_IS_AMONG(tokens, reader->at, " case default ")) {
        Ways *gotos = gotos_of(reader, scope, reader->at);
        in = join(reader, in, *gotos);
        *gotos = (Ways){0};
    } else if (scope.switch_step != 0 && scope.breaks) {
        *scope.has_default |= TOKEN_IS(tokens, reader->at, "default");
        if (reader->bare) /* nothing falls through */
            *scope.breaks = join(reader, *scope.breaks, in);
        in = join(reader, reader->bare ? (Ways){0} : in,
                  way_from(reader, scope.switch_step - 1, WAY_LABEL));
    }
    in = pass(reader, STEP_LABEL, end, in);
    reader->at += reader->at < scope.end;
    return in;
}

static Ways read_match_arms(Reader *reader, Scope scope) {
    const Tokens *tokens = reader->tokens;
    Ways out = {0};
    Scope labels = scope;
    labels.breaks = &out;
    uint32_t close = labels.end = LESSER(token_partner(tokens, reader->at), scope.end);
    Ways in = pass(reader, STEP_JOIN, reader->at + 1, (Ways){0});
    while (reader->at < close) {
        in = read_label(reader, labels, find_mark(tokens, reader->at, close, MARK_FAT_ARROW), in);
        uint32_t end = token_mark(tokens, reader->at) == '{'
                           ? token_after(tokens, reader->at)
                           : find_mark(tokens, reader->at, close, ',');
        in = read_until(reader, scope, end, in);
        reader->at += token_mark(tokens, reader->at) == ',';
    }
    return pass(reader, STEP_JOIN, reader->at + 1, join(reader, out, in));
}

static Ways read_switch(Reader *reader, Scope scope, Ways in) {
    uint32_t head = read_head(reader, scope, DECISION_SWITCH, in), first = reader->at;
    Ways breaks = {0};
    bool has_default = false, decides = reader->flow->steps.items[head].kind == STEP_HEAD;
    scope.switch_step = decides ? head + 1 : 0;
    scope.has_default = &has_default;
    if (is_language(reader, LANGUAGE_RUST)) {
        Ways out = first < scope.end ? read_match_arms(reader, scope) : breaks;
        set_side(reader, head, true, first);
        return out;
    }
    scope.breaks = &breaks;
    in = read_side(reader, scope, head, (Ways){0});
    in = join(reader, breaks, in);
    return has_default || !decides ? in : join(reader, in, way_from(reader, head, WAY_DEFAULT));
}

static Ways read_try(Reader *reader, Scope scope, Ways in) {
    in = read_statement(reader, scope, pass(reader, STEP_JOIN, reader->at + 1, in));
    while (reader->at < scope.end && TOKEN_IS(reader->tokens, reader->at, "catch")) {
        uint32_t brace = find_mark(reader->tokens, reader->at, scope.end, '{');
        Ways caught = pass(reader, STEP_JOIN, brace, (Ways){0});
        in = brace < scope.end ? join(reader, in, read_statement(reader, scope, caught)) : in;
    }
    return in;
}

/* Rust's `let PATTERN = VALUE else { ... };` is an `if` with nothing on its true side. */
static Ways read_let(Reader *reader, Scope scope, Ways in) {
    const Tokens *tokens = reader->tokens;
    uint32_t word = token_before(tokens, find_mark(tokens, reader->at, scope.end, ';') - 1);
    if (word <= reader->at || word >= scope.end || !TOKEN_IS(tokens, word, "else") ||
        token_mark(tokens, word - 1) == '}')
        return way_from(reader, read_plain(reader, scope, STEP_PLAIN, in), WAY_ON);
    uint32_t head =
        add_head(reader, scope, (Decision){DECISION_IF, {reader->at, word}, .step = 0}, word, in);
    read_statement(reader, scope, pass(reader, STEP_JOIN, word + 1, way_out(reader, head, false)));
    set_side(reader, head, false, word);
    return way_out(reader, head, true);
}

static Ways read_statement(Reader *reader, Scope scope, Ways in) {
    const Tokens *tokens = reader->tokens;
    uint32_t at = reader->at;
    unsigned mark = token_mark(tokens, at), next = token_mark(tokens, at + 1);
    bool rust = is_language(reader, LANGUAGE_RUST), has_head = reader->bare || next == '(';
    if (++scope.depth > MAX_NESTING || next == '=' || next == MARK_ARROW ||
        (mark != MARK_WORD && mark != '{' && mark != '['))
        return way_from(reader, read_plain(reader, scope, STEP_PLAIN, in), WAY_ON);
    if (mark == '{')
        return read_block(reader, scope, STEP_JOIN, in);
    if (mark == '[' && next == '[' && token_after(tokens, at) < scope.end) /* [[likely]] */
        return read_statement(reader, scope, pass(reader, STEP_JOIN, token_after(tokens, at), in));
    if (TOKEN_IS(tokens, at, "if") && (has_head || TOKEN_IS(tokens, at + 1, "constexpr")))
        return read_if(reader, scope, in);
    if (TOKEN_IS_AMONG(tokens, at, " return break continue goto throw co_return "))
        return read_jump(reader, scope, in);
    if ((has_head && (TOKEN_IS_AMONG(tokens, at, " while for ") || is_loop_macro(reader))) ||
        (rust ? TOKEN_IS(tokens, at, "loop") : TOKEN_IS(tokens, at, "do")))
        return read_loop(reader, scope, in);
    if (has_head && (rust ? TOKEN_IS(tokens, at, "match") : TOKEN_IS(tokens, at, "switch")))
        return read_switch(reader, scope, in);
    if (rust && TOKEN_IS(tokens, at, "let"))
        return read_let(reader, scope, in);
    if (!rust && mark == MARK_WORD && (next == ':' || TOKEN_IS(tokens, at, "case")))
        return read_label(reader, scope, find_mark(tokens, at, scope.end, ':'), in);
    if (next == '{' && TOKEN_IS(tokens, at, "try"))
        return read_try(reader, scope, in);
    return way_from(reader, read_plain(reader, scope, STEP_PLAIN, in), WAY_ON);
}

void flow_read(Flow *flow, const FileTokens *file, const Records *records) {
    flow->file = file;
    flow->records = records;
    flow->steps.count = flow->ways.count = flow->decisions.count = 0;
    Reader reader = {flow, file, &file->code, .lines = &records->lines};
    map_clear(&flow->macros);
    if (records->regions.count == 0)
        macro_shapes_read(&flow->macros, file);
    else
        reader.arms = &records->branches;
    reader.bare = is_language(&reader, LANGUAGE_GO) || is_language(&reader, LANGUAGE_RUST);
    if (!is_language(&reader, LANGUAGE_OTHER))
        read_until(&reader, (Scope){.end = UINT32_MAX}, tokens_count(&file->code), (Ways){0});
    map_free(&reader.labels);
    VECTOR_FREE(&reader.gotos);
}

LineRange body_from_line(const FileTokens *file, uint32_t line) {
    enum { MAX_HEAD_TOKENS = 32 };
    const Tokens *code = &file->code;
    uint32_t at = tokens_from_line(file, line);
    for (int count = 0; count < MAX_HEAD_TOKENS && token_mark(code, at) != '{' &&
                        token_mark(code, at) != ';' && token_mark(code, at) != '[';
         count++)
        at = token_after(code, at);
    /* A macro that defines a function ends in no semicolon, and the next function follows it. */
    bool is_own =
        token_mark(code, at) == '{' && token_line(code, token_before(code, at - 1)) == line;
    return is_own ? (LineRange){token_line(code, at), token_line(code, token_partner(code, at))}
                  : (LineRange){0};
}

void flow_free(Flow *flow) {
    map_free(&flow->macros);
    VECTOR_FREE(&flow->steps);
    VECTOR_FREE(&flow->ways);
    VECTOR_FREE(&flow->decisions);
}
