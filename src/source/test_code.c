#include "source/test_code.h"

#include <fnmatch.h>

#include "base/path.h"
#include "source/tokens.h"

#define GLOBS(...) ((const char *const[]){__VA_ARGS__, NULL})

static bool matches_any(const char *name, int flags, const char *const *globs) {
    while (*globs && fnmatch(*globs, name, flags) != 0)
        globs++;
    return *globs != NULL;
}

static bool is_test_folder(const char *name, LanguageId language) {
    return (language == LANGUAGE_RUST && strcmp(name, "benches") == 0) ||
           (strcasestr(name, "test") &&
            matches_any(name, FNM_CASEFOLD,
                        GLOBS("test", "tests", "testsuite", "test[-_]suite", "unittest",
                              "unittests", "unit[-_]test", "unit[-_]tests", "__tests__")));
}

static bool is_vendored_framework(const char *folder, const char *name) {
    return strchr("GgCcDdUu", name[0]) &&
           matches_any(name, FNM_CASEFOLD,
                       GLOBS("googletest*", "gtest*", "gmock*", "catch", "catch2*", "catch.hpp",
                             "catch_amalgamated.*", "doctest*", "unity")) &&
           matches_any(folder, FNM_CASEFOLD,
                       GLOBS("_deps", "deps", "third[-_]party", "thirdparty", "3rdparty", "extern",
                             "external", "vendor", "subprojects"));
}

static bool is_test_file_name(const char *name, LanguageId language) {
    switch (language) {
    case LANGUAGE_C:
    case LANGUAGE_CXX:
        return strstr(name, "est") &&
               matches_any(name, 0,
                           GLOBS("test.*", "tests.*", "test[-_]*", "*_test.*", "*_tests.*",
                                 "*_unittest.*", "*.test.*", "*.tests.*", "*[a-z0-9]Test.c*",
                                 "*[a-z0-9]Tests.c*"));
    case LANGUAGE_JAVA:
        return matches_any(name, 0, GLOBS("*[a-z0-9]Test.*", "*[a-z0-9]Tests.*"));
    case LANGUAGE_JAVASCRIPT:
        return matches_any(name, 0, GLOBS("*.test.*", "*.spec.*"));
    default:
        return matches_any(
            name, 0, GLOBS("tests.rs", "*[-_]tests.rs", "*_test.go", "test_*.py", "*_test.py"));
    }
}

bool is_conventional_test_file(Str name) {
    LanguageId language = language_of(name)->id;
    char *parts = str_duplicate(path_is_absolute(name) ? path_base_name(name) : name);
    bool found = false;
    for (char *rest = parts, *folder = NULL; rest && !found;) {
        char *part = strsep(&rest, "/");
        found = (rest ? is_test_folder : is_test_file_name)(part, language) ||
                (folder && is_vendored_framework(folder, part));
        folder = part;
    }
    free(parts);
    return found;
}

/* Whether the predicate of a cfg that starts here holds only under `test`. */
static bool needs_test(const Tokens *tokens, uint32_t at, int depth) {
    enum { MAX_DEPTH = 16 };
    bool all = TOKEN_IS(tokens, at, "all");
    if (depth == MAX_DEPTH || (!all && !TOKEN_IS(tokens, at, "any")))
        return TOKEN_IS(tokens, at, "test") && token_mark(tokens, at + 1) != '=';
    size_t operands = 0, needing = 0;
    for (uint32_t i = at + 2; i < token_partner(tokens, at + 1); i = token_after(tokens, i))
        if (i == at + 2 || token_mark(tokens, i - 1) == ',') {
            operands++;
            needing += needs_test(tokens, i, depth + 1);
        }
    return needing > 0 && (all || needing == operands);
}

