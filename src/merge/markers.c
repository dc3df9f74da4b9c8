#include "merge/markers.h"

#include "source/tokens.h"

static const NoticeKind open_region = {
    "open-exclusion", "an exclusion starts and never stops, so it runs to the end of the file",
    "add the matching _STOP marker", NOTICE_FAILS_GATES};
static const NoticeKind wrong_arm_count = {
    "marker-mismatch", "a GCOVR_EXCL_BR_WITHOUT_HIT marker does not match its line, and is ignored",
    "write the untaken and the total number of arms, as in 1/4", NOTICE_ODD};

/* Markers that have no replaceable pattern come after those of Marker. */
enum {
    MARKER_FUNCTION = MARKER_COUNT,
    MARKER_BRANCH_SOURCE,
    MARKER_WITHOUT_HIT,
    MARKER_UNREACHABLE_LINE,
    MARKER_UNREACHABLE_START,
    MARKER_UNREACHABLE_STOP,
};

/* What follows "LCOV_" or "GCOVR_". */
static const char *const marker_words[] = {
    [MARKER_LINE] = "EXCL_LINE",
    [MARKER_START] = "EXCL_START",
    [MARKER_STOP] = "EXCL_STOP",
    [MARKER_BRANCH_LINE] = "EXCL_BR_LINE",
    [MARKER_BRANCH_START] = "EXCL_BR_START",
    [MARKER_BRANCH_STOP] = "EXCL_BR_STOP",
    [MARKER_EXCEPTION_LINE] = "EXCL_EXCEPTION_BR_LINE",
    [MARKER_EXCEPTION_START] = "EXCL_EXCEPTION_BR_START",
    [MARKER_EXCEPTION_STOP] = "EXCL_EXCEPTION_BR_STOP",
    [MARKER_FUNCTION] = "EXCL_FUNCTION",
    [MARKER_BRANCH_SOURCE] = "EXCL_BR_SOURCE",
    [MARKER_WITHOUT_HIT] = "EXCL_BR_WITHOUT_HIT",
    [MARKER_UNREACHABLE_LINE] = "UNREACHABLE_LINE",
    [MARKER_UNREACHABLE_START] = "UNREACHABLE_START",
    [MARKER_UNREACHABLE_STOP] = "UNREACHABLE_STOP",
};

/* Each kind of region has three markers in a row: LINE, START and STOP. */
static const struct {
    unsigned line_marker, marks;
} regions[] = {
    {MARKER_LINE, EXCLUDE_LINE},
    {MARKER_BRANCH_LINE, EXCLUDE_BRANCHES},
    {MARKER_EXCEPTION_LINE, EXCLUDE_EXCEPTION_BRANCHES},
    {MARKER_UNREACHABLE_LINE, EXCLUDE_LINE | EXCLUDE_UNREACHABLE},
};

bool marker_rules_compile(MarkerRules *rules, const FilterOptions *options, Notices *notices,
                          Error *error) {
    *rules = (MarkerRules){.markers = !options->no_markers,
                           .only_written_branches = options->only_written_branches};
    for (size_t i = 0; rules->markers && i < MARKER_COUNT; i++)
        if (options->marker_patterns[i] != NULL &&
            (rules->replaced[i] = regex_compile(options->marker_patterns[i], notices, error)) ==
                NULL)
            return false;
    return regex_compile_any(&options->exclude_lines, notices, &rules->lines, error) &&
           regex_compile_any(&options->exclude_branches, notices, &rules->branches, error);
}

void marker_rules_free(MarkerRules *rules) {
    for (size_t i = 0; i < MARKER_COUNT; i++)
        regex_free(rules->replaced[i]);
    regex_free(rules->lines);
    regex_free(rules->branches);
}

static bool has_patterns(const MarkerRules *rules) {
    bool any = rules->only_written_branches || rules->lines != NULL || rules->branches != NULL;
    for (size_t i = 0; i < MARKER_COUNT; i++)
        any |= rules->replaced[i] != NULL;
    return any;
}

bool marker_rules_need_source(const MarkerRules *rules) {
    return rules->markers || has_patterns(rules);
}

/* Moves `rest` past the next "LCOV_" or "GCOVR_". It looks for the V, a rare byte in source. */
static bool next_prefix(Str *rest) {
    for (size_t from = 0, at; (at = str_find_byte(str_drop(*rest, from), 'V')) != STR_NOT_FOUND;) {
        from += at + 1;
        Str before = str_take(*rest, from), after = str_drop(*rest, from);
        if ((str_ends_with(before, STR("LCOV")) && str_strip_prefix(&after, STR("_"))) ||
            (str_ends_with(before, STR("GCOV")) && str_strip_prefix(&after, STR("R_")))) {
            *rest = after;
            return true;
        }
    }
    return false;
}

/* A bit for each marker on the line. */
static unsigned markers_in(const MarkerRules *rules, Str text) {
    unsigned found = 0;
    for (Str rest = text; rules->markers && next_prefix(&rest);)
        for (unsigned i = 0; i < COUNT_OF(marker_words); i++)
            if (str_starts_with(rest, str_from(marker_words[i])))
                found |= 1U << i;
    for (unsigned i = 0; i < MARKER_COUNT; i++)
        if (rules->replaced[i] != NULL)
            found = (found & ~(1U << i)) | (unsigned)regex_matches(rules->replaced[i], text) << i;
    return found;
}

