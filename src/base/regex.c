#include "base/regex.h"

#include "base/limits.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <stdatomic.h>

static const NoticeKind gave_up = {
    "pattern-limit", "a regular expression passed PCRE2's limits, and was taken not to match",
    "rewrite it without nested repeats such as (a+)+", NOTICE_FAILS_GATES};

/* Alternatives are compiled apart, so that each keeps its own group numbers and flags. */
struct Regex {
    pcre2_code *code;
    char *pattern;
    Notices *notices;
    Regex *alternative;
    atomic_bool used;
};

Regex *regex_compile(const char *pattern, Notices *notices, Error *error) {
    int failure;
    PCRE2_SIZE offset;
    pcre2_code *code =
        pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED, 0, &failure, &offset, NULL);
    if (code == NULL) {
        PCRE2_UCHAR cause[256];
        pcre2_get_error_message(failure, cause, sizeof cause);
        error_set(error, "bad regular expression '%s' at offset %zu: %s", pattern, offset,
                  (const char *)cause);
        return NULL;
    }
    pcre2_jit_compile(code, PCRE2_JIT_COMPLETE); /* without it, matching is merely slower */
    Regex *regex = allocate(1, sizeof *regex);
    *regex = (Regex){.code = code, .pattern = str_duplicate(str_from(pattern)), .notices = notices};
    return regex;
}

bool regex_compile_any(const TextList *patterns, Notices *notices, Regex **regex, Error *error) {
    *regex = NULL;
    for (size_t i = 0; i < patterns->count; i++) {
        Regex *first = regex_compile(patterns->items[i], notices, error);
        if (first == NULL) {
            regex_free(*regex);
            *regex = NULL;
            return false;
        }
        first->alternative = *regex;
        *regex = first;
    }
    return true;
}

bool regex_matches(const Regex *regex, Str text) {
    if (regex == NULL)
        return false;
    pcre2_match_data *match = pcre2_match_data_create(1, NULL);
    if (match == NULL)
        out_of_memory();
    PCRE2_SPTR subject = (PCRE2_SPTR)(text.data ? text.data : "");
    bool matches = false;
    for (; regex != NULL; regex = regex->alternative) {
        bool used = atomic_load(&regex->used);
        if (matches && used)
            continue;
        int result = pcre2_match(regex->code, subject, text.size, 0, 0, match, NULL);
        if (result == PCRE2_ERROR_JIT_STACKLIMIT) /* its 32 KiB is too little for long names */
            result = pcre2_match(regex->code, subject, text.size, 0, PCRE2_NO_JIT, match, NULL);
        if (result < 0 && result != PCRE2_ERROR_NOMATCH)
            notices_add(regex->notices, &gave_up, 1, "'%s'", regex->pattern);
        matches |= result >= 0;
        if (result >= 0 && !used)
            atomic_store(&((Regex *)regex)->used, true);
    }
    pcre2_match_data_free(match);
    return matches;
}

void regex_list_unused(const Regex *regex, TextList *patterns) {
    for (; regex != NULL; regex = regex->alternative)
        if (!atomic_load(&regex->used))
            VECTOR_PUSH(patterns, regex->pattern);
}

void regex_replace(const Regex *regex, const char *replacement, bool everywhere, Buffer *text) {
    uint32_t options = PCRE2_SUBSTITUTE_UNSET_EMPTY | PCRE2_SUBSTITUTE_UNKNOWN_UNSET |
                       (everywhere ? PCRE2_SUBSTITUTE_GLOBAL : 0);
    PCRE2_UCHAR result[2 * LIMIT_PATH_BYTES];
    PCRE2_SIZE size = sizeof result;
    int count =
        pcre2_substitute(regex->code, (PCRE2_SPTR)buffer_text(text), text->size, 0, options, NULL,
                         NULL, (PCRE2_SPTR)replacement, PCRE2_ZERO_TERMINATED, result, &size);
    if (count < 0)
        notices_add(regex->notices, &gave_up, 1, "'%s' to '%s'", regex->pattern, replacement);
    if (count > 0) {
        text->size = 0;
        buffer_add(text, (Str){(const char *)result, size});
    }
}

void regex_free(Regex *regex) {
    while (regex != NULL) {
        Regex *alternative = regex->alternative;
        pcre2_code_free(regex->code);
        free(regex->pattern);
        free(regex);
        regex = alternative;
    }
}