/* Of the attribute that this bracket opens: #[cfg(test)], #[test] or #[tokio::test(...)]. */
static bool is_test_attribute(const Tokens *tokens, uint32_t open) {
    if (token_mark(tokens, open) != '[')
        return false;
    if (TOKEN_IS(tokens, open + 1, "cfg"))
        return needs_test(tokens, open + 3, 0);
    uint32_t last = open + 1;
    while (token_mark(tokens, last + 1) == MARK_SCOPE)
        last += 2;
    return TOKEN_IS_AMONG(tokens, last, " test bench rstest test_case ");
}

/* The last token of the item, statement, field or arm that starts here. */
static uint32_t item_end(const Tokens *tokens, uint32_t at) {
    bool is_item = false, ends_in_semicolon = false;
    for (; at < tokens_count(tokens); at = token_after(tokens, at)) {
        unsigned mark = token_mark(tokens, at);
        ends_in_semicolon |= !is_item && TOKEN_IS_AMONG(tokens, at, " let static use type ");
        is_item |= TOKEN_IS_AMONG(tokens, at, " impl struct enum trait ") ||
                   (TOKEN_IS(tokens, at, "fn") && token_mark(tokens, at + 1) == MARK_WORD);
        if (mark == '}' || mark == ')' || mark == ']')
            return at - 1;
        if (mark == ';' || (mark == ',' && !is_item && !ends_in_semicolon))
            return at;
        if (mark == '{' && !ends_in_semicolon && !TOKEN_IS(tokens, token_after(tokens, at), "else"))
            return token_partner(tokens, at);
    }
    return tokens_count(tokens) - 1;
}

/* Finds the next test item at or after `*first`, as a range of tokens. */
static bool next_test_item(const Tokens *tokens, uint32_t *first, uint32_t *last) {
    for (uint32_t at = *first; at < tokens_count(tokens); at++) {
        bool inner = token_mark(tokens, at + 1) == '!';
        if (token_mark(tokens, at) != '#' || !is_test_attribute(tokens, at + 1 + inner))
            continue;
        *first = *last = at;
        while (inner && *last + 1 < tokens_count(tokens) && token_mark(tokens, *last) != '}')
            *last = token_after(tokens, *last);
        *last = inner ? LESSER(*last, tokens_count(tokens) - 1) : GREATER(at, item_end(tokens, at));
        return true;
    }
    return false;
}

void rust_test_items(const SourceText *source, LineRanges *ranges) {
    if (!str_contains(buffer_str(&source->bytes), STR("test")))
        return;
    FileTokens file = {0};
    file_tokens_read(&file, source, STR(".rs"));
    for (uint32_t first = 0, last; next_test_item(&file.code, &first, &last); first = last + 1) {
        LineRange range = {token_line(&file.code, first), token_line(&file.code, last)};
        if (ranges->count > 0 && VECTOR_LAST(ranges).last >= range.first)
            VECTOR_LAST(ranges).last = range.last;
        else
            VECTOR_PUSH(ranges, range);
    }
    file_tokens_free(&file);
}

static size_t count_declarations(const Tokens *tokens, uint32_t first, uint32_t end, Str module) {
    size_t count = 0;
    for (uint32_t at = first; at < end; at = token_after(tokens, at))
        count += TOKEN_IS(tokens, at, "mod") && str_equal(token_text(tokens, at + 1), module) &&
                 token_mark(tokens, at + 2) == ';';
    return count;
}

ModuleUse rust_module_use(const SourceText *source, Str module) {
    if (!str_contains(buffer_str(&source->bytes), module))
        return MODULE_ABSENT;
    FileTokens file = {0};
    file_tokens_read(&file, source, STR(".rs"));
    size_t all = count_declarations(&file.code, 0, tokens_count(&file.code), module), tested = 0;
    for (uint32_t first = 0, last; all > 0 && next_test_item(&file.code, &first, &last);
         first = last + 1)
        tested += count_declarations(&file.code, first, last, module);
    file_tokens_free(&file);
    return all == 0 ? MODULE_ABSENT : tested >= all ? MODULE_FOR_TESTS : MODULE_DECLARED;
}