/* "GCOVR_EXCL_BR_WITHOUT_HIT: 1/4" holds while exactly one of four arms is untaken. */
static bool untaken_arms_match(Str text, const BranchCounts *branches, uint32_t line) {
    size_t all = 0, untaken = 0;
    for (size_t i = branches_from(branches, line);
         i < branches->count && branches->items[i].line == line; i++) {
        all++;
        untaken += branches->items[i].taken == 0;
    }
    Str word = str_from(marker_words[MARKER_WITHOUT_HIT]);
    Str rest = str_drop(text, str_find(text, word) + word.size), before, after;
    str_strip_prefix(&rest, STR(":"));
    if (!str_cut(rest, '/', &before, &after))
        return false;
    size_t digits = 0;
    while (digits < after.size && is_digit(after.data[digits]))
        digits++;
    uint64_t said_untaken, said_all;
    return all == 0 || (str_to_u64(str_trim(before), &said_untaken) && said_untaken == untaken &&
                        str_to_u64(str_take(after, digits), &said_all) && said_all == all);
}

/* Updates the line at which each kind of region opened (0: it is closed). */
static unsigned region_marks(unsigned found, uint32_t line, uint32_t *opened_at) {
    unsigned marks = 0;
    for (size_t i = 0; i < COUNT_OF(regions); i++) {
        unsigned line_start_stop = found >> regions[i].line_marker;
        if (line_start_stop & 4)
            opened_at[i] = 0;
        else if (line_start_stop & 2 && opened_at[i] == 0)
            opened_at[i] = line;
        if (line_start_stop & 1 || opened_at[i] != 0)
            marks |= regions[i].marks;
    }
    return marks;
}

/* From the line's start until its parentheses are closed. Shifts and templates compare nothing. */
static bool shows_condition(const FileTokens *file, uint32_t line) {
    enum { MAX_LINES_AHEAD = 10 };
    const Tokens *tokens = &file->code;
    int depth = 0;
    for (uint32_t at = tokens_from_line(file, line); at < tokens_count(tokens); at++) {
        unsigned mark = token_mark(tokens, at);
        if (token_line(tokens, at) > line &&
            (depth == 0 || token_mark(tokens, at - 1) == ';' || token_mark(tokens, at - 1) == '{'))
            return false;
        if (mark == '<' && token_angle_partner(tokens, at) > at)
            at = token_angle_partner(tokens, at);
        else if (mark == '>' && token_mark(tokens, at + 1) == '>')
            at++;
        else if (mark == '?' || mark == '!' || mark == MARK_AND || mark == MARK_OR ||
                 mark_compares(mark) || TOKEN_IS_AMONG(tokens, at, " if switch case while for ") ||
                 token_line(tokens, at) >= line + MAX_LINES_AHEAD)
            return true;
        depth += (mark == '(') - (mark == ')');
    }
    return false;
}

static void mark_unwritten_branches(const SourceText *source, const FileCoverage *file,
                                    LineMarks *marks) {
    FileTokens tokens = {0};
    file_tokens_read(&tokens, source, file->name);
    VECTOR_EACH (const BranchCount, arm, &file->records.branches)
        if (tokens.language->id <= LANGUAGE_CXX && arm->line < marks->count &&
            (arm == file->records.branches.items || arm[-1].line != arm->line) &&
            !shows_condition(&tokens, arm->line))
            marks->items[arm->line] |= EXCLUDE_BRANCHES;
    file_tokens_free(&tokens);
}

void markers_scan(const MarkerRules *rules, const SourceText *source, const FileCoverage *file,
                  Notices *notices, LineMarks *marks) {
    marks->count = 0;
    Str whole = buffer_str(&source->bytes);
    if (!has_patterns(rules) && !(rules->markers && next_prefix(&whole)))
        return;

    VECTOR_ZEROED(marks, source_line_count(source) + 1);
    uint32_t opened_at[COUNT_OF(regions)] = {0};
    for (uint32_t line = 1; line < marks->count; line++) {
        Str text = source_line(source, line);
        unsigned found = markers_in(rules, text), mark = region_marks(found, line, opened_at);
        mark |= regex_matches(rules->lines, text) ? EXCLUDE_LINE : 0;
        mark |= regex_matches(rules->branches, text) ? EXCLUDE_BRANCHES : 0;
        mark |= found >> MARKER_FUNCTION & 1 ? EXCLUDE_FUNCTION : 0;
        mark |= found >> MARKER_BRANCH_SOURCE & 1 ? EXCLUDE_ARMS_INTO : 0;
        if (found >> MARKER_WITHOUT_HIT & 1) {
            if (untaken_arms_match(text, &file->records.branches, line))
                mark |= EXCLUDE_UNTAKEN_ARMS;
            else
                notices_add(notices, &wrong_arm_count, 1, "%s:%u", file->name.data, line);
        }
        marks->items[line] = (uint8_t)mark;
    }
    if (rules->only_written_branches)
        mark_unwritten_branches(source, file, marks);
    for (size_t i = 0; i < COUNT_OF(regions); i++)
        notices_add(notices, &open_region, opened_at[i] != 0, "%s:%u", file->name.data,
                    opened_at[i]);
}
