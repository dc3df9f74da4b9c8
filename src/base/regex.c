#include "base/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

static const NoticeKind gave_up = {
    "pattern-limit", "a regular expression passed PCRE2's limits, and was taken not to match",
    "rewrite it without nested repeats such as (a+)+", false};

/* Alternatives are compiled apart, so that each keeps its own group numbers and flags. */
struct Regex {
    pcre2_code *code;
    char *pattern;
    Notices *notices;
    Regex *alternative;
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
    int result = PCRE2_ERROR_NOMATCH;
    for (; regex != NULL && result < 0; regex = regex->alternative) {
        result = pcre2_match(regex->code, subject, text.size, 0, 0, match, NULL);
        if (result == PCRE2_ERROR_JIT_STACKLIMIT) /* its 32 KiB is too little for long names */
            result = pcre2_match(regex->code, subject, text.size, 0, PCRE2_NO_JIT, match, NULL);
        if (result < 0 && result != PCRE2_ERROR_NOMATCH)
            notices_add(regex->notices, &gave_up, 1, "'%s'", regex->pattern);
    }
    pcre2_match_data_free(match);
    return result >= 0;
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
